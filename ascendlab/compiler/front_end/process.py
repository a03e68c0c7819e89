"""Asks the front end, in a process of its own: a crash of clang must not end a notebook.

Starting one takes longer than reading a kernel, so it stays for the next source.
"""

import atexit
import os
import pickle
import select
import signal
import subprocess
from contextlib import ExitStack, suppress
from typing import Any

from ascendlab.compiler.machine import COMPILE_SECONDS, ToolchainError, compiler_killed, compiler_timed_out
from ascendlab.language import tr
from ascendlab.system.interpreter import python_command
from ascendlab.system.processes import check_interrupt, end_with_us, interrupts_held

_SECONDS_BETWEEN_CHECKS = 0.2
_idle: list[subprocess.Popen[bytes]] = []


class FrontEndCrash(Exception):
    """clang ran out of stack, as it does on code that is nested very deeply."""


def _end(worker: subprocess.Popen[bytes]) -> None:
    with interrupts_held(), suppress(BrokenPipeError), worker:
        worker.kill()


def _end_idle() -> None:
    while _idle:
        _end(_idle.pop())


atexit.register(_end_idle)
os.register_at_fork(after_in_child=_idle.clear)


def _start() -> subprocess.Popen[bytes]:
    """It ends when its input does, so it does not outlive this process."""
    command = python_command(f"from {__package__}.worker import serve; serve({COMPILE_SECONDS})")
    pipe, quiet = subprocess.PIPE, subprocess.DEVNULL
    return subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=quiet, cwd="/", start_new_session=True)


def _exchange(worker: subprocess.Popen[bytes], request: object) -> Any:
    """None if the worker has ended."""
    assert worker.stdin and worker.stdout
    with suppress(BrokenPipeError, EOFError, pickle.UnpicklingError):
        pickle.dump(request, worker.stdin)
        worker.stdin.flush()
        output = select.poll()
        output.register(worker.stdout)
        while not output.poll(_SECONDS_BETWEEN_CHECKS * 1000):
            check_interrupt()
        return pickle.load(worker.stdout)
    worker.wait()
    return None


def _failure(status: int) -> Exception:
    if status == -signal.SIGSEGV:
        return FrontEndCrash()
    return compiler_timed_out() if status == -signal.SIGALRM else compiler_killed()


def ask(function: str, *arguments: object) -> Any:
    """What a function of this package, such as `reading.read`, returns."""
    try:
        worker, is_new = _idle.pop(), False
    except IndexError:
        worker, is_new = _start(), True
    try:
        with ExitStack() as stack:
            end_with_us(stack, worker.pid, signal.SIGKILL)  # While it works, it does not see its input end.
            answer = _exchange(worker, (function, arguments))
    except BaseException:
        _end(worker)
        raise
    if answer is None:
        _end(worker)
        if is_new:
            raise _failure(worker.returncode)
        return ask(function, *arguments)  # It may have ended while it was idle.
    _idle.append(worker)
    result, failure = answer
    if failure:
        raise ToolchainError(tr("The front end, libclang, could not run: {reason}", reason=failure))
    return result

"""Runs tools that may start others, such as a compiler's driver, and leaves none of them behind."""

import os
import signal
import subprocess
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar, copy_context
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from ascendlab.system.debugger import popen

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

_SECONDS_TO_TIDY = 1
_ENDING_SIGNALS = (signal.SIGTERM, signal.SIGHUP)
# Nothing is ever written to its input, which ends only if we die first.
_WATCHER = 'read -r line; kill -s "$1" -- "$2"'


@dataclass
class _Crew:
    """The tools that the threads of one `in_parallel` are running. An interrupt reaches only the main thread."""

    running: set[subprocess.Popen[bytes]] = field(default_factory=set)
    interrupted: bool = False


_crew: ContextVar[_Crew | None] = ContextVar("crew", default=None)


def check_interrupt() -> None:
    """For a thread of `in_parallel` to call while it waits."""
    if (crew := _crew.get()) and crew.interrupted:
        raise KeyboardInterrupt


@contextmanager
def interrupts_held() -> Iterator[None]:
    """An interrupt waits for the end of the block, which must be short."""
    is_main = threading.current_thread() is threading.main_thread()
    handlers = {one: signal.getsignal(one) for one in (signal.SIGINT, *_ENDING_SIGNALS) if is_main}
    arrived: list[int] = []
    try:
        with ExitStack() as restore:
            for number, handler in handlers.items():
                if callable(handler):
                    restore.callback(signal.signal, number, handler)
                    signal.signal(number, lambda number, _: arrived.append(number))
            yield
    finally:
        if arrived:
            signal.raise_signal(arrived[0])


def _start(
    stack: ExitStack,
    command: Sequence[str | Path],
    end: Callable[[subprocess.Popen[bytes]], object] = subprocess.Popen.kill,
    **options: Any,
) -> subprocess.Popen[bytes]:
    """An interrupt inside a bare `Popen` would lose track of the process."""

    def finish() -> None:
        # Its input may hold bytes that can no longer be flushed.
        with interrupts_held(), suppress(BrokenPipeError), process:
            if process.poll() is None:
                end(process)

    with interrupts_held():
        process = popen(command, **options)
        stack.callback(finish)
    return process


def end_with_us(stack: ExitStack, target: int, number: signal.Signals) -> None:
    """If this process is killed before `stack` closes, as a restarted kernel is, `target` gets the signal."""
    command = ["/bin/sh", "-c", _WATCHER, "ascendlab-watcher", number.name.removeprefix("SIG"), str(target)]
    quiet = subprocess.DEVNULL
    _start(stack, command, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, cwd="/", start_new_session=True)


def start(
    stack: ExitStack,
    command: Sequence[str | Path],
    end: Callable[[subprocess.Popen[bytes]], object] = subprocess.Popen.kill,
    if_orphaned: signal.Signals = signal.SIGKILL,
    **options: Any,
) -> subprocess.Popen[bytes]:
    """A process that is gone once `stack` closes, or once we are killed: then it, or its session, gets the signal."""
    process = _start(stack, command, end, **options)
    end_with_us(stack, -process.pid if options.get("start_new_session") else process.pid, if_orphaned)
    return process


def _signal_group(process: subprocess.Popen[bytes], number: int) -> None:
    with suppress(ProcessLookupError):
        os.killpg(process.pid, number)


def end_group(process: subprocess.Popen[bytes]) -> None:
    _signal_group(process, signal.SIGTERM)  # On this one, a compiler removes its temporary files.
    try:
        with suppress(subprocess.TimeoutExpired):
            process.wait(_SECONDS_TO_TIDY)
    finally:
        _signal_group(process, signal.SIGKILL)


def run_limited(
    command: Sequence[str],
    seconds: float,
    *,
    cwd: Path | None,
    env: Mapping[str, str],
    stdin: bytes = b"",
    stderr: int = subprocess.PIPE,
) -> subprocess.CompletedProcess[bytes]:
    """Like `subprocess.run`, but a timeout, an interrupt or our own death ends the whole process group."""
    pipe, crew = subprocess.PIPE, _crew.get() or _Crew()
    with ExitStack() as stack:
        streams = {"stdin": pipe, "stdout": pipe, "stderr": stderr}
        process = start(
            stack, command, end_group, signal.SIGTERM, cwd=cwd, env=env, start_new_session=True, **streams
        )
        stack.callback(crew.running.discard, process)
        crew.running.add(process)
        check_interrupt()
        output, errors = process.communicate(stdin, timeout=seconds)
    check_interrupt()
    return subprocess.CompletedProcess(command, process.returncode, output, errors)


def in_parallel(
    work: Callable[[_Item], _Result],
    items: Iterable[_Item],
    tell: Callable[[int], object] = lambda done: None,
) -> list[_Result]:
    """`work` on each item, one to a core. An interrupt ends the tools that are running, and starts no more."""
    crew, results = _crew.get() or _Crew(), []
    context = copy_context()
    context.run(_crew.set, crew)
    pool = ThreadPoolExecutor(max(2, len(os.sched_getaffinity(0))))
    try:
        try:
            for future in [pool.submit(context.copy().run, work, item) for item in items]:
                results.append(future.result())
                tell(len(results))
        except Exception:
            pool.shutdown(cancel_futures=True)  # This wait can be interrupted too.
            raise
    except KeyboardInterrupt:
        crew.interrupted = True
        pool.shutdown(wait=False, cancel_futures=True)
        for process in list(crew.running):
            end_group(process)
        raise
    finally:
        pool.shutdown()
    return results


def both(first: Callable[[], _Item], second: Callable[[], _Result]) -> tuple[_Item, _Result]:
    """The results of two jobs that run in parallel."""
    jobs: list[Callable[[], Any]] = [first, second]
    one, other = in_parallel(lambda job: job(), jobs)
    return one, other


@contextmanager
def signals_as_interrupts() -> Iterator[None]:
    """For a command: `kill` and a closed terminal then unwind it as Ctrl-C does, so that it tidies up."""
    numbers = [one for one in _ENDING_SIGNALS if signal.getsignal(one) == signal.SIG_DFL]
    for number in numbers:
        signal.signal(number, signal.default_int_handler)
    try:
        yield
    finally:
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)

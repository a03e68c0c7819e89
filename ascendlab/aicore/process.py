"""Starts the process of one launch and watches over it. Whatever happens, it is gone afterwards."""

import codecs
import ctypes
import io
import json
import os
import select
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from ascendlab import libc
from ascendlab.aicore.request import Request
from ascendlab.errors import AscendLabError
from ascendlab.language import tr
from ascendlab.toolchain.native import core_folder
from ascendlab.toolchain.processes import interrupts_held, start
from ascendlab.trace.events import EVENT, MOST_EVENTS

MOST_OUTPUT = 1 << 20
_GRACE_SECONDS = 2.0


@dataclass(frozen=True)
class Outcome:
    result: dict[str, Any] | None
    """What the AI Core reported; None if its process ended before it could."""
    events: NDArray[Any]
    output: str
    timed_out: bool


def _memory_file() -> BinaryIO:
    return open(libc.memory_file(b"ascendlab-launch"), "r+b", buffering=0)


def _relay(pipe: int, seconds: float) -> tuple[str, bool]:
    """Pass the kernel's output to `sys.stdout` until it ends or time runs out; returns it, and which."""
    deadline = time.monotonic() + seconds
    decoder, total = codecs.getincrementaldecoder("utf-8")("replace"), 0
    pieces: list[str] = []
    poller = select.poll()
    poller.register(pipe)
    while (left := deadline - time.monotonic()) > 0:
        if not poller.poll(min(left, 60) * 1000):
            continue
        if not (data := os.read(pipe, 1 << 16)):
            return "".join(pieces), False
        if total < MOST_OUTPUT:
            total += len(data)
            pieces.append(decoder.decode(data))
            if total >= MOST_OUTPUT:
                cut = tr("[the kernel's output is cut off after {mib} MiB]", mib=MOST_OUTPUT >> 20)
                pieces[-1] += f"\n{cut}\n"
            print(pieces[-1], end="", flush=True)
    return "".join(pieces), True


def _end_forked(child: int) -> None:
    with suppress(ProcessLookupError, ChildProcessError):  # The program may reap children by itself.
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)


def _start(request: Request, request_fd: int, output_fd: int, others: list[int], stack: ExitStack) -> None:
    sys.stdout.flush()
    if request.code.library:
        libc.fflush(None)
        command = [str(core_folder() / "runner"), str(request_fd)]
        streams = {"stdin": subprocess.DEVNULL, "stdout": output_fd, "stderr": output_fd}
        start(stack, command, subprocess.Popen.kill, pass_fds=[request_fd, *others], **streams)
        return
    fork = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_int, ctypes.c_int, use_errno=True)(request.code.fork)
    if (child := fork(request_fd, output_fd)) < 0:
        raise libc.last_error()
    stack.callback(_end_forked, child)


def run_process(request: Request) -> Outcome:
    with ExitStack() as files:
        try:
            with interrupts_held():
                asked, result, trace = (files.enter_context(_memory_file()) for _ in range(3))
                reader, writer = map(files.enter_context, map(io.FileIO, os.pipe(), "rw"))
            trace.truncate(MOST_EVENTS * EVENT.itemsize)
            asked.write(request.pack(result.fileno(), trace.fileno()))
            with ExitStack() as child:
                others = [result.fileno(), trace.fileno(), request.memory[0]]
                with writer:
                    _start(request, asked.fileno(), writer.fileno(), others, child)
                output, timed_out = _relay(reader.fileno(), request.timeout + _GRACE_SECONDS)
        except OSError as error:
            raise AscendLabError(
                tr(
                    "Cannot run the process for the kernel `{code}`: {error}",
                    code=request.code.name,
                    error=error,
                )
            ) from error
        result.seek(0)
        try:
            reported = json.loads(os.fsdecode(result.read()))
        except ValueError:
            return Outcome(None, np.empty(0, EVENT), output, timed_out)
        return Outcome(reported, np.fromfile(trace, EVENT, reported["events_kept"]), output, timed_out)

"""Starts the process of one launch and watches over it. Whatever happens, it is gone afterwards."""

import codecs
import ctypes
import io
import json
import os
import select
import signal
import struct
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from ascendlab.compiler.native import core_folder
from ascendlab.emulator.aicore.request import Request
from ascendlab.errors import MachineError
from ascendlab.language import tr
from ascendlab.system import libc
from ascendlab.system.processes import end_with_us, interrupts_held, start
from ascendlab.system.progress import progress
from ascendlab.trace.events import EVENT, MOST_EVENTS

MOST_OUTPUT = 1 << 20
_GRACE_SECONDS = 2.0
_SECONDS_BETWEEN_LOOKS = 0.25
_LONG_MILLISECONDS = 3000
_PROGRESS = struct.Struct("=2Q")
"""As native/aicore/watchdog.cpp writes it: the processor time so far, and the blocks that have ended."""


@dataclass(frozen=True)
class Outcome:
    result: dict[str, Any] | None
    """What the AI Core reported; None if its process ended before it could."""
    events: NDArray[Any]
    output: str
    timed_out: bool


def _memory_file() -> BinaryIO:
    return open(libc.memory_file(b"ascendlab-launch"), "r+b", buffering=0)


class _Output:
    """Passes a kernel's output to `sys.stdout`, and keeps it."""

    def __init__(self) -> None:
        self.pieces: list[str] = []
        self._decoder, self._total = codecs.getincrementaldecoder("utf-8")("replace"), 0

    def add(self, data: bytes) -> None:
        if self._total < MOST_OUTPUT:
            self._total += len(data)
            self.pieces.append(self._decoder.decode(data))
            if self._total >= MOST_OUTPUT:
                cut = tr("[the kernel's output is cut off after {mib} MiB]", mib=MOST_OUTPUT >> 20)
                self.pieces[-1] += f"\n{cut}\n"
            print(self.pieces[-1], end="", flush=True)


def _follow(request: Request, pipe: int, progress_fd: int) -> tuple[str, bool]:
    """The kernel's output, and whether it was given up on. It times itself, unless it is blocked."""
    output, poller = _Output(), select.poll()
    poller.register(pipe)
    patience, quiet, reported, looked = request.limit.seconds + _GRACE_SECONDS, 0.0, b"", time.monotonic()
    with ExitStack() as shown:
        advance = None
        while quiet < patience:
            if poller.poll(_SECONDS_BETWEEN_LOOKS * 1000):
                if not (data := os.read(pipe, 1 << 16)):
                    return "".join(output.pieces), False
                output.add(data)
            if time.monotonic() - looked < _SECONDS_BETWEEN_LOOKS:
                continue
            earlier, reported, looked = reported, os.pread(progress_fd, _PROGRESS.size, 0), time.monotonic()
            quiet = quiet + _SECONDS_BETWEEN_LOOKS if reported == earlier else 0.0
            milliseconds, blocks_done = _PROGRESS.unpack(reported.ljust(_PROGRESS.size, b"\0"))
            if milliseconds >= _LONG_MILLISECONDS:
                title = tr("Emulating `{kernel}`; blocks finished", kernel=request.code.name)
                advance = advance or shown.enter_context(progress(title))
                advance(blocks_done, request.blocks)
    return "".join(output.pieces), True


def _end_forked(child: int) -> None:
    with suppress(ProcessLookupError, ChildProcessError):  # The program may reap children by itself.
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)


def _start(request: Request, request_fd: int, output_fd: int, others: list[int], stack: ExitStack) -> None:
    sys.stdout.flush()
    if request.code.library:
        libc.fflush(None)
        command = [str(core_folder() / "runner"), str(request_fd)]
        streams: dict[str, Any] = {"stdin": subprocess.DEVNULL, "stdout": output_fd, "stderr": output_fd}
        start(stack, command, pass_fds=[request_fd, *others], **streams)
        return
    fork = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_int, ctypes.c_int, use_errno=True)(request.code.fork)
    if (child := fork(request_fd, output_fd)) < 0:
        raise libc.last_error()
    stack.callback(_end_forked, child)
    end_with_us(stack, child, signal.SIGKILL)


def run_process(request: Request) -> Outcome:
    with ExitStack() as files:
        try:
            with interrupts_held():
                asked, result, trace, progress_file = (files.enter_context(_memory_file()) for _ in range(4))
                reader, writer = map(files.enter_context, map(io.FileIO, os.pipe(), "rw"))
            trace.truncate(MOST_EVENTS * EVENT.itemsize)
            asked.write(request.pack(result.fileno(), trace.fileno(), progress_file.fileno()))
            with ExitStack() as child:
                others = [result.fileno(), trace.fileno(), progress_file.fileno(), request.memory[0]]
                with writer:
                    _start(request, asked.fileno(), writer.fileno(), others, child)
                output, timed_out = _follow(request, reader.fileno(), progress_file.fileno())
        except OSError as error:
            raise MachineError(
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

"""Starts the process of one launch and watches over it. Whatever happens, it is gone afterwards.

Under a debugger there is none: the launch runs in this process, so that one session sees every launch.
"""

import codecs
import ctypes
import io
import json
import mmap
import os
import select
import signal
import struct
import subprocess
import sys
import time
import weakref
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from ascendlab.compiler.native import core_folder
from ascendlab.emulator.aicore.request import Request
from ascendlab.errors import MachineError
from ascendlab.language import tr
from ascendlab.system import libc
from ascendlab.system.debugger import is_debugged
from ascendlab.system.processes import end_with_us, interrupts_held, start
from ascendlab.system.progress import progress
from ascendlab.system.time_limit import MOST_SECONDS, TimeLimit
from ascendlab.trace.events import EVENT, MOST_EVENTS
from ascendlab.trace.flows import Flows

MOST_OUTPUT = 1 << 20
_GRACE_SECONDS = 2.0
_SECONDS_TO_STOP = 1.0
_REPLAY_SLOWDOWN = 10
_SECONDS_BETWEEN_LOOKS = 0.25
_LONG_MILLISECONDS = 3000
_LONG_TRACE = 1 << 13
_PROGRESS = struct.Struct("=2Q")
"""As native/aicore/watchdog.cpp writes it: the processor time so far, and the blocks that have ended."""


@dataclass(frozen=True)
class Outcome:
    result: dict[str, Any] | None
    """What the AI Core reported; None if its process ended before it could."""
    events: NDArray[Any]
    output: str
    timed_out: bool
    can_be_replayed: bool = False


class Stopped(KeyboardInterrupt):
    """The user interrupted a launch, which then reported as if its time had run out."""

    def __init__(self, outcome: Outcome) -> None:
        super().__init__()
        self.outcome = outcome


@contextmanager
def _blaming_machine(request: Request) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        message = tr(
            "Cannot run the process for the kernel `{code}`: {error}", code=request.code.name, error=error
        )
        raise MachineError(message) from error


@contextmanager
def memory_file(request: Request) -> Iterator[BinaryIO]:
    with ExitStack() as stack:
        with _blaming_machine(request), interrupts_held():
            file = stack.enter_context(open(libc.memory_file(b"ascendlab-launch"), "r+b", buffering=0))
        yield file


class _Output:
    """Passes a kernel's output to `sys.stdout`, and keeps it."""

    def __init__(self, is_wanted: bool) -> None:
        self.pieces: list[str] = []
        self._decoder, self._total = (
            codecs.getincrementaldecoder("utf-8")("replace"),
            0 if is_wanted else MOST_OUTPUT,
        )

    def add(self, data: bytes) -> None:
        if self._total < MOST_OUTPUT:
            self._total += len(data)
            self.pieces.append(self._decoder.decode(data))
            if self._total >= MOST_OUTPUT:
                cut = tr("[the kernel's output is cut off after {mib} MiB]", mib=MOST_OUTPUT >> 20)
                self.pieces[-1] += f"\n{cut}\n"
            print(self.pieces[-1], end="", flush=True)


def _follow(request: Request, child: int, pipe: int, progress_fd: int) -> tuple[str, bool]:
    """The kernel's output, and whether it was given up on. It times itself, unless it is blocked."""
    output, poller = _Output(is_wanted=not request.flows_fd), select.poll()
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
            quiet = quiet + _SECONDS_BETWEEN_LOOKS if reported == earlier and not is_debugged(child) else 0.0
            milliseconds, blocks_done = _PROGRESS.unpack(reported.ljust(_PROGRESS.size, b"\0"))
            if milliseconds >= _LONG_MILLISECONDS:
                title = tr("Emulating `{kernel}`; blocks finished", kernel=request.code.name)
                advance = advance or shown.enter_context(progress(title))
                advance(blocks_done, request.blocks)
    return "".join(output.pieces), True


def _ask_to_stop(child: int, pipe: int) -> None:
    deadline, poller = time.monotonic() + _SECONDS_TO_STOP, select.poll()
    poller.register(pipe)
    with suppress(ProcessLookupError):
        os.kill(child, signal.SIGUSR1)
    while (left := deadline - time.monotonic()) > 0 and poller.poll(left * 1000) and os.read(pipe, 1 << 16):
        pass


def _end_forked(child: int) -> None:
    with suppress(ProcessLookupError, ChildProcessError):  # The program may reap children by itself.
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)


def _start(request: Request, request_fd: int, output_fd: int, others: list[int], stack: ExitStack) -> int:
    sys.stdout.flush()
    if request.code.library:
        libc.fflush(None)
        command = [str(core_folder() / "runner"), str(request_fd)]
        streams: dict[str, Any] = {"stdin": subprocess.DEVNULL, "stdout": output_fd, "stderr": output_fd}
        return start(stack, command, pass_fds=[request_fd, *others], **streams).pid
    fork = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_int, ctypes.c_int, use_errno=True)(request.code.fork)
    if (child := fork(request_fd, output_fd)) < 0:
        raise libc.last_error()
    stack.callback(_end_forked, child)
    end_with_us(stack, child, signal.SIGKILL)
    return int(child)


def _run_in_child(request: Request, request_fd: int, others: list[int], progress_fd: int) -> tuple[str, bool]:
    with ExitStack() as stack:
        with interrupts_held():
            reader, writer = map(stack.enter_context, map(io.FileIO, os.pipe(), "rw"))
        with writer:
            child = _start(request, request_fd, writer.fileno(), [*others, progress_fd], stack)
        try:
            return _follow(request, child, reader.fileno(), progress_fd)
        except KeyboardInterrupt:
            _ask_to_stop(child, reader.fileno())
            raise


def _open_device_memory(request: Request, stack: ExitStack) -> None:
    """The host may be barred from it, and is again once `stack` closes."""
    _, base, size = request.memory
    for line in Path("/proc/self/maps").read_bytes().splitlines():
        span, access = line.split()[:2]
        first, end = (int(one, 16) for one in span.split(b"-"))
        if base <= first < base + size:
            protection = mmap.PROT_READ * (b"r" in access) | mmap.PROT_WRITE * (b"w" in access)
            stack.callback(libc.mprotect, first, end - first, protection)
    for region in request.regions:
        if not region.freed:
            skew = region.address % mmap.PAGESIZE
            libc.mprotect(region.address - skew, skew + region.padded_size, mmap.PROT_READ | mmap.PROT_WRITE)


def _run_here(request: Request, request_fd: int) -> tuple[str, bool]:
    """Its output goes straight to ours, and it has no time limit."""
    entry: Any = request.code.launch_here or (
        "ascendlab_launch_here",
        ctypes.CDLL(str(core_folder() / "libascendlab_core.so")),
    )
    sys.stdout.flush()
    with ExitStack() as stack:
        _open_device_memory(request, stack)
        ctypes.CFUNCTYPE(None, ctypes.c_int, ctypes.c_char_p)(entry)(
            request_fd, os.fsencode(request.code.library)
        )
    return "", False


def _reported(result: BinaryIO) -> dict[str, Any] | None:
    result.seek(0)
    try:
        return dict(json.loads(os.fsdecode(result.read())))
    except ValueError:
        return None


def _events(trace: BinaryIO, count: int, *, can_map: bool) -> NDArray[Any]:
    """A long trace is mapped and not copied. Python's own `mmap` would keep a descriptor open for each."""
    size = count * EVENT.itemsize
    if can_map and count >= _LONG_TRACE:
        address = libc.mmap(None, size, mmap.PROT_READ | mmap.PROT_WRITE, mmap.MAP_PRIVATE, trace.fileno(), 0)
        if address != libc.MAP_FAILED:
            memory = (ctypes.c_char * size).from_address(address)
            weakref.finalize(memory, libc.munmap, address, size).atexit = False
            return np.frombuffer(memoryview(memory), EVENT)
    return np.fromfile(trace, EVENT, count)


def run_process(request: Request, before_fd: int) -> Outcome:
    with ExitStack() as files:
        asked, result, trace, progress_file = (files.enter_context(memory_file(request)) for _ in range(4))
        runs_here = bool(request.code.launch_here or request.code.symbol) and is_debugged()
        with _blaming_machine(request):
            trace.truncate(MOST_EVENTS * EVENT.itemsize)
            asked.write(request.pack(result.fileno(), trace.fileno(), progress_file.fileno(), before_fd))
            if runs_here:
                files.callback(trace.truncate, 0)  # It stays mapped.
                output, timed_out = _run_here(request, asked.fileno())
            else:
                others = [result.fileno(), trace.fileno(), request.memory[0], before_fd]
                others += [request.flows_fd] * bool(request.flows_fd)
                try:
                    output, timed_out = _run_in_child(request, asked.fileno(), others, progress_file.fileno())
                except KeyboardInterrupt:
                    raise Stopped(Outcome(_reported(result), np.empty(0, EVENT), "", False)) from None
        if not (reported := _reported(result)):
            return Outcome(None, np.empty(0, EVENT), output, timed_out)
        events = _events(trace, 0 if request.flows_fd else reported["events_kept"], can_map=not runs_here)
        ran_out = any(fault["code"].startswith("timeout") for fault in reported["faults"])
        return Outcome(reported, events, output, timed_out, can_be_replayed=not (runs_here or ran_out))


def record_flows(request: Request, contents: Mapping[int, bytes], watched: int) -> Flows:
    """Runs the launch again, in memory of its own that holds `contents`."""
    _, base, size = request.memory
    with memory_file(request) as memory, memory_file(request) as flows, memory_file(request) as unused:
        with _blaming_machine(request):
            memory.truncate(size)
            for address, data in contents.items():
                os.pwrite(memory.fileno(), data, address - base)
        seconds = min(_REPLAY_SLOWDOWN * request.limit.seconds, MOST_SECONDS)
        again = replace(
            request, memory=(memory.fileno(), base, size), limit=TimeLimit(seconds), always_kept_bytes=0
        )
        if not run_process(replace(again, flows_fd=flows.fileno(), watched=watched), unused.fileno()).result:
            message = tr(
                "`{kernel}` could not be run again. Launch it anew, and then ask.", kernel=request.code.name
            )
            raise MachineError(message)
        return Flows.parse(np.fromfile(flows, np.uint8))

"""One emulated device: all of its state."""

import ctypes
import gc
import os
import threading
import weakref
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from ascendlab.emulator.runtime.contexts import Contexts
from ascendlab.emulator.runtime.memory import DeviceMemory
from ascendlab.emulator.runtime.objects import Objects
from ascendlab.emulator.runtime.plog import ProcessLog
from ascendlab.emulator.runtime.recorder import Recorder
from ascendlab.emulator.runtime.refusal import INVALID_PARAM, Refusal
from ascendlab.emulator.runtime.streams import Streams, Task
from ascendlab.emulator.runtime.watching import Watch, Watcher
from ascendlab.findings.sink import Sink
from ascendlab.language import tr
from ascendlab.spec.chips import DEFAULT_CHIP, Chip

_Part = TypeVar("_Part")
_MANY = 8
_alive: "weakref.WeakSet[Emulator]" = weakref.WeakSet()


def _collect_unused() -> None:
    """An emulator refers to itself, so only the collector frees it, and that does not know how much it holds."""
    if _alive and len(_alive) % _MANY == 0:
        gc.collect()


def _after_fork() -> None:
    for emulator in list(_alive):
        emulator.notice_fork()


os.register_at_fork(after_in_child=_after_fork)


class Emulator(Recorder):
    """With `embedded`, it serves a compiled program, from which it hides device memory as a server does."""

    def __init__(
        self, chip: Chip = DEFAULT_CHIP, *, findings: Sink | None = None, embedded: bool = False
    ) -> None:
        super().__init__(findings or Sink(), embedded)
        _collect_unused()
        self.chip, self._process = chip, os.getpid()
        self.memory = DeviceMemory(
            chip.memory_bytes,
            hidden=embedded and not chip.shares_host_memory,
            count_errors=partial(getattr, self.findings, "errors"),
        )
        self.objects = Objects(first=self.memory.base + self.memory.size + (1 << 30))
        self.streams = Streams(self, self.memory)
        self.contexts = Contexts(self, self.objects, self.streams)
        self.lock = threading.RLock()
        self.initialized = self.finalized = False
        self.initializations = 0
        self.escaped: dict[int, BaseException] = {}
        """By thread: an exception that could not cross the C frames, for the binding to raise again."""
        self.running_kernel: Task | None = None
        self.answered = 0
        """How many calls have come to their end."""
        self.planned: dict[int, list[int]] = {}
        """For each live executor, the addresses of its tensors."""
        self._parts: dict[object, Any] = {}
        self._strings: dict[object, ctypes.Array[ctypes.c_char]] = {}
        if watch := Watch.from_environment():
            self.watcher = watcher = Watcher(watch, chip, self.memory)
            self.findings.listeners.append(watcher.finding)
            self.findings.shows = watch.wants != "findings"
        self.plog = ProcessLog(compiled=embedded)
        self.findings.listeners.append(self.plog.finding)
        _alive.add(self)

    def become(self, chip: Chip) -> None:
        """Only before anything has asked which chip this is."""
        self.chip = chip
        self.memory.set_capacity(chip.memory_bytes)
        if isinstance(self.watcher, Watcher):
            self.watcher.chip = chip

    def notice_fork(self) -> None:
        """Give a forked child a device of its own. A C++ program's `fork` tells nobody, so each call asks."""
        if self._process != os.getpid():
            self._process, self.lock, self.site = os.getpid(), threading.RLock(), None
            for stream in {stream for stream, _ in self.streams.pending()}:
                self.streams.abandon(stream)
            self.memory.leave_parent()

    def part(self, kind: Callable[["Emulator"], _Part]) -> _Part:
        """This emulator's one instance of a class, made on first use: state for a module of entry points."""
        if kind not in self._parts:
            self._parts.setdefault(kind, kind(self))  # Two threads must get the same one.
        part: _Part = self._parts[kind]
        return part

    def add(self, kind: str, value: object) -> int:
        return self.objects.add(kind, value, self.site)

    def remove(self, handle: int) -> None:
        self.objects.remove(handle, self.site)

    def adopt(self, address: int, name: str) -> None:
        """A Python handle now owns this allocation, so it is no leak."""
        if block := self.memory.find(address):
            block.managed, block.name = True, name

    def raise_escaped(self) -> None:
        """Raise what this thread's last call could not raise through the C frames."""
        if self.escaped and (error := self.escaped.pop(threading.get_native_id(), None)):
            raise error

    def addresses_in_use(self) -> set[int]:
        """The allocations that queued work, or an executor that has yet to run, refers to."""
        with self.lock:
            starts = {start for _, task in self.streams.pending() for start, _ in (*task.reads, *task.writes)}
            starts.update(address for addresses in self.planned.values() for address in addresses)
            return {block.address for block in map(self.memory.find, starts) if block}

    def host_pointer(self, address: int, name: str) -> int:
        """`address`, which the runtime is about to use on the host."""
        block = self.memory.find(address)
        if block and block.kind == "device" and not self.chip.shares_host_memory:
            message = tr("`{name}` points at device memory, and this call uses it on the host", name=name)
            raise Refusal(
                INVALID_PARAM, message, kind="host-reads-device", related=[(block.site, tr("allocated here"))]
            )
        return self.memory.reachable(address)

    def c_string(self, text: str, owner: object) -> int:
        """The address of `text`, valid until `owner` asks for another text."""
        encoded = text.encode(errors="surrogateescape")
        if owner not in self._strings or self._strings[owner].value != encoded:
            self._strings[owner] = ctypes.create_string_buffer(encoded)
        return ctypes.addressof(self._strings[owner])

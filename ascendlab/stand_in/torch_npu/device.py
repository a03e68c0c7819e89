"""What torch_npu keeps for one emulated device: its tensors' memory, its streams and its events."""

import ctypes
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from ascendlab.acl.backend import AclError, Backend
from ascendlab.acl.hosted import emulator_behind
from ascendlab.acl.switch import current
from ascendlab.emulator.runtime.core import Emulator
from ascendlab.emulator.runtime.memory import Allocation
from ascendlab.emulator.runtime.refusal import Refusal
from ascendlab.emulator.runtime.sites import python_site
from ascendlab.errors import AscendLabError
from ascendlab.language import tr
from ascendlab.spec.chips import MIB
from ascendlab.spec.dtypes import DType
from ascendlab.stand_in.torch_npu.library import library

_GRANULE, _PADDING = 512, 32
"""The vendor's allocator adds the padding to each request, and rounds up."""
_MOST_WAITING_BYTES = 64 * MIB


class NpuError(AscendLabError, RuntimeError):
    """What torch_npu raises, which on a board is a plain `RuntimeError`."""


class Device:
    """`emulator.part(Device)`."""

    backend: Backend

    def __init__(self, emulator: Emulator) -> None:
        self.emulator = emulator
        self.allocated = self.most_allocated = 0
        self.failure = ""
        """What the next use of the device raises."""
        self._streams: dict[int, int] = {}
        self._waiting_bytes = 0

    def check(self, status: int) -> None:
        try:
            self.backend.check(status)
        except AclError as error:
            raise NpuError(str(error)) from None

    def create(self, function: Callable[[Any], int]) -> int:
        handle = ctypes.c_void_p()
        self.check(function(handle))
        return handle.value or 0

    @contextmanager
    def call(self, function: str) -> Iterator[Emulator]:
        """For work on the emulator itself, which no C function does."""
        emulator = self.emulator
        with emulator.lock:
            outer, emulator.site = emulator.site, python_site(function)
            try:
                yield emulator
            except Refusal as refusal:
                raise NpuError(refusal.message) from None
            finally:
                emulator.site = outer

    def stream(self, number: int | None = None) -> int:
        """The `aclrtStream` for one of PyTorch's, by default the current. None is AscendCL's default stream."""
        number = library().ascendlab_current_stream() if number is None else number
        if not self.emulator.objects.held(self._streams.get(number, 0)):  # A reset of the device destroys it.
            self.check(self.backend.c.aclrtSetDevice(0))  # So that the program's own reset leaves it alone.
            self._streams[number] = self.create(self.backend.c.aclrtCreateStream)
        return self._streams[number]

    def wait(self, status: int) -> None:
        """Takes the status of a synchronisation."""
        self.check(status)
        self.collect()

    def allocate(self, size: int, element_type: DType | None) -> int:
        self.collect()
        with self.call("empty") as emulator:
            padded = -(-(size + _PADDING) // _GRANULE) * _GRANULE
            block = emulator.memory.allocate(size, site=emulator.site, padding=padded - -(-size // 32) * 32)
            block.managed, block.element_type = True, element_type
            if not emulator.chip.shares_host_memory:
                emulator.memory.hide(block)
            if emulator.watcher:
                emulator.watcher.allocated(size)
        _OWNERS[block.address] = self
        self.allocated += block.padded_size
        self.most_allocated = max(self.most_allocated, self.allocated)
        return block.address

    def new_event(self) -> int:
        self.collect()
        event = self.create(self.backend.c.aclrtCreateEvent)
        _OWNERS[event] = self
        return event

    def _free(self, block: Allocation) -> None:
        self._waiting_bytes -= block.size
        with self.emulator.lock:
            self.emulator.memory.reveal(block)
            if not block.freed:
                self.emulator.memory.free(block)

    def _drop(self, address: int) -> None:
        if not (block := self.emulator.memory.find(address)):
            self.backend.drop(partial(self.backend.c.aclrtDestroyEvent, address))
            return
        self.allocated -= block.padded_size
        self._waiting_bytes += block.size
        self.backend.drop(partial(self._free, block), address)

    def collect(self) -> None:
        """A board gives a dead tensor's memory to later work on its stream. Here it waits for the earlier work."""
        while address := library().ascendlab_take_dropped():
            _OWNERS.pop(address)._drop(address)
        if self._waiting_bytes > _MOST_WAITING_BYTES:
            with self.call("empty") as emulator:
                for stream in {stream for stream, _ in emulator.streams.pending()}:
                    emulator.streams.wait(stream)
        self.backend.collect()

    def check_owns(self, address: int) -> None:
        if address and _OWNERS.get(address) is not self:
            raise NpuError(
                tr(
                    "This tensor is on the device that was in use before `ascendlab.use` chose another. "
                    "Make it again."
                )
            )


_OWNERS: dict[int, Device] = {}
"""By the address of each live tensor's memory, and by each event's handle."""


def owner_near(address: int) -> Device | None:
    return next((one for one in set(_OWNERS.values()) if address in one.emulator.memory), None)


def current_device() -> Device:
    """That of the current backend, ready for this thread."""
    backend = current()
    device = emulator_behind(backend).part(Device)
    device.backend, memory = backend, device.emulator.memory
    library().ascendlab_watch(memory.base, memory.size)
    device.emulator.notice_fork()
    if not device.emulator.contexts.peek():
        backend.ready()
    if failure := device.failure:
        device.failure = ""
        raise NpuError(failure)
    return device

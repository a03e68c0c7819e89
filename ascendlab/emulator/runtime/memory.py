"""Device memory: one shared mapping, and the table of what was allocated in it."""

import ctypes
import os
import weakref
from bisect import bisect_right, insort
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from ascendlab.emulator.runtime.filled import Filled, Stretch
from ascendlab.emulator.runtime.mapping import PAGE, READ_WRITE, Mapping, address_space
from ascendlab.emulator.runtime.refusal import Refusal
from ascendlab.emulator.runtime.sites import Site
from ascendlab.errors import MachineError
from ascendlab.language import tr
from ascendlab.spec.chips import MIB
from ascendlab.spec.dtypes import Array, DType
from ascendlab.system import libc

Kind = Literal["device", "pinned", "shared"]
"""From `aclrtMalloc`, `aclrtMallocHost`, or `GmAlloc` (which host and device may both touch)."""

_OUT_OF_MEMORY = 207001
_LEAST_GAP = MIB
_LARGE = MIB
_QUARANTINED_SMALL_BLOCKS = 256
_QUARANTINED_LARGE_BYTES = 32 * MIB
_KEPT_BYTES = 512 * MIB


@dataclass(eq=False, slots=True)
class Allocation:
    address: int
    size: int
    """The bytes that were asked for."""
    padded_size: int
    span: int
    """The bytes up to the next allocation: the padded size and a gap as large again, or 1 MiB."""
    kind: Kind
    site: Site | None
    name: str = ""
    filled: Filled = field(default_factory=Filled)
    """What has been written, or could have been without the emulator seeing."""
    used_as: str = ""
    element_size: int = 0
    """With `used_as`: the name and the elements that the last kernel took it for."""
    errors_before: int = 0
    """How many errors had been found when it was allocated, or last given to a kernel."""
    freed: bool = False
    freed_at: Site | None = None
    guarded: bool = False
    """Part of it faults for now, so that the host is caught if it does not wait for a copy."""
    managed: bool = False
    """Owned by a Python handle, which frees it."""
    element_type: DType | None = None
    """What the host says that it holds."""
    inherited: bool = False
    """It is the parent process's, and so counts as freed in this one."""

    @property
    def written(self) -> bool:
        return bool(self.filled)

    def fill(self, start: int = 0, count: int = 0) -> None:
        """Note that these bytes have been written; by default, all."""
        self.filled.add(
            Stretch(start, start + count) if count else Stretch(self.address, self.address + self.size)
        )

    def history(self) -> list[tuple[Site | None, str]]:
        """For a finding: where it was allocated, and where it was freed if it has been."""
        made = (self.site, tr("{size} bytes were allocated here", size=self.size))
        if self.inherited:
            return [(self.site, tr("allocated here before the fork, so it stays with the parent process"))]
        return [made, (self.freed_at, tr("freed here"))] if self.freed else [made]


def _release(fd: int, mappings: list[Mapping]) -> None:
    for mapping in mappings:
        mapping.close()
    os.close(fd)


@contextmanager
def _reserving() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise MachineError(
            tr("Cannot reserve address space for device memory: {error}.", error=error)
        ) from error


def _span(padded_size: int) -> int:
    """Whole pages in one of eight sizes to each doubling, so that a freed block fits a later request."""
    step = max(PAGE, 1 << padded_size.bit_length() >> 4)
    rounded = -(-padded_size // step) * step
    return rounded + max(rounded, _LEAST_GAP)  # A wrong offset then lands in the gap, and not in a neighbour.


class DeviceMemory:
    """A sparse file `fd` of `size` bytes, mapped at `base`. Fresh allocations hold zeros.

    When `hidden`, the pages at `base` fault unless they are the host's to touch, and the emulator goes
    through a second mapping. A forked kernel must first make `base` accessible with `mprotect`.
    """

    def __init__(
        self, chip_bytes: int, *, hidden: bool = False, count_errors: Callable[[], int] = int
    ) -> None:
        self._count_errors = count_errors
        self.hidden, self.size = hidden, address_space()
        self.used = 0
        self.set_capacity(chip_bytes)
        with _reserving():
            self.fd = libc.memory_file(b"ascendlab-device")
            os.ftruncate(self.fd, self.size)
            protections = (libc.PROT_NONE, READ_WRITE) if hidden else (READ_WRITE,)
            self._mappings = [Mapping(self.fd, self.size, protection) for protection in protections]
        self.base, self._owner = self._mappings[0].address, set[None]()
        weakref.finalize(self._owner, _release, self.fd, self._mappings).atexit = False
        self._open_window()
        self._top = self._bottom = self.base + 16 * PAGE
        self._starts: list[int] = []
        self._blocks: dict[int, Allocation] = {}
        self._small: deque[Allocation] = deque()
        self._large: deque[Allocation] = deque()
        self._reusable: dict[int, list[Allocation]] = {}
        self._kept: dict[Allocation, None] = {}  # Reusable blocks that still have their pages, oldest first.
        self._kept_bytes = 0

    def set_capacity(self, chip_bytes: int) -> None:
        self._chip_bytes = chip_bytes
        self.capacity = min(chip_bytes, self.size // 4, os.sysconf("SC_PHYS_PAGES") * PAGE)

    def _open_window(self) -> None:
        self._window = self._mappings[-1].address
        buffer = (ctypes.c_char * self.size).from_address(self._window)
        buffer.owner = self._owner  # type: ignore[attr-defined]  # An array keeps the mappings alive.
        self._bytes: Array = np.frombuffer(memoryview(buffer), np.uint8)

    def hide(self, block: Allocation) -> None:
        """Make the host fault on this one allocation, until `reveal`."""
        if len(self._mappings) == 1:
            with _reserving():
                self._mappings.append(Mapping(self.fd, self.size, READ_WRITE))
                self._mappings[-1].reach(self._top - self.base)
            self._open_window()
        libc.mprotect(block.address, block.span, libc.PROT_NONE)

    def reveal(self, block: Allocation) -> None:
        libc.mprotect(block.address, block.span, READ_WRITE)

    def __contains__(self, address: int) -> bool:
        return 0 <= address - self.base < self.size

    def allocations(self) -> Iterator[Allocation]:
        """In order of address: the live ones, and the freed ones whose address is not yet in use again."""
        return iter(sorted(self._blocks.values(), key=lambda block: block.address))

    def find(self, address: int) -> Allocation | None:
        """The allocation that holds `address`, or whose gap does."""
        if not self._starts or not self._starts[0] <= address < self._top:
            return None
        return self._blocks[self._starts[bisect_right(self._starts, address) - 1]]

    def reachable(self, address: int) -> int:
        """The address through which the emulator itself may touch `address`, of host or device."""
        return address - self.base + self._window if address in self else address

    def view(self, address: int, size: int) -> Array:
        """These bytes, without a copy."""
        return self._bytes[address - self.base :][:size]

    def array(
        self,
        address: int,
        shape: tuple[int, ...],
        dtype: np.dtype[np.generic],
        strides: tuple[int, ...] | None,
    ) -> Array:
        """A NumPy view whose first element is at `address`. Its strides count bytes."""
        return np.ndarray(shape, dtype, self._bytes, address - self.base, strides)

    def allocate(
        self, size: int, kind: Kind = "device", site: Site | None = None, *, name: str = "", padding: int = 32
    ) -> Allocation:
        padded = -(-size // 32) * 32 + padding
        span = _span(padded)
        if padded > (free := self.capacity - self.used):
            raise self._no_room(tr("{size} bytes were asked for, and {free} are free", size=size, free=free))
        if not (address := self._take(span) or self._take_between_live_blocks(span)):
            raise self._no_room(
                tr(
                    "{size} bytes were asked for, and the {count} live allocations leave no run of addresses for them",
                    size=size,
                    count=len(self._blocks),
                )
            )
        block = Allocation(address, size, padded, span, kind, site, name, errors_before=self._count_errors())
        if kind != "device":
            block.fill()
        self._blocks[address] = block
        self.used += padded
        if self.hidden and kind != "device":
            libc.mprotect(address, padded, READ_WRITE)
        return block

    def free(self, block: Allocation, site: Site | None = None) -> None:
        block.freed, block.freed_at = True, site
        self.used -= block.padded_size
        if self.hidden and block.kind != "device":
            libc.mprotect(block.address, block.padded_size, libc.PROT_NONE)
        if block.padded_size < _LARGE:
            self._small.append(block)
            if len(self._small) > _QUARANTINED_SMALL_BLOCKS:
                self._recycle(self._small.popleft())
        else:
            self._large.append(block)
            while sum(waiting.padded_size for waiting in self._large) > _QUARANTINED_LARGE_BYTES:
                self._recycle(self._large.popleft())

    def leave_parent(self) -> None:
        """In a forked child: go on with a file of its own. As on CANN, device memory stays with the parent."""
        live = [block for block in self._blocks.values() if not block.freed]
        hosts = {
            block: self.view(block.address, block.size).copy() for block in live if block.kind != "device"
        }
        with _reserving(), open(libc.memory_file(b"ascendlab-device"), "r+b") as own:
            own.truncate(self.size)
            os.dup2(own.fileno(), self.fd, inheritable=False)
            for mapping in self._mappings:
                mapping.renew()
        for block in live:
            if block in hosts:
                self.view(block.address, block.size)[:] = hosts[block]
                block.guarded = self.hidden
                self.unguard(block)
            else:
                block.freed = block.inherited = True
                self.used -= block.padded_size

    def guard(self, block: Allocation, start: int, end: int) -> None:
        """Make the host fault on the pages of `block` that hold nothing but these bytes."""
        first = -(-start // PAGE) * PAGE
        last = (end + PAGE - 1 if end >= block.address + block.size else end) // PAGE * PAGE
        if self.hidden and block.kind == "pinned" and first < last:
            block.guarded = True
            libc.mprotect(first, last - first, libc.PROT_NONE)

    def unguard(self, block: Allocation) -> None:
        if block.guarded and not block.freed:
            block.guarded = False
            libc.mprotect(block.address, block.padded_size, READ_WRITE)

    def _take(self, span: int) -> int | None:
        if reusable := self._reusable.get(span):
            old = reusable.pop()
            if old in self._kept:
                self._forget_pages(old)
                ctypes.memset(self.reachable(old.address), 0, old.padded_size)
                self._discard(old.address + old.padded_size, span - old.padded_size)
            else:
                self._discard(old.address, span)
            return old.address
        end = self._top + span - self.base
        with _reserving():
            if end > self.size or not all(mapping.reach(end) for mapping in self._mappings):
                return None
        self._starts.append(self._top)
        self._top += span
        return self._starts[-1]

    def _take_between_live_blocks(self, span: int) -> int | None:
        """The last resort. Freed blocks of other sizes are forgotten, so a late use of one is no longer named."""
        for block in self.allocations():
            if block.freed and not block.inherited:
                self._discard(block.address, block.span)
                del self._blocks[block.address]
        for freed in (self._small, self._large, self._reusable, self._kept):
            freed.clear()
        self._starts, self._kept_bytes, address = sorted(self._blocks), 0, self._bottom
        for block in self.allocations():
            if block.address - address >= span:
                insort(self._starts, address)
                return address
            address = block.address + block.span
        self._top = address
        return self._take(span)

    def _no_room(self, message: str) -> Refusal:
        notes = [tr("the emulated device has the chip's memory or this machine's, whichever is less")]
        if self.capacity == self.size // 4 < self._chip_bytes:
            notes.append(
                tr(
                    "this process's limits, such as `ulimit -v`, leave it {mib} MiB",
                    mib=self.capacity // MIB,
                )
            )
        return Refusal(_OUT_OF_MEMORY, message, notes=notes)

    def _recycle(self, block: Allocation) -> None:
        self._reusable.setdefault(block.span, []).append(block)
        if not block.written:
            self._discard(block.address, block.span)
            return
        # Clearing pages is several times faster than faulting new ones in.
        self._kept[block] = None
        self._kept_bytes += block.padded_size
        while self._kept_bytes > _KEPT_BYTES:
            oldest = next(iter(self._kept))
            self._forget_pages(oldest)
            self._discard(oldest.address, oldest.span)

    def _forget_pages(self, block: Allocation) -> None:
        del self._kept[block]
        self._kept_bytes -= block.padded_size

    def _discard(self, address: int, size: int) -> None:
        """Zero these bytes, and give their whole pages back to the system."""
        if libc.fallocate(self.fd, libc.PUNCH_HOLE, address - self.base, size):
            ctypes.memset(self.reachable(address), 0, size)

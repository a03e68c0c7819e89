"""Address space for device memory. It is taken as it is needed, since `ulimit -v` counts all that is mapped."""

import ctypes
import mmap
import resource

from ascendlab.spec.chips import GIB, MIB
from ascendlab.system import libc

PAGE = mmap.PAGESIZE
READ_WRITE = mmap.PROT_READ | mmap.PROT_WRITE

# Far from anything that a fresh process maps, so that a kernel's runner can use the same addresses.
_WIDE_SLOTS = range(0x1240_0000_0000, 0x5240_0000_0000, 512 * GIB)
# Many Arm boards give a process 39-bit addresses: 512 GiB in all, with the executable at 340.
_NARROW_SLOTS = range(64 * GIB, 320 * GIB, 32 * GIB)
_NEAR_THE_TOP = ctypes.addressof(ctypes.c_char.from_buffer(mmap.mmap(-1, PAGE)))
_SLOTS = _WIDE_SLOTS if _NEAR_THE_TOP > 512 * GIB else _NARROW_SLOTS
_STEP = 16 * MIB


def address_space() -> int:
    """Device memory is a file, so `ulimit -f` bounds it as well as `ulimit -v`."""
    shares = {resource.RLIMIT_AS: 4, resource.RLIMIT_FSIZE: 1}
    limits = ((resource.getrlimit(which)[0], share) for which, share in shares.items())
    allowed = (limit // share & -PAGE for limit, share in limits if limit != resource.RLIM_INFINITY)
    return min([_SLOTS.step * 3 // 4, *allowed])


class Mapping:
    """The file `fd`, of `size` bytes, at `address`. Only as much of it is mapped as `reach` has asked for."""

    def __init__(self, fd: int, size: int, protection: int) -> None:
        self._fd, self._size, self._protection = fd, size, protection
        self._mapped = min(_STEP, size)
        if slot := next((hint for hint in _SLOTS if self._map_at(hint, 0, self._mapped)), None):
            self.address = slot
        else:  # Anywhere else, there may be no room to grow.
            self.address, self._mapped = self._map(None, 0, size), size

    def _map(self, hint: int | None, offset: int, size: int, flags: int = 0) -> int:
        address: int = libc.mmap(hint, size, self._protection, mmap.MAP_SHARED | flags, self._fd, offset)
        if address == libc.MAP_FAILED:
            raise libc.last_error()
        return address

    def _map_at(self, address: int, offset: int, size: int) -> bool:
        if (given := self._map(address, offset, size)) != address:
            libc.munmap(given, size)
        return given == address

    def reach(self, end: int) -> bool:
        """Map the bytes up to this offset. False if something else is in the way."""
        wanted = min(-(-end // _STEP) * _STEP, self._size)
        if wanted > self._mapped:
            if not self._map_at(self.address + self._mapped, self._mapped, wanted - self._mapped):
                return False
            self._mapped = wanted
        return True

    def renew(self) -> None:
        """For when `fd` has come to stand for another file."""
        self._map(self.address, 0, self._mapped, libc.MAP_FIXED)

    def close(self) -> None:
        libc.munmap(self.address, self._mapped)

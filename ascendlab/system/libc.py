"""The few C library calls that Python does not wrap, or wraps too narrowly."""

import ctypes
import os
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import c_char_p, c_int, c_int64, c_size_t, c_uint, c_void_p
from pathlib import Path
from typing import Any

_LIBRARY = ctypes.CDLL(None, use_errno=True)


def _declare(name: str, returns: Any, *parameters: Any) -> Any:
    return ctypes.CFUNCTYPE(returns, *parameters, use_errno=True)((name, _LIBRARY))


_memfd_create = _declare("memfd_create", c_int, c_char_p, c_uint)
fflush = _declare("fflush", c_int, c_void_p)
mmap = _declare("mmap", c_void_p, c_void_p, c_size_t, c_int, c_int, c_int, c_int64)
munmap = _declare("munmap", c_int, c_void_p, c_size_t)
mprotect = _declare("mprotect", c_int, c_void_p, c_size_t, c_int)
msync = _declare("msync", c_int, c_void_p, c_size_t, c_int)
fallocate = _declare("fallocate", c_int, c_int, c_int, c_int64, c_int64)
malloc = _declare("malloc", c_void_p, c_size_t)
dladdr1 = _declare("dladdr1", c_int, c_void_p, c_void_p, c_void_p, c_int)

MAP_FAILED = c_void_p(-1).value
MAP_FIXED = 0x10
_MFD_CLOEXEC = 1
MS_ASYNC = 1
PROT_NONE = 0
PUNCH_HOLE = 3
RTLD_DL_LINKMAP = 2


def last_error() -> OSError:
    """What the last call through ctypes left in `errno`."""
    return OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


def memory_file(name: bytes) -> int:
    """The descriptor of a new file in memory. conda's Python has no os.memfd_create."""
    descriptor: int = _memfd_create(name, _MFD_CLOEXEC)
    if descriptor < 0:
        raise last_error()
    return descriptor


@contextmanager
def memory_path() -> Iterator[Path]:
    """A temporary file that a child process can open. It needs no room on a disk, and is never left behind."""
    descriptor = memory_file(b"ascendlab")
    try:
        yield Path(os.path.realpath("/proc/self"), "fd", str(descriptor))
    finally:
        os.close(descriptor)

"""`acl.util`: between Python's objects and addresses, and threads for callbacks."""

import ctypes
import math
import threading
from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np

from ascendlab.acl.hosted import emulator_behind
from ascendlab.acl.switch import current
from ascendlab.emulator.runtime.memory_calls import check_host_read
from ascendlab.emulator.runtime.refusal import Refusal
from ascendlab.emulator.runtime.sites import python_site
from ascendlab.errors import ArgumentError
from ascendlab.findings.error import FindingsError
from ascendlab.language import tr
from ascendlab.spec.dtypes import Array
from ascendlab.stand_in.pyacl import host_objects
from ascendlab.stand_in.pyacl.calls import check_type

_NUMPY_TYPES = {np.dtype(code).num: np.dtype(code) for code in "?bBhHiIlLqQefdFD"}
_NO_SUCH_THREAD = 3
_threads: dict[int, threading.Thread] = {}


def _refuse(function: str, wanted: str, given: object) -> NoReturn:
    raise ArgumentError(
        tr(
            "{function} takes `{name}` as {wanted}, not {given}.",
            function=function,
            name="data",
            wanted=wanted,
            given=type(given).__name__,
        )
    )


def bytes_to_ptr(data: bytes, /) -> int:
    if not isinstance(data, bytes):
        _refuse("acl.util.bytes_to_ptr", "bytes", data)
    address = ctypes.cast(ctypes.c_char_p(data), ctypes.c_void_p).value or 0
    return host_objects.lend("bytes_to_ptr", address, len(data), data)


def numpy_to_ptr(data: Array, /) -> int:
    if not isinstance(data, np.ndarray):
        _refuse("acl.util.numpy_to_ptr", "ndarray", data)
    if not data.flags.c_contiguous:
        emulator_behind(current()).report(
            "invalid-argument",
            "warning",
            tr("the array is not contiguous, so the bytes at its address are not its elements in order"),
            site=python_site("numpy_to_ptr"),
            help=tr("use `np.ascontiguousarray` first"),
        )
    owner = data.base if isinstance(data.base, np.ndarray) else data  # A view may go, if its memory stays.
    if not owner.flags.owndata:
        return int(data.ctypes.data)
    room = owner.ctypes.data + owner.nbytes - data.ctypes.data
    return host_objects.lend("numpy_to_ptr", data.ctypes.data, room, owner)


def numpy_contiguous_to_ptr(data: Array, /) -> tuple[int, Array]:
    contiguous = np.asarray(data, order="C") if isinstance(data, np.ndarray) else data
    return numpy_to_ptr(contiguous), contiguous


def _host_bytes(function: str, address: int, size: int) -> Any:
    """Where the vendor's would end Python with a segmentation fault, this raises the finding."""
    check_type(f"acl.util.{function}", "ptr", address, int)
    check_type(f"acl.util.{function}", "size", size, int)
    emulator = emulator_behind(current())
    with emulator.lock:
        outer, emulator.site = emulator.site, python_site(function)
        try:
            if size:
                check_host_read(emulator, address, size, "ptr")
        except Refusal as refusal:
            with emulator.findings.capture() as found:
                emulator.report(
                    refusal.kind or "invalid-argument",
                    "error",
                    refusal.message,
                    related=refusal.related,
                    on_npu=tr("expect a crash"),
                    help=refusal.help,
                )
            raise FindingsError(found) from None
        finally:
            emulator.site = outer
    if host_objects.check_call(function, {"ptr": address, "size": size}):
        raise ArgumentError(
            tr("`{name}` does not point at {size} bytes of this program's memory", name="ptr", size=size)
        )
    return (ctypes.c_char * size).from_address(address)


def ptr_to_bytes(ptr: int, size: int, /) -> bytes:
    return bytes(_host_bytes("ptr_to_bytes", ptr, size))


def ptr_to_numpy(ptr: int, shape: tuple[int, ...], data_type: int, /) -> Array:
    """A view, and not a copy. `data_type` is NumPy's number for the type, such as 11 for float32."""
    check_type("acl.util.ptr_to_numpy", "shape", shape, tuple)
    if data_type not in _NUMPY_TYPES:
        raise ArgumentError(
            tr(
                "{number!r} is not NumPy's number for a type. `np.dtype(np.float32).num` gives one.",
                number=data_type,
            )
        )
    dtype = _NUMPY_TYPES[data_type]
    return np.ndarray(shape, dtype, _host_bytes("ptr_to_numpy", ptr, int(math.prod(shape)) * dtype.itemsize))


def start_thread(function: Callable[[Any], object], arguments: Any, /) -> tuple[int, int]:
    thread = threading.Thread(target=function, args=(arguments,), daemon=True)
    thread.start()
    assert thread.ident
    _threads[thread.ident] = thread
    return thread.ident, 0


def stop_thread(thread_id: int, /) -> int:
    """It waits for the thread's function to return."""
    if thread_id not in _threads:
        return _NO_SUCH_THREAD
    _threads.pop(thread_id).join()
    return 0

"""What the C++ side asks of the device, by name. Each takes and gives whole numbers."""

import ctypes
import itertools
import os
import threading
from pathlib import Path
from typing import Any

from ascendlab.emulator.custom_ops import registry
from ascendlab.emulator.runtime.sites import python_site
from ascendlab.findings import Finding
from ascendlab.language import tr
from ascendlab.spec import abi, dtypes
from ascendlab.stand_in.torch_npu.device import NpuError, current_device, owner_near
from ascendlab.stand_in.torch_npu.library import library

_POOL_STREAMS = 32
"""As on a board, new streams come from a pool, and its first is given out again after its last."""
_TYPES = {
    **{
        "Half": dtypes.FLOAT16,
        "BFloat16": dtypes.BFLOAT16,
        "Float": dtypes.FLOAT32,
        "Double": dtypes.FLOAT64,
    },
    **{
        "Byte": dtypes.UINT8,
        "Char": dtypes.INT8,
        "Short": dtypes.INT16,
        "Int": dtypes.INT32,
        "Long": dtypes.INT64,
    },
    **{"UInt16": dtypes.UINT16, "UInt32": dtypes.UINT32, "UInt64": dtypes.UINT64, "Bool": dtypes.BOOL},
    **{"ComplexFloat": dtypes.COMPLEX64, "ComplexDouble": dtypes.COMPLEX128},
}
_CHECKED_TYPES = ("Half", "BFloat16", "Float", "Double")
"""A tensor of integers often carries a workspace or a tiling struct."""
_new_streams = itertools.cycle(range(1, _POOL_STREAMS + 1))
_failures: dict[int, Any] = {}


def _text(address: int) -> str:
    return os.fsdecode(ctypes.string_at(address))


def check(status: int) -> None:
    current_device().check(status)


def set_device(index: int) -> None:
    if index > 0:
        device = current_device()
        device.check(device.backend.c.aclrtSetDevice(index))


def allocate(size: int, type_name: int) -> int:
    name = _text(type_name)
    try:
        return current_device().allocate(size, _TYPES[name] if name in _CHECKED_TYPES else None)
    except NpuError as error:
        raise NpuError(tr("NPU out of memory: {reason}", reason=error)) from None


def copy(target: int, source: int, size: int) -> None:
    device, kind = current_device(), abi.CONSTANTS["ACL_MEMCPY_DEVICE_TO_DEVICE"]
    device.check(device.backend.c.aclrtMemcpyAsync(target, size, source, size, kind, device.stream()))


def data_type(type_name: int) -> int:
    if (name := _text(type_name)) not in _TYPES:
        raise NpuError(tr("An operator cannot take a tensor of {dtype}.", dtype=name))
    return _TYPES[name].code


def find_function(c_name: int) -> int:
    """An installed package comes before the built-in operators."""
    function, search = _text(c_name), registry.search()
    name = function.removeprefix("aclnn").removesuffix("GetWorkspaceSize")
    found = search.find(name)
    if not found and function not in abi.FUNCTIONS:
        current_device().emulator.findings.report(search.not_found(name))
        raise NpuError(tr("`aclnn{name}` is not emulated, and not installed.", name=name))
    holder = ctypes.CDLL(str(Path(found[0].folder, "op_api/lib/libcust_opapi.so"))) if found else library()
    return ctypes.cast(holder[function], ctypes.c_void_p).value or 0


def synchronize() -> None:
    device = current_device()
    device.wait(device.backend.c.aclrtSynchronizeDevice())


def new_stream() -> int:
    return next(_new_streams)


def stream_handle(number: int) -> int:
    return current_device().stream(number)


def synchronize_stream(number: int | None) -> None:
    device = current_device()
    device.wait(device.backend.c.aclrtSynchronizeStream(device.stream(number)))


def query_stream(number: int) -> bool:
    device, status = current_device(), ctypes.c_int()
    device.check(device.backend.c.aclrtStreamQuery(device.stream(number), status))
    return status.value == abi.CONSTANTS["ACL_STREAM_STATUS_COMPLETE"]


def record_event(event: int, number: int) -> int:
    """Gives the event, which is made if it was 0."""
    device = current_device()
    event = event or device.new_event()
    device.check(device.backend.c.aclrtRecordEvent(event, device.stream(number)))
    return event


def wait_event(event: int, number: int) -> None:
    device = current_device()
    device.check(device.backend.c.aclrtStreamWaitEvent(device.stream(number), event))


def query_event(event: int) -> bool:
    device, status = current_device(), ctypes.c_int()
    device.check(device.backend.c.aclrtQueryEventStatus(event, status))
    return status.value == abi.CONSTANTS["ACL_EVENT_RECORDED_STATUS_COMPLETE"]


def synchronize_event(event: int) -> None:
    device = current_device()
    device.wait(device.backend.c.aclrtSynchronizeEvent(event))


def elapsed_nanoseconds(start: int, end: int) -> int:
    for event in (start, end):
        synchronize_event(event)
    device, milliseconds = current_device(), ctypes.c_float()
    device.check(device.backend.c.aclrtEventElapsedTime(milliseconds, start, end))
    message = tr("this is how long the emulation took, and says nothing of an NPU")
    help = tr("run the script under `msprof` for an estimate of each kernel's time")
    place = python_site("elapsed_time").place()
    device.emulator.findings.remark(Finding("approximate", "note", message, place, help=help))
    return round(milliseconds.value * 1e6)


def host_touched(address: int, frames: int, count: int) -> bool:
    """Whether it was a tensor's memory, which is then open to the host."""
    device = owner_near(address)
    if not device or not (block := device.emulator.memory.find(address)):
        return False
    device.emulator.memory.reveal(block)
    python = python_site("")
    compiled = python._replace(
        file="", return_addresses=tuple((ctypes.c_size_t * count).from_address(frames))
    )
    device.emulator.report(
        "host-reads-device",
        "error",
        tr("the host touches byte {offset} of device memory directly", offset=address - block.address),
        site=compiled if compiled.place() else python,
        related=block.history(),
        notes=[tr("a device pointer is an address in the NPU's memory, and means nothing to the host's CPU")],
        on_npu=tr("expect a crash"),
        help=tr("host code reads a tensor through `.cpu()` or `.item()`; `data_ptr` is only for a kernel"),
    )
    device.failure = tr(
        "Host code has touched the memory of a tensor on the NPU, which would end Python on a board."
    )
    return True


@ctypes.CFUNCTYPE(ctypes.c_size_t, ctypes.c_char_p, *[ctypes.c_int64] * 3, ctypes.POINTER(ctypes.c_int64))
def serve(request: bytes, *arguments: Any) -> int:
    """Gives 0, or the address of a message."""
    *numbers, result = arguments
    try:
        function = globals()[request.decode()]
        result[0] = function(*numbers[: function.__code__.co_argcount]) or 0
        return 0
    except BaseException as error:
        text = _failures[threading.get_ident()] = ctypes.create_string_buffer(
            os.fsencode(str(error) or repr(error))
        )
        return ctypes.addressof(text)

"""Entry points: starting and ending, the device, contexts and error messages."""

import json
from ctypes import c_int, c_int32, c_int64, c_uint32, c_uint64, c_void_p
from pathlib import Path
from threading import get_native_id

import numpy as np

from ascendlab.emulator.runtime.core import Emulator
from ascendlab.emulator.runtime.leaks import report_leaks
from ascendlab.emulator.runtime.pointers import load_string, require, store, store_string
from ascendlab.emulator.runtime.refusal import CONTEXT_NULL, INVALID_PARAM, RT_PARAM_INVALID, Refusal
from ascendlab.files import read_source
from ascendlab.language import tr
from ascendlab.spec import dtypes
from ascendlab.spec.abi import CONSTANTS, RELEASE, RELEASE_NUMBER

_VERSION = (1, 12, 0)
_LARGEST_CONFIG = 10 << 20


def _check_device(device: int) -> None:
    if device != 0:
        raise Refusal(
            CONSTANTS["ACL_ERROR_RT_INVALID_DEVICEID"],
            tr("there is no device {device}; the only one is 0", device=device),
        )


def _read_config(path: Path) -> dict[str, object]:
    try:
        if not path.is_file() or path.stat().st_size > _LARGEST_CONFIG:
            raise OSError(tr("it is not a file of at most 10 MiB"))
        text = read_source(path)
    except OSError as error:
        message = tr("the configuration `{path}` cannot be read: {error}", path=path, error=error)
        raise Refusal(CONSTANTS["ACL_ERROR_INVALID_FILE"], message) from None
    try:
        config = json.loads(text) if text.strip() else {}
    except (ValueError, RecursionError) as error:
        message = tr("the configuration `{path}` is not JSON: {error}", path=path, error=error)
        raise Refusal(CONSTANTS["ACL_ERROR_PARSE_FILE"], message) from None
    return config if isinstance(config, dict) else {}


def aclInit(emulator: Emulator, config_path: int) -> None:
    emulator.initializations += 1
    if emulator.initialized:
        raise Refusal(
            CONSTANTS["ACL_ERROR_REPEAT_INITIALIZE"], tr("AscendCL is already initialised"), kind=None
        )
    path = load_string(config_path, "configPath") if config_path else ""
    config = _read_config(Path(path)) if path else {}
    emulator.contexts.sets_device_itself = "defaultDevice" in config
    for section in sorted(config.keys() & {"dump", "profiler"}):
        emulator.report(
            "not-emulated",
            "warning",
            tr("the `{section}` section of `{path}` has no effect here", section=section, path=path),
        )
    emulator.initialized, emulator.finalized, emulator.initializations = True, False, 1


def aclFinalize(emulator: Emulator) -> None:
    if emulator.finalized:
        raise Refusal(CONSTANTS["ACL_ERROR_REPEAT_FINALIZE"], tr("AscendCL is already finalised"), kind=None)
    for stream, _ in emulator.streams.pending():
        emulator.streams.wait(stream)
    emulator.initialized, emulator.finalized = False, True
    emulator.contexts.sets_device_itself = False
    if not emulator.embedded:  # A program's destructors may still free things, so it is judged when it ends.
        report_leaks(emulator)


def aclFinalizeReference(emulator: Emulator, result: int) -> None:
    """Only the last of a program's parts that called `aclInit` finalises."""
    left = emulator.initializations = max(emulator.initializations - 1, 0) * emulator.initialized
    if result:
        store(result, c_uint64, left, "refCount")
    if not left:
        aclFinalize(emulator)


def aclsysGetVersionStr(emulator: Emulator, package: int, result: int) -> None:
    load_string(package, "pkgName")
    store_string(result, CONSTANTS["ACL_PKG_VERSION_MAX_SIZE"], RELEASE, "versionStr")


def aclsysGetVersionNum(emulator: Emulator, package: int, result: int) -> None:
    load_string(package, "pkgName")
    store(result, c_int32, RELEASE_NUMBER, "versionNum")


def aclnnInit(emulator: Emulator, config_path: int) -> None:
    """The built-in operators need no loading."""


def aclnnFinalize(emulator: Emulator) -> None:
    """The built-in operators hold nothing to release."""


def aclrtGetVersion(emulator: Emulator, major: int, minor: int, patch: int) -> None:
    names = ("majorVersion", "minorVersion", "patchVersion")
    for address, value, name in zip((major, minor, patch), _VERSION, names, strict=True):
        store(address, c_int32, value, name)


def aclGetRecentErrMsg(emulator: Emulator) -> int:
    messages = emulator.messages.pop(get_native_id(), None)
    return emulator.c_string("\n".join(messages), get_native_id()) if messages else 0


def aclrtGetLastError(emulator: Emulator, level: int) -> int:
    return emulator.last_errors.pop(get_native_id(), 0)


def aclrtPeekAtLastError(emulator: Emulator, level: int) -> int:
    return emulator.last_errors.get(get_native_id(), 0)


def aclrtGetSocName(emulator: Emulator) -> int:
    return emulator.c_string(emulator.chip.name, "soc")


def rtGetSocVersion(emulator: Emulator, result: int, room: int) -> None:
    store_string(result, room, emulator.chip.name, "ver", RT_PARAM_INVALID)


def aclrtGetRunMode(emulator: Emulator, mode: int) -> None:
    store(mode, c_int, CONSTANTS["ACL_DEVICE" if emulator.chip.shares_host_memory else "ACL_HOST"], "runMode")


def aclDataTypeSize(emulator: Emulator, code: int) -> int:
    return dtypes.from_code(code).size


def aclFloat16ToFloat(emulator: Emulator, bits: int) -> float:
    return float(np.uint16(bits).view(np.float16))


def aclFloatToFloat16(emulator: Emulator, value: float) -> int:
    with np.errstate(all="ignore"):
        return int(np.float16(value).view(np.uint16))


def aclrtGetDeviceCount(emulator: Emulator, count: int) -> None:
    store(count, c_uint32, 1, "count")


_SIMT_LIMITS = {
    "WARP_SIZE": 32,
    **dict.fromkeys(["MAX_THREAD_PER_VECTOR_CORE", "MAX_THREADS_PER_BLOCK"], 2048),
    **dict.fromkeys((f"MAX_BLOCK_DIM_{axis}" for axis in "XYZ"), 2048),
    **dict.fromkeys(["MAX_BLOCK_PER_GRID", *(f"MAX_GRID_DIM_{axis}" for axis in "XYZ")], 65535),
}
"""A chip without threads answers 0."""


def aclrtGetDeviceInfo(emulator: Emulator, device: int, attribute: int, value: int) -> None:
    _check_device(device)
    chip = emulator.chip
    figures = {
        "AICORE_CORE_NUM": chip.cube_cores,
        "CUBE_CORE_NUM": chip.cube_cores,
        "VECTOR_CORE_NUM": chip.vector_cores,
        "UBUF_PER_VECTOR_CORE": chip.ub_bytes,
        "TOTAL_GLOBAL_MEM_SIZE": chip.memory_bytes,
        "L2_CACHE_SIZE": chip.l2_bytes,
        "NPU_ARCH": chip.arch,
    }
    figures |= {name: limit * chip.architecture.runs_vector_functions for name, limit in _SIMT_LIMITS.items()}
    for name, figure in figures.items():
        if attribute == CONSTANTS[f"ACL_DEV_ATTR_{name}"]:
            return store(value, c_int64, figure, "value")
    raise Refusal(
        RT_PARAM_INVALID,
        tr("the device attribute {attribute} is not emulated", attribute=attribute),
        kind="not-emulated",
    )


def aclrtGetDeviceResLimit(emulator: Emulator, device: int, resource: int, result: int) -> None:
    _check_device(device)
    if resource not in (0, 1):
        raise Refusal(RT_PARAM_INVALID, tr("`type` is {type}, which is no kind of core", type=resource))
    store(result, c_uint32, (emulator.chip.cube_cores, emulator.chip.vector_cores)[resource], "value")


def aclrtGetResInCurrentThread(emulator: Emulator, resource: int, result: int) -> None:
    emulator.contexts.current()
    aclrtGetDeviceResLimit(emulator, 0, resource, result)


def aclrtQueryDeviceStatus(emulator: Emulator, device: int, result: int) -> None:
    _check_device(device)
    store(result, c_int, CONSTANTS["ACL_RT_DEVICE_STATUS_NORMAL"], "deviceStatus")


def aclrtGetErrorVerbose(emulator: Emulator, device: int, result: int) -> None:
    """It describes faults of the hardware, and the emulated chip has none."""
    _check_device(device)
    store(result, c_uint64, 0, "errorInfo")


def aclrtDeviceEnablePeerAccess(emulator: Emulator, peer: int, flags: int = 0) -> None:
    _check_device(peer)
    raise Refusal(INVALID_PARAM, tr("a device cannot be its own peer, and there is only one"))


aclrtDeviceDisablePeerAccess = aclrtDeviceEnablePeerAccess


def aclrtDeviceCanAccessPeer(emulator: Emulator, result: int, device: int, peer: int) -> None:
    aclrtDeviceEnablePeerAccess(emulator, device or peer)


def aclrtSetDevice(emulator: Emulator, device: int) -> None:
    _check_device(device)
    emulator.contexts.set_device()


def aclrtResetDevice(emulator: Emulator, device: int) -> None:
    _check_device(device)
    emulator.contexts.device_users -= 1
    if emulator.contexts.device_users <= 0:
        emulator.contexts.release_device()


def aclrtResetDeviceForce(emulator: Emulator, device: int) -> None:
    _check_device(device)
    emulator.contexts.release_device()


def aclrtGetDevice(emulator: Emulator, device: int) -> None:
    require(device, 4, "deviceId")
    if not emulator.contexts.peek():  # Programs ask in order to find out.
        raise Refusal(CONTEXT_NULL, tr("this thread has no context"), kind=None)
    store(device, c_int32, 0, "deviceId")


def aclrtCreateContext(emulator: Emulator, result: int, device: int) -> None:
    require(result, 8, "context")
    _check_device(device)
    context = emulator.contexts.create()
    emulator.contexts.make_current(context)
    store(result, c_void_p, context.handle, "context")


def aclrtDestroyContext(emulator: Emulator, handle: int) -> None:
    context = emulator.objects.get(handle, "aclrtContext", "context", CONTEXT_NULL, null=INVALID_PARAM)
    if context is emulator.contexts.default:
        message = tr("`context` is the device's default context, which only `aclrtResetDevice` releases")
        raise Refusal(CONTEXT_NULL, message)
    emulator.contexts.destroy(context)


def aclrtSetCurrentContext(emulator: Emulator, handle: int) -> None:
    context = emulator.objects.get(handle, "aclrtContext", "context", CONTEXT_NULL, null=INVALID_PARAM)
    emulator.contexts.make_current(context)


def aclrtGetCurrentContext(emulator: Emulator, result: int) -> None:
    require(result, 8, "context")
    if not (context := emulator.contexts.peek()):
        raise Refusal(CONTEXT_NULL, tr("this thread has no context"), kind=None)
    c_void_p.from_address(result).value = context.handle

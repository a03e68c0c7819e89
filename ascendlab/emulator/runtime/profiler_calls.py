"""Entry points: the profiler's calls. They change no result, so they check their order and record nothing."""

import itertools
import zlib
from ctypes import c_uint32

from ascendlab.emulator.runtime.core import Emulator
from ascendlab.emulator.runtime.pointers import load_array, load_string, store
from ascendlab.emulator.runtime.refusal import INVALID_PARAM, Refusal
from ascendlab.language import tr
from ascendlab.spec.abi import CONSTANTS


class Profiler:
    def __init__(self, emulator: Emulator) -> None:
        self.initialized = False
        self.ranges = itertools.count(1)

    def require_initialized(self) -> None:
        if not self.initialized:
            raise Refusal(CONSTANTS["ACL_ERROR_PROF_NOT_RUN"], tr("`aclprofInit` has not been called"))


def aclprofInit(emulator: Emulator, path: int, length: int) -> None:
    folder, profiler = load_string(path, "profilerResultPath"), emulator.part(Profiler)
    if profiler.initialized:
        raise Refusal(CONSTANTS["ACL_ERROR_PROF_ALREADY_RUN"], tr("`aclprofInit` was already called"))
    profiler.initialized = True
    emulator.report(
        "not-emulated",
        "warning",
        tr("the `aclprof` calls record nothing here, so no data will be in `{folder}`", folder=folder),
        help=tr("for estimated times, run the program under `msprof`"),
    )


def aclprofFinalize(emulator: Emulator) -> None:
    emulator.part(Profiler).require_initialized()
    emulator.part(Profiler).initialized = False


def aclprofSetConfig(emulator: Emulator, kind: int, value: int, length: int) -> None:
    load_string(value, "config")


def aclprofCreateConfig(emulator: Emulator, devices: int, count: int, *what: int) -> int:
    for device in load_array(devices, c_uint32, count, "deviceIdList"):
        if device:
            raise Refusal(INVALID_PARAM, tr("there is no device {device}; the only one is 0", device=device))
    return emulator.add("aclprofConfig", None)


def aclprofDestroyConfig(emulator: Emulator, handle: int) -> None:
    emulator.objects.get(handle, "aclprofConfig", "profilerConfig")
    emulator.remove(handle)


def aclprofStart(emulator: Emulator, handle: int) -> None:
    emulator.objects.get(handle, "aclprofConfig", "profilerConfig")
    emulator.part(Profiler).require_initialized()


aclprofStop = aclprofStart


def aclprofCreateStepInfo(emulator: Emulator) -> int:
    return emulator.add("aclprofStepInfo", None)


def aclprofGetStepTimestamp(emulator: Emulator, handle: int, tag: int, stream: int) -> None:
    emulator.objects.get(handle, "aclprofStepInfo", "stepInfo")
    emulator.contexts.stream(stream)


def aclprofDestroyStepInfo(emulator: Emulator, handle: int) -> None:
    if handle:
        emulator.objects.get(handle, "aclprofStepInfo", "stepinfo")
        emulator.remove(handle)


def aclprofCreateStamp(emulator: Emulator) -> int:
    return emulator.add("aclprofStamp", None)


def aclprofMark(emulator: Emulator, handle: int, *message: int) -> None:
    emulator.objects.get(handle, "aclprofStamp", "stamp")


aclprofPush = aclprofSetStampTraceMessage = aclprofMark


def aclprofDestroyStamp(emulator: Emulator, handle: int) -> None:
    if handle:
        aclprofMark(emulator, handle)
        emulator.remove(handle)


def aclprofRangeStart(emulator: Emulator, handle: int, result: int) -> None:
    aclprofMark(emulator, handle)
    store(result, c_uint32, next(emulator.part(Profiler).ranges), "rangeId")


def aclprofStr2Id(emulator: Emulator, message: int) -> int:
    return zlib.crc32(load_string(message, "message").encode(errors="surrogateescape"))


def aclprofPop(emulator: Emulator, *mark: int) -> None:
    """A mark, or the end of a range, with nothing to check."""


aclprofMarkEx = aclprofRangeStop = aclprofRangePushEx = aclprofRangePop = aclprofPop

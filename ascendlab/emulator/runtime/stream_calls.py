"""Entry points: streams and events."""

import time
from ctypes import c_float, c_int, c_int32, c_uint32, c_uint64, c_void_p
from dataclasses import dataclass

from ascendlab.emulator.runtime.core import Emulator
from ascendlab.emulator.runtime.pointers import require, store
from ascendlab.emulator.runtime.refusal import INVALID_PARAM, RT_PARAM_INVALID, Refusal
from ascendlab.emulator.runtime.streams import Capture, Clock, Stream, Task
from ascendlab.language import tr
from ascendlab.spec.abi import CONSTANTS

_LEAST_PRIORITY = 7


@dataclass
class Record:
    """The point in a stream at which an event was recorded."""

    stream: Stream
    clock: Clock
    seconds: float | None = None
    polled: bool = False

    def reach(self) -> int:
        self.seconds = time.perf_counter()
        return 0


@dataclass
class Event:
    record: Record | None = None
    captured_on: Stream | None = None


def aclrtCreateStream(emulator: Emulator, result: int, priority: int = 0, flags: int = 0) -> None:
    require(result, 8, "stream")
    context = emulator.contexts.current()
    stream = emulator.streams.create(context)
    stream.priority, stream.flags = min(priority, _LEAST_PRIORITY), flags  # These change only speed.
    handle = c_void_p.from_address(result).value = emulator.add("aclrtStream", stream)
    context.streams[handle] = stream
    emulator.touched = (stream.number, None)


aclrtCreateStreamWithConfig = aclrtCreateStream


def aclrtDeviceGetStreamPriorityRange(emulator: Emulator, least: int, greatest: int) -> None:
    for address, value, name in (
        (least, _LEAST_PRIORITY, "leastPriority"),
        (greatest, 0, "greatestPriority"),
    ):
        if address:
            store(address, c_int32, value, name)


def aclrtStreamGetId(emulator: Emulator, handle: int, result: int) -> None:
    store(result, c_int32, emulator.contexts.stream(handle).number, "streamId")


def aclrtStreamGetFlags(emulator: Emulator, handle: int, result: int) -> None:
    store(result, c_uint32, emulator.contexts.stream(handle).flags, "flags")


def aclrtStreamGetPriority(emulator: Emulator, handle: int, result: int) -> None:
    store(result, c_uint32, emulator.contexts.stream(handle).priority, "priority")


def aclrtCtxGetCurrentDefaultStream(emulator: Emulator, result: int) -> None:
    streams = emulator.contexts.current().streams
    handle = next((handle for handle, stream in streams.items() if handle and stream is streams[0]), 0)
    handle = handle or emulator.add("aclrtStream", streams[0])
    streams[handle] = streams[0]
    store(result, c_void_p, handle, "stream")


def aclrtDestroyStream(emulator: Emulator, handle: int, *, waits: bool = True) -> None:
    if not handle:
        raise Refusal(
            INVALID_PARAM,
            tr("`stream` is null, and the default stream cannot be destroyed"),
            severity="warning",
        )
    stream = emulator.contexts.stream(handle)
    emulator.touched = (stream.number, None)
    (emulator.streams.wait if waits else emulator.streams.abandon)(stream)
    del emulator.contexts.current().streams[handle]
    emulator.remove(handle)


def aclrtDestroyStreamForce(emulator: Emulator, handle: int) -> None:
    aclrtDestroyStream(emulator, handle, waits=False)


def aclrtSynchronizeStream(emulator: Emulator, handle: int) -> int:
    stream = emulator.contexts.stream(handle)
    if stream.capture:
        raise Refusal(CONSTANTS["ACL_ERROR_RT_STREAM_CAPTURED"], tr("`stream` is being captured"))
    emulator.touched = (stream.number, None)
    return emulator.streams.synchronize(stream)


def _check_timeout(timeout: int) -> None:
    """A valid timeout never expires: the emulator's speed says nothing about the chip's."""
    if timeout < -1:
        raise Refusal(
            RT_PARAM_INVALID,
            tr("`timeout` is {timeout}; it counts milliseconds, or is -1 for no limit", timeout=timeout),
        )


def aclrtSynchronizeStreamWithTimeout(emulator: Emulator, handle: int, timeout: int) -> int:
    _check_timeout(timeout)
    return aclrtSynchronizeStream(emulator, handle)


def aclrtSynchronizeDevice(emulator: Emulator) -> int:
    emulator.contexts.current()
    streams = [stream for context in emulator.contexts.all for stream in context.streams.values()]
    statuses = [emulator.streams.synchronize(stream) for stream in streams]
    return next(filter(None, statuses), 0)


def aclrtSynchronizeDeviceWithTimeout(emulator: Emulator, timeout: int) -> int:
    _check_timeout(timeout)
    return aclrtSynchronizeDevice(emulator)


def aclrtSetOpExecuteTimeOut(emulator: Emulator, timeout: int) -> None:
    """It never expires either. The emulator has a time limit of its own for kernels."""
    emulator.contexts.current()


aclrtSetOpWaitTimeout = aclrtSetOpExecuteTimeOut


def aclrtSetStreamFailureMode(emulator: Emulator, handle: int, mode: int) -> None:
    if mode > CONSTANTS["ACL_STOP_ON_FAILURE"]:
        raise Refusal(
            RT_PARAM_INVALID,
            tr("`mode` is {mode}, not `ACL_CONTINUE_ON_FAILURE` or `ACL_STOP_ON_FAILURE`", mode=mode),
        )
    emulator.contexts.stream(handle).stops_on_failure = bool(mode)


def aclrtStreamQuery(emulator: Emulator, handle: int, result: int) -> None:
    """Work is not ready the first time that it is asked after, and is the second, so that polling ends."""
    stream = emulator.contexts.stream(handle)
    if stream.tasks and stream.polled == stream.tasks[-1].number:
        emulator.streams.wait(stream)
    stream.polled = stream.clock.get(stream, 0)
    store(
        result, c_int, CONSTANTS[f"ACL_STREAM_STATUS_{'NOT_READY' if stream.tasks else 'COMPLETE'}"], "status"
    )


def _event(emulator: Emulator, handle: int, name: str = "event") -> Event:
    event: Event = emulator.objects.get(handle, "aclrtEvent", name, RT_PARAM_INVALID, null=INVALID_PARAM)
    return event


def aclrtCreateEvent(emulator: Emulator, result: int) -> None:
    require(result, 8, "event")
    emulator.contexts.current()
    c_void_p.from_address(result).value = emulator.add("aclrtEvent", Event())


def aclrtCreateEventWithFlag(emulator: Emulator, result: int, flag: int) -> None:
    aclrtCreateEvent(emulator, result)  # Every event here can both order streams and be timed.


aclrtCreateEventExWithFlag = aclrtCreateEventWithFlag


def aclrtDestroyEvent(emulator: Emulator, handle: int) -> None:
    _event(emulator, handle)
    emulator.remove(handle)


def aclrtRecordEvent(emulator: Emulator, handle: int, stream_handle: int) -> None:
    event, stream = _event(emulator, handle), emulator.contexts.stream(stream_handle)
    event.captured_on = stream if stream.capture else None
    if stream.capture:
        return
    event.record = record = Record(stream, {})
    emulator.streams.enqueue(stream, Task("aclrtRecordEvent", record.reach))
    record.clock = dict(stream.clock)


def aclrtResetEvent(emulator: Emulator, handle: int, stream_handle: int) -> None:
    emulator.contexts.stream(stream_handle)
    _event(emulator, handle).record = None


def _join(capture: Capture, stream: Stream, recorded_on: Stream) -> None:
    if not stream.capture:
        stream.capture = capture
        capture.streams.append(stream)
    capture.unjoined.discard(recorded_on)
    capture.unjoined.add(stream)


def aclrtStreamWaitEvent(emulator: Emulator, stream_handle: int, handle: int) -> None:
    event, stream = _event(emulator, handle), emulator.contexts.stream(stream_handle)
    if event.captured_on and event.captured_on.capture:
        return _join(event.captured_on.capture, stream, event.captured_on)
    if (record := event.record) is None:
        emulator.report(
            "missing-sync",
            "warning",
            tr("`event` has not been recorded, so this orders nothing"),
            on_npu=tr("by the kind of event, the stream goes straight on or waits for a later record"),
            help=tr("call `aclrtRecordEvent` on the other stream first"),
        )
        return

    def wait() -> int:
        emulator.streams.run_until(record.stream, record.clock[record.stream])
        return 0

    for other, number in record.clock.items():
        stream.clock[other] = max(number, stream.clock.get(other, 0))
    emulator.streams.enqueue(stream, Task("aclrtStreamWaitEvent", wait))


def aclrtSynchronizeEvent(emulator: Emulator, handle: int) -> int:
    if not (record := _event(emulator, handle).record):
        return 0
    emulator.touched = (record.stream.number, None)
    return emulator.streams.synchronize(record.stream, record.clock)


def aclrtSynchronizeEventWithTimeout(emulator: Emulator, handle: int, timeout: int) -> int:
    _check_timeout(timeout)
    return aclrtSynchronizeEvent(emulator, handle)


def aclrtQueryEventStatus(emulator: Emulator, handle: int, result: int) -> None:
    record, complete = _event(emulator, handle).record, True
    if record:
        complete, record.polled = record.polled or record.seconds is not None, True
        if complete:
            emulator.streams.wait(record.stream, record.clock)
    store(
        result,
        c_int,
        CONSTANTS[f"ACL_EVENT_RECORDED_STATUS_{'COMPLETE' if complete else 'NOT_READY'}"],
        "status",
    )


def aclrtCreateNotify(emulator: Emulator, result: int, flag: int) -> None:
    """A notify is an event that each wait resets."""
    aclrtCreateEvent(emulator, result)


aclrtDestroyNotify, aclrtRecordNotify = aclrtDestroyEvent, aclrtRecordEvent


def aclrtWaitAndResetNotify(emulator: Emulator, handle: int, stream_handle: int, timeout: int) -> None:
    notify = _event(emulator, handle, "notify")
    if not notify.record and not notify.captured_on:
        raise Refusal(
            CONSTANTS["ACL_ERROR_RT_FEATURE_NOT_SUPPORT"],
            tr("waiting for a notify that is recorded later is not emulated"),
            kind="not-emulated",
            help=tr("call `aclrtRecordNotify` on the other stream first"),
        )
    aclrtStreamWaitEvent(emulator, stream_handle, handle)
    notify.record = notify.captured_on = None


def _seconds(emulator: Emulator, handle: int, name: str) -> float:
    """When the emulator reached the event, which says nothing of the chip's time."""
    record = _event(emulator, handle, name).record
    if record is None:
        raise Refusal(
            CONSTANTS["ACL_ERROR_RT_EVENT_TIMESTAMP_INVALID"], tr("`{name}` was never recorded", name=name)
        )
    if record.seconds is None:
        raise Refusal(
            CONSTANTS["ACL_ERROR_RT_EVENT_NOT_COMPLETE"],
            tr("the stream has not reached `{name}` yet", name=name),
            kind="missing-sync",
            help=tr("call `aclrtSynchronizeStream` or `aclrtSynchronizeEvent` first"),
        )
    return record.seconds


def aclrtEventElapsedTime(emulator: Emulator, result: int, start: int, end: int) -> None:
    first = _seconds(emulator, start, "startEvent")
    store(result, c_float, (_seconds(emulator, end, "endEvent") - first) * 1000, "ms")


def aclrtEventGetTimestamp(emulator: Emulator, handle: int, result: int) -> None:
    store(result, c_uint64, int(_seconds(emulator, handle, "event") * 1e6), "timestamp")

"""Entry points: host functions on a stream.

Each runs during the call that launches it, after the stream's earlier work. So a program that waits for one
without synchronising goes on, and every run gives the same order.
"""

import ctypes
import threading
import time
from collections import Counter

from ascendlab.emulator.runtime.core import Emulator
from ascendlab.emulator.runtime.pointers import require
from ascendlab.emulator.runtime.refusal import INVALID_PARAM, Refusal
from ascendlab.emulator.runtime.streams import Stream, Task
from ascendlab.language import tr
from ascendlab.spec.abi import CONSTANTS

_POLL_SECONDS = 0.005


class Subscriptions:
    def __init__(self, emulator: Emulator) -> None:
        self.threads: dict[Stream, int] = {}
        self.reports: Counter[int] = Counter()
        """By thread: the callbacks that `aclrtProcessReport` has yet to return for."""


def aclrtLaunchHostFunc(emulator: Emulator, handle: int, function: int, argument: int) -> None:
    require(function, 1, "fn")
    stream = emulator.contexts.stream(handle)

    def run() -> int:
        ctypes.CFUNCTYPE(None, ctypes.c_void_p)(function)(argument)
        return 0

    emulator.streams.wait(stream)
    emulator.streams.enqueue(stream, Task("aclrtLaunchHostFunc", run))
    emulator.streams.wait(stream)


def aclrtLaunchCallback(emulator: Emulator, function: int, argument: int, blocks: int, handle: int) -> None:
    subscriptions, stream = emulator.part(Subscriptions), emulator.contexts.stream(handle)
    if stream not in subscriptions.threads:
        raise Refusal(
            CONSTANTS["ACL_ERROR_RT_STREAM_NO_CB_REG"],
            tr("no thread has subscribed to `stream`"),
            help=tr("call `aclrtSubscribeReport` first, or use `aclrtLaunchHostFunc`"),
        )
    aclrtLaunchHostFunc(emulator, handle, function, argument)
    subscriptions.reports[subscriptions.threads[stream]] += 1


def aclrtSubscribeReport(emulator: Emulator, thread: int, handle: int) -> None:
    emulator.part(Subscriptions).threads[emulator.contexts.stream(handle)] = thread


def aclrtUnSubscribeReport(emulator: Emulator, thread: int, handle: int) -> None:
    if emulator.part(Subscriptions).threads.pop(emulator.contexts.stream(handle), None) is None:
        raise Refusal(CONSTANTS["ACL_ERROR_RT_STREAM_SUBSCRIBE"], tr("no thread has subscribed to `stream`"))


def _let_others_call(emulator: Emulator) -> None:
    site, emulator.site = emulator.site, None
    emulator.lock.release()
    try:
        time.sleep(_POLL_SECONDS)
    finally:
        emulator.lock.acquire()
        emulator.site = site


def aclrtProcessReport(emulator: Emulator, timeout: int) -> int:
    if timeout < -1 or not timeout:
        raise Refusal(
            INVALID_PARAM,
            tr("`timeout` is {timeout}; it counts milliseconds, or is -1 for no limit", timeout=timeout),
        )
    subscriptions, thread, start = emulator.part(Subscriptions), threading.get_ident(), time.monotonic()
    while not subscriptions.reports[thread]:
        _let_others_call(emulator)
        if thread not in subscriptions.threads.values():  # Programs start the thread, and then subscribe it.
            return CONSTANTS["ACL_ERROR_RT_THREAD_SUBSCRIBE"]
        if 0 < timeout < (time.monotonic() - start) * 1000:
            return CONSTANTS["ACL_ERROR_RT_REPORT_TIMEOUT"]
    subscriptions.reports[thread] -= 1
    return 0


def aclrtSubscribeHostFunc(emulator: Emulator, thread: int, handle: int) -> None:
    """A host function needs no thread of the program's."""
    emulator.contexts.stream(handle)


aclrtUnSubscribeHostFunc = aclrtSubscribeHostFunc


def aclrtProcessHostFunc(emulator: Emulator, timeout: int) -> int:
    _let_others_call(emulator)
    return CONSTANTS["ACL_ERROR_RT_REPORT_TIMEOUT"]

"""Entry points: capturing the work of streams as a graph, and running it again.

A graph runs its tasks one after another, in the order in which they were captured.
"""

import json
from ctypes import c_void_p
from dataclasses import replace
from pathlib import Path

from ascendlab.emulator.runtime.core import Emulator
from ascendlab.emulator.runtime.pointers import load_string, require
from ascendlab.emulator.runtime.refusal import INVALID_PARAM, RT_PARAM_INVALID, Refusal
from ascendlab.emulator.runtime.streams import Capture, Task
from ascendlab.errors import AscendLabError
from ascendlab.files import write_atomically
from ascendlab.language import tr, without_stop
from ascendlab.spec.abi import CONSTANTS


def aclmdlRICaptureBegin(emulator: Emulator, handle: int, mode: int) -> None:
    stream = emulator.contexts.stream(handle)
    if not handle:
        raise Refusal(RT_PARAM_INVALID, tr("`stream` is null, and the default stream cannot be captured"))
    if stream.capture:
        raise Refusal(CONSTANTS["ACL_ERROR_RT_STREAM_CAPTURED"], tr("`stream` is being captured"))
    stream.capture = Capture([stream])


def aclmdlRICaptureEnd(emulator: Emulator, handle: int, result: int) -> None:
    require(result, 8, "modelRI")
    stream = emulator.contexts.stream(handle)
    if not (capture := stream.capture) or capture.streams[0] is not stream:
        raise Refusal(CONSTANTS["ACL_ERROR_RT_STREAM_NOT_CAPTURED"], tr("no capture was begun on `stream`"))
    for member in capture.streams:
        member.capture = None
    if capture.unjoined - {stream}:
        raise Refusal(
            CONSTANTS["ACL_ERROR_RT_STREAM_UNJOINED"],
            tr("another stream has captured work that `stream` does not wait for"),
            help=tr("record an event at the end of that stream, and let `stream` wait for it"),
        )
    c_void_p.from_address(result).value = emulator.add("aclmdlRI", capture.tasks)


def _tasks(emulator: Emulator, handle: int) -> list[Task]:
    tasks: list[Task] = emulator.objects.get(handle, "aclmdlRI", "modelRI", RT_PARAM_INVALID, INVALID_PARAM)
    return tasks


def _again(emulator: Emulator, captured: Task) -> Task:
    def run() -> int:
        for start, _ in (*captured.reads, *captured.writes):
            if (block := emulator.memory.find(start)) and block.freed:
                message = tr("`{task}` was captured with memory that has since been freed", task=task.name)
                emulator.report("use-after-free", "error", message, site=task.site, related=block.history())
                return CONSTANTS["ACL_ERROR_RT_MODEL_EXECUTE"]
        status = captured.run()
        task.reads, task.writes = captured.reads, captured.writes  # A kernel has narrowed them.
        return status

    task = replace(captured, run=run, rivals=[])
    return task


def aclmdlRIExecuteAsync(emulator: Emulator, handle: int, stream_handle: int) -> None:
    tasks, stream = _tasks(emulator, handle), emulator.contexts.stream(stream_handle)
    for task in tasks:
        emulator.streams.enqueue(stream, _again(emulator, task))


def aclmdlRIDestroy(emulator: Emulator, handle: int) -> None:
    _tasks(emulator, handle)
    emulator.remove(handle)


def aclmdlRIDebugJsonPrint(emulator: Emulator, handle: int, path: int, flags: int) -> None:
    """In Chrome's trace format, with one unit of time for each task."""
    events = [
        {"name": task.name, "ph": "X", "pid": "emulated by ascendlab", "tid": 0, "ts": index, "dur": 1}
        for index, task in enumerate(_tasks(emulator, handle))
    ]
    try:
        write_atomically(Path(load_string(path, "path")), json.dumps(events, indent=1) + "\n")
    except (AscendLabError, ValueError) as error:
        raise Refusal(RT_PARAM_INVALID, without_stop(str(error))) from None

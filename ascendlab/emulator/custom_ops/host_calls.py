"""Asks a package's host program one question, in a process of its own.

The request is read by native/custom_ops/op_host/request.cpp. The reply is a list of events, as JSON lines.
"""

import json
import os
import struct
import subprocess
import sys
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np

from ascendlab.emulator.custom_ops.codes import FORMATS
from ascendlab.emulator.custom_ops.definition import Attribute, AttributeValue
from ascendlab.language import tr
from ascendlab.spec.dtypes import DType
from ascendlab.system import libc
from ascendlab.system.libc import memory_path
from ascendlab.system.printed import collecting
from ascendlab.system.processes import start

SECONDS = 10
MOST_DIMS = 25
MOST_READ_BY_HOST = 4 << 20
"""Of an input that host code may read, this many bytes are sent to it."""

Event = dict[str, Any]
Task = Literal["describe", "infer", "tile", "compute", "test"]

_MOST_SHOWN = 1 << 16
_ITEM_TYPES: dict[str, Any] = {"int": np.int64, "float": np.float32, "bool": np.bool_}


@dataclass(frozen=True)
class TensorInfo:
    dtype: DType
    shape: tuple[int, ...]
    format: str = "ND"
    data: bytes | None = None
    """The values, where the host can read them."""

    def __str__(self) -> str:
        return f"{self.dtype} {self.shape}"


@dataclass(frozen=True)
class Request:
    """For each declared input and output, the tensors that were passed: none, one or a list."""

    inputs: Sequence[Sequence[TensorInfo]] = ()
    outputs: Sequence[Sequence[TensorInfo]] = ()
    attributes: Sequence[tuple[Attribute, AttributeValue]] = ()


def _numbers(*numbers: int) -> bytes:
    return struct.pack(f"={len(numbers)}q", *numbers)


def _bytes(data: bytes) -> bytes:
    return _numbers(len(data)) + data


def _tensor(tensor: TensorInfo) -> bytes:
    head = _numbers(tensor.dtype.code, FORMATS[tensor.format], len(tensor.shape), *tensor.shape)
    return head + (_numbers(0) if tensor.data is None else _numbers(1) + _bytes(tensor.data))


def _attribute(attribute: Attribute, value: AttributeValue) -> bytes:
    if isinstance(value, str):
        items, data = 1, value.encode(errors="surrogateescape")
    else:
        with np.errstate(over="ignore"):
            array = np.array(value, _ITEM_TYPES[attribute.kind.removeprefix("list_")])
        items, data = array.size, array.tobytes()
    return _bytes(attribute.name.encode()) + _bytes(attribute.kind.encode()) + _numbers(items) + _bytes(data)


def encode_request(task: Task, operator: str, request: Request) -> bytes:
    parts = [_bytes(task.encode()), _bytes(operator.encode())]
    for side in (request.inputs, request.outputs):
        parts.append(_numbers(len(side)))
        for tensors in side:
            parts += [_numbers(len(tensors)), *map(_tensor, tensors)]
    parts += [_numbers(len(request.attributes)), *(_attribute(*pair) for pair in request.attributes)]
    return b"".join(parts)


def _show(text: str, is_cut: bool) -> None:
    if is_cut:
        text += f"\n{tr('[output cut short]')}\n"
    if text:
        libc.fflush(None)  # What a C++ caller printed comes first.
        print(text, end="", file=sys.stdout, flush=True)


def read_events(reply: bytes) -> list[Event]:
    return [json.loads(line) for line in os.fsdecode(reply).split("\n")[:-1]]


def ask(
    program: Path, task: Task, operator: str = "", request: Request | None = None, seconds: int | None = None
) -> list[Event]:
    """The last event is "done", or else says how the program ended. What it prints is passed on."""
    seconds = seconds or SECONDS
    with memory_path() as question, memory_path() as reply:
        question.write_bytes(encode_request(task, operator, request or Request()))
        with collecting(_MOST_SHOWN, _show) as output, ExitStack() as stack:
            command: list[str | Path] = [program, question, reply, str(seconds)]
            process = start(stack, command, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
            try:
                # It stops itself after `seconds`, and says where it was. The timeout is for when it cannot.
                ending: Event = {"event": "exited", "status": process.wait(seconds + 5)}
            except subprocess.TimeoutExpired:
                ending = {"event": "killed"}
        events = read_events(reply.read_bytes())
    ends = [index for index, event in enumerate(events) if event["event"] in ("done", "signal", "exception")]
    return events[: ends[0] + 1] if ends else [*events, ending]

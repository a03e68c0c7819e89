"""Computes an operator with PyTorch's CPU kernel, in its place in the stream and on the device's own memory."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import torch

from ascendlab.emulator.runtime.streams import Task
from ascendlab.stand_in.torch_npu import requests
from ascendlab.stand_in.torch_npu.device import Device, current_device
from ascendlab.stand_in.torch_npu.tensors import (
    CPU,
    NPU,
    HostViews,
    Tensor,
    each_tensor,
    is_dense,
    is_on_device,
    span,
    tensors_in,
)

_WAITS = {torch.Tag.data_dependent_output, torch.Tag.dynamic_output_shape}
GENERATOR = torch.Generator(CPU)
"""The device's random numbers. Drawing them leaves the CPU's as they were."""
GENERATOR.manual_seed(torch.initial_seed())


@contextmanager
def _drawing_on_device() -> Iterator[None]:
    hosts = torch.get_rng_state()
    torch.set_rng_state(GENERATOR.get_state())
    try:
        yield
    finally:
        GENERATOR.set_state(torch.get_rng_state())
        torch.set_rng_state(hosts)


def catch_up(device: Device) -> None:
    """The current stream does its work, but as on a board the host has not waited for it."""
    handle = device.stream()
    with device.call("") as emulator:
        stream = emulator.contexts.stream(handle)
        if stream.tasks and not stream.tasks[-1].done:
            emulator.streams.run_until(stream, emulator.streams.last_task)


def note_work(device: Device, name: str, read: Sequence[Tensor], written: Sequence[Tensor]) -> None:
    """As a task of the stream, so that a missing wait between streams is found."""
    read, written = ([one for one in side if is_on_device(one) and one.numel()] for side in (read, written))
    task = Task(name, int, list(map(span, read)), list(map(span, written)))
    task.strided, handle = not all(map(is_dense, [*read, *written])), device.stream()
    with device.call(name) as emulator:
        stream = emulator.contexts.stream(handle)
        emulator.streams.enqueue(stream, task)
        emulator.streams.run(stream, task)


def _as_operand(op: Any, declared: Any, value: Any, first: Tensor | None) -> Any:
    """PyTorch gives a wrapped number as a Python number, and takes that back only for some operators."""
    if isinstance(value, torch.device) and value.type == NPU.type:
        return CPU
    if not isinstance(value, (int, float, complex)) or str(declared.type) not in (
        "Tensor",
        "Optional[Tensor]",
    ):
        return value
    if torch._C._should_allow_numbers_as_tensors(op._schema.name.partition("::")[2]):
        return value
    return torch.tensor(value, dtype=None if first is None else torch.result_type(first, value), device=CPU)


def _like(tensor: Tensor, device: Any) -> Tensor:
    if is_dense(tensor):
        return torch.empty_strided(tensor.shape, tensor.stride(), dtype=tensor.dtype, device=device)
    return torch.empty(tensor.shape, dtype=tensor.dtype, device=device)


def _run(op: Any, positional: list[Any], named: dict[str, Any]) -> Any:
    if torch.Tag.nondeterministic_seeded not in op.tags:
        return op(*positional, **named)
    with _drawing_on_device():
        return op(*positional, **named)


def compute(op: Any, *arguments: Any, **keywords: Any) -> Any:
    device, schema = current_device(), op._schema
    if _WAITS.intersection(op.tags):
        requests.synchronize_stream(None)
    catch_up(device)
    given = dict(zip((one.name for one in schema.arguments), arguments, strict=False)) | keywords
    first, view = next(tensors_in(list(given.values())), None), HostViews(device)
    read: list[Tensor] = []
    written: list[Tensor] = []
    outs: list[tuple[Tensor, Tensor]] = []
    original, on_host = dict[int, Tensor](), dict[str, Any]()
    for declared in (one for one in schema.arguments if one.name in given):
        value, writes = given[declared.name], declared.alias_info and declared.alias_info.is_write
        (written if writes else read).extend(tensors_in(value))
        # An `out` may be resized, which the device's memory must not be behind its back.
        convert = (lambda one: _like(one, CPU)) if writes and declared.is_out else view
        on_host[declared.name] = each_tensor(convert, _as_operand(op, declared, value, first))
        pairs = list(zip(tensors_in(value), tensors_in(on_host[declared.name]), strict=False))
        original |= {id(copy): tensor for tensor, copy in pairs if writes}
        outs += pairs if writes and declared.is_out else []
    values = [on_host[one.name] for one in schema.arguments[: len(arguments)]]
    result = _run(op, values, {name: on_host[name] for name in keywords})
    for tensor, computed in outs:
        if tensor.shape != computed.shape:
            tensor.resize_(computed.shape)
        HostViews(device)(tensor).copy_(computed)

    def to_device(computed: Tensor) -> Tensor:
        if id(computed) in original:
            return original[id(computed)]
        written.append(_like(computed, NPU))
        view(written[-1]).copy_(computed)
        return written[-1]

    result = each_tensor(to_device, result)
    note_work(device, schema.name.removeprefix("aten::"), read, written)
    return result

"""A device tensor as the emulator sees it: its bytes, and a CPU tensor over the same memory."""

from collections.abc import Callable, Iterator
from typing import Any

import torch

from ascendlab.emulator.runtime.streams import Span
from ascendlab.stand_in.torch_npu.device import Device

Tensor = Any
CPU, NPU = torch.device("cpu"), torch.device("privateuseone:0")


def is_on_device(value: object) -> bool:
    return isinstance(value, torch.Tensor) and value.device == NPU


def tensors_in(value: object) -> Iterator[Tensor]:
    if isinstance(value, torch.Tensor):
        yield value
    elif isinstance(value, (list, tuple)):
        for item in value:
            yield from tensors_in(item)


def each_tensor(function: Callable[[Tensor], Any], value: Any) -> Any:
    if isinstance(value, torch.Tensor):
        return function(value)
    return (
        type(value)([each_tensor(function, item) for item in value])
        if type(value) in (list, tuple)
        else value
    )


def reach(shape: Any, strides: Any) -> int:
    """How many elements lie from the first to the last."""
    return 0 if 0 in shape else 1 + sum((size - 1) * step for size, step in zip(shape, strides, strict=True))


def span(tensor: Tensor) -> Span:
    return tensor.data_ptr(), tensor.data_ptr() + reach(tensor.shape, tensor.stride()) * tensor.itemsize


def is_dense(tensor: Tensor) -> bool:
    """Whether its elements fill their span, in any order."""
    expected = 1
    for step, size in sorted(
        (step, size) for step, size in zip(tensor.stride(), tensor.shape, strict=True) if size > 1
    ):
        if step != expected:
            return False
        expected *= size
    return True


class HostViews:
    """For one operator, so that tensors which share a storage on the device do so on the host."""

    def __init__(self, device: Device) -> None:
        self._device = device
        self._storages: dict[int, Any] = {}

    def __call__(self, tensor: Tensor) -> Tensor:
        if not is_on_device(tensor):
            return tensor
        storage = tensor.untyped_storage()
        address = storage.data_ptr()
        if address not in self._storages:
            self._device.check_owns(address)
            reachable = self._device.emulator.memory.reachable(address)
            self._storages[address] = torch._C._construct_storage_from_data_pointer(
                reachable, CPU, storage.nbytes()
            )
        view = torch.empty(0, dtype=tensor.dtype, device=CPU)
        view.set_(self._storages[address], tensor.storage_offset(), tensor.shape, tensor.stride())
        torch._C._set_conj(view, tensor.is_conj())
        torch._C._set_neg(view, tensor.is_neg())
        return view

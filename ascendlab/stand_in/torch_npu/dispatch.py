"""Where PyTorch sends every operator on the device that has no kernel of its own for it."""

import warnings
from collections.abc import Sequence
from functools import partial
from typing import Any

import torch

from ascendlab.language import tr
from ascendlab.stand_in.torch_npu import aclnn, on_host, recurrent
from ascendlab.stand_in.torch_npu.copies import copy_from
from ascendlab.stand_in.torch_npu.device import NpuError
from ascendlab.stand_in.torch_npu.tensors import NPU, Tensor, is_on_device, reach, tensors_in

_aten = torch.ops.aten
_CPU_KERNEL = torch._C.DispatchKeySet(torch._C.DispatchKey.CPU)
_ON_HOST_ANYWAY = ("indices", "batch_sizes", "lengths", "input_lengths", "target_lengths")
_TWO_DEVICES = "Expected all tensors to be on the same device, but found at least two devices"
"""PyTorch's own words, which scripts and searches look for."""
_libraries: list[Any] = []


def _describe_only(op: Any, *arguments: Any, **keywords: Any) -> Any:
    """The CPU's kernel changes or copies a tensor's description, and touches no element."""
    return op.redispatch(_CPU_KERNEL, *arguments, **keywords)


def _grow(storage: Any, tensor: Tensor, elements: int) -> None:
    if elements * tensor.itemsize > storage.nbytes():
        storage.resize_(elements * tensor.itemsize)


def _resize(tensor: Tensor, shape: Sequence[int], **keywords: Any) -> Tensor:
    if list(shape) != list(tensor.shape) and (count := torch.Size(shape).numel()) > 0:
        _grow(tensor.untyped_storage(), tensor, tensor.storage_offset() + count)
    _describe_only(_aten.resize_.default, tensor, shape, **keywords)
    return tensor


def _set_storage(
    tensor: Tensor, storage: Any, offset: int, shape: Sequence[int], strides: Sequence[int] = ()
) -> Tensor:
    if count := reach(shape, strides) if strides else torch.Size(shape).numel():
        _grow(storage, tensor, offset + count)
    _describe_only(_aten.set_.source_Storage_storage_offset, tensor, storage, offset, shape, strides)
    return tensor


def _convolution_backward(grad: Tensor, x: Tensor, weight: Tensor, *rest: Any) -> Any:
    transposed, groups = rest[3], rest[5]
    bias_shape = [weight.shape[1] * groups if transposed else weight.shape[0]]
    return on_host.compute(_aten.convolution_backward.default, grad, x, weight, bias_shape, *rest)


_KERNELS = {
    "_copy_from": copy_from,
    "resize_": _resize,
    "set_.source_Storage_storage_offset": _set_storage,
    "set_": lambda tensor: tensor.set_(tensor.new_empty(0)),
    "set_.source_Tensor": partial(_describe_only, _aten.set_.source_Tensor),
    "set_.source_Storage": partial(_describe_only, _aten.set_.source_Storage),
    "is_set_to": partial(_describe_only, _aten.is_set_to.default),
    "record_stream": lambda tensor, stream: (
        None
    ),  # Memory is given out again only when no stream has work on it.
    "convolution_overrideable": lambda *arguments: _run(_aten.convolution.default, *arguments),
    "convolution_backward_overrideable": _convolution_backward,
}


def _check_one_device(op: Any, arguments: Sequence[Any], keywords: dict[str, Any]) -> None:
    """As on a board, only a single number or an index may stay on the host."""
    declared = {one.name: one for one in op._schema.arguments}
    for name, value in (*zip(declared, arguments, strict=False), *keywords.items()):
        writes = declared[name].alias_info and declared[name].alias_info.is_write
        for tensor in tensors_in(value) if name not in _ON_HOST_ANYWAY else ():
            if not is_on_device(tensor) and (tensor.dim() or writes):
                hint = tr("`{name}` of {operator} needs `.npu()`.", name=name, operator=op._schema.name)
                raise NpuError(f"{_TWO_DEVICES}, {NPU} and {tensor.device}! {hint}")


def _check_host_has(op: Any) -> None:
    name = op._schema.name
    if not op.has_kernel_for_dispatch_key(torch._C.DispatchKey.CPU):
        if op.namespace == "aten":
            raise NpuError(tr("`{name}` is not emulated.", name=name))
        raise NpuError(
            tr(
                "{name} has no implementation for the NPU. "
                "Register one in `TORCH_LIBRARY_IMPL({library}, PrivateUse1, m)`.",
                name=name,
                library=op.namespace,
            )
        )
    if op.namespace != "aten":
        message = tr(
            "{name} is registered only for the CPU, so it runs there, as it would on a board.", name=name
        )
        warnings.warn(message, stacklevel=4)


def _run(op: Any, *arguments: Any, **keywords: Any) -> Any:
    if op.is_view:
        return _describe_only(op, *arguments, **keywords)
    _check_one_device(op, arguments, keywords)
    if (output := aclnn.run(op, arguments, keywords)) is not None:
        return output
    return on_host.compute(op, *arguments, **keywords)


def _fall_back(op: Any, *arguments: Any, **keywords: Any) -> Any:
    _check_host_has(op)
    return _run(op, *arguments, **keywords)


def register() -> None:
    for_all, for_aten = torch.library.Library("_", "IMPL"), torch.library.Library("aten", "IMPL")
    for_all.fallback(_fall_back, "PrivateUse1")
    whole = {name: partial(_run, getattr(_aten, name).default) for name in aclnn.WHOLE}
    for name, kernel in (_KERNELS | whole | recurrent.KERNELS).items():
        for_aten.impl(name, kernel, "PrivateUse1")
    for name, kernel in recurrent.KERNELS.items():
        for_aten.impl(name, kernel, "AutogradPrivateUse1")
    for lazy_view in ("Conjugate", "Negative"):  # They resolve a view by copying it, which would never end.
        for_aten.impl("_copy_from", torch.library.fallthrough_kernel, lazy_view)
    _libraries.extend([for_all, for_aten])  # A library that is collected takes its kernels away.

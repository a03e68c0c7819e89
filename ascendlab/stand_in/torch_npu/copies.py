"""Copies to, from and within the device."""

import torch

from ascendlab.spec.abi import CONSTANTS
from ascendlab.stand_in.torch_npu import aclnn, on_host, requests
from ascendlab.stand_in.torch_npu.device import Device, current_device
from ascendlab.stand_in.torch_npu.tensors import CPU, HostViews, Tensor, is_dense, is_on_device, span


def _has_layout_of(one: Tensor, other: Tensor) -> bool:
    facts = [
        (tensor.dtype, tensor.shape, tensor.stride(), tensor.is_conj(), tensor.is_neg())
        for tensor in (one, other)
    ]
    return facts[0] == facts[1]


def _memcpy(device: Device, target: Tensor, source: Tensor) -> None:
    kind = CONSTANTS["ACL_MEMCPY_HOST_TO_DEVICE" if is_on_device(target) else "ACL_MEMCPY_DEVICE_TO_HOST"]
    device.check(
        device.backend.c.aclrtMemcpy(target.data_ptr(), target.nbytes, source.data_ptr(), source.nbytes, kind)
    )


def _with_host(device: Device, source: Tensor, target: Tensor) -> None:
    """By `aclrtMemcpy` where that can be, since it notices bytes that nothing has written."""
    there, here = (target, source) if is_on_device(target) else (source, target)
    device.check_owns(there.untyped_storage().data_ptr())
    if not is_dense(there) or there.is_conj() or there.is_neg():
        view = HostViews(device)
        view(target).copy_(view(source))
        with device.call("copy_") as emulator:
            emulator.streams.check_host_access(
                *(([], [span(there)]) if there is target else ([span(there)], []))
            )
        on_host.note_work(device, "copy_", [], [target])
    elif _has_layout_of(source, target):
        _memcpy(device, target, source)
    else:
        staged = torch.empty_strided(there.shape, there.stride(), dtype=there.dtype, device=CPU)
        if there is target:
            _memcpy(device, target, staged.copy_(here))
        else:
            _memcpy(device, staged, source)
            here.copy_(staged)


def copy_from(source: Tensor, target: Tensor, non_blocking: bool = False) -> Tensor:
    """A copy with the host waits for the current stream, even if it is said not to block."""
    device = current_device()
    if not target.numel():
        return target
    if not (is_on_device(source) and is_on_device(target)):
        requests.synchronize_stream(None)
        _with_host(device, source, target)
    elif not aclnn.copy(target, source):
        on_host.compute(torch.ops.aten.copy_.default, target, source)
    return target

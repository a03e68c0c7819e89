"""The NumPy arrays of one launch: their copies on the device, and what the kernel wrote to them."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from ascendlab.acl.backend import Backend
from ascendlab.acl.handles import DeviceArray
from ascendlab.errors import ArgumentError
from ascendlab.language import tr
from ascendlab.spec import dtypes
from ascendlab.spec.dtypes import Array

_BYTE = np.dtype(np.uint8)


def _is_record(array: Array) -> bool:
    return bool(array.dtype.names) and array.dtype != dtypes.COMPLEX32.numpy and not array.dtype.hasobject


def _device_dtype(array: Array) -> np.dtype[np.generic]:
    return array.dtype.newbyteorder("=") if _is_record(array) else dtypes.from_numpy(array.dtype).numpy


def _is_dense(array: Array) -> bool:
    """Whether its own memory is laid out as the kernel sees it."""
    return bool(array.flags.c_contiguous and array.size and array.dtype == _device_dtype(array))


def _bytes_of(array: Array) -> Array:
    if _is_record(array) and not _is_dense(array):
        # A plain copy would leave chance bytes between the fields, and those would count as changes.
        fields, array = array, np.zeros(array.shape, _device_dtype(array))
        array[...] = fields
    return np.ascontiguousarray(array, _device_dtype(array)).reshape(-1).view(_BYTE)


def _differences(one: Array, other: Array) -> Array:
    """By their bits, so that a NaN equals itself."""
    unequal: Array = (_bytes_of(one) != _bytes_of(other)).reshape(*one.shape, one.itemsize).any(axis=-1)
    return unequal


@dataclass(frozen=True, eq=False)
class _Copy:
    name: str
    host: Array
    device: DeviceArray
    offset: int

    def result(self) -> Array:
        data = _bytes_of(self.device.numpy())[self.offset :][: self.host.nbytes]
        return data.view(_device_dtype(self.host)).reshape(self.host.shape)


def _groups(arrays: Mapping[str, Array]) -> list[dict[str, int]]:
    """The arrays that share an allocation, each with its offset: those that overlap as pointers would."""
    groups: list[dict[str, int]] = []
    start = end = 0
    for name in sorted(
        (name for name in arrays if _is_dense(arrays[name])), key=lambda name: arrays[name].ctypes.data
    ):
        address = arrays[name].ctypes.data
        if address >= end:
            groups.append({})
            start = address
        groups[-1][name], end = address - start, max(end, address + arrays[name].nbytes)
    strided: dict[object, dict[str, int]] = {}
    for name, array in arrays.items():
        if not _is_dense(array):
            strided.setdefault((array.ctypes.data, array.shape, array.strides, array.dtype), {})[name] = 0
    order = list(arrays)
    groups = [dict(sorted(group.items(), key=lambda item: order.index(item[0]))) for group in groups]
    return sorted([*groups, *strided.values()], key=lambda group: order.index(next(iter(group))))


def _contents(group: Mapping[str, int], arrays: Mapping[str, Array]) -> Array:
    first, *others = members = [arrays[name] for name in group]
    keeps_type = not _is_record(first) and all(other.dtype == first.dtype for other in others)
    if not any(group.values()) and all(other.nbytes <= first.nbytes for other in others):
        return first if keeps_type else _bytes_of(first)
    placed = list(zip(group.values(), members, strict=True))
    whole = np.empty(max(offset + member.nbytes for offset, member in placed), _BYTE)
    for offset, member in placed:
        whole[offset : offset + member.nbytes] = _bytes_of(member)
    return whole.view(first.dtype) if keeps_type and len(whole) % first.itemsize == 0 else whole


class HostArrays:
    """They have device memory for the length of the launch. Views that overlap on the host overlap there too."""

    def __init__(self, backend: Backend, arrays: Mapping[str, Array]) -> None:
        self.copies: dict[str, _Copy] = {}
        for group in _groups(arrays):
            device = DeviceArray.from_numpy(_contents(group, arrays), name=next(iter(group)), backend=backend)
            self.copies |= {name: _Copy(name, arrays[name], device, offset) for name, offset in group.items()}

    def view_bytes(self, name: str) -> int:
        """The size of this argument if it shares its device memory with another, else 0."""
        own = self.copies.get(name)
        others = (one.device for one in self.copies.values() if one is not own)
        return own.host.nbytes if own and any(device is own.device for device in others) else 0

    def copy_back(self, written: set[int] | None) -> None:
        """Update the arrays whose device memory is at one of these addresses; None stands for all."""
        copies = [one for one in self.copies.values() if written is None or one.device.address in written]
        # A strided view has a copy of its own, although it may share elements with another argument.
        entangled = {
            one
            for pair in combinations(self.copies.values(), 2)
            if pair[0].device is not pair[1].device and np.may_share_memory(pair[0].host, pair[1].host)
            for one in pair
        }
        results = {one: one.result() for one in copies if one in entangled}
        changes = {one: _differences(one.host, result) for one, result in results.items()}
        for one in (one for one in copies if one.host.flags.writeable):
            if one in entangled:
                np.copyto(one.host, results[one], where=changes[one])
            elif _is_dense(one.host) and one.host.nbytes == one.device.nbytes:
                one.device.copy_to(_bytes_of(one.host))
            else:
                one.host[...] = one.result()
        for one in copies:
            if one.host.flags.writeable and one not in entangled:
                continue
            lost = _differences(one.host, results[one] if one in entangled else one.result())
            if (lost & changes.get(one, True)).any():
                raise _lost_write(one)

    def close(self) -> None:
        for one in self.copies.values():
            one.device.close()


def _lost_write(copy: _Copy) -> ArgumentError:
    if not copy.host.flags.writeable:
        return ArgumentError(tr("The kernel wrote to `{name}`, whose array is read-only.", name=copy.name))
    return ArgumentError(
        tr(
            "The kernel wrote two values to one element, through `{name}` and through another view of its array. "
            "A strided view is copied for the launch, so which came last is not known. Pass contiguous arrays.",
            name=copy.name,
        )
    )

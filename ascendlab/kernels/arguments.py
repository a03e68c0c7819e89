"""Takes the arguments of one launch to the device, and its results back."""

import struct
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ascendlab.acl.backend import Backend
from ascendlab.acl.handles import DeviceArray
from ascendlab.compiler.front_end.facts import Value
from ascendlab.errors import ArgumentError
from ascendlab.kernels.host_arrays import HostArrays
from ascendlab.kernels.signature import is_struct, pack
from ascendlab.language import listed, tr
from ascendlab.spec import dtypes
from ascendlab.spec.dtypes import Array

_SLOT = 16  # Each argument starts at a multiple of this; see ascendlab/entry.h.
_BYTES = ("", "uint8_t")  # GM_ADDR and void* take any array.


def bind(
    kernel: str, parameters: Sequence[Value], given: Sequence[Any], named: Mapping[str, Any]
) -> list[Any]:
    """The arguments in the order of the parameters."""
    names = [parameter.name for parameter in parameters]
    usage = f"{kernel}({', '.join(names)})"
    if len(given) > len(names):
        raise ArgumentError(
            tr(
                "{usage} takes {expected} arguments, and was given {given}.",
                usage=usage,
                expected=len(names),
                given=len(given),
            )
        )
    for name in named:
        if name not in names[len(given) :]:
            if name in names:
                raise ArgumentError(tr("{usage} was given two values for `{name}`.", usage=usage, name=name))
            raise ArgumentError(tr("{usage} has no parameter `{name}`.", usage=usage, name=name))
    if missing := [name for name in names[len(given) :] if name not in named]:
        raise ArgumentError(tr("{usage} needs a value for {names}.", usage=usage, names=listed(missing, "")))
    return [*given, *(named[name] for name in names[len(given) :])]


class Arguments:
    """Each value as the kernel takes it."""

    def __init__(self, backend: Backend, parameters: Sequence[Value], values: Sequence[Any]) -> None:
        self._backend = backend
        pairs = list(zip(parameters, values, strict=True))
        arrays = {
            one.name: self._array(one, value) for one, value in pairs if one.pointer and value is not None
        }
        self.host = HostArrays(backend, {name: a for name, a in arrays.items() if isinstance(a, np.ndarray)})
        self.allocations = [array for array in arrays.values() if isinstance(array, DeviceArray)]
        self.addresses = {name: a.address for name, a in arrays.items() if isinstance(a, DeviceArray)}
        """The value of each pointer parameter that is not null."""
        for name, copy in self.host.copies.items():
            self.allocations.append(copy.device)
            self.addresses[name] = copy.device.address + copy.offset
        self.values = [
            struct.pack("P", self.addresses.get(one.name, 0)) if one.pointer else pack(one, value, one.name)
            for one, value in pairs
        ]

    @property
    def packed(self) -> bytes:
        return b"".join(value + bytes(-len(value) % _SLOT) for value in self.values)

    def _array(self, parameter: Value, value: Any) -> DeviceArray | Array:
        name = parameter.name
        if is_struct(value) and not parameter.fields:
            raise ArgumentError(
                tr(
                    "`{name}` is a pointer, and the kernel does not show which struct it points "
                    "at. Take the struct by value, or read it with GET_TILING_DATA_WITH_STRUCT.",
                    name=name,
                )
            )
        if is_struct(value) or isinstance(value, bytes):
            data = value if isinstance(value, bytes) else pack(parameter, value, name)
            return DeviceArray.from_numpy(np.frombuffer(data, np.uint8), name=name, backend=self._backend)
        if not isinstance(value, (np.ndarray, DeviceArray)):
            raise ArgumentError(
                tr(
                    "`{name}` points at global memory, and was given a "
                    "{type}. Pass a NumPy array or an acl.DeviceArray.",
                    name=name,
                    type=type(value).__name__,
                )
            )
        if (
            parameter.type not in _BYTES
            and dtypes.from_numpy(value.dtype) is not dtypes.BY_CPP[parameter.type]
        ):
            raise ArgumentError(
                tr(
                    "`{name}` points at {type}, and was given an array of {dtype}.",
                    name=name,
                    type=parameter.type,
                    dtype=value.dtype,
                )
            )
        if isinstance(value, DeviceArray) and value.backend is not self._backend:
            raise ArgumentError(
                tr(
                    "`{name}` lives on {owner!r}, and the launch is on {backend!r}.",
                    name=name,
                    owner=value.backend,
                    backend=self._backend,
                )
            )
        return value

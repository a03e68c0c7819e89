"""Takes the arguments of one launch to the device, and its results back."""

import struct
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ascendlab import dtypes
from ascendlab.acl.backend import Backend
from ascendlab.acl.handles import DeviceArray
from ascendlab.errors import ArgumentError
from ascendlab.kernels.signature import Value, is_struct, pack
from ascendlab.language import listed, tr

_SLOT = 16  # Each argument starts at a multiple of this; see ascendlab/reflect.h.
_BYTES = (None, dtypes.UINT8)  # GM_ADDR and void* take any array.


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
    """NumPy arrays get device memory for the length of the launch; an array given twice gets it once."""

    def __init__(self, backend: Backend, parameters: Sequence[Value], values: Sequence[Any]) -> None:
        self._backend = backend
        self._copies: dict[object, tuple[np.ndarray[Any, Any], DeviceArray]] = {}
        self.arrays: dict[str, DeviceArray] = {}
        """The device memory behind each pointer parameter that is not null."""
        self.values: list[bytes] = []
        for parameter, value in zip(parameters, values, strict=True):
            if not parameter.pointer:
                self.values.append(pack(parameter, value, parameter.name))
                continue
            if value is not None:
                self.arrays[parameter.name] = self._on_device(parameter, value)
            self.values.append(struct.pack("P", 0 if value is None else self.arrays[parameter.name].address))

    @property
    def packed(self) -> bytes:
        return b"".join(value + bytes(-len(value) % _SLOT) for value in self.values)

    @property
    def has_host_arrays(self) -> bool:
        return bool(self._copies)

    def _on_device(self, parameter: Value, value: Any) -> DeviceArray:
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
            and parameter.type
            and dtypes.from_numpy(value.dtype) is not parameter.type
        ):
            raise ArgumentError(
                tr(
                    "`{name}` points at {type}, and was given an array of {dtype}.",
                    name=name,
                    type=parameter.type.cpp,
                    dtype=value.dtype,
                )
            )
        if isinstance(value, DeviceArray):
            if value.backend is not self._backend:
                raise ArgumentError(
                    tr(
                        "`{name}` lives on {owner!r}, and the launch is on {backend!r}.",
                        name=name,
                        owner=value.backend,
                        backend=self._backend,
                    )
                )
            return value
        identity = (value.ctypes.data, value.shape, value.strides, value.dtype)
        if identity not in self._copies:
            is_record = value.dtype.names and value.dtype != dtypes.COMPLEX32.numpy
            host = np.frombuffer(value.tobytes(), np.uint8) if is_record else value
            self._copies[identity] = (host, DeviceArray.from_numpy(host, name=name, backend=self._backend))
        return self._copies[identity][1]

    def copy_back(self, written: set[int] | None) -> None:
        """Update the NumPy arrays whose device memory is at one of these addresses; None stands for all."""
        for host, device in self._copies.values():
            if written is not None and device.address not in written:
                continue
            if not host.flags.writeable:
                if device.numpy().tobytes() != np.ascontiguousarray(host, device.dtype).tobytes():
                    raise ArgumentError(
                        tr("The kernel wrote to `{name}`, whose array is read-only.", name=device.name)
                    )
            elif host.flags.c_contiguous and host.dtype == device.dtype:
                device.copy_to(host)
            else:
                host[...] = device.numpy()

    def close(self) -> None:
        for _, device in self._copies.values():
            device.close()

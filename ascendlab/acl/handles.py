"""Device objects that free themselves. Each can be passed wherever C takes its pointer."""

import ctypes
import math
import operator
import os
import weakref
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from ascendlab.acl.backend import Backend
from ascendlab.acl.switch import current
from ascendlab.errors import ArgumentError
from ascendlab.language import tr
from ascendlab.spec import dtypes
from ascendlab.spec.abi import CONSTANTS
from ascendlab.spec.dtypes import Array

_Self = TypeVar("_Self", bound="Handle")
_ND = CONSTANTS["ACL_FORMAT_ND"]
_TO_DEVICE, _TO_HOST = CONSTANTS["ACL_MEMCPY_HOST_TO_DEVICE"], CONSTANTS["ACL_MEMCPY_DEVICE_TO_HOST"]
_PYTHON_SCALARS = {bool: dtypes.BOOL, int: dtypes.INT64, float: dtypes.FLOAT64, complex: dtypes.COMPLEX128}


def host_array(values: ArrayLike) -> Array:
    """`values` as one row-major block of an element type that AscendCL has."""
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise ArgumentError(tr("These values do not form an array: {error}", error=error)) from None
    return np.asarray(array, dtypes.from_numpy(array.dtype).numpy, order="C")


def _shape(shape: int | Sequence[int]) -> tuple[int, ...]:
    try:
        dims = tuple(map(operator.index, shape if isinstance(shape, (Sequence, np.ndarray)) else [shape]))
    except TypeError:
        dims = (-1,)
    if any(dim < 0 for dim in dims):
        raise ArgumentError(
            tr("{shape!r} is not a shape: each dimension is a whole number, 0 or more.", shape=shape)
        )
    return dims


class Handle:
    """Freed by `close()`, at the end of a `with` block, or when nothing refers to it any more."""

    backend: Backend

    def _own(self, pointer: int | None, release: Callable[[int], object], *, is_memory: bool = False) -> None:
        if not pointer:
            self.backend.check(CONSTANTS["ACL_ERROR_INVALID_PARAM"])
        assert pointer
        self._pointer, self._process = pointer, os.getpid() if is_memory else None
        self._finalizer = weakref.finalize(
            self, self.backend.drop, partial(release, pointer), pointer * is_memory
        )
        self._finalizer.atexit = False

    @property
    def closed(self) -> bool:
        return not self._finalizer.alive

    @property
    def _as_parameter_(self) -> int:
        if self.closed:
            raise ArgumentError(
                tr("This {type} was closed, and cannot be used any more.", type=type(self).__name__)
            )
        if self._process not in (None, os.getpid()):
            raise ArgumentError(
                tr(
                    "This {type} is on the parent process's device, and a forked process has a device of its own. "
                    "Pass a NumPy array to the worker, and copy it to the device there.",
                    type=type(self).__name__,
                )
            )
        return self._pointer

    def close(self) -> None:
        self._finalizer()

    def __enter__(self: _Self) -> _Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __reduce__(self) -> Any:
        raise ArgumentError(
            tr("A {type} lives on its device, and cannot be copied or pickled.", type=type(self).__name__)
        )


class DeviceArray(Handle):
    """A row-major array in device memory. The host reaches it only by copying."""

    def __init__(
        self, shape: int | Sequence[int], dtype: DTypeLike, *, name: str = "", backend: Backend | None = None
    ) -> None:
        """Memory that nothing has written yet."""
        self.shape, self.dtype, self.name = _shape(shape), dtypes.from_numpy(dtype).numpy, name
        self.size = math.prod(self.shape)
        self.nbytes = self.size * self.dtype.itemsize
        self.backend = backend = backend or current()
        backend.ready()
        pointer = ctypes.c_void_p()
        backend.check(
            backend.c.aclrtMalloc(pointer, max(self.nbytes, 1), CONSTANTS["ACL_MEM_MALLOC_HUGE_FIRST"])
        )
        self._own(pointer.value, backend.c.aclrtFree, is_memory=True)
        backend.adopt(self._pointer, name)

    @classmethod
    def from_numpy(
        cls, values: ArrayLike, *, name: str = "", backend: Backend | None = None
    ) -> "DeviceArray":
        host = host_array(values)
        array = cls(host.shape, host.dtype, name=name, backend=backend)
        array.copy_from(host)
        return array

    @property
    def address(self) -> int:
        return self._as_parameter_

    def copy_from(self, values: ArrayLike) -> None:
        host = host_array(values)
        if (host.shape, host.dtype) != (self.shape, self.dtype):
            raise ArgumentError(
                tr(
                    "Cannot copy {dtype} {shape} into {own_dtype} {own_shape}.",
                    dtype=host.dtype,
                    shape=host.shape,
                    own_dtype=self.dtype,
                    own_shape=self.shape,
                )
            )
        self.backend.ready()
        self.backend.check(self.backend.c.aclrtMemcpy(self, self.nbytes, host, self.nbytes, _TO_DEVICE))

    def numpy(self) -> Array:
        """A copy of what is in device memory now. Like `aclrtMemcpy`, it waits for no stream."""
        host = np.empty(self.shape, self.dtype)
        self.copy_to(host)
        return host

    def copy_to(self, host: Array) -> None:
        """`host` is row-major, and of the same size."""
        self.backend.ready()
        self.backend.check(self.backend.c.aclrtMemcpy(host, host.nbytes, self, self.nbytes, _TO_HOST))

    def __array__(self, *arguments: object, **options: object) -> Array:
        raise ArgumentError(tr("The host cannot read device memory directly. Copy it back with .numpy()."))

    def __repr__(self) -> str:
        return f"<DeviceArray {self.dtype} {self.shape}{', closed' * self.closed}>"


class Tensor(Handle):
    """An `aclTensor`: a description of the elements in a `DeviceArray`, which it keeps alive.

    `data` is a `DeviceArray`, or host values to copy into a new one. `shape`, `strides` and `offset` make it
    a view; they count elements.
    """

    def __init__(
        self,
        data: DeviceArray | ArrayLike,
        *,
        shape: Sequence[int] | None = None,
        strides: Sequence[int] | None = None,
        offset: int = 0,
        format: int = _ND,
        backend: Backend | None = None,
    ) -> None:
        self.storage = (
            data if isinstance(data, DeviceArray) else DeviceArray.from_numpy(data, backend=backend)
        )
        self.backend, self.dtype, self.offset = self.storage.backend, self.storage.dtype, offset
        self.shape = self.storage.shape if shape is None else _shape(shape)
        rank, stored = len(self.shape), self.storage.shape
        self.strides = tuple(
            (math.prod(self.shape[i + 1 :]) for i in range(rank)) if strides is None else strides
        )
        if len(self.strides) != rank:
            raise ArgumentError(
                tr(
                    "The shape {shape} needs {rank} strides, not {count}.",
                    shape=self.shape,
                    rank=rank,
                    count=len(self.strides),
                )
            )
        code, c = dtypes.from_numpy(self.dtype).code, self.backend.c
        pointer = c.aclCreateTensor(
            self.shape, rank, code, self.strides, offset, format, stored, len(stored), self.storage
        )
        self._own(pointer, c.aclDestroyTensor)

    @classmethod
    def empty(
        cls, shape: int | Sequence[int], dtype: DTypeLike, *, backend: Backend | None = None
    ) -> "Tensor":
        return cls(DeviceArray(shape, dtype, backend=backend))

    def numpy(self) -> Array:
        """A copy of the viewed elements as they are now. It waits for no stream."""
        stored, size = self.storage.numpy(), self.dtype.itemsize
        if not math.prod(self.shape):
            return np.empty(self.shape, self.dtype)
        try:
            view = np.ndarray(
                self.shape, self.dtype, stored, self.offset * size, [s * size for s in self.strides]
            )
        except (ValueError, TypeError):
            raise ArgumentError(
                tr("{tensor!r} reaches outside its {count} stored elements.", tensor=self, count=stored.size)
            ) from None
        return np.asarray(view, order="C")

    __array__ = DeviceArray.__array__

    def __repr__(self) -> str:
        return f"<Tensor {self.dtype} {self.shape}, strides {self.strides}, offset {self.offset}>"


class Scalar(Handle):
    """An `aclScalar`. Without `dtype`, a Python int is int64 and a float is float64, as in PyTorch."""

    def __init__(self, value: Any, dtype: DTypeLike | None = None, *, backend: Backend | None = None) -> None:
        self.backend = backend or current()
        if np.ndim(value) or not isinstance(value, (int, float, complex, np.generic, np.ndarray)):
            raise ArgumentError(tr("A scalar is one number, not a {type}.", type=type(value).__name__))
        natural = _PYTHON_SCALARS.get(type(value)) or dtypes.from_numpy(np.asarray(value).dtype)
        element = natural if dtype is None else dtypes.from_numpy(dtype)
        try:
            if isinstance(value, (int, float)) and element.numpy.kind in "iu":  # NumPy 1 would wrap it.
                limits = np.iinfo(element.numpy)
                if not limits.min <= int(value) <= limits.max:
                    raise OverflowError
            self.value = np.array(value, element.numpy)
        except (OverflowError, TypeError, ValueError):
            raise ArgumentError(
                tr("{value!r} does not fit a scalar of type {element}.", value=value, element=element)
            ) from None
        self._own(self.backend.c.aclCreateScalar(self.value, element.code), self.backend.c.aclDestroyScalar)

    def __repr__(self) -> str:
        return f"<Scalar {self.value.dtype} {self.value}>"


def _destroy_stream(backend: Backend, stream: int) -> None:
    with backend.findings.capture():  # Resetting the device may have destroyed it already.
        if backend.c.aclrtDestroyStream(stream):
            backend.c.aclGetRecentErrMsg()


class Stream(Handle):
    """An `aclrtStream`."""

    def __init__(self, *, backend: Backend | None = None) -> None:
        self.backend = backend = backend or current()
        backend.ready()
        pointer = ctypes.c_void_p()
        backend.check(backend.c.aclrtCreateStream(pointer))
        self._own(pointer.value, partial(_destroy_stream, backend))

    def synchronize(self) -> None:
        """Wait for the queued work, and raise `AclError` if any of it failed."""
        self.backend.synchronize(self)

    def abandon(self) -> None:
        """Close it without waiting for its work, which may never end."""
        self.backend.c.aclrtDestroyStreamForce(self)
        self._finalizer.detach()

    def __repr__(self) -> str:
        return f"<Stream{', closed' * self.closed}>"

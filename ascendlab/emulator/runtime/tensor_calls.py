"""Entry points: the tensors, scalars, arrays and lists that aclnn operators take."""

import ctypes
from collections.abc import Callable
from ctypes import c_bool, c_float, c_int, c_int64, c_size_t, c_uint64, c_void_p
from typing import Any

import numpy as np

from ascendlab.emulator.builtin_ops.values import Scalar, TensorDescription, row_major
from ascendlab.emulator.runtime.core import Emulator
from ascendlab.emulator.runtime.pointers import load_array, load_bytes, require, store
from ascendlab.emulator.runtime.refusal import ACLNN_INVALID, ACLNN_NULLPTR, Refusal
from ascendlab.language import tr
from ascendlab.spec import abi, dtypes
from ascendlab.system import libc

_MOST_DIMS = 25


def get(emulator: Emulator, handle: int, kind: str, name: str) -> Any:
    """What an aclnn argument stands for: a `Tensor`, a `Scalar`, or a tuple of numbers or of handles."""
    return emulator.objects.get(handle, kind, name, ACLNN_INVALID, null=ACLNN_NULLPTR)


def _dims(address: int, count: int, name: str) -> tuple[int, ...]:
    if count > _MOST_DIMS:
        raise Refusal(
            ACLNN_INVALID,
            tr(
                "`{name}` is said to have {count} dimensions; the limit is {most}",
                name=name,
                count=count,
                most=_MOST_DIMS,
            ),
        )
    return load_array(address, c_int64, count, name, ACLNN_NULLPTR)


def _describe(
    dims: int,
    rank: int,
    code: int,
    strides: int,
    offset: int,
    format: int,
    stored: int,
    stored_rank: int,
    data: int,
) -> TensorDescription:
    shape = _dims(dims, rank, "viewDims")
    steps = _dims(strides, rank, "stride") if strides else row_major(shape)
    storage = _dims(stored, stored_rank, "storageDims") or shape
    return TensorDescription(
        shape, dtypes.from_code(code), steps, offset, abi.format_name(format), storage, data
    )


def aclCreateTensor(emulator: Emulator, *description: int) -> int:
    return emulator.add("aclTensor", _describe(*description))


def aclInitTensor(emulator: Emulator, handle: int, *description: int) -> None:
    get(emulator, handle, "aclTensor", "tensor")
    emulator.objects.replace(handle, _describe(*description))


def aclCreateScalar(emulator: Emulator, address: int, code: int) -> int:
    dtype = dtypes.from_code(code)
    data = load_bytes(emulator.host_pointer(address, "value"), dtype.size, "value")
    value = np.frombuffer(data, dtype.numpy).reshape(()) if dtype.size else np.zeros(())
    return emulator.add("aclScalar", Scalar.of(value, dtype))


def _creator(kind: str, element: Any) -> Callable[[Emulator, int, int], int]:
    return lambda emulator, values, count: emulator.add(kind, load_array(values, element, count, "value"))


def _destroyer(kind: str, name: str, members: str = "") -> Callable[[Emulator, int], None]:
    def destroy(emulator: Emulator, handle: int) -> None:
        if handle:
            value = get(emulator, handle, kind, name)
            emulator.remove(handle)
            for index, member in enumerate(value if members else ()):
                _destroyer(members, f"{name}[{index}]")(emulator, member)

    return destroy


aclCreateIntArray = _creator("aclIntArray", c_int64)
aclCreateFloatArray = _creator("aclFloatArray", c_float)
aclCreateBoolArray = _creator("aclBoolArray", c_bool)
aclCreateTensorList = _creator("aclTensorList", c_size_t)
aclCreateScalarList = _creator("aclScalarList", c_size_t)

aclDestroyTensor = _destroyer("aclTensor", "tensor")
aclDestroyScalar = _destroyer("aclScalar", "scalar")
aclDestroyIntArray = _destroyer("aclIntArray", "array")
aclDestroyFloatArray = _destroyer("aclFloatArray", "array")
aclDestroyBoolArray = _destroyer("aclBoolArray", "array")
aclDestroyTensorList = _destroyer("aclTensorList", "array", members="aclTensor")
aclDestroyScalarList = _destroyer("aclScalarList", "array", members="aclScalar")


def _size_getter(kind: str) -> Callable[[Emulator, int, int], None]:
    return lambda emulator, handle, result: store(
        result, c_uint64, len(get(emulator, handle, kind, "array")), "size", ACLNN_NULLPTR
    )


aclGetIntArraySize = _size_getter("aclIntArray")
aclGetFloatArraySize = _size_getter("aclFloatArray")
aclGetBoolArraySize = _size_getter("aclBoolArray")
aclGetTensorListSize = _size_getter("aclTensorList")
aclGetScalarListSize = _size_getter("aclScalarList")


def aclGetRawTensorAddr(emulator: Emulator, handle: int, result: int) -> None:
    store(result, c_void_p, get(emulator, handle, "aclTensor", "tensor").address, "addr", ACLNN_NULLPTR)


def _dims_getter(field: str, name: str) -> Callable[[Emulator, int, int, int], None]:
    def give(emulator: Emulator, handle: int, result: int, count: int) -> None:
        dims = getattr(get(emulator, handle, "aclTensor", "tensor"), field)
        require(result, 8, name, ACLNN_NULLPTR)
        store(count, c_uint64, len(dims), f"{name}Num", ACLNN_NULLPTR)
        copy = c_void_p.from_address(result).value = libc.malloc(8 * len(dims) + 8)  # The caller deletes it.
        ctypes.memmove(copy, (c_int64 * len(dims))(*dims), 8 * len(dims))

    return give


aclGetViewShape = _dims_getter("shape", "viewDims")
aclGetStorageShape = _dims_getter("storage_shape", "storageDims")
aclGetViewStrides = _dims_getter("strides", "strides")


def aclGetViewOffset(emulator: Emulator, handle: int, result: int) -> None:
    store(result, c_int64, get(emulator, handle, "aclTensor", "tensor").offset, "offset", ACLNN_NULLPTR)


def aclGetFormat(emulator: Emulator, handle: int, result: int) -> None:
    store(
        result,
        c_int,
        abi.format_code(get(emulator, handle, "aclTensor", "tensor").format),
        "format",
        ACLNN_NULLPTR,
    )


def aclGetDataType(emulator: Emulator, handle: int, result: int) -> None:
    store(result, c_int, get(emulator, handle, "aclTensor", "tensor").dtype.code, "dataType", ACLNN_NULLPTR)

"""Entry points: the tensor descriptions, data buffers and attributes that single-operator models take."""

import math
from collections.abc import Callable
from ctypes import c_float, c_int, c_int64, c_size_t, c_uint8
from dataclasses import dataclass, replace
from typing import Any

from ascendlab.emulator.runtime.core import Emulator
from ascendlab.emulator.runtime.models.model import ANY_RANK, LARGEST_FILE, Attribute, TensorSpec
from ascendlab.emulator.runtime.pointers import load_array, load_bytes, load_string, store
from ascendlab.emulator.runtime.refusal import INVALID_PARAM, Refusal
from ascendlab.language import tr

_ANY_SIZE = (0, -1)
_UNKNOWN_RANK = 0xFFFFFFFFFFFFFFFE


@dataclass
class Description:
    spec: TensorSpec
    name: str = ""


@dataclass
class Buffer:
    address: int
    size: int


def _description(emulator: Emulator, handle: int) -> Description:
    description: Description = emulator.objects.get(handle, "aclTensorDesc", "desc")
    return description


def _buffer(emulator: Emulator, handle: int) -> Buffer:
    buffer: Buffer = emulator.objects.get(handle, "aclDataBuffer", "dataBuffer")
    return buffer


def _size_or_zero(size: int) -> int:
    return size if size < 1 << 64 else 0


def aclCreateTensorDesc(emulator: Emulator, dtype: int, rank: int, dims: int, format: int) -> int:
    shape = load_array(dims, c_int64, rank, "dims")
    return emulator.add(
        "aclTensorDesc", Description(TensorSpec(dtype, format, shape, (_ANY_SIZE,) * shape.count(-1)))
    )


def aclSetTensorShapeRange(emulator: Emulator, handle: int, count: int, address: int) -> None:
    description = _description(emulator, handle)
    limits, shape = load_array(address, c_int64, 2 * count, "dimsRange"), description.spec.shape
    pairs = dict(enumerate(zip(limits[::2], limits[1::2], strict=True)))
    ranges = tuple(pairs.get(axis, _ANY_SIZE) for axis, size in enumerate(shape) if size == -1)
    description.spec = replace(description.spec, ranges=ranges)


def aclDestroyTensorDesc(emulator: Emulator, handle: int) -> None:
    if handle:
        _description(emulator, handle)
        emulator.remove(handle)


def aclGetTensorDescSize(emulator: Emulator, handle: int) -> int:
    return _size_or_zero(_description(emulator, handle).spec.nbytes)


def aclGetTensorDescType(emulator: Emulator, handle: int) -> int:
    return _description(emulator, handle).spec.dtype


def aclGetTensorDescFormat(emulator: Emulator, handle: int) -> int:
    return _description(emulator, handle).spec.format


def aclGetTensorDescElementCount(emulator: Emulator, handle: int) -> int:
    spec = _description(emulator, handle).spec
    return 0 if spec.dynamic else _size_or_zero(math.prod(spec.shape))


def aclGetTensorDescNumDims(emulator: Emulator, handle: int) -> int:
    shape = _description(emulator, handle).spec.shape
    return _UNKNOWN_RANK if shape == ANY_RANK else len(shape)


def aclGetTensorDescDim(emulator: Emulator, handle: int, index: int) -> int:
    shape = _description(emulator, handle).spec.shape
    if index >= len(shape):
        raise Refusal(
            INVALID_PARAM,
            tr("`index` is {index}, and the shape {shape} has no such axis", index=index, shape=list(shape)),
        )
    return shape[index]


def aclGetTensorDescDimV2(emulator: Emulator, handle: int, index: int, result: int) -> None:
    store(result, c_int64, aclGetTensorDescDim(emulator, handle, index), "dimSize")


def aclSetTensorDescName(emulator: Emulator, handle: int, name: int) -> None:
    _description(emulator, handle).name = load_string(name, "name")


def aclGetTensorDescName(emulator: Emulator, handle: int) -> int:
    name = _description(emulator, handle).name
    return emulator.c_string(name, ("name", name))


def aclSetTensorConst(emulator: Emulator, handle: int, address: int, length: int) -> None:
    description = _description(emulator, handle)
    if not 0 < length <= LARGEST_FILE:
        raise Refusal(
            INVALID_PARAM,
            tr(
                "`length` is {length}, and a constant has from 1 to {most} bytes",
                length=length,
                most=LARGEST_FILE,
            ),
        )
    data = load_bytes(emulator.host_pointer(address, "dataBuffer"), length, "dataBuffer")
    description.spec = replace(description.spec, constant=data.hex())


def aclCreateDataBuffer(emulator: Emulator, address: int, size: int) -> int:
    return emulator.add("aclDataBuffer", Buffer(address, size))


def aclDestroyDataBuffer(emulator: Emulator, handle: int) -> None:
    if not handle:
        raise Refusal(
            INVALID_PARAM, tr("`dataBuffer` is a null pointer, so nothing is destroyed"), severity="warning"
        )
    _buffer(emulator, handle)
    emulator.remove(handle)


def aclUpdateDataBuffer(emulator: Emulator, handle: int, address: int, size: int) -> None:
    buffer = _buffer(emulator, handle)
    buffer.address, buffer.size = address, size


def aclGetDataBufferAddr(emulator: Emulator, handle: int) -> int:
    return _buffer(emulator, handle).address if handle else 0


def aclGetDataBufferSizeV2(emulator: Emulator, handle: int) -> int:
    return _buffer(emulator, handle).size if handle else 0


aclGetDataBufferSize = aclGetDataBufferSizeV2


def aclopCreateAttr(emulator: Emulator) -> int:
    return emulator.add("aclopAttr", {})


def aclopDestroyAttr(emulator: Emulator, handle: int) -> None:
    if handle:
        emulator.objects.get(handle, "aclopAttr", "attr")
        emulator.remove(handle)


def _setter(kind: str, read: Callable[..., Any]) -> Callable[..., None]:
    def set_attribute(emulator: Emulator, handle: int, name: int, *value: Any) -> None:
        attributes = emulator.objects.get(handle, "aclopAttr", "attr")
        attributes[load_string(name, "attrName")] = Attribute(kind, read(*value))

    return set_attribute


def _list_of(element: Any, convert: Callable[[Any], Any]) -> Callable[[int, int], list[Any]]:
    return lambda count, address: list(map(convert, load_array(address, element, count, "values")))


def _read_lists(count: int, lengths: int, lists: int) -> list[list[int]]:
    pairs = zip(
        load_array(lengths, c_int, count, "numValues"),
        load_array(lists, c_size_t, count, "values"),
        strict=True,
    )
    return [_list_of(c_int64, int)(*pair) for pair in pairs]


aclopSetAttrBool = _setter("bool", bool)
aclopSetAttrInt = _setter("int", int)
aclopSetAttrFloat = _setter("float", float)
aclopSetAttrDataType = _setter("data_type", int)
aclopSetAttrString = _setter("string", lambda address: load_string(address, "attrValue"))
aclopSetAttrListBool = _setter("list_bool", _list_of(c_uint8, bool))
aclopSetAttrListInt = _setter("list_int", _list_of(c_int64, int))
aclopSetAttrListFloat = _setter("list_float", _list_of(c_float, float))
aclopSetAttrListString = _setter(
    "list_string", _list_of(c_size_t, lambda address: load_string(address, "values"))
)
aclopSetAttrListListInt = _setter("list_list_int", _read_lists)

"""Turns Python values into the arguments of a C prototype, and refuses those that would corrupt memory."""

import ctypes
import operator
import os
from collections.abc import Callable
from typing import Any

import numpy as np

from ascendlab.language import tr
from ascendlab.spec import abi

Converter = Callable[[Any], Any]

_Reference = type(ctypes.byref(ctypes.c_int()))
_Scalar = ctypes._SimpleCData
_WRITTEN_BUFFERS = ("dst", "devPtr")

COUNTED_BY = {
    "dst": "count",
    "src": "count",
    "devPtr": "count",
    "viewDims": "viewDimsNum",
    "stride": "viewDimsNum",
    "storageDims": "storageDimsNum",
    "dims": "numDims",
    "value": "size",
    "values": "numValues",
    "model": "modelSize",
    "dataBuffer": "length",
    "inputDesc": "numInputs",
    "inputs": "numInputs",
    "outputDesc": "numOutputs",
    "outputs": "numOutputs",
}
"""For a pointer parameter, the parameter that says how much lies behind it."""


def length(value: object, *, in_bytes: bool) -> int | None:
    """How much a Python value holds, if it can tell."""
    value = getattr(value, "_obj", value) if in_bytes else value
    if isinstance(value, np.ndarray):
        return value.nbytes if in_bytes else value.size
    if isinstance(value, ctypes.Array):
        return ctypes.sizeof(value) if in_bytes else len(value)
    return len(value) if isinstance(value, (list, tuple, bytes, bytearray)) else None


def _integer(ctype: Any) -> Converter:
    bits = 8 * ctypes.sizeof(ctype)
    low, high = -(1 << bits - 1), 1 << bits - (ctype(-1).value < 0)

    def convert(value: Any) -> int:
        number = value if type(value) is int else operator.index(getattr(value, "value", value))
        if not low <= number < high:
            raise ValueError(tr("{number} does not fit", number=number))
        return number

    return convert


def _real(value: Any) -> float:
    return float(value.value if isinstance(value, _Scalar) else value + 0.0)


def _string(value: Any) -> Any:
    if not isinstance(value, (str, os.PathLike)):
        return value
    if b"\0" in (encoded := os.fsencode(value)):
        raise ValueError(tr("a C string cannot hold a NUL"))
    return encoded


def _handle(value: Any) -> Any:
    value = getattr(value, "_as_parameter_", value)
    if type(value) is int or value is None:
        return value
    if isinstance(value, (np.ndarray, list, tuple, str, bytes, float)):
        raise TypeError(tr("it takes a handle, not a {type}", type=type(value).__name__))
    return int(value) if isinstance(value, np.integer) else value


def _buffer(written: bool) -> Converter:
    def convert(value: Any) -> Any:
        if type(value) is int or value is None:
            return value
        if isinstance(value, bytearray):
            value = np.frombuffer(value, np.uint8)
        elif isinstance(value, np.generic) and not written:
            value = np.asarray(value)
        elif isinstance(value, _Scalar) and not isinstance(value, (ctypes.c_void_p, ctypes.c_char_p)):
            return ctypes.byref(value)
        if isinstance(value, np.ndarray):
            if not value.flags.c_contiguous or value.dtype.hasobject:
                raise ValueError(tr("the array's elements are not numbers in one row-major block"))
            if written and not value.flags.writeable:
                raise ValueError(tr("the array is read-only"))
            return value.ctypes
        if isinstance(value, str) or written and isinstance(value, bytes):
            raise TypeError(tr("it takes an address or an array, not {type}", type=type(value).__name__))
        return getattr(value, "_as_parameter_", value)

    return convert


def _pointer_to(target: str) -> Converter:
    element = ctypes.c_char_p if target == "char*" else abi.ctype(target)
    convert_element = converter(abi.Parameter(target, ""))

    def convert(value: Any) -> Any:
        if type(value) is element:
            return ctypes.byref(value)
        if isinstance(value, np.ndarray):
            value = value.ravel().tolist()
        if isinstance(value, (list, tuple)):
            items = [convert_element(item) for item in value]
            if element is ctypes.c_void_p:
                items = [ctypes.cast(item, element) for item in items]
            array: Any = (element * max(1, len(items)))(*items)
            array.items = items  # What its pointers point at must outlive the call.
            return array
        held = value._obj if type(value) is _Reference else value  # type: ignore[attr-defined]
        if isinstance(held, _Scalar):
            if ctypes.sizeof(held) != ctypes.sizeof(element):
                raise TypeError(
                    tr(
                        "it needs a ctypes.{needed}, not a {given}",
                        needed=element.__name__,
                        given=type(held).__name__,
                    )
                )
            # Like ctypes itself, pass a variable of the right type by reference.
            is_address = isinstance(value, ctypes.c_void_p) and element is not ctypes.c_void_p
            return value if held is not value or is_address else ctypes.byref(value)
        return value

    return convert


def converter(parameter: abi.Parameter) -> Converter:
    target = abi.pointee(parameter.type)
    if target is None:
        ctype = abi.ctype(parameter.type)
        if ctype is ctypes.c_bool:
            return bool
        return _real if ctype in (ctypes.c_float, ctypes.c_double) else _integer(ctype)
    if target == "char":
        return _string
    if target in abi.STRUCTS or "*" not in parameter.type:
        return _handle
    if target == "void" or target in abi.RECORDS:
        return _buffer(parameter.name in _WRITTEN_BUFFERS)
    return _pointer_to(target)

"""Element types under their three names: NumPy's, AscendCL's and Ascend C's."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ascendlab.errors import ArgumentError
from ascendlab.language import listed, tr

Array = NDArray[Any]
Category = Literal["bool", "integer", "floating", "complex", "other"]


@dataclass(frozen=True, eq=False, repr=False)
class DType:
    name: str
    acl_name: str
    code: int
    """The value in `aclDataType`."""
    cpp: str
    """The type in Ascend C, or "" if it has none."""
    category: Category
    size: int

    @cached_property
    def numpy(self) -> np.dtype[Any]:
        if self.name == "bfloat16":
            import ml_dtypes  # Takes longer to import than all the rest of the emulator.

            brain: np.dtype[Any] = np.dtype(ml_dtypes.bfloat16)
            return brain
        if self.name == "complex32":
            return np.dtype([("real", "f2"), ("imag", "f2")])
        return np.dtype(self.name if self.size else "V0")

    def __repr__(self) -> str:
        return self.name


def _dtype(name: str, acl_name: str, code: int, cpp: str, category: Category, size: int = 0) -> DType:
    return DType(name, acl_name, code, cpp, category, size or np.dtype(name).itemsize)


BOOL = _dtype("bool", "ACL_BOOL", 12, "bool", "bool")
UINT8 = _dtype("uint8", "ACL_UINT8", 4, "uint8_t", "integer")
INT8 = _dtype("int8", "ACL_INT8", 2, "int8_t", "integer")
INT16 = _dtype("int16", "ACL_INT16", 6, "int16_t", "integer")
INT32 = _dtype("int32", "ACL_INT32", 3, "int32_t", "integer")
INT64 = _dtype("int64", "ACL_INT64", 9, "int64_t", "integer")
UINT16 = _dtype("uint16", "ACL_UINT16", 7, "uint16_t", "integer")
UINT32 = _dtype("uint32", "ACL_UINT32", 8, "uint32_t", "integer")
UINT64 = _dtype("uint64", "ACL_UINT64", 10, "uint64_t", "integer")
FLOAT16 = _dtype("float16", "ACL_FLOAT16", 1, "half", "floating")
BFLOAT16 = _dtype("bfloat16", "ACL_BF16", 27, "bfloat16_t", "floating", 2)
FLOAT32 = _dtype("float32", "ACL_FLOAT", 0, "float", "floating")
FLOAT64 = _dtype("float64", "ACL_DOUBLE", 11, "double", "floating")
COMPLEX32 = _dtype("complex32", "ACL_COMPLEX32", 33, "", "complex", 4)
COMPLEX64 = _dtype("complex64", "ACL_COMPLEX64", 16, "", "complex")
COMPLEX128 = _dtype("complex128", "ACL_COMPLEX128", 17, "", "complex")

DTYPES = (
    *(BOOL, UINT8, INT8, INT16, INT32, INT64, UINT16, UINT32, UINT64),
    *(FLOAT16, BFLOAT16, FLOAT32, FLOAT64, COMPLEX32, COMPLEX64, COMPLEX128),
)
BY_NAME = {dtype.name: dtype for dtype in DTYPES}
BY_CPP = {dtype.cpp: dtype for dtype in DTYPES if dtype.cpp}
_BY_CODE = {dtype.code: dtype for dtype in DTYPES}
_BY_NUMPY = {dtype.numpy: dtype for dtype in DTYPES if dtype is not BFLOAT16}


def from_code(code: int) -> DType:
    """The type for any `aclDataType` value. One that holds no numbers has category "other" and size 0."""
    return _BY_CODE.get(code) or DType(f"aclDataType {code}", str(code), code, "", "other", 0)


def from_numpy(like: DTypeLike | DType) -> DType:
    if isinstance(like, DType):
        return like
    try:
        if isinstance(like, str) and like in BY_NAME:
            return BY_NAME[like]
        native = np.dtype(like).newbyteorder("=")
        return _BY_NUMPY.get(native) or BY_NAME[native.name]
    except (KeyError, TypeError):
        raise ArgumentError(
            tr(
                "AscendCL has no element type for {like}. It has {known}.",
                like=like,
                known=listed(BY_NAME, ""),
            )
        ) from None


def cast(values: Array, dtype: DType) -> Array:
    """`values` as `dtype`, the way C converts: no copy if they already are, and no complaint."""
    if values.dtype == dtype.numpy:
        return values
    if values.dtype == COMPLEX32.numpy:
        return cast(np.asarray(values["real"] + np.complex64(1j) * values["imag"], np.complex64), dtype)
    if dtype is COMPLEX32:
        pairs, wide = np.empty(values.shape, dtype.numpy), cast(values, COMPLEX64)
        pairs["real"], pairs["imag"] = wide.real, wide.imag
        return pairs
    if values.dtype.kind == "c" and dtype.category not in ("complex", "bool"):
        values = values.real
    return values.astype(dtype.numpy)

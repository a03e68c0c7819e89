"""What an operator is given: descriptions of tensors, and scalars."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ascendlab.spec.dtypes import FLOAT32, Array, DType, cast

Shape = tuple[int, ...]

PLAIN_FORMATS = ("ND", "NCHW", "NHWC", "HWCN", "CHWN", "NDHWC", "NCDHW", "DHWCN", "DHWNC", "NC", "CN", "NCL")
"""These only name the axes of an ordinary array. The private formats, such as FRACTAL_NZ, reorder its elements."""

_EPSILON = float(np.finfo(np.float32).eps)


def row_major(shape: Shape) -> Shape:
    strides, step = [], 1
    for dim in reversed(shape):
        strides.append(step)
        step *= dim
    return tuple(reversed(strides))


@lru_cache(maxsize=256)
def _layout(shape: Shape, strides: Shape) -> tuple[bool, int, int]:
    """Whether a view is contiguous, and how far below and above its first element it reaches."""
    axes = list(zip(shape, strides, row_major(shape), strict=True))
    reaches = [(dim - 1) * stride for dim, stride, _ in axes]
    contiguous = all(dim == 1 or stride == dense for dim, stride, dense in axes)
    return contiguous, sum(min(reach, 0) for reach in reaches), sum(max(reach, 0) for reach in reaches)


class TensorDescription(NamedTuple):
    shape: Shape
    dtype: DType
    strides: Shape
    offset: int
    format: str
    storage_shape: Shape
    address: int
    name: str = ""
    """The parameter that it was passed as."""
    handle: int = 0

    @classmethod
    def dense(
        cls, shape: Shape, dtype: DType, address: int, name: str = "", format: str = "ND"
    ) -> "TensorDescription":
        return cls(shape, dtype, row_major(shape), 0, format, shape, address, name)

    @property
    def start(self) -> int:
        """The address of its first element."""
        return self.address + self.offset * self.dtype.size

    @property
    def has_private_format(self) -> bool:
        return self.format not in (*PLAIN_FORMATS, "UNDEFINED")

    @property
    def empty(self) -> bool:
        return 0 in self.shape

    @property
    def contiguous(self) -> bool:
        return _layout(self.shape, self.strides)[0]

    @property
    def extent(self) -> tuple[int, int]:
        """The lowest element of the storage that it touches, and one past the highest."""
        _, low, high = _layout(self.shape, self.strides)
        return self.offset + low, self.offset + high + 1

    @property
    def nbytes(self) -> int:
        return math.prod(self.shape) * self.dtype.size


class Scalar(NamedTuple):
    value: Array
    dtype: DType
    as_float: float
    """As a C `float`, which is how the operators look for 0 and 1."""
    name: str = ""

    @classmethod
    def of(cls, value: Array, dtype: DType) -> "Scalar":
        with np.errstate(all="ignore"):
            return cls(value, dtype, float(cast(value, FLOAT32)) if dtype.size else math.nan)

    def fits(self, dtype: DType) -> bool:
        """Whether a floating `dtype` keeps its value, as closely as the operators look."""
        with np.errstate(all="ignore"):
            return abs(float(cast(cast(self.value, dtype), FLOAT32)) - self.as_float) <= _EPSILON

    def near(self, number: int) -> bool:
        return abs(self.as_float - number) <= _EPSILON

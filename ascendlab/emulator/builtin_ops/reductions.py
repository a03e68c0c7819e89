"""Operators that work along axes: ReduceSum, Mean, ArgMax and Softmax."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ascendlab.emulator.builtin_ops import rules
from ascendlab.emulator.builtin_ops.declaration import operator
from ascendlab.emulator.builtin_ops.plan import Plan, Value
from ascendlab.emulator.builtin_ops.rules import CUBE_TYPES, NUMBERS, REAL_TYPES, Invalid
from ascendlab.emulator.builtin_ops.values import Scalar, Shape, TensorDescription
from ascendlab.language import tr
from ascendlab.spec import dtypes as dt
from ascendlab.spec.dtypes import Array, DType

_FLOATS = (*CUBE_TYPES, dt.FLOAT64)


def _widened(values: Array) -> Array:
    """16-bit floats are summed in float32, and a tensor of rank 0 has one axis."""
    return np.atleast_1d(dt.cast(values, dt.FLOAT32) if dt.from_numpy(values.dtype) in CUBE_TYPES else values)


def _axes(self: TensorDescription, dims: Sequence[int], name: str) -> tuple[int, ...]:
    """No axis at all stands for every axis."""
    rules.check_rank(self)
    axes = tuple(rules.axis(self, dim, name) for dim in dims)
    if len(set(axes)) < len(axes):
        raise Invalid(tr("`{name}` is {dims}, which names an axis twice", name=name, dims=list(dims)))
    return axes or tuple(range(len(self.shape) or 1))


def _reduce(
    plan: Plan,
    name: str,
    function: Callable[[Array], Any],
    x: Value,
    axes: tuple[int, ...],
    keep: bool,
    out: TensorDescription,
    dtype: DType | None = None,
) -> Value:
    shape: Shape = tuple(
        1 if axis in axes else size for axis, size in enumerate(x.shape) if keep or axis not in axes
    )
    if {shape, out.shape} != {(), (1,)}:
        rules.check_shape(out, shape)
    return plan.whole(
        name,
        lambda values: np.reshape(function(_widened(values)), out.shape),
        x,
        dtype=dtype or x.dtype,
        shape=out.shape,
    )


def _filled(plan: Plan, number: float, out: TensorDescription) -> Value | None:
    return None if out.empty else plan.constant(Scalar.of(np.array(number), dt.FLOAT64), out.dtype)


@operator(
    "ReduceSum",
    "const aclTensor* self, const aclIntArray* dims, bool keepDims, aclDataType dtype, aclTensor* out",
    formula="sum(dtype(self), dims)",
    dtypes={"self dtype": NUMBERS},
    header="aclnn_reduce_sum.h",
)
def reduce_sum(
    plan: Plan, self: TensorDescription, dims: Sequence[int], keep: bool, dtype: DType, out: TensorDescription
) -> Value | None:
    """
    - `dims` names each axis at most once, counting from the end if negative. An empty `dims` stands for all.
    - `out` has the type `dtype`, and the shape of `self` without those axes, or with 1 for them if `keepDims`.
    - The sum of no elements is 0.
    """
    rules.check_type(out, dtype)
    axes = _axes(self, dims, "dims")
    if self.empty:
        return _filled(plan, 0, out)
    return _reduce(plan, "ReduceSum", lambda x: x.sum(axes, x.dtype), plan.read(self, dtype), axes, keep, out)


@operator(
    "Mean",
    "const aclTensor* self, const aclIntArray* dim, bool keepDim, aclDataType dtype, aclTensor* out",
    formula="mean(dtype(self), dim)",
    dtypes={"self dtype out": NUMBERS[1:]},
)
def mean(
    plan: Plan, self: TensorDescription, dims: Sequence[int], keep: bool, dtype: DType, out: TensorDescription
) -> Value | None:
    """
    - `dim` and the shape of `out` are as for ReduceSum. The type of `self` must cast to `dtype`, and that to `out`'s.
    - The mean of no elements is NaN.
    """
    rules.check_result_fits(self.dtype, out._replace(dtype=dtype, name="dtype"))
    rules.check_result_fits(dtype, out)
    axes = _axes(self, dims, "dim")
    if self.empty:
        return _filled(plan, math.nan, out)
    return _reduce(plan, "ReduceMean", lambda x: x.mean(axes), plan.read(self, dtype), axes, keep, out)


@operator(
    "ArgMax",
    "const aclTensor* self, int64_t dim, bool keepdim, aclTensor* out",
    formula="argmax(self, dim)",
    dtypes={"self": REAL_TYPES[1:], "out": (dt.INT32, dt.INT64)},
)
def arg_max(
    plan: Plan, self: TensorDescription, dim: int, keep: bool, out: TensorDescription
) -> Value | None:
    """
    - The shape of `out` is as for ReduceSum. Of equal values, the first wins.
    """
    axes = _axes(self, [dim], "dim")
    if self.empty or out.empty:
        return None
    return _reduce(plan, "ArgMaxV2", lambda x: x.argmax(axes[0]), plan.read(self), axes, keep, out, out.dtype)


@operator(
    "Softmax",
    "const aclTensor* self, int64_t dim, aclTensor* out",
    formula="exp(self) / sum(exp(self), dim)",
    dtypes={"self out": _FLOATS},
    missing_on=(),
    part="nn",
)
def softmax(plan: Plan, self: TensorDescription, dim: int, out: TensorDescription) -> Value | None:
    """
    - `out` has the shape of `self`. The maximum is subtracted first, so large values do not overflow.
    """
    if self.empty:
        return None
    axes = _axes(self, [dim], "dim")
    rules.check_shape(out, self.shape)

    def normalized(values: Array) -> Any:
        x = _widened(values)
        powers = np.exp(x - x.max(axes, keepdims=True))
        return (powers / powers.sum(axes, keepdims=True)).reshape(values.shape)

    return plan.whole("SoftmaxV2", normalized, plan.read(self), dtype=self.dtype, shape=self.shape)

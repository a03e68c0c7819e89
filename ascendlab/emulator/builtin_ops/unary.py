"""Functions of one tensor, element by element: Abs, Neg, Sqrt, Exp, Cast and the activations."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ascendlab.emulator.builtin_ops import rules
from ascendlab.emulator.builtin_ops.declaration import ON_BOTH_310S, operator
from ascendlab.emulator.builtin_ops.plan import Plan, Value
from ascendlab.emulator.builtin_ops.rules import CUBE_TYPES, INEXACT_TYPES, NUMBERS, REAL_TYPES, STORED_TYPES
from ascendlab.emulator.builtin_ops.values import TensorDescription
from ascendlab.spec import dtypes as dt
from ascendlab.spec.dtypes import Array, DType

_ONE_TENSOR = "const aclTensor* self, aclTensor* out"
_IN_PLACE = "aclTensor* selfRef"
_COPY_FAILS = 561103


def _apply(
    plan: Plan,
    name: str,
    function: Callable[..., Any],
    self: TensorDescription,
    out: TensorDescription,
    dtype: DType | None = None,
) -> Value | None:
    """`function` of `self`, which is cast to `dtype` first."""
    rules.check_rank(self)
    rules.check_result_fits(dtype or self.dtype, out)
    rules.check_shape(out, self.shape)
    if out.empty:
        return None
    x = plan.read(self, dtype)
    return plan.kernel(name, function, x, computes_in=dt.FLOAT32 if x.dtype is dt.FLOAT16 else None)


def _inexact(dtype: DType, otherwise: DType = dt.FLOAT32) -> DType:
    return dtype if dtype in INEXACT_TYPES else otherwise


@operator("Abs", _ONE_TENSOR, formula="|self|", dtypes={"self": (*REAL_TYPES, dt.COMPLEX64)})
def absolute(plan: Plan, self: TensorDescription, out: TensorDescription) -> Value | None:
    """
    - `out` has the shape, the format and the type of `self`; for complex64 it is float32. The format is not private.
    - The lowest value of a signed integer type stays as it is.
    """
    rules.check_same_format(self, out)
    rules.check_plain_formats(self)
    if self.dtype is not dt.COMPLEX64:
        rules.check_type(out, self.dtype)
        return _apply(plan, "Abs", np.absolute, self, out)
    rules.check_type(out, dt.FLOAT32)
    rules.check_rank(self)
    rules.check_shape(out, self.shape)
    return None if out.empty else plan.kernel("ComplexAbs", np.absolute, plan.read(self), dtype=dt.FLOAT32)


@operator(
    "Neg",
    _ONE_TENSOR,
    formula="-self",
    dtypes={"self": (dt.INT8, dt.INT32, dt.INT64, *INEXACT_TYPES)},
    in_place=_IN_PLACE,
    missing_on=("ascend310p",),
)
def negative(plan: Plan, self: TensorDescription, out: TensorDescription) -> Value | None:
    """
    - `out` has the shape of `self`, whose type must cast to `out`'s.
    """
    return _apply(plan, "Neg", np.negative, self, out)


@operator(
    "Sqrt",
    _ONE_TENSOR,
    formula="sqrt(self)",
    dtypes={"self": NUMBERS},
    in_place=_IN_PLACE,
    missing_on=ON_BOTH_310S,
)
def square_root(plan: Plan, self: TensorDescription, out: TensorDescription) -> Value | None:
    """
    - `out` has the shape of `self`, and a floating or complex type.
    - int64 is cast to float64 first, and the other integers and bool to float32.
    """
    dtype = _inexact(self.dtype, dt.FLOAT64 if self.dtype is dt.INT64 else dt.FLOAT32)
    return _apply(plan, "Sqrt", np.sqrt, self, out, dtype)


@operator(
    "Exp",
    _ONE_TENSOR,
    formula="exp(self)",
    dtypes={"self": (dt.BOOL, dt.INT64, *INEXACT_TYPES)},
    in_place=_IN_PLACE,
    missing_on=ON_BOTH_310S,
)
def exponential(plan: Plan, self: TensorDescription, out: TensorDescription) -> Value | None:
    """
    - `out` has the shape of `self`, and a floating or complex type. bool and int64 are cast to float32 first.
    """
    return _apply(plan, "Exp", np.exp, self, out, _inexact(self.dtype))


@operator(
    "Cast",
    "const aclTensor* self, aclDataType dtype, aclTensor* out",
    formula="dtype(self)",
    dtypes={"self dtype": STORED_TYPES},
)
def cast(plan: Plan, self: TensorDescription, dtype: DType, out: TensorDescription) -> Value | None:
    """
    - `out` has the shape of `self`. If its type is not `dtype`, the call fails with 561103.
    - A floating value is truncated on its way to an integer type.
    """
    rules.check_rank(self)
    rules.check_shape(out, self.shape)
    if out.empty:
        return None
    rules.check_type(out, dtype, _COPY_FAILS)
    return plan.read(self, dtype)


def _relu(x: Array, out: Array | None) -> Any:
    return np.maximum(x, x.dtype.type(0), out=out)


@operator(
    "Relu",
    "const aclTensor* self, const aclTensor* out",
    formula="max(self, 0)",
    dtypes={"self": (dt.UINT8, dt.INT8, dt.INT32, dt.INT64, *CUBE_TYPES)},
    in_place=_IN_PLACE,
    missing_on=ON_BOTH_310S,
    part="nn",
)
def relu(plan: Plan, self: TensorDescription, out: TensorDescription) -> Value | None:
    """
    - `out` has the shape and the type of `self`.
    """
    rules.check_type(out, self.dtype)
    return _apply(plan, "Relu", _relu, self, out)


def _logistic(x: Array, out: Array | None) -> Any:
    return np.divide(1, 1 + np.exp(-x), out=out)


@operator(
    "Sigmoid",
    _ONE_TENSOR,
    formula="1 / (1 + exp(-self))",
    dtypes={"self": NUMBERS, "out": INEXACT_TYPES},
    in_place=_IN_PLACE,
    part="nn",
)
def sigmoid(plan: Plan, self: TensorDescription, out: TensorDescription) -> Value | None:
    """
    - `out` has the shape of `self`. Integers and bool are cast to the type of `out` first.
    """
    return _apply(plan, "Sigmoid", _logistic, self, out, _inexact(self.dtype, out.dtype))


def _silu(x: Array, out: Array | None) -> Any:
    return np.divide(x, 1 + np.exp(-x), out=out)


@operator("Silu", _ONE_TENSOR, formula="self / (1 + exp(-self))", dtypes={"self": CUBE_TYPES}, part="nn")
def silu(plan: Plan, self: TensorDescription, out: TensorDescription) -> Value | None:
    """
    - `out` has the shape and the type of `self`.
    """
    rules.check_type(out, self.dtype)
    return _apply(plan, "Swish", _silu, self, out)


def _gelu(x: Array, out: Array | None) -> Any:
    # (1 + tanh(t)) / 2 is 1 / (1 + exp(-2t)), which keeps its digits where x is negative.
    return np.divide(x, 1 + np.exp(-math.sqrt(8 / math.pi) * (x + 0.044715 * x**3)), out=out)


@operator(
    "Gelu",
    _ONE_TENSOR,
    formula="self * (1 + tanh(sqrt(2 / pi) * (self + 0.044715 * self^3))) / 2",
    dtypes={"self": CUBE_TYPES},
    part="nn",
)
def gelu(plan: Plan, self: TensorDescription, out: TensorDescription) -> Value | None:
    """
    - `out` has the shape and the type of `self`. Neither has a private format.
    - This is the approximation with tanh, which is not PyTorch's default.
    """
    rules.check_type(out, self.dtype)
    rules.check_plain_formats(self, out)
    return _apply(plan, "Gelu", _gelu, self, out)

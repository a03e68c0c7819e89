"""Sub, Mul, Div and Pow, with a tensor or a scalar on the right."""

from typing import Any

import numpy as np

from ascendlab.emulator.builtin_ops import rules
from ascendlab.emulator.builtin_ops.declaration import ON_BOTH_310S, operator
from ascendlab.emulator.builtin_ops.elementwise import check_alpha, promote_by_kind, promote_with_scalar
from ascendlab.emulator.builtin_ops.plan import Plan, Value
from ascendlab.emulator.builtin_ops.rules import CUBE_TYPES, INEXACT_TYPES, NUMBERS, Invalid
from ascendlab.emulator.builtin_ops.values import Scalar, TensorDescription
from ascendlab.language import tr
from ascendlab.spec import dtypes as dt
from ascendlab.spec.dtypes import Array

_TWO_TENSORS = "const aclTensor* self, const aclTensor* other, aclTensor* out"
_WITH_SCALAR = "const aclTensor* self, const aclScalar* other, aclTensor* out"
_IN_PLACE = "aclTensor* selfRef"


def _subtract(x: Array, y: Array, out: Array | None) -> Any:
    return (np.logical_xor if x.dtype == np.bool_ else np.subtract)(x, y, out=out)


def _subtract_scaled(x: Array, y: Array, alpha: Array, out: Array | None) -> Any:
    return _subtract(x, y * alpha, out)


def _difference(plan: Plan, left: Value, right: Value, alpha: Scalar) -> Value:
    if alpha.value.dtype != dt.COMPLEX32.numpy and alpha.value == 1:
        return plan.kernel("Sub", _subtract, left, right)
    if left.dtype in CUBE_TYPES:
        factor = plan.constant(alpha, dt.FLOAT32)
        return plan.kernel("Axpy", _subtract_scaled, left, right, factor, computes_in=dt.FLOAT32)
    scaled = plan.kernel("Mul", np.multiply, right, plan.constant(alpha, left.dtype))
    return plan.kernel("Sub", _subtract, left, scaled)


@operator(
    "Sub",
    "const aclTensor* self, const aclTensor* other, const aclScalar* alpha, aclTensor* out",
    formula="self - alpha * other",
    dtypes={"self other": NUMBERS},
    in_place=_IN_PLACE,
    missing_on=("ascend310p",),
)
def sub(
    plan: Plan, self: TensorDescription, other: TensorDescription, alpha: Scalar, out: TensorDescription
) -> Value | None:
    """
    - Shapes and types follow the rules of Add. With an `alpha` other than 1, 16-bit floats are computed in float32.
    """
    common = rules.promote(self, other)
    check_alpha(alpha, common)
    rules.check_result_fits(common, out)
    rules.check_shape(out, rules.broadcast(self, other))
    if out.empty:
        return None
    common = dt.FLOAT32 if common in CUBE_TYPES and alpha.as_float != 1 else common
    return _difference(plan, plan.read(self, common), plan.read(other, common), alpha)


@operator(
    "Subs",
    "const aclTensor* self, const aclScalar* other, const aclScalar* alpha, aclTensor* out",
    formula="self - alpha * other",
    dtypes={"self": NUMBERS},
    in_place=_IN_PLACE,
    header="aclnn_sub.h",
)
def subs(
    plan: Plan, self: TensorDescription, other: Scalar, alpha: Scalar, out: TensorDescription
) -> Value | None:
    """
    - Shapes and types follow the rules of Adds.
    """
    common = promote_with_scalar(plan, self, other, out, alpha)
    check_alpha(alpha, common)
    rules.check_result_fits(common, out)
    rules.check_rank(self)
    rules.check_shape(out, self.shape)
    return (
        None if out.empty else _difference(plan, plan.read(self, common), plan.constant(other, common), alpha)
    )


@operator("Mul", _TWO_TENSORS, formula="self * other", dtypes={"self other out": NUMBERS}, in_place=_IN_PLACE)
def mul(
    plan: Plan, self: TensorDescription, other: TensorDescription, out: TensorDescription
) -> Value | None:
    """
    - `self` and `other` broadcast, and `out` has exactly that shape. Their common type must cast to `out`'s.
    """
    common = rules.promote(self, other)
    rules.check_result_fits(common, out)
    rules.check_shape(out, rules.broadcast(self, other))
    if out.empty:
        return None
    return plan.kernel("Mul", np.multiply, plan.read(self, common), plan.read(other, common))


@operator(
    "Muls",
    _WITH_SCALAR,
    formula="self * other",
    dtypes={"self out": NUMBERS},
    in_place=_IN_PLACE,
    header="aclnn_mul.h",
)
def muls(plan: Plan, self: TensorDescription, other: Scalar, out: TensorDescription) -> Value | None:
    """
    - `out` has the shape of `self`, and any type: a floating product is truncated for an integer `out`.
    - The product's type is chosen as for Adds, except that bfloat16 is computed in float32.
    """
    rules.check_shape(out, self.shape)
    if out.empty:
        return None
    common = promote_with_scalar(plan, self, other, out)
    if common is dt.BFLOAT16 or (self.dtype, other.dtype) == (dt.BOOL, dt.FLOAT64):
        common = dt.FLOAT32
    return plan.kernel("Mul", np.multiply, plan.read(self, common), plan.constant(other, common))


@operator(
    "Div",
    _TWO_TENSORS,
    formula="self / other",
    dtypes={"self other": NUMBERS},
    in_place=_IN_PLACE,
    missing_on=("ascend310p",),
)
def div(
    plan: Plan, self: TensorDescription, other: TensorDescription, out: TensorDescription
) -> Value | None:
    """
    - `self` and `other` broadcast, and `out` has exactly that shape. None has a private format.
    - Their common type must cast to `out`'s. Integers and bool are divided as float32.
    """
    rules.check_shape(out, rules.broadcast(self, other))
    common = rules.promote(self, other)
    rules.check_result_fits(common, out)
    rules.check_plain_formats(self, other, out)
    if out.empty:
        return None
    common = common if common in INEXACT_TYPES else dt.FLOAT32
    return plan.kernel("RealDiv", np.divide, plan.read(self, common), plan.read(other, common))


@operator(
    "Divs",
    _WITH_SCALAR,
    formula="self / other",
    dtypes={"self other": NUMBERS},
    in_place=_IN_PLACE,
    header="aclnn_div.h",
    missing_on=ON_BOTH_310S,
)
def divs(plan: Plan, self: TensorDescription, other: Scalar, out: TensorDescription) -> Value | None:
    """
    - `out` has the shape of `self`, whose type must cast to `out`'s. Neither has a private format.
    - Integers and bool are divided as float32.
    - On an Atlas A2, A3 or Ascend 950, a float32 `other` is not rounded to 16 bits.
    """
    rules.check_plain_formats(self, out)
    rules.check_rank(self)
    rules.check_shape(out, self.shape)
    rules.check_result_fits(self.dtype, out)
    if out.empty:
        return None
    common = self.dtype if self.dtype in INEXACT_TYPES else dt.FLOAT32
    if other.dtype.category == "complex":
        common = rules.promote_types(common, other.dtype) or common
    mixed = (
        common in CUBE_TYPES
        and other.dtype in CUBE_TYPES
        or (common, other.dtype) == (dt.BFLOAT16, dt.FLOAT64)
    )
    wide = dt.FLOAT32 if mixed and plan.chip.split_cores else None
    divisor = plan.constant(other, wide or common)
    return plan.kernel("RealDiv", np.divide, plan.read(self, common), divisor, computes_in=wide)


def _power(x: Array, exponent: Array, out: Array | None) -> Any:
    if x.dtype.kind == "i" and exponent < 0:  # The true value is a fraction, unless x is 1 or -1.
        return np.multiply(np.power(x, exponent & 1), np.abs(x) == 1, out=out)
    return np.power(x, exponent, out=out)


@operator(
    "PowTensorScalar",
    "const aclTensor* self, const aclScalar* exponent, const aclTensor* out",
    formula="self ^ exponent",
    dtypes={"self exponent": NUMBERS},
    in_place="const aclTensor* selfRef",
    header="aclnn_pow.h",
    missing_on=(),
)
def power(plan: Plan, self: TensorDescription, exponent: Scalar, out: TensorDescription) -> Value | None:
    """
    - `out` has the shape of `self`. The common type of `self` and `exponent` must cast to `out`'s, and is not bool.
    - The power's type is chosen as for Adds on an Atlas A2. An integer to a negative power is truncated.
    """
    rules.check_result_fits(rules.promote(self, exponent), out)
    common = promote_by_kind(self, exponent, out)
    if common is dt.BOOL:
        raise Invalid(tr("`{name}` and `exponent` are both bool", name=self.name))
    rules.check_rank(self)
    rules.check_shape(out, self.shape)
    if out.empty:
        return None
    wide = dt.FLOAT32 if common is dt.FLOAT16 else None
    return plan.kernel(
        "Pow", _power, plan.read(self, common), plan.constant(exponent, common), computes_in=wide
    )

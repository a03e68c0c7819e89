"""Add, Adds, Tanh, Addcmul and Addcdiv."""

from typing import Any

import numpy as np

from ascendlab.emulator.builtin_ops import rules
from ascendlab.emulator.builtin_ops.declaration import ON_BOTH_310S, operator
from ascendlab.emulator.builtin_ops.plan import KernelFault, Plan, Value
from ascendlab.emulator.builtin_ops.rules import CUBE_TYPES, INTEGERS, NUMBERS, Invalid
from ascendlab.emulator.builtin_ops.values import Scalar, TensorDescription
from ascendlab.language import tr
from ascendlab.spec import dtypes as dt
from ascendlab.spec.dtypes import Array, DType

_AXPY_TYPES = (dt.FLOAT16, dt.FLOAT32, dt.INT32)
_FUSED_AXPY_TYPES = (dt.BOOL, dt.UINT8, dt.INT8, dt.INT32, dt.INT64, *CUBE_TYPES)
_SHORT_FLOATS = (dt.FLOAT16, dt.BFLOAT16)
_ADDED_WITHOUT_CAST = ({dt.FLOAT32, dt.FLOAT16}, {dt.FLOAT32, dt.BFLOAT16})
_AI_CPU_EXCEPTION = 507018


def axpy(x: Array, y: Array, alpha: Array, out: Array | None) -> Any:
    return np.add(x, y * alpha, out=out)


def multiply_add(x: Array, left: Array, right: Array, value: Array, out: Array | None) -> Any:
    return np.add(x, left * right * value, out=out)


def divide_add(x: Array, left: Array, right: Array, value: Array, out: Array | None) -> Any:
    if x.dtype.kind != "i":
        return np.add(x, left / right * value, out=out)
    if not right.all():
        raise KernelFault(_AI_CPU_EXCEPTION, tr("an integer divisor is 0"))
    return np.add(x, (left - np.fmod(left, right)) // right * value, out=out)


def check_alpha(alpha: Scalar, common: DType) -> None:
    if not rules.can_cast(alpha.dtype, dt.INT8 if common is dt.BOOL else common):
        raise Invalid(
            tr(
                "`alpha` is {dtype}, which cannot be cast to the {common} that the sum is computed in",
                dtype=alpha.dtype,
                common=common,
            ),
            tr("create `alpha` with an integer type for integer tensors, and a real one for real tensors"),
        )


def _add_scaled(plan: Plan, left: Value, right: Value, alpha: Scalar) -> Value:
    if alpha.value.dtype != dt.COMPLEX32.numpy and alpha.value == 1:
        return plan.kernel("Add", np.add, left, right)
    if rules.has_fused_kernels(plan.chip) and left.dtype in _FUSED_AXPY_TYPES:
        wide = dt.FLOAT32 if left.dtype in _SHORT_FLOATS else None
        return plan.kernel(
            "Axpy", axpy, left, right, plan.constant(alpha, wide or left.dtype), computes_in=wide
        )
    if left.dtype in _AXPY_TYPES:
        wide = dt.FLOAT32 if left.dtype is dt.INT32 else None
        return plan.kernel(
            "Axpy", axpy, left, right, plan.constant(alpha, wide or left.dtype), computes_in=wide
        )
    return plan.kernel(
        "Add", np.add, left, plan.kernel("Mul", np.multiply, right, plan.constant(alpha, left.dtype))
    )


@operator(
    "Add",
    "const aclTensor* self, const aclTensor* other, const aclScalar* alpha, aclTensor* out",
    formula="self + alpha * other",
    dtypes={"self other": NUMBERS},
    in_place="const aclTensor* selfRef",
    missing_on=ON_BOTH_310S,
)
def add(
    plan: Plan, self: TensorDescription, other: TensorDescription, alpha: Scalar, out: TensorDescription
) -> Value | None:
    """
    - `self` and `other` broadcast, and `out` has exactly that shape.
    - Their common type must cast to `out`'s, and `alpha` must cast to it: a floating `alpha` fails with integers.
    - With an `alpha` other than 1, int32 is computed in float32, and loses digits above 2^24. On the
      Ascend 950 it is exact, and 16-bit floats are computed in float32, with an `alpha` that is not rounded.
    - For bool, addition is OR.
    """
    common = rules.promote(self, other)
    check_alpha(alpha, common)
    rules.check_result_fits(common, out)
    rules.check_shape(out, rules.broadcast(self, other))
    if out.empty:
        return None
    if alpha.as_float == 1 and {self.dtype, other.dtype} in _ADDED_WITHOUT_CAST:
        return plan.kernel("Add", np.add, plan.read(self), plan.read(other), dtype=common, computes_in=common)
    return _add_scaled(plan, plan.read(self, common), plan.read(other, common), alpha)


def _promote_by_value(self: TensorDescription, other: Scalar, *factors: Scalar) -> DType:
    """The Ascend 950's rule. A scalar's width never counts, but a value that 16 bits would round does."""
    kind = other.dtype.category
    scalar = {"floating": dt.FLOAT32, "complex": dt.COMPLEX64}.get(kind, other.dtype)
    common = (
        self.dtype
        if rules.can_cast(scalar, self.dtype)
        else rules.promote(self, other._replace(dtype=scalar))
    )
    if common in _SHORT_FLOATS and not all(one.fits(common) for one in (other, *factors)):
        return dt.FLOAT32
    return common


def promote_with_scalar(
    plan: Plan, self: TensorDescription, other: Scalar, out: TensorDescription, *factors: Scalar
) -> DType:
    return (
        _promote_by_value(self, other, *factors)
        if rules.has_fused_kernels(plan.chip)
        else promote_by_kind(self, other, out)
    )


def promote_by_kind(self: TensorDescription, other: Scalar, out: TensorDescription) -> DType:
    categories = (self.dtype.category, other.dtype.category)
    if "complex" in categories:
        return rules.promote(self, other)
    if self.dtype.category == "floating":
        return self.dtype
    if other.dtype is dt.FLOAT64 and out.dtype is dt.FLOAT32:
        return dt.FLOAT32
    return rules.promote(self, other) if "floating" in categories or self.dtype is dt.BOOL else self.dtype


@operator(
    "Adds",
    "const aclTensor* self, const aclScalar* other, const aclScalar* alpha, aclTensor* out",
    formula="self + alpha * other",
    dtypes={"self": NUMBERS},
    in_place="const aclTensor* selfRef",
    header="aclnn_add.h",
)
def adds(
    plan: Plan, self: TensorDescription, other: Scalar, alpha: Scalar, out: TensorDescription
) -> Value | None:
    """
    - `out` has the shape of `self`.
    - The sum is computed in the type of `self`, unless `other` is of a higher kind (integer above bool,
      floating above integer, complex above floating). `other` is converted to that type first.
    - On the Ascend 950, a floating `other` counts as float32 and a complex one as complex64. A 16-bit float is
      computed in float32 if its type would round `other` or `alpha`.
    - `alpha` and `out` follow the rules of Add.
    """
    common = promote_with_scalar(plan, self, other, out, alpha)
    check_alpha(alpha, common)
    rules.check_result_fits(common, out)
    rules.check_rank(self)
    rules.check_shape(out, self.shape)
    return (
        None if out.empty else _add_scaled(plan, plan.read(self, common), plan.constant(other, common), alpha)
    )


@operator(
    "Tanh",
    "const aclTensor* self, aclTensor* out",
    formula="tanh(self)",
    dtypes={"self": (dt.BOOL, *INTEGERS, *CUBE_TYPES), "out": CUBE_TYPES},
    in_place="aclTensor* selfRef",
    missing_on=ON_BOTH_310S,
)
def tanh(plan: Plan, self: TensorDescription, out: TensorDescription) -> Value | None:
    """
    - `self` and `out` have the same shape and the same format, which is not a private one such as FRACTAL_NZ.
    - Integers and bool are cast to float32 first, so the Inplace form refuses them.
    """
    rules.check_same_format(self, out)
    rules.check_plain_formats(self)
    rules.check_rank(self)
    rules.check_shape(out, self.shape)
    if out.empty:
        return None
    x = plan.read(self, self.dtype if self.dtype in CUBE_TYPES else dt.FLOAT32)
    return plan.kernel("Tanh", np.tanh, x, computes_in=None if x.dtype is dt.FLOAT32 else dt.FLOAT32)


def _three_tensors(
    plan: Plan,
    name: str,
    function: Any,
    tensors: tuple[TensorDescription, ...],
    value: Scalar,
    out: TensorDescription,
) -> Value | None:
    common = rules.promote(*tensors)
    rules.check_result_fits(common, out)
    rules.check_shape(out, rules.broadcast(*tensors))
    if out.empty:
        return None
    fused = rules.has_fused_kernels(plan.chip)
    keeps_value = fused and tensors[0].dtype in _SHORT_FLOATS and value.dtype.category == "floating"
    inputs = [plan.read(tensor, common) for tensor in tensors]
    wide = dt.FLOAT32 if fused and common in _SHORT_FLOATS else None
    factor = plan.constant(value, wide if wide and keeps_value else common)
    return plan.kernel(name, function, *inputs, factor, computes_in=wide)


@operator(
    "Addcmul",
    "const aclTensor* self, const aclTensor* tensor1, const aclTensor* tensor2, const aclScalar* value, "
    "aclTensor* out",
    formula="self + value * (tensor1 * tensor2)",
    dtypes={"self tensor1 tensor2": (dt.UINT8, dt.INT8, dt.INT32, dt.INT64, *CUBE_TYPES, dt.FLOAT64)},
    in_place="const aclTensor* selfRef",
    missing_on=ON_BOTH_310S,
)
def addcmul(
    plan: Plan,
    self: TensorDescription,
    tensor1: TensorDescription,
    tensor2: TensorDescription,
    value: Scalar,
    out: TensorDescription,
) -> Value | None:
    """
    - The three tensors broadcast, and `out` has exactly that shape. None has a private format.
    - Their common type must cast to `out`'s. It may not be int16, which uint8 with int8 would give.
    - `value` is converted to the common type first: 1.2 is rounded for float16, and is 1 for integers.
    - On the Ascend 950, 16-bit floats are computed in float32, and a floating `value` is not rounded for them.
    """
    if rules.promote(self, tensor1, tensor2) is dt.INT16:
        raise Invalid(
            tr(
                "`{name}`, `tensor1` and `tensor2` mix uint8 and int8, and Addcmul has no int16 kernel",
                name=self.name,
            )
        )
    rules.check_plain_formats(self, tensor1, tensor2, out)
    return _three_tensors(plan, "Addcmul", multiply_add, (self, tensor1, tensor2), value, out)


@operator(
    "Addcdiv",
    "const aclTensor* self, const aclTensor* tensor1, const aclTensor* tensor2, const aclScalar* value, "
    "const aclTensor* out",
    formula="self + value * (tensor1 / tensor2)",
    dtypes={"self tensor1 tensor2": (dt.INT64, *CUBE_TYPES, dt.FLOAT64)},
    in_place="const aclTensor* selfRef",
    missing_on=ON_BOTH_310S,
)
def addcdiv(
    plan: Plan,
    self: TensorDescription,
    tensor1: TensorDescription,
    tensor2: TensorDescription,
    value: Scalar,
    out: TensorDescription,
) -> Value | None:
    """
    - The three tensors broadcast, and `out` has exactly that shape.
    - Their common type must cast to `out`'s, and `value` is converted to it first.
    - On the Ascend 950, 16-bit floats are computed as in Addcmul.
    - If all three are int64, the quotient is truncated before it is scaled, and a divisor of 0 fails at the
      next synchronisation with 507018. Floating types give infinity or NaN.
    """
    return _three_tensors(plan, "Addcdiv", divide_add, (self, tensor1, tensor2), value, out)

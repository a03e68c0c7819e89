"""Addmm, Addmv, Addr and Matmul."""

import math
from typing import Any

import numpy as np

from ascendlab.emulator.builtin_ops import cube, rules
from ascendlab.emulator.builtin_ops.declaration import operator
from ascendlab.emulator.builtin_ops.elementwise import axpy
from ascendlab.emulator.builtin_ops.plan import Plan, Value
from ascendlab.emulator.builtin_ops.rules import CUBE_TYPES, REAL_TYPES, Invalid
from ascendlab.emulator.builtin_ops.values import Scalar, TensorDescription
from ascendlab.language import tr, translatable
from ascendlab.spec import dtypes as dt
from ascendlab.spec.dtypes import Array, DType

_NZ = ("FRACTAL_NZ",)
_FUSED_ADDR_TYPES = (dt.BOOL, dt.UINT8, dt.INT8, *CUBE_TYPES)
_ONE = Scalar.of(np.ones((), np.int32), dt.INT32)


def _common(left: DType, right: DType) -> DType:
    dtype = rules.promote_types(left, right)
    assert dtype
    return dtype


def _check_inner(left: TensorDescription, right: TensorDescription) -> None:
    if (columns := left.shape[-1]) != (count := right.shape[-2:][0]):
        message = (
            translatable("{left} has {columns} columns, and {right} has {count} rows; they must agree")
            if right.shape[1:]
            else translatable(
                "{left} has {columns} columns, and {right} has {count} elements; they must agree"
            )
        )
        first, second = (f"`{tensor.name}` {list(tensor.shape)}" for tensor in (left, right))
        raise Invalid(tr(message, left=first, columns=columns, right=second, count=count))


def _not_expandable(self: TensorDescription, shape: tuple[int, ...]) -> Invalid:
    return Invalid(
        tr(
            "`{name}` has shape {shape}, which does not expand to the product's {product}",
            name=self.name,
            shape=list(self.shape),
            product=list(shape),
        )
    )


def _muls(plan: Plan, value: Value, factor: Scalar) -> Value:
    if factor.near(1):
        return value
    wide = None if value.dtype is dt.FLOAT32 else dt.FLOAT32
    return plan.kernel("Muls", np.multiply, value, plan.constant(factor, dt.FLOAT32), computes_in=wide)


@operator(
    "Addmm",
    "const aclTensor* self, const aclTensor* mat1, const aclTensor* mat2, const aclScalar* beta, "
    "const aclScalar* alpha, aclTensor* out, int8_t cubeMathType",
    formula="beta * self + alpha * (mat1 @ mat2)",
    dtypes={"self mat1 mat2 out": CUBE_TYPES},
    in_place="const aclTensor* selfRef",
    part="nn",
)
def addmm(
    plan: Plan,
    self: TensorDescription,
    mat1: TensorDescription,
    mat2: TensorDescription,
    beta: Scalar,
    alpha: Scalar,
    out: TensorDescription,
    mode: int,
) -> Value | None:
    """
    - `mat1` is [M, K], `mat2` is [K, N] and `out` is [M, N]. `self` has rank 1 or 2 and broadcasts to [M, N].
    - The types mix freely. The scalars are read as float32, and `cubeMathType` sets the product's precision.
    - If `beta` is 0, `self` is not read, so a NaN in it does not spread.
    - If `alpha` or K is 0, the result is `beta * self`, really multiplied.
    - An Atlas A2 or A3 adds a 16-bit product to `self` in float32, except in modes 1 and 2. The Ascend 950 does
      so in mode 4. In other modes it rounds the product first, unless `self` is one row and both scalars are 1.
    """
    cube.check_math_type(plan.chip, mode, mat1, mat2)
    if mode == cube.USE_FP32_ADD and not plan.chip.split_cores:
        raise Invalid(
            tr(
                "`cubeMathType` is 4, which needs an Atlas A2, A3 or Ascend 950, not an {chip}",
                chip=plan.chip.name,
            )
        )
    rules.check_rank(mat1, [2])
    rules.check_rank(mat2, [2])
    _check_inner(mat1, mat2)
    rules.check_plain_formats(self, refused=_NZ)
    if self.shape or not self.storage_shape:
        rules.check_rank(self, [1, 2])
    shape = (mat1.shape[0], mat2.shape[1])
    if (joint := rules.broadcast_shapes(self.shape, shape)) is None:
        raise _not_expandable(self, shape)
    if not (0 in shape and out.empty):
        rules.check_shape(out, shape)
    if self.empty or 0 in shape:
        return None
    if joint != shape:
        raise _not_expandable(self, shape)
    if mat1.empty or alpha.near(0):
        return _muls(plan, plan.read(self), beta)

    left, right, can_widen = plan.read(mat1), plan.read(mat2), cube.multiplies_float32(plan.chip)
    wide = dt.FLOAT32 if can_widen and dt.FLOAT32 in (mat1.dtype, mat2.dtype, out.dtype) else None
    if beta.near(0) and mode != cube.USE_FP32_ADD:
        return _muls(plan, cube.multiply(plan, mode, left, right, wide), alpha)
    if alpha.near(1) and beta.near(1) and self.shape in (shape[1:], (1, shape[1])):
        return cube.multiply(plan, mode, left, right, wide, plan.read(self))
    widens_unasked = can_widen and not rules.has_fused_kernels(plan.chip)
    if (
        mode == cube.USE_FP32_ADD
        or widens_unasked
        and mode not in (cube.ALLOW_FP32_DOWN_PRECISION, cube.USE_FP16)
    ):
        wide = dt.FLOAT32
    scaled = _muls(plan, plan.read(self, wide), beta)
    product = cube.multiply(plan, mode, left, right, wide)
    common = _common(scaled.dtype, product.dtype)
    terms = plan.cast(scaled, common), plan.cast(product, common)
    if alpha.near(1):
        return plan.kernel("Add", np.add, *terms)
    return plan.kernel(
        "Axpy", axpy, *terms, plan.constant(alpha, dt.FLOAT32 if common is dt.BFLOAT16 else common)
    )


def _times(plan: Plan, value: Value, factor: Scalar) -> Value:
    if factor.near(1):
        return value
    common = _common(factor.dtype, value.dtype)
    return plan.kernel("Mul", np.multiply, plan.cast(value, common), plan.constant(factor, common))


def _sum_rows(products: Array) -> Any:
    return products.sum(axis=1, dtype=products.dtype)


@operator(
    "Addmv",
    "const aclTensor* self, const aclTensor* mat, const aclTensor* vec, const aclScalar* alpha, "
    "const aclScalar* beta, aclTensor* out, int8_t cubeMathType",
    formula="beta * self + alpha * (mat @ vec)",
    dtypes={"self mat vec alpha beta out": REAL_TYPES},
    part="nn",
)
def addmv(
    plan: Plan,
    self: TensorDescription,
    mat: TensorDescription,
    vec: TensorDescription,
    alpha: Scalar,
    beta: Scalar,
    out: TensorDescription,
    mode: int,
) -> Value | None:
    """
    - **`alpha` comes before `beta`**, unlike in Addmm and Addr.
    - `mat` is [M, K], `vec` is [K] and `out` is [M]. `self` is [M], has rank 0, or is [1] if `alpha` is not 0.
    - A scalar that is not 1 joins type promotion as if it were a tensor. The common type must cast to `out`'s,
      so a floating `alpha` of 2 fails with an integer `out`, and one of 1 passes.
    - float16, bfloat16 and float32 go through the cube unit, under `cubeMathType`. bool uses AND and OR.
    - If `beta` is 0, `self` is not read, unless `alpha` or K is 0 too.
    """
    scalars = [scalar for scalar in (alpha, beta) if not scalar.near(1)]
    rules.check_result_fits(rules.promote(self, mat, vec, *scalars), out)
    for tensor, ranks in ((self, [0, 1]), (mat, [2]), (vec, [1]), (out, [1])):
        rules.check_rank(tensor, ranks)
    _check_inner(mat, vec)
    shape = mat.shape[:1]
    rules.check_shape(out, shape)
    if self.shape not in (shape, (), (1,)):
        raise _not_expandable(self, shape)
    if self.shape not in (shape, ()) and alpha.near(0):
        raise Invalid(
            tr(
                "`self` has shape [1], and with an `alpha` of 0 it must have the result's {shape}",
                shape=list(shape),
            )
        )
    cube.check_math_type(plan.chip, mode, mat, vec)
    rules.check_plain_formats(self, mat, vec, out, refused=_NZ)
    if out.empty:
        return None
    if mat.empty or alpha.near(0):
        return _times(plan, plan.read(self), beta)

    common = rules.promote(mat, vec)
    left, right = plan.read(mat, common), plan.read(vec, common)
    if common in CUBE_TYPES:
        product = cube.multiply(plan, mode, left, right, common if plan.chip.split_cores else None)
    else:
        products = plan.kernel("Mul", np.multiply, left, right)
        product = plan.whole("ReduceSum", _sum_rows, products, dtype=common, shape=shape)
    product = _times(plan, product, alpha)
    if beta.near(0):
        return product
    scaled = _times(plan, plan.read(self), beta)
    common = _common(scaled.dtype, product.dtype)
    return plan.kernel("Add", np.add, plan.cast(product, common), plan.cast(scaled, common))


def _outer(column: Array, row: Array, alpha: Array, *scaled: Array, out: Array | None) -> Any:
    if not scaled:
        return np.multiply(column * alpha, row, out=out)
    return np.add(np.multiply(*scaled), column * alpha * row, out=out)


def _fused_addr(
    plan: Plan,
    common: DType,
    self: TensorDescription,
    vec1: TensorDescription,
    vec2: TensorDescription,
    beta: Scalar,
    alpha: Scalar,
) -> Value:
    column = plan.reshape(plan.read(vec1, common), (*vec1.shape, 1))
    inputs = [column, plan.read(vec2, common), plan.constant(alpha, common)]
    if beta.as_float != 0:
        inputs += [plan.read(self, common), plan.constant(beta, common)]
    return plan.kernel("Addr", _outer, *inputs, computes_in=dt.FLOAT32 if common in CUBE_TYPES else None)


@operator(
    "Addr",
    "const aclTensor* self, const aclTensor* vec1, const aclTensor* vec2, const aclScalar* betaOptional, "
    "const aclScalar* alphaOptional, aclTensor* out",
    formula="beta * self + alpha * outer(vec1, vec2)",
    dtypes={"self vec1 vec2 betaOptional alphaOptional out": REAL_TYPES},
    in_place="aclTensor* selfRef",
    missing_on=("ascend310b", "ascend310p"),
)
def addr(
    plan: Plan,
    self: TensorDescription,
    vec1: TensorDescription,
    vec2: TensorDescription,
    beta: Scalar | None,
    alpha: Scalar | None,
    out: TensorDescription,
) -> Value | None:
    """
    - `vec1` is [M], `vec2` is [N] and `out` is [M, N]. `self` has rank 2 at most and expands to [M, N].
    - A null scalar means 1. The scalars are converted to the tensors' common type: a bool scalar needs bool
      tensors, and a floating one needs a floating tensor.
    - The result is cast to `out`'s type without a check. bool uses AND and OR.
    - If `beta` is exactly 0, `self` is not read.
    - Each step is rounded to the common type. The Ascend 950 computes 16-bit floats in float32, and rounds once.
    """
    common = rules.promote(self, vec1, vec2)
    for scalar in filter(None, (beta, alpha)):
        if scalar.dtype is dt.BOOL and common is not dt.BOOL:
            raise Invalid(
                tr(
                    "`{name}` is bool, which only bool tensors allow, and these give {common}",
                    name=scalar.name,
                    common=common,
                )
            )
        if scalar.dtype.category == "floating" and common.category != "floating":
            raise Invalid(
                tr("`{name}` is {dtype}, and no tensor is floating", name=scalar.name, dtype=scalar.dtype),
                tr("use an integer scalar"),
            )
    rules.check_rank(vec1, [1])
    rules.check_rank(vec2, [1])
    rules.check_rank(self, range(3))
    shape = vec1.shape + vec2.shape
    if self.handle == out.handle:
        rules.check_shape(self, shape)
    if rules.broadcast_shapes(self.shape, shape) != shape:
        raise _not_expandable(self, shape)
    if 0 in shape:
        return None
    rules.check_shape(out, shape)

    if rules.has_fused_kernels(plan.chip) and common in _FUSED_ADDR_TYPES:
        return _fused_addr(plan, common, self, vec1, vec2, beta or _ONE, alpha or _ONE)

    def scale(value: Value, factor: Scalar | None) -> Value:
        if factor is None or factor.as_float == 1:
            return value
        return plan.kernel("Mul", np.multiply, value, plan.constant(factor, common))

    column = plan.reshape(scale(plan.read(vec1, common), alpha), (shape[0], 1))
    product = plan.kernel("Mul", np.multiply, column, plan.read(vec2, common))
    if beta is not None and beta.as_float == 0:
        return product
    return plan.kernel("Add", np.add, scale(plan.read(self, common), beta), product)


@operator(
    "Matmul",
    "const aclTensor* self, const aclTensor* mat2, aclTensor* out, int8_t cubeMathType",
    formula="self @ mat2",
    dtypes={"self mat2 out": CUBE_TYPES},
    part="nn",
)
def matmul(
    plan: Plan, self: TensorDescription, mat2: TensorDescription, out: TensorDescription, mode: int
) -> Value | None:
    """
    - Ranks are from 1 to 6. As in NumPy, the axes before the last two broadcast, and a vector counts as one row
      on the left and one column on the right. `out` has as many elements as the product.
    - The types mix freely, and `cubeMathType` sets the precision. If K is 0, the result is 0.
    """
    cube.check_math_type(plan.chip, mode, self, mat2)
    for tensor in (self, mat2):
        rules.check_rank(tensor, range(1, 7))
    _check_inner(self, mat2)
    rules.broadcast(*(tensor._replace(shape=tensor.shape[:-2]) for tensor in (self, mat2)))
    rules.check_plain_formats(self, out, refused=_NZ)
    if math.prod(shape := cube.product_shape(self.shape, mat2.shape)) != math.prod(out.shape):
        rules.check_shape(out, shape)
    if out.empty:
        return None
    if self.empty:
        return plan.constant(Scalar.of(np.zeros((), np.float32), dt.FLOAT32), out.dtype)
    wide = dt.FLOAT32 if plan.chip.split_cores and out.dtype is dt.FLOAT32 else None
    product = cube.multiply(plan, mode, plan.read(self), plan.read(mat2), wide)
    return product if shape == out.shape else plan.reshape(product, out.shape)

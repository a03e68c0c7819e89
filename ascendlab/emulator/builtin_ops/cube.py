"""The precision in which the cube unit multiplies matrices."""

from typing import Any

import numpy as np

from ascendlab.emulator.builtin_ops.plan import Plan, Value
from ascendlab.emulator.builtin_ops.rules import (
    Invalid,
    assumed_for,
    broadcast_shapes,
    has_fused_kernels,
    promote_types,
)
from ascendlab.emulator.builtin_ops.values import Shape, TensorDescription
from ascendlab.language import tr
from ascendlab.spec import dtypes as dt
from ascendlab.spec.chips import MIB, Chip
from ascendlab.spec.dtypes import Array, DType, cast

FP32_OUT, KEEP_DTYPE, ALLOW_FP32_DOWN_PRECISION, USE_FP16, USE_HF32, USE_FP32_ADD = range(-1, 5)

_MATMUL_WORKSPACE = 20 * MIB


def multiplies_float32(chip: Chip) -> bool:
    return chip.split_cores


def round_to_hf32(values: Array, chip: Chip) -> Array:
    """float32 with a shorter mantissa: to nearest, ties away from zero."""
    last_bit = np.uint32(1 << 23 - chip.architecture.hf32_fraction_bits)
    rounded = ((values.view(np.uint32) + last_bit // 2) & ~(last_bit - 1)).view(np.float32)
    return np.where(np.isfinite(values), rounded, values)


def check_math_type(chip: Chip, mode: int, left: TensorDescription, right: TensorDescription) -> None:
    if not (KEEP_DTYPE if has_fused_kernels(chip) else FP32_OUT) <= mode <= USE_FP32_ADD:
        raise Invalid(
            tr("`cubeMathType` is -1, which an {chip} does not take", chip=chip.name)
            if mode == FP32_OUT
            else tr("`cubeMathType` is {mode}, which is not a mode", mode=mode),
            tr("0 keeps the precision, 1 lets float32 drop, 2 uses float16, and 3 uses HF32"),
        )
    wide = next((tensor for tensor in (left, right) if tensor.dtype is dt.FLOAT32), None)
    if wide and not multiplies_float32(chip) and mode not in (ALLOW_FP32_DOWN_PRECISION, USE_FP16):
        raise Invalid(
            tr(
                "`{name}` is float32 and `cubeMathType` is {mode}, but on "
                "an {chip} the operator multiplies only float16{if_assumed}",
                name=wide.name,
                mode=mode,
                chip=chip.name,
                if_assumed=assumed_for(chip),
            ),
            tr("pass 1, which lets the operator round float32 to float16"),
        )


def operand_type(chip: Chip, mode: int, left: DType, right: DType) -> DType:
    common = promote_types(left, right) or dt.FLOAT32
    return (
        dt.FLOAT16 if common is dt.FLOAT32 and (mode == USE_FP16 or not multiplies_float32(chip)) else common
    )


def product_shape(left: Shape, right: Shape) -> Shape:
    batch = broadcast_shapes(left[:-2], right[:-2]) or ()
    return batch + left[-2:-1] + right[1:][-1:]


def multiply(plan: Plan, mode: int, left: Value, right: Value, dtype: DType | None, *bias: Value) -> Value:
    """`left @ right`, summed in float32 and stored as `dtype`, or else as the operands' type."""
    operands = operand_type(plan.chip, mode, left.dtype, right.dtype)
    hf32 = operands is dt.FLOAT32 and mode in (ALLOW_FP32_DOWN_PRECISION, USE_HF32)

    def product(a: Array, b: Array, *added: Array) -> Any:
        a, b = cast(a, dt.FLOAT32), cast(b, dt.FLOAT32)
        result = round_to_hf32(a, plan.chip) @ round_to_hf32(b, plan.chip) if hf32 else a @ b
        for row in added:
            result += cast(row, dt.FLOAT32)
        return result

    return plan.whole(
        "MatMul",
        product,
        plan.cast(left, operands),
        plan.cast(right, operands),
        *bias,
        dtype=dtype or operands,
        shape=product_shape(left.shape, right.shape),
        scratch=_MATMUL_WORKSPACE * plan.chip.split_cores,
    )

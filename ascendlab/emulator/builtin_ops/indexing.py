"""Operators that move elements: InplaceCopy, Cat, Slice and GatherV2."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ascendlab.emulator.builtin_ops import rules
from ascendlab.emulator.builtin_ops.declaration import ON_BOTH_310S, operator
from ascendlab.emulator.builtin_ops.plan import KernelFault, Plan, Value
from ascendlab.emulator.builtin_ops.rules import (
    CUBE_TYPES,
    MAX_RANK,
    NUMBERS,
    REAL_TYPES,
    STORED_TYPES,
    Invalid,
)
from ascendlab.emulator.builtin_ops.values import Shape, TensorDescription
from ascendlab.language import tr, translatable
from ascendlab.spec import dtypes as dt
from ascendlab.spec.dtypes import Array

_VECTOR_CORE_EXCEPTION = 507035
_ONE_THAT_FITS = translatable("one that fits the first tensor")
_WITH_AN_AXIS = range(1, MAX_RANK + 1)


def _with_axis(shape: Shape, axis: int, *sizes: int) -> Shape:
    return (*shape[:axis], *sizes, *shape[axis + 1 :])


@operator(
    "Copy",
    "const aclTensor* self, const aclTensor* src, aclTensor* out",
    formula="src",
    dtypes={"self src": STORED_TYPES},
    in_place="aclTensor* selfRef",
    only_in_place=True,
    missing_on=(),
)
def copy(plan: Plan, self: TensorDescription, src: TensorDescription, out: TensorDescription) -> Value | None:
    """
    - `src` broadcasts to the shape of `selfRef`, and is converted to its type, whichever that is.
    """
    rules.check_shape(out, rules.broadcast(self, src))
    return None if out.empty else plan.read(src, out.dtype)


@operator(
    "Cat",
    "const aclTensorList* tensors, int64_t dim, aclTensor* out",
    formula="concatenate(tensors, dim)",
    dtypes={"tensors out": (*REAL_TYPES, dt.COMPLEX64)},
)
def cat(plan: Plan, tensors: Sequence[TensorDescription], dim: int, out: TensorDescription) -> Value | None:
    """
    - The tensors have the format of `out`, and differ in shape only along `dim`. One of shape [0] is left out.
    - Their common type must cast to `out`'s.
    """
    if not (parts := [tensor for tensor in tensors if tensor.shape != (0,)]):
        return None
    common = rules.promote(*parts)
    rules.check_result_fits(common, out)
    rules.check_plain_formats(*parts)
    rules.check_rank(parts[0], _WITH_AN_AXIS)
    axis = rules.axis(parts[0], dim, "dim")
    for part in parts:
        rules.check_same_format(part, out)
        rules.check_rank(part, [len(parts[0].shape)])
        rules.check_shape(part, _with_axis(parts[0].shape, axis, part.shape[axis]), _ONE_THAT_FITS)
    rules.check_shape(out, _with_axis(parts[0].shape, axis, sum(part.shape[axis] for part in parts)))
    if out.empty:
        return None
    values = [plan.read(part, common) for part in parts if not part.empty]
    return plan.whole(
        "ConcatD", lambda *arrays: np.concatenate(arrays, axis), *values, dtype=common, shape=out.shape
    )


@operator(
    "Slice",
    "const aclTensor* self, int64_t dim, int64_t start, int64_t end, int64_t step, aclTensor* out",
    formula="self[start:end:step], along dim",
    dtypes={"self": (dt.BOOL, dt.UINT8, dt.INT8, dt.INT32, dt.INT64, *CUBE_TYPES)},
    missing_on=ON_BOTH_310S,
)
def slice_of(
    plan: Plan, self: TensorDescription, dim: int, start: int, end: int, step: int, out: TensorDescription
) -> Value | None:
    """
    - `start` and `end` mean what they do in Python, and `step` is positive. `out` has the type of `self`.
    """
    rules.check_type(out, self.dtype)
    rules.check_rank(self, _WITH_AN_AXIS)
    axis, chosen = rules.axis(self, dim, "dim"), slice(start, end, step)
    if step <= 0:
        raise Invalid(tr("`step` is {step}, and must be positive", step=step))
    rules.check_shape(out, _with_axis(self.shape, axis, len(range(self.shape[axis])[chosen])))
    if out.empty:
        return None
    index = (*[slice(None)] * axis, chosen)
    return plan.whole(
        "StridedSliceV3", lambda x: x[index], plan.read(self), dtype=self.dtype, shape=out.shape
    )


@operator(
    "GatherV2",
    "const aclTensor* self, int64_t dim, const aclTensor* index, aclTensor* out",
    formula="take(self, index, dim)",
    dtypes={"self": NUMBERS, "index": (dt.INT32, dt.INT64)},
    header="aclnn_gather_v2.h",
    part="nn",
)
def gather(
    plan: Plan, self: TensorDescription, dim: int, index: TensorDescription, out: TensorDescription
) -> Value | None:
    """
    - `out` has the type of `self`, and its shape with that of `index` in place of the axis `dim`.
    - A negative index counts from the end. One that is outside the axis fails at the next synchronisation.
    """
    rules.check_type(out, self.dtype)
    rules.check_rank(self)
    rules.check_rank(index)
    axis = rules.axis(self, dim, "dim")
    rules.check_shape(out, self.shape and _with_axis(self.shape, axis, *index.shape or (1,)))
    if self.empty or index.empty:
        return None

    def take(values: Array, chosen: Array) -> Any:
        size = np.atleast_1d(values).shape[axis]
        if (outside := chosen[(chosen < -size) | (chosen >= size)]).size:
            message = tr(
                "`index` holds {index}, and the axis has {size} elements", index=outside[0], size=size
            )
            raise KernelFault(_VECTOR_CORE_EXCEPTION, message)
        return np.resize(np.take(np.atleast_1d(values), chosen, axis), out.shape)

    return plan.whole("GatherV2", take, plan.read(self), plan.read(index), dtype=self.dtype, shape=out.shape)

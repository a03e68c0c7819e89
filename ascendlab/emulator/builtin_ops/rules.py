"""CANN's rules for types and shapes. A broken one raises `Invalid`, which names the argument."""

from collections.abc import Collection
from functools import cache

from ascendlab.emulator.builtin_ops.values import Scalar, Shape, TensorDescription
from ascendlab.language import listed, tr, translatable
from ascendlab.spec import dtypes as dt
from ascendlab.spec.chips import Chip
from ascendlab.spec.dtypes import DType

MAX_RANK = 8
INTEGERS = (dt.UINT8, dt.INT8, dt.INT16, dt.INT32, dt.INT64)
CUBE_TYPES = (dt.FLOAT16, dt.BFLOAT16, dt.FLOAT32)
REAL_TYPES = (dt.BOOL, *INTEGERS, *CUBE_TYPES, dt.FLOAT64)
NUMBERS = (*REAL_TYPES, dt.COMPLEX64, dt.COMPLEX128)
INEXACT_TYPES = (*CUBE_TYPES, dt.FLOAT64, dt.COMPLEX64, dt.COMPLEX128)
_WIDE_UNSIGNED = (dt.UINT16, dt.UINT32, dt.UINT64)
STORED_TYPES = (*NUMBERS, *_WIDE_UNSIGNED)

_ANY_RANK = range(MAX_RANK + 1)
_ORDER = ("bool", "integer", "floating", "complex")
_PARTS = {dt.COMPLEX32: dt.FLOAT16, dt.COMPLEX64: dt.FLOAT32, dt.COMPLEX128: dt.FLOAT64}
_COMPLEX = {part: whole for whole, part in _PARTS.items()}
_PRIVATE_FORMATS = ("NC1HWC0", "NDC1HWC0", "FRACTAL")


class Invalid(Exception):
    """A first phase refuses its arguments."""

    def __init__(self, message: str, help: str = "", status: int = 161002) -> None:
        super().__init__(message)
        self.message, self.help, self.status = message, help, status


def has_bfloat16(chip: Chip) -> bool:
    return chip.split_cores


def has_fused_kernels(chip: Chip) -> bool:
    """For a chip with registers, CANN has other kernels, which keep 16-bit floats in float32 between their steps."""
    return chip.architecture.runs_vector_functions


def assumed_for(chip: Chip) -> str:
    """The vendor's pages give no types for the 310B, so a message about a limit says that it is assumed."""
    return tr(" (assumed for this chip)") if chip.family == "ascend310b" else ""


@cache
def promote_types(left: DType, right: DType) -> DType | None:
    """The type in which two tensors are combined. Unlike NumPy's, an integer never widens a float."""
    if "other" in (left.category, right.category):
        return None
    if left is right:
        return left
    if left in _WIDE_UNSIGNED and right in (dt.COMPLEX64, dt.COMPLEX128):
        return dt.COMPLEX128 if left is dt.UINT64 else right
    if left in _WIDE_UNSIGNED or right in _WIDE_UNSIGNED:
        return None
    lower, higher = sorted((left, right), key=lambda dtype: (_ORDER.index(dtype.category), dtype.size))
    if lower.category == "floating" and higher.category == "complex":
        return _COMPLEX[promote_types(lower, _PARTS[higher]) or lower]
    if (lower.category, lower.size) == (higher.category, higher.size):
        return dt.INT16 if lower.category == "integer" else dt.FLOAT32
    return higher


def can_cast(source: DType, target: DType) -> bool:
    """Narrowing is allowed; going down from complex to floating to integer to bool is not."""
    if "other" in (source.category, target.category):
        return False
    return _ORDER.index(source.category) <= _ORDER.index(target.category)


def promote(first: TensorDescription | Scalar, *others: TensorDescription | Scalar) -> DType:
    result: DType | None = first.dtype
    for other in others:
        result = result and promote_types(result, other.dtype)
    if result is None:
        described = listed(f"`{argument.name}` ({argument.dtype})" for argument in (first, *others))
        raise Invalid(tr("{arguments} have no common type", arguments=described))
    return result


def check_result_fits(result: DType, out: TensorDescription) -> None:
    if not can_cast(result, out.dtype):
        raise Invalid(
            tr(
                "the result is {result}, which cannot be cast to the {dtype} of `{name}`",
                result=result,
                dtype=out.dtype,
                name=out.name,
            ),
            tr("a result may narrow, but not move down the order complex, floating, integer, bool"),
        )


def check_type(tensor: TensorDescription, dtype: DType, status: int = 161002) -> None:
    if tensor.dtype is not dtype:
        message = tr(
            "`{name}` is {dtype}, and must be {wanted} here",
            name=tensor.name,
            dtype=tensor.dtype,
            wanted=dtype,
        )
        raise Invalid(message, status=status)


def axis(tensor: TensorDescription, dim: int, name: str) -> int:
    """The axis that `dim` names. A tensor of rank 0 counts as having one."""
    rank = len(tensor.shape) or 1
    if not -rank <= dim < rank:
        raise Invalid(
            tr(
                "`{name}` names axis {dim}, and `{tensor}` has shape {shape}",
                name=name,
                dim=dim,
                tensor=tensor.name,
                shape=list(tensor.shape),
            )
        )
    return dim % rank


def check_rank(tensor: TensorDescription, ranks: Collection[int] = _ANY_RANK) -> None:
    if len(tensor.shape) not in ranks:
        wanted = tr("at most {rank}", rank=max(ranks)) if ranks == _ANY_RANK else listed(ranks, "or")
        raise Invalid(
            tr(
                "`{name}` has shape {shape}, and its rank must be {wanted}",
                name=tensor.name,
                shape=list(tensor.shape),
                wanted=wanted,
            )
        )


def broadcast_shapes(left: Shape, right: Shape) -> Shape | None:
    if left == right or not right:
        return left
    if len(left) < len(right):
        left, right = right, left
    lead = len(left) - len(right)
    pairs = list(zip(left[lead:], right, strict=True))
    if any(a != b and 1 not in (a, b) for a, b in pairs):
        return None
    return left[:lead] + tuple(b if a == 1 else a for a, b in pairs)


def broadcast(*tensors: TensorDescription) -> Shape:
    shape: Shape | None = tensors[0].shape
    for tensor in tensors:
        check_rank(tensor)
        shape = None if shape is None else broadcast_shapes(shape, tensor.shape)
    if shape is None:
        described = listed(f"`{tensor.name}` {list(tensor.shape)}" for tensor in tensors)
        raise Invalid(
            tr("{tensors} do not broadcast", tensors=described),
            tr("counted from the last axis, sizes must be equal or 1"),
        )
    return shape


def check_shape(tensor: TensorDescription, shape: Shape, what: str = translatable("the result")) -> None:
    if tensor.shape != shape:
        message = tr(
            "`{name}` has shape {shape}, and {what} has shape {expected}",
            name=tensor.name,
            shape=list(tensor.shape),
            what=tr(what),
            expected=list(shape),
        )
        raise Invalid(message)


def check_same_format(tensor: TensorDescription, out: TensorDescription) -> None:
    if tensor.format != out.format:
        raise Invalid(
            tr(
                "`{name}` has the format {format} and `out` has {out_format}; they must be the same",
                name=tensor.name,
                format=tensor.format,
                out_format=out.format,
            )
        )


def check_plain_formats(*tensors: TensorDescription, refused: tuple[str, ...] = _PRIVATE_FORMATS) -> None:
    for tensor in tensors:
        if tensor.format.startswith(refused):
            message = tr(
                "`{name}` has the format {format}, which this operator does not take",
                name=tensor.name,
                format=tensor.format,
            )
            raise Invalid(message, tr("use `ACL_FORMAT_ND`"))

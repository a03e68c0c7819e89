"""via="kernel": ascendlab's own Ascend C kernels, by direct call.

Each operator's kernel takes dense tensors of one type. As in CANN, other kernels cast and broadcast first.
"""

import math
from itertools import groupby

import numpy as np

from ascendlab.acl import DeviceArray
from ascendlab.emulator.builtin_ops import cube
from ascendlab.emulator.builtin_ops.values import Shape
from ascendlab.errors import ArgumentError
from ascendlab.language import sentences, tr, translatable
from ascendlab.ops import tiling
from ascendlab.ops.call import CheckedCall
from ascendlab.ops.example_kernels import launch
from ascendlab.spec import dtypes as dt
from ascendlab.spec.dtypes import Array, DType

_TYPES = (dt.FLOAT16, dt.FLOAT32)
_FAMILIES = ("ascend910b", "ascend910_93", "ascend310b", "ascend950")
_MOST_BYTES = 2**32  # The kernels count in uint32_t, as a copy's strides do.
_LONG_BURST, _GROWTH = 2048, 16


class NotOnThisChipError(ArgumentError):
    """The chip lacks an instruction that the example kernels use."""


def _refusal(call: CheckedCall, reason: str, remedy: str = translatable('Use via="aclnn".')) -> str:
    return sentences(tr('ops.{name} with via="kernel": {reason}.', name=call.name, reason=reason), tr(remedy))


def _check_support(call: CheckedCall) -> None:
    chip = call.backend.chip
    if chip.family not in _FAMILIES:
        reason = tr("the example kernels need DataCopyPad, which an {chip} lacks", chip=chip.name)
        raise NotOnThisChipError(_refusal(call, reason))
    for name, array in call.arrays.items():
        if dt.from_numpy(array.dtype) not in _TYPES:
            reason = tr(
                "`{name}` is {dtype}, and the example kernels take float16 and float32",
                name=name,
                dtype=array.dtype,
            )
            remedy = translatable('Convert it with .astype(np.float32), or use via="aclnn".')
            raise ArgumentError(_refusal(call, reason, remedy))
    for name, scalar in call.scalars.items():
        if scalar.dtype.kind == "c":
            reason = tr("`{name}` is complex, and the example kernels take real scalars", name=name)
            raise ArgumentError(_refusal(call, reason))
    largest = max(math.prod(call.shape), *(array.size for array in call.arrays.values()))
    if largest * dt.FLOAT32.size >= _MOST_BYTES:
        reason = tr(
            "a tensor has {largest} elements, and the example kernels take fewer than 2^30", largest=largest
        )
        raise ArgumentError(_refusal(call, reason))


def _cast(array: DeviceArray, dtype: DType) -> DeviceArray:
    if array.dtype == dtype.numpy:
        return array
    out = DeviceArray(array.shape, dtype.numpy, name=array.name)
    plan = tiling.vector_tiling(array.size, array.dtype, op="cast")
    launch("cast", [array.dtype, out.dtype], plan.cores, array, out, plan.struct())
    return out


def _repeat(array: DeviceArray, rows: int, width: int) -> DeviceArray:
    """Repeats each of `rows` rows until it is `width` long. Short ones grow in steps, so that few copies are tiny."""
    while (columns := array.size // rows) < width:
        step = min(width, columns * _GROWTH) if columns < _LONG_BURST else width
        out = DeviceArray((rows, step), array.dtype, name=array.name)
        plan = tiling.repeat_tiling(
            rows, columns, tiling.pieces(step, columns), array.dtype, array.backend.chip
        )
        launch("repeat", [array.dtype], plan.cores, array, out, step, plan.struct())
        array = out
    return array


def _upload(call: CheckedCall, name: str, dtype: DType, shape: Shape | None = None) -> DeviceArray:
    """The argument on the device, as `dtype`, and with the elements that broadcasting to `shape` gives."""
    host = call.arrays[name]
    array = _cast(DeviceArray.from_numpy(host, name=name), dtype)
    axes = zip(reversed(shape or ()), (*reversed(host.shape), *[1] * len(shape or ())), strict=False)
    inner = 1
    for is_missing, group in groupby((axis for axis in axes if axis[0] != 1), lambda axis: axis[1] == 1):
        length = math.prod(wanted for wanted, _ in group)
        if is_missing:
            array = _repeat(array, array.size // inner, inner * length)
        inner *= length
    return array


def _elementwise(call: CheckedCall, out: DeviceArray) -> None:
    inputs = [_upload(call, name, call.dtype, call.shape) for name in call.arrays]
    plan = tiling.vector_tiling(out.size, out.dtype, op=call.name)
    launch(
        call.name, [out.dtype], plan.cores, *inputs, out, *map(float, call.scalars.values()), plan.struct()
    )


def _scaled_term(call: CheckedCall) -> tuple[DeviceArray | None, float]:
    """x and beta. With a beta of 0 the kernels never read x."""
    beta = float(call.scalars["beta"])
    return _upload(call, "x", call.dtype, call.shape) if beta else None, beta


def _addr(call: CheckedCall, out: DeviceArray) -> None:
    x, beta = _scaled_term(call)
    vec1, vec2 = _upload(call, "vec1", call.dtype), _upload(call, "vec2", call.dtype)
    plan = tiling.addr_tiling(vec1.size, vec2.size, out.dtype)
    launch(
        "addr", [out.dtype], plan.cores, x, vec1, vec2, out, beta, float(call.scalars["alpha"]), plan.struct()
    )


def _precision(call: CheckedCall, left: Array, right: Array) -> tuple[DType, bool]:
    """The type in which the two are multiplied, and whether as HF32."""
    mode = call.cube_math_type or cube.KEEP_DTYPE
    if left.dtype == right.dtype == np.float16:
        return dt.FLOAT16, False
    if mode == cube.KEEP_DTYPE:
        return dt.FLOAT32, False
    operands = cube.operand_type(call.backend.chip, mode, dt.FLOAT32, dt.FLOAT32)
    return operands, operands is dt.FLOAT32 and mode in (cube.ALLOW_FP32_DOWN_PRECISION, cube.USE_HF32)


def _matrix_product(call: CheckedCall, out: DeviceArray) -> None:
    _, left, right = call.arrays
    m, k = call.arrays[left].shape
    operands, hf32 = _precision(call, call.arrays[left], call.arrays[right])
    x, beta = _scaled_term(call)
    alpha, product = float(call.scalars["alpha"]) if k else 0.0, None
    if alpha:
        a, b = _upload(call, left, operands), _upload(call, right, operands)
        if call.name == "addmv" and not hf32:  # Only the cube unit has HF32.
            rows = tiling.addmv_tiling(m, k, a.dtype)
            return launch("addmv", [out.dtype, a.dtype], rows.cores, x, a, b, out, beta, alpha, rows.struct())
        product = DeviceArray(out.shape, np.float32, name="product")
        blocks = tiling.matmul_tiling(m, k, out.size // m, a.dtype)
        launch("matmul", [a.dtype], blocks.cores, a, b, product, hf32, blocks.struct())
    flat = tiling.vector_tiling(out.size, out.dtype, op="addmm")
    launch("addmm", [out.dtype], flat.cores, x, product, out, beta, alpha, flat.struct())


def run(call: CheckedCall) -> Array:
    _check_support(call)
    if 0 in call.shape:
        return np.empty(call.shape, call.dtype.numpy)
    out = DeviceArray(call.shape, call.dtype.numpy, name="out")
    {"addr": _addr, "addmv": _matrix_product, "addmm": _matrix_product}.get(call.name, _elementwise)(
        call, out
    )
    return out.numpy()

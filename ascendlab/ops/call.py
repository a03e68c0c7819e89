"""Checks the arguments of an `ops` function once, by CANN's rules, for whichever route then runs it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ascendlab.acl import Backend, current
from ascendlab.acl.handles import host_array
from ascendlab.emulator.builtin_ops import OPERATORS, cube, rules
from ascendlab.emulator.builtin_ops.rules import Invalid
from ascendlab.emulator.builtin_ops.values import Scalar, Shape, TensorDescription
from ascendlab.errors import ArgumentError
from ascendlab.language import sentences, tr, without_stop
from ascendlab.spec import abi
from ascendlab.spec import dtypes as dt
from ascendlab.spec.dtypes import Array, DType


@dataclass(frozen=True)
class CheckedCall:
    name: str
    """As in `ascendlab.ops`, such as "addmm"."""
    arrays: dict[str, Array]
    """By the function's own parameter names and in its order. Row-major, and of the types that were given."""
    scalars: dict[str, Array]
    """Of rank 0: bool, int64, or float32 unless the arrays are wider."""
    cube_math_type: int | None
    shape: Shape
    dtype: DType
    """The result's."""
    backend: Backend

    @property
    def aclnn_name(self) -> str:
        return f"aclnn{self.name.capitalize()}"

    def in_aclnn_order(self, tensors: list[Any], scalars: Mapping[str, Any], out: Any) -> dict[str, Any]:
        """The first phase's arguments, by their C names."""
        rest, named = iter(tensors), {**scalars, "out": out, "cubeMathType": self.cube_math_type}
        names = [name for _, name in abi.FUNCTIONS[f"{self.aclnn_name}GetWorkspaceSize"].parameters[:-2]]
        keys = [name.removesuffix("Optional") for name in names]
        return {
            name: named[key] if key in named else next(rest) for name, key in zip(names, keys, strict=True)
        }


def _array(name: str, values: ArrayLike) -> Array:
    try:
        return host_array(values)
    except ArgumentError as error:
        raise Invalid(tr("`{name}`: {reason}", name=name, reason=without_stop(str(error)))) from None


def _scalar(name: str, value: Any, double: bool) -> Array:
    number = value.item() if isinstance(value, (np.generic, np.ndarray)) and value.size == 1 else value
    types = {
        bool: dt.BOOL,
        int: dt.INT64,
        float: dt.FLOAT64 if double else dt.FLOAT32,
        complex: dt.COMPLEX128 if double else dt.COMPLEX64,
    }
    if type(number) not in types:
        raise Invalid(
            tr("`{name}` must be one number, and it is a {type}", name=name, type=type(value).__name__)
        )
    if type(number) is int and not -(2**63) <= number < 2**63:
        raise Invalid(tr("`{name}` does not fit 64 bits", name=name))
    with np.errstate(all="ignore"):
        return np.array(number, types[type(number)].numpy)


def _result_type(name: str, tensors: list[TensorDescription], scalars: Mapping[str, Scalar]) -> DType:
    common = rules.promote(*tensors)
    if name == "tanh":
        return common if common.category == "floating" else dt.FLOAT32
    # A number widens the result only if it is of a higher kind, as a float is than an integer.
    joining = {"adds": ["other"], "addmv": [key for key, scalar in scalars.items() if not scalar.near(1)]}
    for key in joining.get(name, ()):
        if not rules.can_cast(scalars[key].dtype, common):
            common = rules.promote_types(common, scalars[key].dtype) or common
    return common


def _result_shape(name: str, tensors: list[TensorDescription]) -> Shape:
    """For arguments that break a rule it is only a guess, and the operator's own check says which."""
    if name in ("addmm", "addmv"):
        return tensors[1].shape[:1] + tensors[2].shape[1:2] * (name == "addmm")
    return tensors[1].shape + tensors[2].shape if name == "addr" else rules.broadcast(*tensors)


def _check(
    name: str, given: Mapping[str, ArrayLike], numbers: Mapping[str, Any], mode: int | None, own_kernel: bool
) -> CheckedCall:
    arrays = {key: _array(key, values) for key, values in given.items()}
    tensors = [
        TensorDescription.dense(array.shape, dt.from_numpy(array.dtype), 0, key)._replace(handle=index + 1)
        for index, (key, array) in enumerate(arrays.items())
    ]
    double = any(tensor.dtype in (dt.FLOAT64, dt.COMPLEX128) for tensor in tensors)
    values = {key: _scalar(key, value, double) for key, value in numbers.items()}
    scalars = {
        key: Scalar.of(value, dt.from_numpy(value.dtype))._replace(name=key) for key, value in values.items()
    }
    if name in ("addmm", "addmv") and not isinstance(mode, (int, np.integer)):
        raise Invalid(tr("`cube_math_type` is {mode!r}, and must be a whole number", mode=mode))
    shape, dtype = _result_shape(name, tensors), _result_type(name, tensors, scalars)
    call = CheckedCall(name, arrays, values, mode, shape, dtype, current())
    arguments = call.in_aclnn_order(tensors, scalars, TensorDescription.dense(shape, dtype, 0, "out"))
    if own_kernel and mode == cube.KEEP_DTYPE:
        # CANN's operator keeps float32 only where cores are split. The 310B's instructions can, so our kernels do.
        arguments["cubeMathType"] = cube.ALLOW_FP32_DOWN_PRECISION
    OPERATORS[name.capitalize()].plan(call.backend.chip, arguments)
    if not arrays["x"].size and 0 not in shape:  # aclnnAddmm accepts this, and writes nothing.
        raise Invalid(tr("`x` is empty, and does not expand to the result's {shape}", shape=list(shape)))
    return call


def check_call(
    name: str,
    arrays: Mapping[str, ArrayLike],
    scalars: Mapping[str, Any],
    mode: int | None,
    *,
    own_kernel: bool = False,
) -> CheckedCall:
    try:
        return _check(name, arrays, scalars, mode, own_kernel)
    except Invalid as invalid:
        hint = tr("Hint: {help}.", help=invalid.help) if invalid.help else ""
        message = sentences(tr("ops.{name}: {reason}.", name=name, reason=invalid.message), hint)
        raise ArgumentError(message.replace("cubeMathType", "cube_math_type")) from None

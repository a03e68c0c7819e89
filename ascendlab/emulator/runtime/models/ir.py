"""The built-in IR operators that a model can hold. Each exists in CANN under this name, with these ports."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ascendlab.emulator.builtin_ops import cube, elementwise, rules
from ascendlab.emulator.builtin_ops.plan import KernelFault, Plan, Value
from ascendlab.emulator.builtin_ops.rules import CUBE_TYPES, NUMBERS, Invalid
from ascendlab.emulator.builtin_ops.values import Scalar, Shape, TensorDescription
from ascendlab.emulator.runtime.core import Emulator
from ascendlab.emulator.runtime.models.model import ANY_RANK, Model
from ascendlab.emulator.runtime.operator_tasks import array_of
from ascendlab.language import listed, tr, translatable
from ascendlab.spec import dtypes as dt
from ascendlab.spec.chips import Chip, find_chip
from ascendlab.spec.dtypes import Array, DType

_AI_CPU_EXCEPTION = 507018
_VALUE_TYPES = {"float": (int, float), "int": (int,), "bool": (bool,)}


class Incomplete(Invalid):
    """A description lacks a tensor or an attribute of the operator's prototype."""


def _check_attribute(op: str, name: str, wanted: str, model: Model) -> Any:
    given = model.attributes[name]
    kind = "int" if (given.type, name) == ("data_type", "dst_type") else given.type
    if kind != wanted or not isinstance(given.value, _VALUE_TYPES[wanted]):
        raise Incomplete(
            tr(
                "the attribute `{name}` of {operator} is a {wanted}, not a {given}",
                name=name,
                operator=op,
                wanted=wanted,
                given=given.type,
            )
        )
    return given.value


@dataclass(frozen=True)
class BuiltIn:
    name: str
    ports: tuple[str, ...]
    """The inputs. One that ends in "?" is optional. The one output is `y`."""
    dtypes: tuple[DType, ...]
    body: Callable[..., Value]
    """Takes a plan, the output, the inputs (None if absent) and the attributes by name."""
    attributes: Mapping[str, tuple[str, Any]] = field(default_factory=dict)
    """The type and the default of each; None if it is required."""
    mixed: tuple[str, ...] = ()
    """Ports whose type need not be the first input's."""

    def names(self, model: Model) -> tuple[list[str], list[str]]:
        return [port.rstrip("?") for port in self.ports[: len(model.inputs)]], ["y"]

    def check(self, model: Model) -> None:
        required = [port for port in self.ports if not port.endswith("?")]
        given = [spec for spec in model.inputs[: len(required)] if not spec.absent]
        if len(given) < len(required) or len(model.inputs) > len(self.ports) or len(model.outputs) != 1:
            ports = listed(
                (
                    port if port in required else tr("{port} if wanted", port=port.rstrip("?"))
                    for port in self.ports
                ),
                "",
            )
            raise Incomplete(
                tr(
                    "{operator} takes the inputs ({ports}) and one output; the "
                    "description has {inputs} in input_desc and {outputs} in output_desc",
                    operator=self.name,
                    ports=ports,
                    inputs=len(model.inputs),
                    outputs=len(model.outputs),
                )
            )
        chip, specs, tensors = find_chip(model.soc), model.inputs + model.outputs, self._described(model)
        self._check_types(chip, list(filter(None, tensors)))
        self._attribute_values(model)
        if not any(-1 in spec.shape or spec.shape == ANY_RANK for spec in specs):
            self._plan(chip, model, tensors)

    def _described(self, model: Model) -> list[TensorDescription | None]:
        names = [name for side in self.names(model) for name in side]
        return [
            None
            if spec.absent and name != "y"
            else TensorDescription.dense(spec.shape, spec.element, 0, name)
            for spec, name in zip(model.inputs + model.outputs, names, strict=True)
        ]

    def output_shapes(self, model: Model) -> list[Shape]:
        return [self._result(Plan(find_chip(model.soc)), model, self._described(model)).shape]

    def _check_types(self, chip: Chip, tensors: Sequence[TensorDescription]) -> None:
        allowed = [dtype for dtype in self.dtypes if dtype is not dt.BFLOAT16 or rules.has_bfloat16(chip)]
        for tensor in tensors:
            if tensor.dtype not in allowed and (tensor.name not in self.mixed or tensor.dtype not in NUMBERS):
                raise Invalid(
                    tr(
                        "`{name}` is {dtype}, and on an {chip} {operator} "
                        "has kernels only for {allowed}{if_assumed}",
                        name=tensor.name,
                        dtype=tensor.dtype,
                        chip=chip.name,
                        operator=self.name,
                        allowed=listed(allowed),
                        if_assumed=rules.assumed_for(chip),
                    )
                )
            if tensor.name not in self.mixed and tensor.dtype is not tensors[0].dtype:
                raise Invalid(
                    tr(
                        "`{name}` is {dtype} and `{first}` is {first_dtype}",
                        name=tensor.name,
                        dtype=tensor.dtype,
                        first=tensors[0].name,
                        first_dtype=tensors[0].dtype,
                    ),
                    tr("an IR operator does not promote types: convert one with a Cast model first"),
                )

    def _attribute_values(self, model: Model) -> dict[str, Any]:
        values = {}
        for name, (wanted, default) in self.attributes.items():
            if name not in model.attributes and default is None:
                raise Incomplete(
                    tr(
                        "{operator} needs the {kind} attribute `{name}`",
                        operator=self.name,
                        kind=wanted,
                        name=name,
                    )
                )
            values[name] = (
                _check_attribute(self.name, name, wanted, model) if name in model.attributes else default
            )
        return values

    def _result(self, plan: Plan, model: Model, tensors: Sequence[TensorDescription | None]) -> Value:
        *inputs, out = tensors
        inputs += [None] * (len(self.ports) - len(inputs))
        return self.body(plan, out, *inputs, **self._attribute_values(model))

    def _plan(self, chip: Chip, model: Model, tensors: Sequence[TensorDescription | None]) -> Plan:
        plan, out = Plan(chip), tensors[-1]
        assert out
        result = self._result(plan, model, tensors)
        rules.check_shape(out, result.shape)
        plan.finish(result, out)
        return plan

    def prepare(
        self,
        emulator: Emulator,
        model: Model,
        inputs: Sequence[TensorDescription | None],
        outputs: Sequence[TensorDescription],
    ) -> Callable[[], int]:
        plan = self._plan(emulator.chip, model, [*inputs, *outputs])

        def run() -> int:
            arrays = {tensor.name: array_of(emulator, tensor) for tensor in inputs if tensor}
            plan.run(arrays, array_of(emulator, outputs[0]))
            return 0

        return run


def _elementwise(name: str, function: Callable[..., Any], one_element: str = "") -> Callable[..., Value]:
    def body(plan: Plan, out: TensorDescription, *inputs: TensorDescription, **attributes: float) -> Value:
        rules.broadcast(*(tensor for tensor in inputs if tensor.name != one_element))
        values = []
        for tensor in inputs:
            values.append(plan.read(tensor, out.dtype))
            if tensor.name == one_element:
                if set(tensor.shape) - {1}:
                    raise Invalid(
                        tr(
                            "`{name}` has shape {shape}, and must hold one element",
                            name=tensor.name,
                            shape=list(tensor.shape),
                        )
                    )
                values.append(plan.reshape(values.pop(), ()))
        wide = dt.FLOAT32 if attributes or function is np.tanh and out.dtype.size == 2 else None
        with np.errstate(all="ignore"):
            scalars = [Scalar.of(np.array(value, np.float32), dt.FLOAT32) for value in attributes.values()]
        values += [plan.constant(scalar, dt.FLOAT32) for scalar in scalars]
        return plan.kernel(name, function, *values, computes_in=wide)

    return body


def _cast(plan: Plan, out: TensorDescription, x: TensorDescription, dst_type: int) -> Value:
    if dst_type != out.dtype.code:
        raise Invalid(
            tr("`dst_type` is {wanted}, and `y` is {dtype}", wanted=dt.from_code(dst_type), dtype=out.dtype)
        )
    return plan.read(x, out.dtype)


def _matmul(
    plan: Plan,
    out: TensorDescription,
    x1: TensorDescription,
    x2: TensorDescription,
    bias: TensorDescription | None,
    offset_w: TensorDescription | None = None,
    *,
    transpose_x1: bool,
    transpose_x2: bool,
) -> Value:
    if offset_w:
        raise Invalid(tr("`offset_w` belongs to quantised products, which are not emulated"))
    operands = []
    for tensor, transposed in ((x1, transpose_x1), (x2, transpose_x2)):
        rules.check_rank(tensor, [2])
        value = plan.read(tensor)
        if transposed:
            value = plan.whole("", np.transpose, value, dtype=value.dtype, shape=value.shape[::-1])
        operands.append(value)
    left, right = operands
    if left.shape[1] != right.shape[0]:
        raise Invalid(
            tr(
                "`x1` gives {columns} columns and `x2` gives {rows} rows; they must agree",
                columns=left.shape[1],
                rows=right.shape[0],
            )
        )
    if bias and bias.shape not in (right.shape[1:], (1, right.shape[1])):
        rules.check_shape(bias, right.shape[1:], translatable("a row of the product"))
    return cube.multiply(plan, cube.KEEP_DTYPE, left, right, out.dtype, *map(plan.read, filter(None, [bias])))


def _ger(plan: Plan, out: TensorDescription, x1: TensorDescription, x2: TensorDescription) -> Value:
    rules.check_rank(x1, [1])
    rules.check_rank(x2, [1])
    return plan.kernel("Ger", np.multiply, plan.reshape(plan.read(x1), (*x1.shape, 1)), plan.read(x2))


def _reduce_sum(
    plan: Plan, out: TensorDescription, x: TensorDescription, axes: TensorDescription, keep_dims: bool
) -> Value:
    if axes.dtype not in (dt.INT32, dt.INT64):
        raise Invalid(tr("`axes` is {dtype}, and must be int32 or int64", dtype=axes.dtype))

    def total(values: Array, chosen: Array) -> Any:
        wide = dt.cast(values, dt.FLOAT32) if x.dtype in CUBE_TYPES else values
        try:
            result = wide.sum(tuple(chosen.ravel().tolist()), wide.dtype, keepdims=keep_dims)
        except (ValueError, OverflowError):
            result = None
        if result is None or result.shape != out.shape:
            raise KernelFault(
                _AI_CPU_EXCEPTION,
                tr("`axes` {axes} do not turn `x` into the shape of `y`", axes=chosen.tolist()),
            )
        return result

    return plan.whole("ReduceSum", total, plan.read(x), plan.read(axes), dtype=out.dtype, shape=out.shape)


def _slice(
    plan: Plan,
    out: TensorDescription,
    x: TensorDescription,
    offsets: TensorDescription,
    size: TensorDescription,
) -> Value:
    for tensor in (offsets, size):
        rules.check_type(tensor, dt.INT64 if offsets.dtype is dt.INT64 else dt.INT32)
        rules.check_shape(tensor, (len(x.shape),))

    def part(values: Array, starts: Array, counts: Array) -> Any:
        pairs = zip(starts.tolist(), counts.tolist(), strict=True)
        result = values[tuple(slice(start, None if count == -1 else start + count) for start, count in pairs)]
        if (starts < 0).any() or result.shape != out.shape:
            message = tr(
                "`offsets` {offsets} and `size` {size} do not turn `x` into the shape of `y`",
                offsets=starts.tolist(),
                size=counts.tolist(),
            )
            raise KernelFault(_AI_CPU_EXCEPTION, message)
        return result

    return plan.whole("Slice", part, *map(plan.read, (x, offsets, size)), dtype=out.dtype, shape=out.shape)


_SCALED = (*CUBE_TYPES, dt.INT32)
_FUSED = ("input_data", "x1", "x2", "value")
_TRANSPOSES = {"transpose_x1": ("bool", False), "transpose_x2": ("bool", False)}
_FLOATS = (*CUBE_TYPES, dt.FLOAT64)

BUILT_IN = {
    operator.name: operator
    for operator in (
        BuiltIn("Add", ("x1", "x2"), NUMBERS, _elementwise("Add", np.add)),
        BuiltIn("Sub", ("x1", "x2"), NUMBERS[1:], _elementwise("Sub", np.subtract)),
        BuiltIn("Mul", ("x1", "x2"), NUMBERS, _elementwise("Mul", np.multiply)),
        BuiltIn("RealDiv", ("x1", "x2"), _FLOATS, _elementwise("RealDiv", np.divide)),
        BuiltIn("Adds", ("x",), _SCALED, _elementwise("Adds", np.add), {"value": ("float", None)}),
        BuiltIn("Muls", ("x",), _SCALED, _elementwise("Muls", np.multiply), {"value": ("float", None)}),
        BuiltIn(
            "Axpy", ("x1", "x2"), _SCALED, _elementwise("Axpy", elementwise.axpy), {"alpha": ("float", None)}
        ),
        BuiltIn("AxpyV2", ("x1", "x2", "alpha"), _SCALED, _elementwise("AxpyV2", elementwise.axpy)),
        BuiltIn("Tanh", ("x",), _FLOATS, _elementwise("Tanh", np.tanh)),
        BuiltIn(
            "Addcmul",
            _FUSED,
            (dt.UINT8, dt.INT8, dt.INT32, dt.INT64, *_FLOATS),
            _elementwise("Addcmul", elementwise.multiply_add, "value"),
            mixed=("value",),
        ),
        BuiltIn(
            "Addcdiv",
            _FUSED,
            (dt.INT64, *_FLOATS),
            _elementwise("Addcdiv", elementwise.divide_add, "value"),
            mixed=("value",),
        ),
        BuiltIn("Cast", ("x",), NUMBERS, _cast, {"dst_type": ("int", None)}, mixed=("y",)),
        BuiltIn("MatMul", ("x1", "x2", "bias?"), CUBE_TYPES, _matmul, _TRANSPOSES, mixed=("bias", "y")),
        BuiltIn(
            "MatMulV2",
            ("x1", "x2", "bias?", "offset_w?"),
            CUBE_TYPES,
            _matmul,
            _TRANSPOSES,
            ("bias", "offset_w", "y"),
        ),
        BuiltIn("Slice", ("x", "offsets", "size"), NUMBERS, _slice, mixed=("offsets", "size")),
        BuiltIn("Ger", ("x1", "x2"), (dt.FLOAT16, dt.FLOAT32), _ger),
        BuiltIn(
            "ReduceSum", ("x", "axes"), NUMBERS[1:], _reduce_sum, {"keep_dims": ("bool", False)}, ("axes",)
        ),
    )
}

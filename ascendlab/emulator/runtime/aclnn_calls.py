"""Entry points: both phases of every built-in aclnn operator, made from its declaration."""

from collections.abc import Callable
from typing import Any

from ascendlab.emulator.builtin_ops import OPERATORS
from ascendlab.emulator.builtin_ops.declaration import Operator
from ascendlab.emulator.builtin_ops.plan import Plan
from ascendlab.emulator.builtin_ops.rules import Invalid
from ascendlab.emulator.builtin_ops.values import Scalar, TensorDescription
from ascendlab.emulator.runtime.core import Emulator
from ascendlab.emulator.runtime.executors import Executor, check_results, hand_over, second_phase
from ascendlab.emulator.runtime.operator_tasks import array_of
from ascendlab.emulator.runtime.refusal import ACLNN_INVALID, ACLNN_NULLPTR, Refusal
from ascendlab.emulator.runtime.tensor_calls import get
from ascendlab.language import tr
from ascendlab.spec import abi, dtypes
from ascendlab.spec.abi.declarations import parse_parameters

_PLANS_KEPT = 128
_FORMS = {name: operator for operator in OPERATORS.values() for name in operator.forms}


class Plans:
    """A plan does not depend on addresses, so a loop that repeats a call plans it once."""

    def __init__(self, emulator: Emulator) -> None:
        self._chip = emulator.chip
        self._recent: dict[object, Plan] = {}

    def get(self, operator: Operator, values: dict[str, Any]) -> Plan:
        key: list[object] = [operator.name]
        for value in values.values():
            if type(value) is TensorDescription:
                key += value[:6], value.name, value.handle == values["out"].handle
            elif type(value) is tuple:  # A list of numbers, or of tensors.
                key.append(tuple(one[:6] if type(one) is TensorDescription else one for one in value))
            else:
                key.append((value.dtype, value.value.tobytes()) if type(value) is Scalar else value)
        if plan := self._recent.get(tuple(key)):
            return plan
        if len(self._recent) >= _PLANS_KEPT:
            self._recent.clear()
        try:
            return self._recent.setdefault(tuple(key), operator.plan(self._chip, values))
        except Invalid as invalid:
            raise Refusal(invalid.status, invalid.message, help=invalid.help) from None


def _member(emulator: Emulator, name: str, handle: int) -> Any:
    if not handle:
        raise Refusal(ACLNN_NULLPTR, tr("`{name}` is a null pointer", name=name))
    return _argument(emulator, name, "aclTensor", handle)


def _argument(emulator: Emulator, name: str, kind: str | None, value: int) -> Any:
    """What a C argument stands for, under its parameter's name. `_make` is quicker than `_replace`."""
    if kind == "aclDataType":
        return dtypes.from_code(value)
    if not kind or not value:
        return None if kind else value
    held = get(emulator, value, kind, name)
    if kind == "aclTensor":
        return TensorDescription._make((*held[:-2], name, value))
    if kind == "aclTensorList":
        return tuple(_member(emulator, f"{name}[{index}]", one) for index, one in enumerate(held))
    return Scalar._make((*held[:-1], name)) if kind == "aclScalar" else held


def _executor(
    emulator: Emulator, form: str, plan: Plan, inputs: list[TensorDescription], out: TensorDescription
) -> Executor:
    def run(inputs: list[TensorDescription], outputs: list[TensorDescription], workspace: int) -> int:
        if not plan.does_nothing:
            arrays = {
                tensor.name: array_of(emulator, tensor) for tensor in inputs if tensor.name in plan.reads
            }
            plan.run(arrays, array_of(emulator, outputs[0]))
        return 0

    unread = {tensor.name for tensor in inputs} - plan.reads
    executor = Executor(form, inputs, [out], plan.workspace_size, run, unread, writes=not plan.does_nothing)
    executor.can_repeat = bool(plan.steps) or plan.does_nothing
    return executor


def _refuse_private_format(tensor: TensorDescription, operator: Operator) -> None:
    """For one that CANN's own checks let through."""
    if tensor.has_private_format:
        raise Refusal(
            ACLNN_INVALID,
            tr(
                "`{name}` has the format {format}, which is not emulated for {operator}",
                name=tensor.name,
                format=tensor.format,
                operator=operator.name,
            ),
            kind="not-emulated",
            help=tr("use `ACL_FORMAT_ND`"),
        )


def _first_phase(form: str, operator: Operator) -> Callable[..., None]:
    parameters = [
        (name, c_type if c_type == "aclDataType" else abi.pointee(c_type))
        for c_type, name in abi.FUNCTIONS[f"{form}GetWorkspaceSize"].parameters[:-2]
    ]
    roles = [name for _, name in parse_parameters(operator.parameters)]

    def first_phase(emulator: Emulator, *arguments: int) -> None:
        *given, size_result, executor_result = arguments
        for (name, kind), value in zip(parameters, given, strict=True):
            if kind in abi.STRUCTS and not value and not name.endswith("Optional"):
                raise Refusal(ACLNN_NULLPTR, tr("`{name}` is a null pointer", name=name))
        check_results(size_result, executor_result)
        values = {
            name: _argument(emulator, name, kind, value)
            for (name, kind), value in zip(parameters, given, strict=True)
        }
        inputs = [
            one
            for name, value in values.items()
            for one in (value if type(value) is tuple else [value])
            if type(one) is TensorDescription and name != "out"
        ]
        if "selfRef" in values:
            values = {role: values.get(role, values["selfRef"]) for role in roles}
        plan = emulator.part(Plans).get(operator, values)
        for tensor in (*inputs, values["out"]):
            _refuse_private_format(tensor, operator)
        if emulator.chip.family in operator.missing_on:
            message = tr(
                "the vendor's documentation lists aclnn{operator} as not supported on an {chip}",
                operator=operator.name,
                chip=emulator.chip.name,
            )
            emulator.report(
                "unsupported", "warning", message, on_npu=tr("it may find no kernel, and return 561003")
            )

        executor = _executor(emulator, form, plan, inputs, values["out"])
        hand_over(emulator, executor, size_result, executor_result)

    return first_phase


def __getattr__(name: str) -> Callable[..., None]:
    form = name.removesuffix("GetWorkspaceSize")
    if form not in _FORMS:
        raise AttributeError(name)
    return second_phase if form == name else _first_phase(form, _FORMS[form])

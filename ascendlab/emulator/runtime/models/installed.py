"""An installed operator as `atc` and `aclopExecuteV2` see it. Its model names it, and holds no copy of it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from ascendlab.emulator.builtin_ops.rules import Invalid
from ascendlab.emulator.builtin_ops.values import Shape, TensorDescription
from ascendlab.emulator.custom_ops.definition import AttributeValue, Operator, Parameter
from ascendlab.emulator.custom_ops.failures import OperatorError
from ascendlab.emulator.custom_ops.host_calls import Request, TensorInfo
from ascendlab.emulator.custom_ops.matching import matching, no_match, wrong_chip
from ascendlab.emulator.custom_ops.runnable import Runnable
from ascendlab.emulator.runtime.core import Emulator
from ascendlab.emulator.runtime.custom_operators import find_installed, plan
from ascendlab.emulator.runtime.models.ir import Incomplete
from ascendlab.emulator.runtime.models.model import Model
from ascendlab.emulator.runtime.refusal import Refusal
from ascendlab.language import clauses, listed, tr, translatable, without_stop
from ascendlab.spec import abi
from ascendlab.spec.chips import find_chip

T = TypeVar("T")

_FAILURE = abi.CONSTANTS["ACL_ERROR_GE_FAILURE"]


def _grouped(op: str, side: str, parameters: Sequence[Parameter], items: Sequence[T]) -> list[list[T]]:
    """A model lists its tensors in a row. A dynamic parameter takes those that the others leave."""
    lists = sum(parameter.presence == "dynamic" for parameter in parameters)
    names = listed(f"`{parameter.name}`" for parameter in parameters) if parameters else tr("none")
    miscounted = tr(
        "{operator} is given {count} {side}, and its prototype has {names}",
        operator=op,
        count=len(items),
        side=tr(side),
        names=names,
    )
    surplus = len(items) - len(parameters) + lists
    if lists > 1 and surplus % lists:
        raise Invalid(
            tr(
                "{operator} has {lists} lists of {side}, and lists of different lengths are not emulated",
                operator=op,
                lists=lists,
                side=tr(side),
            )
        )
    if surplus > 0 and not lists:
        raise Invalid(miscounted)
    groups, start = [], 0
    for parameter in parameters:
        count = max(surplus, 0) // lists if parameter.presence == "dynamic" else 1
        groups.append(list(items[start : start + count]))
        start += count
        if not groups[-1] and parameter.presence != "optional":
            raise Incomplete(miscounted)
    return groups


def _attributes(operator: Operator, model: Model) -> dict[str, AttributeValue]:
    declared = {attribute.name: attribute for attribute in operator.attributes}
    for name, given in model.attributes.items():
        if name not in declared:
            known = tr("it has {names}", names=listed(declared)) if declared else tr("it has none")
            raise Invalid(
                tr("{operator} has no attribute `{name}`", operator=operator.name, name=name), known
            )
        if given.type != declared[name].kind:
            raise Invalid(
                tr(
                    "the attribute `{name}` of {operator} is of type {wanted}, not {given}",
                    name=name,
                    operator=operator.name,
                    wanted=declared[name].kind,
                    given=given.type,
                )
            )
    for attribute in operator.attributes:
        if attribute.required and attribute.name not in model.attributes:
            raise Incomplete(
                tr(
                    "{operator} needs the {kind} attribute `{name}`",
                    operator=operator.name,
                    kind=attribute.kind,
                    name=attribute.name,
                )
            )
    return {
        name: tuple(given.value) if given.type.startswith("list_") else given.value
        for name, given in model.attributes.items()
    }


def _sides(operator: Operator, inputs: Sequence[T], outputs: Sequence[T]) -> list[list[T]]:
    groups = _grouped(operator.name, translatable("inputs"), operator.inputs, inputs)
    return groups + _grouped(operator.name, translatable("outputs"), operator.outputs, outputs)


def _passed(operator: Operator, model: Model) -> list[list[TensorInfo]]:
    return [
        [
            TensorInfo(spec.element, spec.shape, abi.format_name(spec.format))
            for spec in group
            if not spec.absent
        ]
        for group in _sides(operator, model.inputs, model.outputs)
    ]


@dataclass(frozen=True)
class InstalledOperator:
    name: str

    def check(self, model: Model) -> None:
        (vendor, operator), chip = find_installed(self.name, _FAILURE), find_chip(model.soc)
        if not operator.combinations_on(chip.family):
            finding = wrong_chip(operator, vendor.folder, chip)
            raise Invalid(without_stop(finding.message), finding.help)
        _attributes(operator, model)
        passed = _passed(operator, model)
        for parameter, tensors in zip(operator.parameters, passed, strict=True):
            if not tensors and parameter.presence != "optional":
                raise Incomplete(
                    tr("`{name}` of {operator} is not optional", name=parameter.name, operator=operator.name)
                )
        if not matching(operator, chip.family, passed):
            message, notes = no_match(operator, chip.family, passed)
            raise Invalid(message, clauses(notes))

    def names(self, model: Model) -> tuple[list[str], list[str]]:
        operator = find_installed(self.name, _FAILURE)[1]
        names = [
            f"{parameter.name}{index}" if parameter.presence == "dynamic" else parameter.name
            for parameter, group in zip(
                operator.parameters, _sides(operator, model.inputs, model.outputs), strict=True
            )
            for index in range(len(group))
        ]
        return names[: len(model.inputs)], names[len(model.inputs) :]

    def output_shapes(self, model: Model) -> list[Shape]:
        vendor, operator = find_installed(self.name, _FAILURE)
        passed, count, given = _passed(operator, model), len(operator.inputs), _attributes(operator, model)
        values = [(one, given.get(one.name, one.default)) for one in operator.attributes]
        request = Request(passed[:count], passed[count:], [(one, v) for one, v in values if v is not None])
        try:
            inferred = Runnable(vendor, operator, find_chip(model.soc)).infer(request)
        except OperatorError as error:
            raise Invalid(without_stop(error.findings[0].message)) from None
        shapes = iter(one.shape for one in inferred.outputs)
        return [spec.shape if spec.absent else next(shapes) for spec in model.outputs]

    def prepare(
        self,
        emulator: Emulator,
        model: Model,
        inputs: Sequence[TensorDescription | None],
        outputs: Sequence[TensorDescription],
    ) -> Callable[[], int]:
        vendor, operator = find_installed(self.name, _FAILURE)
        present = iter(outputs)
        groups = _sides(operator, inputs, [None if spec.absent else next(present) for spec in model.outputs])
        operands = [[tensor for tensor in group if tensor] for group in groups]
        try:
            planned = plan(emulator, vendor, operator, operands, _attributes(operator, model))
        except Refusal as refusal:
            refusal.status = _FAILURE
            raise

        def run() -> int:
            # On this route the runtime provides the workspace.
            block = (
                emulator.memory.allocate(planned.workspace_size, name="workspace")
                if planned.workspace_size
                else None
            )
            try:
                return planned.run(planned.inputs, planned.outputs, block.address if block else 0)
            finally:
                if block:
                    emulator.memory.free(block)

        return run

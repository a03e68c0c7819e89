"""Finds the operator behind a type name: the one place that both `atc` and `aclopExecuteV2` ask."""

import difflib
from collections.abc import Callable, Sequence
from typing import Protocol

from ascendlab.emulator.builtin_ops.rules import Invalid
from ascendlab.emulator.builtin_ops.values import PLAIN_FORMATS, Shape, TensorDescription
from ascendlab.emulator.custom_ops.places import any_installed
from ascendlab.emulator.runtime.core import Emulator
from ascendlab.emulator.runtime.models.ir import BUILT_IN
from ascendlab.emulator.runtime.models.model import Model
from ascendlab.language import clauses, listed, tr, translatable
from ascendlab.spec import abi

_SEQUENCES = {
    "Addmm": translatable("MatMul, Mul and Add"),
    "Addmv": translatable("MatMul, Mul and Add"),
    "Addr": translatable("Mul (or Ger) and Add"),
}


class IrOperator(Protocol):
    def check(self, model: Model) -> None:
        """Raise `Invalid` (or `ir.Incomplete`) unless there is a kernel for this description."""

    def names(self, model: Model) -> tuple[list[str], list[str]]:
        """What messages call the model's inputs and its outputs."""

    def output_shapes(self, model: Model) -> list[Shape]:
        """What the inputs and the attributes make them. May raise `Invalid`."""

    def prepare(
        self,
        emulator: Emulator,
        model: Model,
        inputs: Sequence[TensorDescription | None],
        outputs: Sequence[TensorDescription],
    ) -> Callable[[], int]:
        """The work for the stream, given the call's own shapes and addresses. May raise `Invalid`."""


class UnknownOperator(Invalid):
    """Nothing of this name is built in or installed."""


def find_operator(op_type: str) -> IrOperator:
    if any_installed():  # As in CANN, a package's operator comes before a built-in one of its name.
        from ascendlab.emulator.custom_ops import registry
        from ascendlab.emulator.runtime.models.installed import InstalledOperator

        if registry.search().find(op_type):
            return InstalledOperator(op_type)
    if op_type in BUILT_IN:
        return BUILT_IN[op_type]
    if op_type in _SEQUENCES:
        raise UnknownOperator(
            tr(
                "{operator} is an aclnn call, and CANN has no IR operator of that name for this chip",
                operator=op_type,
            ),
            tr("build it from models of {operators}", operators=tr(_SEQUENCES[op_type])),
        )
    known = {name.lower(): name for name in BUILT_IN}
    close = difflib.get_close_matches(op_type.lower()[:100], known, n=1, cutoff=0.8)
    message = tr(
        "the operator `{operator}` is not emulated, and no installed package has it", operator=op_type
    )
    if close:
        raise UnknownOperator(message, tr("did you mean {operator}?", operator=known[close[0]]))
    from ascendlab.emulator.custom_ops import registry

    why = registry.search().not_found(op_type[:100])
    raise UnknownOperator(
        tr("{message} ({notes})", message=message, notes=clauses(why.notes)),
        tr(
            "the built-in operators are {names}; for one of your own, {help}",
            names=listed(sorted(BUILT_IN)),
            help=why.help,
        ),
    )


def checked_operator(model: Model) -> IrOperator:
    """The operator that runs `model`. Raises `Invalid` if there is none for it as it is described."""
    operator = find_operator(model.op)
    operator.check(model)
    if operator is BUILT_IN.get(model.op):
        for spec in model.inputs + model.outputs:
            if (name := abi.format_name(spec.format)) not in (*PLAIN_FORMATS, "UNDEFINED"):
                raise Invalid(
                    tr("the format {name} is not emulated for {operator}", name=name, operator=model.op),
                    tr("use ND"),
                )
    return operator

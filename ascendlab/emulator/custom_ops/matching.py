"""Whether an operator was built for this chip, and for these tensors."""

from collections.abc import Sequence
from pathlib import Path

from ascendlab.emulator.builtin_ops.values import PLAIN_FORMATS
from ascendlab.emulator.custom_ops.definition import Combination, Operator
from ascendlab.emulator.custom_ops.host_calls import TensorInfo
from ascendlab.emulator.custom_ops.source_text import place
from ascendlab.findings import Finding
from ascendlab.language import listed, tr
from ascendlab.spec.chips import CHIPS, Chip

Passed = Sequence[Sequence[TensorInfo]]
"""For each input and then each output, the tensors that were passed for it."""

_MOST_LISTED = 8


def chip_for(families: Sequence[str], preferred: Chip) -> Chip | None:
    """`preferred` if it is of one of these families, or else the first modelled chip that is."""
    return next((chip for chip in (preferred, *CHIPS) if chip.family in families), None)


def wrong_chip(operator: Operator, root: Path, chip: Chip) -> Finding:
    built = list(operator.combinations)
    if chip.family in operator.unbuilt_families:
        fix = tr(
            "add {family} to ASCEND_COMPUTE_UNIT in CMakePresets.json, then build and install again",
            family=chip.family,
        )
    else:
        fix = tr(
            'add `this->AICore().AddConfig("{family}");` to the OpDef and {family} to '
            "ASCEND_COMPUTE_UNIT in CMakePresets.json, then build and install again",
            family=chip.family,
        )
    if other := chip_for(built, chip):
        fix = tr(
            "choose its chip (ASCENDLAB_SOC={chip}, `--soc` or `ascendlab.use(soc=...)`), or {fix}",
            chip=other.name,
            fix=fix,
        )
    return Finding(
        "wrong-chip",
        "error",
        tr(
            "`{operator}` is built for {families}, but this chip is an {chip} ({family}).",
            operator=operator.name,
            families=listed(built, ""),
            chip=chip.name,
            family=chip.family,
        ),
        place(root / operator.where.file, operator.where.line, "AddConfig"),
        help=fix,
    )


def _fits(tensor: TensorInfo, dtype: str, format: str, strict: bool) -> bool:
    interchangeable = not strict and tensor.format in PLAIN_FORMATS and format in PLAIN_FORMATS
    return tensor.dtype.name == dtype and (tensor.format == format or interchangeable)


def matching(
    operator: Operator, family: str, passed: Passed, *, any_format: bool = False
) -> list[Combination]:
    """The combinations that these tensors fit. A parameter with no tensor fits any."""
    return [
        combination
        for combination in operator.combinations_on(family)
        if all(
            _fits(tensor, dtype, tensor.format if any_format else format, operator.strict_formats)
            for tensors, dtype, format in zip(passed, combination.dtypes, combination.formats, strict=True)
            for tensor in tensors
        )
    ]


def how_to_extend(operator: Operator) -> str:
    if operator.kernel.engine == "ai_cpu":
        return tr(
            "add the type to the lists in {file}, and a case for it to `Compute`",
            file=Path(operator.where.file).name,
        )
    return tr("add this combination to the `DataType` lists of the OpDef")


def no_match(operator: Operator, family: str, passed: Passed) -> tuple[str, list[str]]:
    """Why no combination fits: a sentence, and notes that list those there are."""

    def spell(name: str, dtype: str, format: str) -> str:
        return f"{name} {dtype}" + ("" if format == "ND" else f" {format}")

    names = [parameter.name for parameter in operator.parameters]
    given = dict.fromkeys(
        spell(f"`{name}`", tensor.dtype.name, tensor.format)
        for name, tensors in zip(names, passed, strict=True)
        for tensor in tensors
    )
    combinations = operator.combinations_on(family)
    rows = (map(spell, names, one.dtypes, one.formats) for one in combinations)
    notes = [tr("it takes {tensors}", tensors=listed(tensors, "")) for tensors in rows]
    if operator.kernel.engine == "ai_cpu":  # Each tensor has a list of its own.
        lists = zip(*(one.dtypes for one in combinations), strict=True)
        notes = [
            tr("`{name}` takes {dtypes}", name=name, dtypes=listed(dict.fromkeys(own), ""))
            for name, own in zip(names, lists, strict=True)
        ]
    elif len(notes) > _MOST_LISTED:
        notes[_MOST_LISTED:] = [tr("and {count} more combinations", count=len(notes) - _MOST_LISTED)]
    message = tr(
        "`{operator}` has no kernel for {tensors}", operator=operator.name, tensors=listed(given, "")
    )
    return message, notes

"""A call's forms, as the headers declare them."""

import re
from collections.abc import Iterator

from ascendlab.compiler.assisting import declarations
from ascendlab.compiler.front_end.facts import Declaration, Parameter
from ascendlab.reference.entries import MAIN_HEADER, last_name
from ascendlab.spec.chips import Chip

_SHORT_NAMES = {"p": "params", "t": "tiling"}
_REPEATED = (("scalar", "U"), ("untyped", "Local"))


def _named(parameters: list[Parameter]) -> Iterator[Parameter]:
    """The headers give no name to a scratch space or a tiling that the emulator does not use."""
    for one in parameters:
        type_ = one.type.replace("SharedBuffer", "LocalTensor<uint8_t>").replace(" &", "&").replace(" *", "*")
        name = _SHORT_NAMES.get(one.name, one.name)
        by_type = (
            "tiling" if type_.endswith("Tiling") else "shared" if type_ == "LocalTensor<uint8_t>" else ""
        )
        yield Parameter(name or by_type, type_, one.optional)


def forms_of(name: str, chip: Chip, headers: tuple[str, ...] = (MAIN_HEADER,)) -> list[Declaration]:
    """For a class, its constructors."""
    declared = declarations(chip, headers)
    forms = [
        one
        for one in declared.get(name) or declared.get(f"{name}::{last_name(name)}", [])
        if one.parameters is not None
    ]
    # Those that are declared only to be refused have no names.
    forms = [one for one in forms if not one.parameters or any(each.name for each in one.parameters)] or forms
    forms = [one for one in forms if not any(each[:2] in _REPEATED for each in one.parameters or ())] or forms
    return [one._replace(parameters=list(_named(one.parameters or []))) for one in forms]


def spelled(name: str, form: Declaration) -> str:
    parameters = (f"{one.type} {one.name}".strip() for one in form.parameters or ())
    optional = (one.optional for one in form.parameters or ())
    listed = ", ".join(
        f"[{text}]" if may_omit else text for text, may_omit in zip(parameters, optional, strict=True)
    )
    arguments = f"<{', '.join(form.template_arguments)}>" * bool(form.template_arguments)
    result = f"{re.sub(' (?=[*&])', '', form.type)} " * (form.type not in ("", "void"))
    return f"{result}{name}{arguments}({listed})"

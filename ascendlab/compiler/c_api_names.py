"""Says why the compiler knows no such call of the C API, or no such form of one."""

import configparser
import difflib
from functools import cache
from pathlib import Path

from ascendlab.compiler.front_end.facts import CompilerError
from ascendlab.findings import Finding, Place
from ascendlab.language import listed, tr
from ascendlab.spec.architectures import BY_KEY
from ascendlab.spec.chips import Chip


@cache
def names(group: str) -> dict[str, frozenset[str]]:
    """The `emulated` or the `missing` ones, by the key of each architecture that has a C API."""
    table = configparser.ConfigParser()
    table.read_string(Path(__file__).with_suffix(".ini").read_text(encoding="utf-8"))
    return {key: frozenset(table[key][group].split()) for key in table.sections()}


def _homes(name: str) -> list[str]:
    return [key for key, emulated in names("emulated").items() if name in emulated | names("missing")[key]]


def _other_way(chip: Chip) -> str:
    if chip.architecture.key not in names("emulated"):
        return tr('this chip has no C API, so use the calls on tensors, from "kernel_operator.h"')
    if chip.architecture.runs_vector_functions:
        return tr(
            "on this chip the C API computes in registers, inside a `__simd_vf__` function; docs/c-api.md shows how"
        )
    return tr("choose that chip, or see docs/c-api.md for what this one has")


def about_unknown(name: str, place: Place | None, chip: Chip) -> Finding | None:
    """None if it is no name of the C API, or one that only the emulator lacks."""
    key, homes = chip.architecture.key, _homes(name)
    if name in names("emulated").get(key, ()):
        return Finding(
            "compile-error",
            "error",
            tr("`{name}` belongs to the C API, whose header is missing", name=name),
            place,
            help=tr('add `#include "c_api/asc_simd.h"` at the top'),
        )
    if homes and key not in homes:
        chips = listed((BY_KEY[home].title for home in homes), "")
        return Finding(
            "unsupported",
            "error",
            tr("the {chip} has no `{name}`", name=name, chip=chip.name),
            place,
            notes=(tr("the C API has it only on these chips: {chips}", chips=chips),),
            on_npu=tr("it does not compile"),
            help=_other_way(chip),
        )
    return None


def closest(name: str, chip: Chip) -> str:
    """The call of this chip's C API that `name` may be a slip for."""
    known = (
        names("emulated").get(chip.architecture.key, ())
        if name.startswith("asc_") and not _homes(name)
        else ()
    )
    return "".join(difflib.get_close_matches(name, known, n=1, cutoff=0.85))


def is_missing(name: str) -> bool:
    return any(name in missing for missing in names("missing").values())


def about_form(name: str, error: CompilerError, place: Place | None, chip: Chip) -> Finding | None:
    """For a call with pointers, where this chip's call of that name takes only registers."""
    firsts = [form.parameters[0].type for form in error.forms if form.parameters]
    is_given_pointer = any(mark in one.type for one in (error.arguments or [])[:1] for mark in "*[")
    if len(_homes(name)) < 2 or not is_given_pointer or not firsts or any("*" in one for one in firsts):
        return None
    return Finding(
        "unsupported",
        "error",
        tr("on the {chip}, `{name}` takes registers, and not pointers", name=name, chip=chip.name),
        place,
        on_npu=tr("it does not compile"),
        help=_other_way(chip),
    )

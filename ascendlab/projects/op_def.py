"""Turns what an OpDef constructor declared into a checked definition."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ascendlab.emulator.custom_ops.codes import FORMAT_NAMES
from ascendlab.emulator.custom_ops.definition import (
    Attribute,
    AttributeValue,
    Combination,
    Parameter,
    Presence,
)
from ascendlab.emulator.custom_ops.failures import OperatorError
from ascendlab.emulator.custom_ops.host_calls import Event
from ascendlab.emulator.custom_ops.names import is_identifier
from ascendlab.emulator.custom_ops.source_text import place
from ascendlab.findings import Finding, Place
from ascendlab.language import listed, tr, translatable
from ascendlab.spec import dtypes

MOST_COMBINATIONS = 1024

_PRESENCE: dict[int, Presence] = {1: "optional", 2: "required", 3: "dynamic"}
_REQUIRED = 2
_FOLLOW_ALL, _FOLLOW_DTYPE, _FOLLOW_FORMAT, _FOLLOW_SHAPE = range(4)
_LISTS = {"dtypes": translatable("{count} dtypes"), "formats": translatable("{count} formats")}
_EMPTY: dict[str, AttributeValue] = {"int": 0, "float": 0.0, "bool": False, "string": ""}


def refusal(declared: Event, message: str, help: str = "", kind: str = "bad-prototype") -> OperatorError:
    at = place(Path(declared["file"]), declared["line"])
    return OperatorError([Finding(kind, "error", message, at, help=help)])


def refuse_twice(what: str, places: Sequence[Place | None]) -> None:
    """Raise if `places`, each a definition of `what`, are in several files."""
    by_file = {one.file: one for one in places if one}
    if len(by_file) > 1:
        first, *others = by_file.values()
        names = [Path(file).name for file in by_file]
        finding = Finding(
            "bad-prototype",
            "error",
            tr(
                "{what} is defined more than once: in {files}.",
                what=what,
                files=listed(names if len(set(names)) == len(names) else by_file),
            ),
            first,
            tuple(replace(one, label=tr("also defined here")) for one in others[:3]),
            on_npu=tr("expect the build to fail, or the wrong one to run"),
            help=tr("keep one, and move old copies out of the project"),
        )
        raise OperatorError([finding])


def _checked(declared: Event) -> str:
    """The declaration's name, once it is known to be usable."""
    name: str = declared["name"]
    if not is_identifier(name):
        raise refusal(declared, tr("{name!r} cannot be a name: it becomes part of C identifiers.", name=name))
    lacking = declared.get("not_emulated") or (declared.get("version") and "Version")
    if declared.get("option", _REQUIRED) not in _PRESENCE:
        lacking = tr("ParamType(IGNORE or VIRTUAL)")
    if declared.get("init_value"):
        raise refusal(
            declared,
            tr(
                "`InitValue` takes only 0, and `{name}` passes {init_value}.",
                name=name,
                init_value=declared["init_value"],
            ),
        )
    if lacking:
        raise refusal(
            declared,
            tr("`{name}` uses `{lacking}`, which ascendlab does not emulate.", name=name, lacking=lacking),
            kind="not-emulated",
        )
    return name


def read_parameter(declared: Event) -> Parameter:
    follows_shape = declared.get("follow_type") in (_FOLLOW_ALL, _FOLLOW_SHAPE)
    return Parameter(
        name=_checked(declared),
        presence=_PRESENCE[declared.get("option", _REQUIRED)],
        form=declared.get("form", "tensor"),
        to_dtype=_dtype_name(declared, declared["to_dtype"]) if "to_dtype" in declared else None,
        to_input=declared.get("to_input"),
        shape_of=declared["follows"] if follows_shape else None,
        cleared="init_value" in declared,
        views=declared.get("views", "refused"),
    )


def read_attribute(declared: Event) -> Attribute:
    name, kind = _checked(declared), declared.get("kind")
    if kind is None:
        raise refusal(
            declared,
            tr("The attribute `{name}` has no type.", name=name),
            tr("add `.Int()`, `.Float()` or another"),
        )
    if kind == "list_list_int":
        raise refusal(
            declared,
            tr("An aclnn interface cannot pass `{name}`, a list of lists.", name=name),
            tr("use `.ListInt()`"),
        )
    default: Any = declared.get("default", _EMPTY.get(kind, ()))
    if kind.endswith("bool"):
        default = bool(default) if kind == "bool" else tuple(map(bool, default))
    elif kind.startswith("list_"):
        default = tuple(default)
    return Attribute(
        name=name, kind=kind, required=declared.get("option", _REQUIRED) == _REQUIRED, default=default
    )


def _dtype_name(declared: Event, code: int) -> str:
    if (dtype := dtypes.from_code(code)).category == "other":
        message = tr(
            "`{name}` lists the data type with code {code}, which ascendlab does not emulate.",
            name=declared["name"],
            code=code,
        )
        raise refusal(declared, message, kind="not-emulated")
    return dtype.name


def _format_name(declared: Event, code: int) -> str:
    if code not in FORMAT_NAMES:
        message = tr(
            "`{name}` lists the format with code {code}, which ascendlab does not emulate.",
            name=declared["name"],
            code=code,
        )
        raise refusal(declared, message, kind="not-emulated")
    return FORMAT_NAMES[code]


def _column_count(tensors: list[Event]) -> int:
    lists = [(tensor, key) for key in ("dtypes", "formats") for tensor in tensors if key in tensor]
    first, first_key = next(((t, key) for t, key in lists if len(t[key]) != 1), (None, ""))
    if first is None:
        return 1
    for tensor, key in lists:
        # One format may serve every column; one dtype is far more often a list that was not extended.
        if len(tensor[key]) != len(first[first_key]) and (key == "dtypes" or len(tensor[key]) != 1):
            raise refusal(
                tensor,
                tr(
                    "`{tensor}` lists {entries}, but `{first}` lists {first_entries}.",
                    tensor=tensor["name"],
                    entries=tr(_LISTS[key], count=len(tensor[key])),
                    first=first["name"],
                    first_entries=tr(_LISTS[first_key], count=len(first[first_key])),
                ),
                tr(
                    "the k-th entries of all lists form one combination, so repeat an entry that stays the same"
                ),
            )
    return len(first[first_key])


def _leader(tensor: Event, tensors: list[Event], what: int) -> int | None:
    """The position of the input from which this one takes its dtype or its format."""
    name = tensor.get("follows") if tensor.get("follow_type") in (_FOLLOW_ALL, what) else None
    if what == _FOLLOW_DTYPE and "dtypes" not in tensor:
        name = name or tensor.get("to_input")
    names = [other["name"] for other in tensors]
    for named in (tensor.get("follows"), tensor.get("to_input")):
        if named is not None and named not in names:
            raise refusal(
                tensor,
                tr(
                    "`{tensor}` refers to {named!r}, which is not an input.",
                    tensor=tensor["name"],
                    named=named,
                ),
            )
    return None if name is None else names.index(name)


def _rows(tensors: list[Event], column: int, what: int) -> list[tuple[str, ...]]:
    """The dtypes, or formats, that the tensors can have in one column: several where a `...List` gives a choice."""
    key, name_of = ("dtype", _dtype_name) if what == _FOLLOW_DTYPE else ("format", _format_name)
    leaders = [_leader(tensor, tensors, what) for tensor in tensors]
    choices = []
    for tensor, leader in zip(tensors, leaders, strict=True):
        fixed = tensor.get(f"{key}s") or (
            [tensor["to_dtype"]] if key == "dtype" and "to_dtype" in tensor else []
        )
        codes = [fixed[column % len(fixed)]] if fixed else tensor.get(f"{key}_choices", [])
        if not codes and key == "dtype" and leader is None:
            raise refusal(
                tensor,
                tr("`{tensor}` lists no data type.", tensor=tensor["name"]),
                tr("add `.DataType({ge::DT_FLOAT})`"),
            )
        choices.append([name_of(tensor, code) for code in codes] if codes and leader is None else ["ND"])
    if math.prod(map(len, choices)) > MOST_COMBINATIONS:
        message = (
            translatable("The dtype lists multiply to over {most} combinations.")
            if key == "dtype"
            else translatable("The format lists multiply to over {most} combinations.")
        )
        raise refusal(tensors[0], tr(message, most=MOST_COMBINATIONS))
    for tensor, leader in zip(tensors, leaders, strict=True):
        if leader is not None and leaders[leader] is not None:
            raise refusal(
                tensor,
                tr(
                    "`{tensor}` follows `{leader}`, which follows another.",
                    tensor=tensor["name"],
                    leader=tensors[leader]["name"],
                ),
            )
    return [
        tuple(row[position if leader is None else leader] for position, leader in enumerate(leaders))
        for row in itertools.product(*choices)
    ]


def read_combinations(declared: Event, config: Event | None = None) -> tuple[Combination, ...]:
    """The columns of an operator, with what a chip's own config says in place of the general."""
    tensors = []
    for side in ("inputs", "outputs"):
        special = {tensor["name"]: tensor for tensor in config[side]} if config else {}
        tensors += [tensor | special.get(tensor["name"], {}) for tensor in declared[side]]
    combinations = (
        Combination(dtypes=types, formats=formats)
        for column in range(_column_count(tensors))
        for types in _rows(tensors, column, _FOLLOW_DTYPE)
        for formats in _rows(tensors, column, _FOLLOW_FORMAT)
    )
    found = tuple(dict.fromkeys(itertools.islice(combinations, MOST_COMBINATIONS + 1)))
    if not 0 < len(found) <= MOST_COMBINATIONS:
        raise refusal(
            declared,
            tr(
                "`{name}` must have 1 to {most} dtype combinations.",
                name=declared["name"],
                most=MOST_COMBINATIONS,
            ),
        )
    return found

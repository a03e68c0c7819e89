"""Reads what an AI CPU operator takes and gives: from its op-info JSON and `REG_OP`, or from its OpDef."""

import itertools
import json
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ascendlab.emulator.custom_ops.codes import ge_name
from ascendlab.emulator.custom_ops.definition import Attribute, Combination, Parameter
from ascendlab.emulator.custom_ops.host_calls import Event
from ascendlab.emulator.custom_ops.names import is_identifier, snake_case
from ascendlab.emulator.custom_ops.source_text import code_of, place
from ascendlab.files import read_source
from ascendlab.language import listed, tr
from ascendlab.projects.op_def import MOST_COMBINATIONS, read_attribute, read_parameter, refusal, refuse_twice
from ascendlab.spec import dtypes

_CODES = {ge_name(name): dtype.code for name, dtype in dtypes.BY_NAME.items() if dtype.category != "other"}
_CODES["DT_BFLOAT16"] = _CODES["DT_BF16"]
# Real types that no tensor can have here. A list may name them, and they are left out.
_UNMODELLED = re.compile(
    r"DT_(QU?INT\d+|STRING(_REF)?|RESOURCE|VARIANT|DUAL\w*|U?INT[124]|COMPLEX32|(HI)?FLOAT[468]\w*)"
)
_OPTIONAL, _REQUIRED, _DYNAMIC = 1, 2, 3
_OPTIONS = {"": _REQUIRED, "optional_": _OPTIONAL, "dynamic_": _DYNAMIC}
_TENSOR_KEY = re.compile(r"(optional_|dynamic_|)(input|output)(\d{1,3})")
_ATTRIBUTE = re.compile(
    r'\.\s*(REQUIRED_)?ATTR\s*\(\s*(\w+)\s*,\s*(\w+)\s*(?:,((?:"(?:\\.|[^"\\])*"|[^()"])*)\))?'
)
_LITERALS: dict[str, tuple[type, ...]] = {
    "int": (int,),
    "float": (int, float),
    "bool": (bool,),
    "string": (str,),
}


@dataclass(frozen=True)
class Description:
    name: str
    declared: Event
    inputs: tuple[Parameter, ...]
    outputs: tuple[Parameter, ...]
    attributes: tuple[Attribute, ...]
    combinations: tuple[Combination, ...]


def _at(path: Path, text: str, *keys: str) -> Event:
    """Where the last of these nested keys is."""
    position = 0
    for key in keys:
        position = max(position, text.find(f'"{key}"', position))
    return {"file": str(path), "line": text.count("\n", 0, position) + 1}


def _tensor(at: Event, key: str, fields: Any) -> Event:
    if not isinstance(fields, dict) or not all(isinstance(fields.get(one), str) for one in ("name", "type")):
        raise refusal(
            at,
            tr("`{key}` needs a name and a type.", key=key),
            tr('write {"name": "x", "type": "DT_FLOAT,DT_INT32"}'),
        )
    names = [name.strip() for name in fields["type"].split(",") if name.strip()]
    if unknown := [name for name in names if name not in _CODES and not _UNMODELLED.fullmatch(name)]:
        raise refusal(
            at,
            tr("`{key}` lists {name!r}, which is not a data type.", key=key, name=unknown[0]),
            tr("choose from {dtypes}", dtypes=listed(_CODES, "")),
        )
    return at | {"name": fields["name"], "dtypes": [_CODES[name] for name in names if name in _CODES]}


def _default(at: Event, kind: str, text: str) -> Any:
    """The value of a C++ literal, or of a list of them in braces."""
    item = kind.removeprefix("list_")
    if item != "string":
        text = re.sub(r"[-+]?[\d.]+(?:[eE][-+]?\d+)?[fFlL]*", lambda number: number[0].rstrip("fFlL"), text)
        text = re.sub(r"(?<!\d)\.", "0.", re.sub(r"\.(?!\d)", ".0", text)).replace("{", "[").replace("}", "]")
    try:
        value = json.loads(text)
        if all(type(one) in _LITERALS[item] for one in (value if item != kind else [value])):
            return float(value) if kind == "float" else value
    except (ValueError, TypeError, RecursionError):
        pass
    raise refusal(
        at,
        tr("The default of `{name}` is not a plain {kind} value.", name=at["name"], kind=kind),
        tr("write it as a literal"),
    )


def _prototype_attributes(name: str, prototypes: Sequence[Path]) -> list[Event]:
    """The `.ATTR` and `.REQUIRED_ATTR` lines of the operator's `REG_OP`. The JSON file has no place for them."""
    found, places = [], []
    for path in prototypes:
        code = code_of(path)
        body = re.search(rf"\bREG_OP\s*\(\s*{name}\s*\).*?(?:OP_END_FACTORY_REG|\Z)", code, re.S)
        places += [place(path, code.count("\n", 0, body.start()) + 1)] if body else []
        refuse_twice(tr("The prototype of `{name}`", name=name), places)
        for match in _ATTRIBUTE.finditer(code, *body.span()) if body else ():
            kind = snake_case(match[3])
            at = {
                "file": str(path),
                "line": code.count("\n", 0, match.start()) + 1,
                "name": match[2],
                "kind": kind,
            }
            if kind.removeprefix("list_") not in _LITERALS or kind == "list_string":
                message = tr(
                    "An aclnn interface cannot pass `{name}`, an attribute of type {kind}.",
                    name=match[2],
                    kind=match[3],
                )
                raise refusal(at, message, tr("use Int, Float, Bool, String, ListInt, ListFloat or ListBool"))
            found.append(
                at if match[1] else at | {"option": _OPTIONAL, "default": _default(at, kind, match[4] or "")}
            )
    return found


def read_op_info(path: Path, prototypes: Sequence[Path]) -> list[Event]:
    """Each operator of an op-info file, in the form in which an OpDef describes itself."""
    text = read_source(path)
    try:
        entries = json.loads(text)
    except (ValueError, RecursionError) as error:
        at = {"file": str(path), "line": getattr(error, "lineno", 1)}
        reason = error.msg if isinstance(error, json.JSONDecodeError) else tr("it is too large")
        raise refusal(at, tr("{file} is not valid JSON: {reason}.", file=path.name, reason=reason)) from None
    if not (isinstance(entries, dict) and entries and all(isinstance(one, dict) for one in entries.values())):
        help = tr('write {"AddExample": {"opInfo": {...}, "input0": {...}, "output0": {...}}}')
        raise refusal(_at(path, text), tr("{file} does not describe an operator.", file=path.name), help)
    operators = []
    for name, entry in entries.items():
        declared = _at(path, text, name) | {"name": name}
        if not is_identifier(name):
            raise refusal(
                declared,
                tr("{name!r} cannot be an operator's name: it becomes part of C identifiers.", name=name),
            )
        if not isinstance(entry.get("opInfo"), dict) or entry["opInfo"].get("engine") != "DNN_VM_AICPU":
            at = _at(path, text, name, "engine")
            raise refusal(
                at,
                tr("`{name}` is not assigned to the AI CPU.", name=name),
                tr('set "engine" in "opInfo" to "DNN_VM_AICPU"'),
            )
        sides: dict[str, dict[int, Event]] = {"input": {}, "output": {}}
        for key in [key for key in entry if key != "opInfo"]:
            at, match = _at(path, text, name, key), _TENSOR_KEY.fullmatch(key)
            if not match:
                help = tr(
                    "tensors are input0, input1, ... and output0, ...; "
                    "attributes belong in op_graph/*_proto.h"
                )
                raise refusal(at, tr("`{key}` is not a key of an op-info file.", key=key), help)
            sides[match[2]][int(match[3])] = _tensor(at, key, entry[key]) | {"option": _OPTIONS[match[1]]}
        for side, tensors in sides.items():
            if gap := set(range(len(tensors))) - set(tensors):
                raise refusal(
                    declared,
                    tr("`{name}` has no `{key}`.", name=name, key=f"{side}{min(gap)}"),
                    tr("number them from 0, with no gap"),
                )
            declared[f"{side}s"] = [tensors[index] for index in range(len(tensors))]
        operators.append(declared | {"attributes": _prototype_attributes(name, prototypes)})
    return operators


def _combinations(tensors: list[Event]) -> tuple[Combination, ...]:
    """Unlike an AI Core operator's columns, each tensor's list stands alone: any mix reaches the kernel.

    Those in which tensors with one list agree come first, so an output takes its inputs' type by default.
    Where there would be too many, those are the only ones, with any type for the last tensor.
    """
    lists = []
    for tensor in tensors:
        named = map(dtypes.from_code, tensor.get("dtypes") or tensor.get("dtype_choices", ()))
        lists.append(tuple(dict.fromkeys(dtype.name for dtype in named if dtype.category != "other")))
        if not lists[-1]:
            raise refusal(
                tensor, tr("`{tensor}` lists no data type that is emulated.", tensor=tensor["name"])
            )
    groups = {frozenset(names): names for names in reversed(lists)}
    choices = itertools.islice(itertools.product(*groups.values()), MOST_COMBINATIONS + 1)
    agreeing = [
        tuple(dict(zip(groups, choice, strict=True))[frozenset(names)] for names in lists)
        for choice in choices
    ]
    if len(agreeing) > MOST_COMBINATIONS:
        raise refusal(
            tensors[0],
            tr("The lists of data types multiply to over {most} combinations.", most=MOST_COMBINATIONS),
        )
    if math.prod(map(len, lists)) <= MOST_COMBINATIONS:
        others = list(itertools.product(*lists))
    else:
        others = [(*row[:-1], last) for row in agreeing for last in lists[-1]]
    # Where the lists differ, an output that can take the first input's type does so.
    rows = dict.fromkeys([*sorted(agreeing, key=lambda row: row[0] != row[-1]), *others])
    return tuple(Combination(dtypes=row, formats=("ND",) * len(row)) for row in rows)


def describe(declared: Event) -> Description:
    name, inputs, outputs = declared["name"], declared["inputs"], declared["outputs"]
    if not outputs:
        raise refusal(declared, tr("`{name}` declares no output.", name=name))
    for side in (inputs, outputs, declared["attributes"]):
        names = [one["name"] for one in side]
        if repeated := next((one for index, one in enumerate(side) if one["name"] in names[:index]), None):
            raise refusal(
                repeated,
                tr("`{name}` uses the name `{repeated}` twice.", name=name, repeated=repeated["name"]),
            )
    return Description(
        name,
        declared,
        # The kernel gets dense tensors, so the runtime copies a strided input.
        tuple(read_parameter({"views": "copied"} | one) for one in inputs),
        tuple(map(read_parameter, outputs)),
        tuple(map(read_attribute, declared["attributes"])),
        _combinations(inputs + outputs),
    )

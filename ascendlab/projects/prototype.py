"""Reads the prototype JSON that msopgen takes. (ATC's JSON has the same keys and another meaning.)"""

import difflib
import json
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar, get_args

from pydantic import TypeAdapter, ValidationError

from ascendlab import dtypes
from ascendlab.errors import AscendLabError
from ascendlab.packages.codes import FORMATS
from ascendlab.packages.definition import Attribute, AttributeKind, AttributeValue, Presence
from ascendlab.packages.names import CPP_KEYWORDS, is_identifier, snake_case

MOST_BYTES = 10 << 20
MOST_ITEMS = 256

T = TypeVar("T")
Warn = Callable[[str], None]

_DTYPES = {name: name for name in dtypes.BY_NAME} | {
    "fp16": "float16",
    "half": "float16",
    "fp32": "float32",
    "float": "float32",
    "bf16": "bfloat16",
    "double": "float64",
}
_KINDS: dict[str, AttributeKind] = {kind: kind for kind in get_args(AttributeKind)} | {"str": "string"}
_ITEMS: dict[str, Any] = {"int": tuple[int, ...], "float": tuple[float, ...], "bool": tuple[bool, ...]}
# The generated files use these themselves.
_TAKEN_BY_KERNEL = {"workspace", "tiling", "tiling_data", "GM_ADDR", "half", "NULL"}
_TAKEN_BY_HOST = {"OpDef", "ge", "gert", "ops", "optiling", "std", "main", "half", "REQUIRED", "OPTIONAL"}
_TAKEN_BY_HOST |= {"Input", "Output", "Attr", "AICore", "SetInferShape", "SetInferDataType", "DYNAMIC"}


class PrototypeError(AscendLabError):
    """The prototype JSON does not describe an operator."""


@dataclass(frozen=True)
class Tensor:
    name: str
    presence: Presence
    dtypes: tuple[str, ...]
    formats: tuple[str, ...]


@dataclass(frozen=True)
class Prototype:
    name: str
    inputs: tuple[Tensor, ...]
    outputs: tuple[Tensor, ...]
    attributes: tuple[Attribute, ...]


def _show(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= 60 else f"{text[:57]}..."


def _choice(where: str, what: str, value: object, choices: dict[str, T]) -> T:
    def plain(word: str) -> str:
        return word.strip().lower().replace("_", "")

    by_plain = {plain(word): meaning for word, meaning in choices.items()}
    if isinstance(value, str) and plain(value) in by_plain:
        return by_plain[plain(value)]
    close = difflib.get_close_matches(str(value)[:100], choices, n=1)
    hint = f"Did you mean {close[0]}? " if close else ""
    raise PrototypeError(f"{where}: {_show(value)} is not {what}. {hint}Choose from {', '.join(choices)}.")


def _name(where: str, value: object, taken: Iterable[str] = ()) -> str:
    name = value.strip() if isinstance(value, str) else ""
    if not is_identifier(name):
        raise PrototypeError(
            f"{where}: {_show(value)} cannot be a name. Names become C++ identifiers and file names, so use at "
            "most 100 ASCII letters, digits and underscores, and do not start with a digit."
        )
    if name in taken or name.startswith("__"):
        raise PrototypeError(
            f"{where}: `{name}` is reserved in C++ or in the generated code. Choose another name."
        )
    return name


def _objects(where: str, key: str, entry: dict[str, Any]) -> list[dict[str, Any]]:
    items = entry.get(key) or []
    if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
        raise PrototypeError(f'{where}: "{key}" must be a list of objects, like [{{"name": "x", ...}}].')
    if len(items) > MOST_ITEMS:
        raise PrototypeError(f'{where}: "{key}" has {len(items)} entries; the most is {MOST_ITEMS}.')
    return items


def _warn_of_keys(where: str, entry: dict[str, Any], known: tuple[str, ...], warn: Warn) -> None:
    for key in entry.keys() - known:
        if close := difflib.get_close_matches(key[:100].strip().lower(), known, n=1):
            raise PrototypeError(
                f'{where}: {_show(key)} is not a key of a prototype. Did you mean "{close[0]}"?'
            )
        warn(f"{where}: the key {_show(key)} is not used.")


def _column(
    where: str, key: str, entry: dict[str, Any], what: str, choices: dict[str, str]
) -> tuple[str, ...]:
    values = entry.get(key)
    if not values:
        raise PrototypeError(f'{where}: "{key}" is missing or empty.')
    values = values if isinstance(values, list) else [values]
    if len(values) > MOST_ITEMS:
        raise PrototypeError(f'{where}: "{key}" has {len(values)} entries; the most is {MOST_ITEMS}.')
    return tuple(_choice(where, what, value, choices) for value in values)


def _presence(where: str, entry: dict[str, Any], allowed: tuple[Presence, ...], warn: Warn) -> Presence:
    given = entry.get("param_type")
    for presence in allowed:
        if isinstance(given, str) and given.strip().lower() == presence:
            return presence
    warn(f'{where}: "param_type" is {_show(given)}, not one of {", ".join(allowed)}. It becomes required.')
    return "required"


def _tensor(where: str, entry: dict[str, Any], warn: Warn) -> Tensor:
    _warn_of_keys(where, entry, ("name", "param_type", "format", "type"), warn)
    name = _name(f'{where}, "name"', entry.get("name"), _TAKEN_BY_KERNEL | CPP_KEYWORDS)
    where = f"{where} `{name}`"
    types = _column(where, "type", entry, "a data type", _DTYPES)
    formats = _column(where, "format", entry, "a format", {name: name for name in FORMATS})
    if len(formats) == 1:
        formats *= len(types)
    elif len(types) == 1:
        types *= len(formats)
    elif len(types) != len(formats):
        raise PrototypeError(
            f"{where}: {len(types)} types but {len(formats)} formats. Give one format per type."
        )
    return Tensor(name, _presence(where, entry, get_args(Presence), warn), types, formats)


def _default(where: str, kind: AttributeKind, value: Any) -> AttributeValue:
    """Real prototypes often quote their defaults: "false", "1e-12", "{0, 1}"."""
    if kind == "string":
        if isinstance(value, str) and "\0" not in value and not re.search("[\ud800-\udfff]", value):
            return value
    else:
        items = value if kind.startswith("list_") else [value]
        if isinstance(items, str) or items == {}:
            items = [item.strip() for item in str(items).strip("[]{} ").split(",") if item.strip()]
        try:
            adapter: TypeAdapter[Any] = TypeAdapter(_ITEMS[kind.removeprefix("list_")])
            parsed: Any = adapter.validate_python(items)
            if "int" not in kind or all(-(2**63) <= item < 2**63 for item in parsed):
                return parsed if kind.startswith("list_") else parsed[0]  # type: ignore[no-any-return]
        except (ValidationError, OverflowError):
            pass
    raise PrototypeError(f'{where}: the "default_value" {_show(value)} is not a value of type {kind}.')


def _attribute(where: str, entry: dict[str, Any], warn: Warn) -> Attribute:
    _warn_of_keys(where, entry, ("name", "param_type", "type", "default_value"), warn)
    name = _name(f'{where}, "name"', entry.get("name"))
    where = f"{where} `{name}`"
    kind = _choice(where, "an attribute type that an aclnn interface can pass", entry.get("type"), _KINDS)
    given = entry.get("default_value")
    absent = given is None or (given == "" and kind != "string")
    return Attribute(
        name=name,
        kind=kind,
        required=_presence(where, entry, ("required", "optional"), warn) == "required",
        default=None if absent else _default(where, kind, given),
    )


def _check_together(where: str, prototype: Prototype, warn: Warn) -> None:
    if not prototype.outputs:
        if not prototype.inputs:
            raise PrototypeError(f'{where}: "input_desc" and "output_desc" are both missing or empty.')
        warn(f"{where} has no output, so its kernel can only change an input in place.")
    inputs = {tensor.name for tensor in prototype.inputs}
    separate = [tensor for tensor in prototype.outputs if tensor.name not in inputs]
    for group in ((*prototype.inputs, *separate), prototype.outputs, prototype.attributes):
        # DTYPE_X would stand for both x and X.
        names = [item.name.upper() for item in group]
        if twice := next((item.name for item in group if names.count(item.name.upper()) > 1), None):
            raise PrototypeError(f"{where}: the name `{twice}` is used twice.")
    first, *others = prototype.inputs + prototype.outputs
    for tensor in others:
        if len(tensor.dtypes) != len(first.dtypes):
            raise PrototypeError(
                f"{where}: `{first.name}` lists {len(first.dtypes)} types but `{tensor.name}` lists "
                f"{len(tensor.dtypes)}. The k-th entries of all tensors form one supported combination, so "
                "repeat a type where it stays the same."
            )


def read_entries(path: Path) -> dict[str, dict[str, Any]]:
    """The file's operators by name, not yet checked."""
    try:
        if path.stat().st_size > MOST_BYTES:
            raise PrototypeError(f"{path} is larger than {MOST_BYTES >> 20} MiB, too large for a prototype.")
        document = json.loads(path.read_bytes())
    except OSError as error:
        raise PrototypeError(f"Cannot read the prototype {path}: {error.strerror}.") from None
    except json.JSONDecodeError as error:
        raise PrototypeError(
            f"{path}:{error.lineno}:{error.colno}: not JSON ({error.msg}). JSON has no comments and no comma "
            "after the last item, and its quotes, commas and colons are the ASCII ones."
        ) from None
    except UnicodeDecodeError:
        raise PrototypeError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except (RecursionError, ValueError):
        raise PrototypeError(
            f"{path} nests too deeply, or holds too long a number, to be a prototype."
        ) from None
    entries = document if isinstance(document, list) else [document]
    if not entries or not all(isinstance(entry, dict) and "op" in entry for entry in entries):
        raise PrototypeError(f'{path} must hold a list of objects, each with the key "op" for its name.')
    named: dict[str, dict[str, Any]] = {}
    for entry in entries:
        name = _name(f'{path}, "op"', entry["op"], _TAKEN_BY_HOST | CPP_KEYWORDS)
        if named.setdefault(name, entry) != entry:
            raise PrototypeError(f"{path} describes `{name}` twice, in different ways. Keep one.")
    return named


def parse(name: str, entry: dict[str, Any], warn: Warn) -> Prototype:
    _warn_of_keys(name, entry, ("op", "language", "input_desc", "output_desc", "attr"), warn)
    if snake_case(name) in CPP_KEYWORDS | {"main", "half"}:
        raise PrototypeError(f"{name}: its kernel would be called `{snake_case(name)}`, which C++ reserves.")

    def each(key: str, label: str, read: Callable[[str, dict[str, Any], Warn], T]) -> tuple[T, ...]:
        items = _objects(name, key, entry)
        return tuple(read(f"{name}, {label} {index}", item, warn) for index, item in enumerate(items))

    prototype = Prototype(
        name,
        each("input_desc", "input", _tensor),
        each("output_desc", "output", _tensor),
        each("attr", "attribute", _attribute),
    )
    _check_together(name, prototype, warn)
    return prototype

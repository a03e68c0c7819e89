"""Reads the prototype JSON that msopgen takes. (ATC's JSON has the same keys and another meaning.)"""

import difflib
import json
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar, get_args

from pydantic import TypeAdapter, ValidationError

from ascendlab.emulator.custom_ops.codes import FORMATS
from ascendlab.emulator.custom_ops.definition import Attribute, AttributeKind, AttributeValue, Presence
from ascendlab.emulator.custom_ops.names import CPP_KEYWORDS, is_identifier, snake_case
from ascendlab.errors import AscendLabError
from ascendlab.language import listed, sentences, tr, translatable
from ascendlab.spec import dtypes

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
class PrototypeTensor:
    name: str
    presence: Presence
    dtypes: tuple[str, ...]
    formats: tuple[str, ...]


@dataclass(frozen=True)
class Prototype:
    name: str
    inputs: tuple[PrototypeTensor, ...]
    outputs: tuple[PrototypeTensor, ...]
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
    raise PrototypeError(
        sentences(
            tr("{where}: {value} is not {what}.", where=where, value=_show(value), what=what),
            tr("Did you mean {suggestion}?", suggestion=close[0]) if close else "",
            tr("Choose from {choices}.", choices=listed(choices, "")),
        )
    )


def _name(where: str, value: object, taken: Iterable[str] = ()) -> str:
    name = value.strip() if isinstance(value, str) else ""
    if not is_identifier(name):
        raise PrototypeError(
            tr(
                "{where}: {value} cannot be a name. Names become C++ identifiers and file names, "
                "so use at most 100 ASCII letters, digits and underscores, and do not start with a digit.",
                where=where,
                value=_show(value),
            )
        )
    if name in taken or name.startswith("__"):
        raise PrototypeError(
            tr(
                "{where}: `{name}` is reserved in C++ or in the generated code. Choose another name.",
                where=where,
                name=name,
            )
        )
    return name


def _objects(where: str, key: str, entry: dict[str, Any]) -> list[dict[str, Any]]:
    items = entry.get(key) or []
    if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
        raise PrototypeError(
            tr(
                '{where}: "{key}" must be a list of objects, like [{{"name": "x", ...}}].',
                where=where,
                key=key,
            )
        )
    if len(items) > MOST_ITEMS:
        raise PrototypeError(
            tr(
                '{where}: "{key}" has {count} entries; the most is {most}.',
                where=where,
                key=key,
                count=len(items),
                most=MOST_ITEMS,
            )
        )
    return items


def _warn_of_keys(where: str, entry: dict[str, Any], known: tuple[str, ...], warn: Warn) -> None:
    for key in entry.keys() - known:
        if close := difflib.get_close_matches(key[:100].strip().lower(), known, n=1):
            raise PrototypeError(
                tr(
                    '{where}: {key} is not a key of a prototype. Did you mean "{suggestion}"?',
                    where=where,
                    key=_show(key),
                    suggestion=close[0],
                )
            )
        warn(tr("{where}: the key {key} is not used.", where=where, key=_show(key)))


def _column(
    where: str, key: str, entry: dict[str, Any], what: str, choices: dict[str, str]
) -> tuple[str, ...]:
    values = entry.get(key)
    if not values:
        raise PrototypeError(tr('{where}: "{key}" is missing or empty.', where=where, key=key))
    values = values if isinstance(values, list) else [values]
    if len(values) > MOST_ITEMS:
        raise PrototypeError(
            tr(
                '{where}: "{key}" has {count} entries; the most is {most}.',
                where=where,
                key=key,
                count=len(values),
                most=MOST_ITEMS,
            )
        )
    return tuple(_choice(where, what, value, choices) for value in values)


def _presence(where: str, entry: dict[str, Any], allowed: tuple[Presence, ...], warn: Warn) -> Presence:
    given = entry.get("param_type")
    for presence in allowed:
        if isinstance(given, str) and given.strip().lower() == presence:
            return presence
    warn(
        tr(
            '{where}: "param_type" is {given}, not one of {allowed}. It becomes required.',
            where=where,
            given=_show(given),
            allowed=listed(allowed, ""),
        )
    )
    return "required"


def _tensor(where: str, entry: dict[str, Any], warn: Warn) -> PrototypeTensor:
    _warn_of_keys(where, entry, ("name", "param_type", "format", "type"), warn)
    name = _name(f'{where}, "name"', entry.get("name"), _TAKEN_BY_KERNEL | CPP_KEYWORDS)
    where = f"{where} `{name}`"
    types = _column(where, "type", entry, tr("a data type"), _DTYPES)
    formats = _column(where, "format", entry, tr("a format"), {name: name for name in FORMATS})
    if len(formats) == 1:
        formats *= len(types)
    elif len(types) == 1:
        types *= len(formats)
    elif len(types) != len(formats):
        raise PrototypeError(
            tr(
                "{where}: {types} types but {formats} formats. Give one format per type.",
                where=where,
                types=len(types),
                formats=len(formats),
            )
        )
    return PrototypeTensor(name, _presence(where, entry, get_args(Presence), warn), types, formats)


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
    raise PrototypeError(
        tr(
            '{where}: the "default_value" {value} is not a value of type {kind}.',
            where=where,
            value=_show(value),
            kind=kind,
        )
    )


def _attribute(where: str, entry: dict[str, Any], warn: Warn) -> Attribute:
    _warn_of_keys(where, entry, ("name", "param_type", "type", "default_value"), warn)
    name = _name(f'{where}, "name"', entry.get("name"))
    where = f"{where} `{name}`"
    kind = _choice(where, tr("an attribute type that an aclnn interface can pass"), entry.get("type"), _KINDS)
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
            raise PrototypeError(
                tr('{where}: "input_desc" and "output_desc" are both missing or empty.', where=where)
            )
        warn(tr("{where} has no output, so its kernel can only change an input in place.", where=where))
    inputs = {tensor.name for tensor in prototype.inputs}
    separate = [tensor for tensor in prototype.outputs if tensor.name not in inputs]
    for group in ((*prototype.inputs, *separate), prototype.outputs, prototype.attributes):
        # DTYPE_X would stand for both x and X.
        names = [item.name.upper() for item in group]
        if twice := next((item.name for item in group if names.count(item.name.upper()) > 1), None):
            raise PrototypeError(tr("{where}: the name `{twice}` is used twice.", where=where, twice=twice))
    first, *others = prototype.inputs + prototype.outputs
    for tensor in others:
        if len(tensor.dtypes) != len(first.dtypes):
            raise PrototypeError(
                tr(
                    "{where}: `{first}` lists {first_count} types but `{tensor}` lists {count}. "
                    "The k-th entries of all tensors form one supported combination, "
                    "so repeat a type where it stays the same.",
                    where=where,
                    first=first.name,
                    first_count=len(first.dtypes),
                    tensor=tensor.name,
                    count=len(tensor.dtypes),
                )
            )


def read_entries(path: Path) -> dict[str, dict[str, Any]]:
    """The file's operators by name, not yet checked."""
    try:
        if path.stat().st_size > MOST_BYTES:
            raise PrototypeError(
                tr(
                    "{path} is larger than {most} MiB, too large for a prototype.",
                    path=path,
                    most=MOST_BYTES >> 20,
                )
            )
        document = json.loads(path.read_bytes())
    except OSError as error:
        raise PrototypeError(
            tr("Cannot read the prototype {path}: {reason}.", path=path, reason=error.strerror)
        ) from None
    except json.JSONDecodeError as error:
        raise PrototypeError(
            tr(
                "{path}:{line}:{column}: not JSON ({reason}). JSON has no comments and no comma after the "
                "last item, and its quotes, commas and colons are the ASCII ones.",
                path=path,
                line=error.lineno,
                column=error.colno,
                reason=error.msg,
            )
        ) from None
    except UnicodeDecodeError:
        raise PrototypeError(tr("{path} is not UTF-8 text. Save it as UTF-8.", path=path)) from None
    except (RecursionError, ValueError):
        raise PrototypeError(
            tr("{path} nests too deeply, or holds too long a number, to be a prototype.", path=path)
        ) from None
    entries = document if isinstance(document, list) else [document]
    if not entries or not all(isinstance(entry, dict) and "op" in entry for entry in entries):
        raise PrototypeError(
            tr('{path} must hold a list of objects, each with the key "op" for its name.', path=path)
        )
    named: dict[str, dict[str, Any]] = {}
    for entry in entries:
        name = _name(f'{path}, "op"', entry["op"], _TAKEN_BY_HOST | CPP_KEYWORDS)
        if named.setdefault(name, entry) != entry:
            raise PrototypeError(
                tr("{path} describes `{name}` twice, in different ways. Keep one.", path=path, name=name)
            )
    return named


def parse(name: str, entry: dict[str, Any], warn: Warn) -> Prototype:
    _warn_of_keys(name, entry, ("op", "language", "input_desc", "output_desc", "attr"), warn)
    if snake_case(name) in CPP_KEYWORDS | {"main", "half"}:
        raise PrototypeError(
            tr(
                "{name}: its kernel would be called `{kernel}`, which C++ reserves.",
                name=name,
                kernel=snake_case(name),
            )
        )

    def each(key: str, label: str, read: Callable[[str, dict[str, Any], Warn], T]) -> tuple[T, ...]:
        items = _objects(name, key, entry)
        return tuple(
            read(tr(label, operator=name, index=index), item, warn) for index, item in enumerate(items)
        )

    prototype = Prototype(
        name,
        each("input_desc", translatable("{operator}, input {index}"), _tensor),
        each("output_desc", translatable("{operator}, output {index}"), _tensor),
        each("attr", translatable("{operator}, attribute {index}"), _attribute),
    )
    _check_together(name, prototype, warn)
    return prototype

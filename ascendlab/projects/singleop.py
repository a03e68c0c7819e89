"""ATC's single-operator JSON: from its entries to models, and the names of their files."""

import json
import math
import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import (
    BaseModel,
    BeforeValidator,
    Field,
    StrictBool,
    StrictFloat,
    StrictStr,
    TypeAdapter,
    ValidationError,
)

from ascendlab.emulator.builtin_ops.rules import Invalid
from ascendlab.emulator.runtime.models.ir import Incomplete
from ascendlab.emulator.runtime.models.lookup import UnknownOperator, checked_operator
from ascendlab.emulator.runtime.models.model import ANY_RANK, UNDEFINED, Attribute, Model, TensorSpec
from ascendlab.errors import AscendLabError
from ascendlab.files import read_source
from ascendlab.language import listed, sentences, tr, translatable
from ascendlab.spec import abi, dtypes
from ascendlab.spec.chips import Chip

LARGEST_JSON = 16 << 20
_MOST_ELEMENTS = 2**31 - 1
_MOST_DIMS = 25
_LONGEST_NAME = 128

TYPE_CODES = {dtype.name: dtype.code for dtype in dtypes.DTYPES if dtype is not dtypes.FLOAT64} | {
    "float": dtypes.FLOAT32.code,
    "double": dtypes.FLOAT64.code,
    "int4": abi.CONSTANTS["ACL_INT4"],
    "uint1": abi.CONSTANTS["ACL_UINT1"],
    "undefined": UNDEFINED,
}
_ATTRIBUTE_TYPE_CODES = {f"DT_{name.upper()}": code for name, code in TYPE_CODES.items()}
_ONLY_IN_THE_MANUAL = dict.fromkeys(("fp16", "half"), "float16")
"""ATC's manual lists these names, and its parser's last check does not know them."""
_NEAR_MISSES = {"fp32": "float32", "bf16": "bfloat16", "float64": "double", "fp64": "double", "int": "int32"}
_FORMAT_CODES = {abi.format_name(code).lower(): code for code in abi.ENUMS["aclFormat"].values()} | {
    "reserved": UNDEFINED
}
# In a file's name, an unused input has the graph engine's own codes.
_UNDEFINED_TYPE_IN_NAME, _RESERVED_FORMAT_IN_NAME = 28, 40


def _whole(number: object) -> object:
    return int(number) if isinstance(number, float) and number.is_integer() else number


_Strict64 = Annotated[int, Field(strict=True, ge=-(2**63), lt=2**63)]
Int64 = Annotated[_Strict64, BeforeValidator(_whole)]
_PLAIN_VALUES: dict[str, Any] = {"bool": StrictBool, "int": Int64, "float": StrictFloat, "string": StrictStr}
_ATTRIBUTE_VALUES: dict[str, Any] = (
    _PLAIN_VALUES
    | {f"list_{name}": list[kind] for name, kind in _PLAIN_VALUES.items()}  # type: ignore[valid-type]
    | {"list_list_int": list[list[Int64]], "data_type": StrictStr | _Strict64}
)


COMPLAINTS = (
    translatable("input should be a valid string"),
    translatable("input should be a valid list"),
    translatable("input should be a valid integer"),
    translatable("input should be a valid boolean"),
)
"""Pydantic's usual ones, listed for the catalogue. Its others stay in English."""


class AtcError(AscendLabError):
    """What `atc` refuses, under the `code` that CANN's gives it."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(f"{code}: {message}")
        self.code, self.message = code, message


class _TensorEntry(BaseModel):
    format: StrictStr
    type: StrictStr
    shape: Annotated[list[Int64], Field(max_length=_MOST_DIMS)]
    shape_range: list[list[Int64]] = []
    is_const: StrictBool = False
    origin_shape: list[Int64] = []
    const_value: list[StrictBool | _Strict64 | StrictFloat] = []


class _Attribute(BaseModel):
    name: StrictStr
    type: StrictStr
    value: Any = None


class _Entry(BaseModel):
    op: StrictStr
    name: StrictStr = ""
    input_desc: list[_TensorEntry] = []
    output_desc: list[_TensorEntry] = []
    attr: list[_Attribute] = []


@dataclass(frozen=True)
class Converted:
    file_name: str
    model: Model
    warnings: tuple[str, ...]


def read_entries(path: Path) -> list[Any]:
    if not path.exists():
        raise AtcError("E10023", tr("The --singleop file {path} does not exist.", path=path))
    try:
        if not path.is_file() or path.stat().st_size > LARGEST_JSON:
            raise OSError(tr("it is not a file of at most {most} MiB", most=LARGEST_JSON >> 20))
        entries = json.loads(read_source(path))
    except OSError as error:
        raise AtcError(
            "E10024", tr("The --singleop file {path} cannot be opened: {error}.", path=path, error=error)
        ) from None
    except (ValueError, RecursionError) as error:
        reason = tr("it is nested too deeply") if isinstance(error, RecursionError) else error
        raise AtcError(
            "E10025", tr("{path} is not valid JSON in UTF-8: {reason}.", path=path, reason=reason)
        ) from None
    if not isinstance(entries, list) or not entries:
        raise AtcError(
            "E10032", tr("{path} must hold a list with an object for each operator: [{{...}}].", path=path)
        )
    return entries


def _plain_name(name: str) -> str:
    """The name in TYPE_CODES that a wrong one was probably meant to be."""
    key = name.lower().removeprefix("dt_").removeprefix("acl_")
    return (_NEAR_MISSES | _ONLY_IN_THE_MANUAL).get(key, key)


def _unknown_type(code: str, name: object, where: str, meant: str, known: Collection[str]) -> AtcError:
    hint = (
        tr("Write {suggestion}.", suggestion=meant)
        if meant in known
        else tr("The types are {types}.", types=listed(known))
    )
    message = tr("{where} has the type {name!r}, which ATC does not know.", where=where, name=name)
    return AtcError(code, sentences(message, hint))


def _type_code(name: str, where: str) -> int:
    """A tensor's type, which has no DT_ in front and may be in either case."""
    if (key := _ONLY_IN_THE_MANUAL.get(name.lower(), name.lower())) not in TYPE_CODES:
        raise _unknown_type("E10027", name, where, _plain_name(name), TYPE_CODES)
    return TYPE_CODES[key]


def _attribute_type_code(value: str | int, where: str) -> int:
    """An attribute's, which is a code or the graph engine's exact name."""
    code = _ATTRIBUTE_TYPE_CODES.get(value) if isinstance(value, str) else value
    if code is None or code not in TYPE_CODES.values():
        meant = f"DT_{_plain_name(str(value)).upper()}"
        raise _unknown_type("E10030", value, where, meant, _ATTRIBUTE_TYPE_CODES)
    return code


def _ranges(tensor: _TensorEntry, where: str) -> tuple[tuple[int, int], ...]:
    shape, ranges = tensor.shape, tensor.shape_range
    if min(shape, default=0) < -1 and tuple(shape) != ANY_RANK:
        raise AtcError(
            "E13014",
            tr(
                "{where} has the shape {shape}. A size is 0 or more, or -1 with a shape_range.",
                where=where,
                shape=shape,
            ),
        )
    if len(ranges) != shape.count(-1):
        message = tr(
            "{where} has {count} sizes of -1 and {ranges} in shape_range. Each -1 needs one.",
            where=where,
            count=shape.count(-1),
            ranges=len(ranges),
        )
        raise AtcError("E13014", message)
    for pair in ranges:
        if len(pair) != 2 or pair[0] < 0 or pair[1] < pair[0] and pair[1] != -1:
            raise AtcError(
                "E13014",
                tr(
                    "{where} has the range {pair}. Write [lowest, highest], with -1 for no limit.",
                    where=where,
                    pair=pair,
                ),
            )
    if math.prod(dim for dim in shape if dim >= 0) > _MOST_ELEMENTS:
        raise AtcError(
            "E13014",
            tr(
                "{where} has the shape {shape}, with more than {most} elements.",
                where=where,
                shape=shape,
                most=_MOST_ELEMENTS,
            ),
        )
    return tuple((low, high) for low, high in ranges)


def _spec(tensor: _TensorEntry, where: str) -> TensorSpec:
    code, constant = _type_code(tensor.type, where), None
    if tensor.format.lower() not in _FORMAT_CODES:
        raise AtcError(
            "E10027",
            tr(
                "{where} has the format {format!r}, which ATC does not know. Try ND.",
                where=where,
                format=tensor.format,
            ),
        )
    if (code == UNDEFINED) != (_FORMAT_CODES[tensor.format.lower()] == UNDEFINED):
        raise AtcError(
            "E10027",
            tr("{where} needs a type and a format, or else UNDEFINED and RESERVED together.", where=where),
        )
    if tensor.origin_shape not in ([], tensor.shape):
        raise AtcError(
            "EZ3002",
            tr(
                "{where} has an origin_shape that is not its shape. Converting between formats is not emulated.",
                where=where,
            ),
        )
    ranges = _ranges(tensor, where)
    if tensor.is_const:
        if len(tensor.const_value) != math.prod(tensor.shape) or not dtypes.from_code(code).size:
            count = len(tensor.const_value)
            raise AtcError(
                "E13014",
                tr(
                    "{where} is a constant of shape {shape}, with {count} in const_value.",
                    where=where,
                    shape=tensor.shape,
                    count=count,
                ),
            )
        with np.errstate(all="ignore"):
            constant = dtypes.cast(np.array(tensor.const_value), dtypes.from_code(code)).tobytes().hex()
    return TensorSpec(code, _FORMAT_CODES[tensor.format.lower()], tuple(tensor.shape), ranges, constant)


def _attribute(attribute: _Attribute, where: str) -> Attribute:
    if not attribute.name:
        raise AtcError("E10029", tr("{where} has an empty name.", where=where))
    where, kind = f"{where} ({attribute.name})", attribute.type
    if kind not in _ATTRIBUTE_VALUES:
        raise AtcError(
            "E13006",
            tr(
                "{where} has the type {kind!r}. The types are {types}.",
                where=where,
                kind=kind,
                types=listed(_ATTRIBUTE_VALUES),
            ),
        )
    try:
        value = TypeAdapter(_ATTRIBUTE_VALUES[kind]).validate_python(attribute.value)
    except ValidationError:
        raise AtcError(
            "E10030",
            tr(
                "{where} has no value of type {kind}: it has {value!r:.80}.",
                where=where,
                kind=kind,
                value=attribute.value,
            ),
        ) from None
    if kind.endswith("float"):
        with np.errstate(all="ignore"):
            value = np.array(value, np.float32).tolist()
    return Attribute(kind, _attribute_type_code(value, where) if kind == "data_type" else value)


def _file_name(index: int, entry: _Entry, model: Model) -> str:
    if re.fullmatch(r"[a-zA-Z0-9._-]+", entry.name):
        return f"{entry.name[:_LONGEST_NAME]}.om"
    parts: list[object] = [index, model.op]
    for spec in model.inputs + model.outputs:
        parts.append(_UNDEFINED_TYPE_IN_NAME if spec.absent else spec.dtype)
        parts += [_RESERVED_FORMAT_IN_NAME if spec.format == UNDEFINED else spec.format, *spec.shape]
    return "_".join(map(str, parts))[:_LONGEST_NAME] + ".om"


def _parse(index: int, fields: Any) -> _Entry:
    try:
        return _Entry.model_validate(fields)
    except ValidationError as errors:
        error = errors.errors()[0]
    where = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in error["loc"][:4]).lstrip(
        "."
    )
    if error["type"] == "missing":
        problem = translatable("Entry {index}: {key} is missing.")
    elif error["type"] != "model_type":
        problem = translatable("Entry {index}: {key} is {value!r:.80}: {reason}.")
    elif where:
        problem = translatable("Entry {index}: {key} is {value!r:.80}, and should be an object.")
    else:
        problem = translatable("Entry {index}: it is {value!r:.80}, and should be an object.")
    message = tr(problem, index=index, key=where, value=error["input"], reason=tr(error["msg"].lower()))
    lists = where.endswith(("type", "format")) and isinstance(error["input"], list)
    hint = tr("Lists of types belong in msopgen's prototype JSON; a model has one type.") if lists else ""
    raise AtcError("E10032", sentences(message, hint))


def convert(index: int, fields: Any, chip: Chip) -> Converted:
    """The model for the entry at `index` of a JSON list."""
    entry = _parse(index, fields)
    if not entry.op:
        raise AtcError("E10026", tr("Entry {index} has an empty op.", index=index))
    where = tr("Entry {index} ({op:.80})", index=index, op=entry.op)

    def item(key: str, position: int) -> str:
        return tr("{entry}: {item}", entry=where, item=f"{key}[{position}]")

    model = Model(
        entry.op,
        chip.name,
        tuple(_spec(tensor, item("input_desc", i)) for i, tensor in enumerate(entry.input_desc)),
        tuple(_spec(tensor, item("output_desc", i)) for i, tensor in enumerate(entry.output_desc)),
        {attr.name: _attribute(attr, item("attr", i)) for i, attr in enumerate(entry.attr)},
    )
    try:
        checked_operator(model)
    except Invalid as invalid:
        code = {UnknownOperator: "EZ3003", Incomplete: "E13014"}.get(type(invalid), "EZ3002")
        message = tr("{where}: {reason}.", where=where, reason=invalid.message)
        hint = tr("Hint: {help}", help=invalid.help) if invalid.help else ""
        raise AtcError(code, sentences(message, hint)) from None
    doubtful = {one.type.lower() for one in entry.input_desc + entry.output_desc} & _ONLY_IN_THE_MANUAL.keys()
    warnings = (
        tr(
            "Warning: ATC's manual lists the type {name}, but its parser refuses it. Write float16.",
            name=name,
        )
        for name in sorted(doubtful)
    )
    return Converted(_file_name(index, entry, model), model, tuple(warnings))

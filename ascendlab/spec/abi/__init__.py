"""The one table of C prototypes, enums and status codes, and what its types are in ctypes."""

import ctypes
import re
from pathlib import Path
from typing import Any

from ascendlab.emulator.builtin_ops import OPERATORS
from ascendlab.spec.abi.declarations import Function as Function
from ascendlab.spec.abi.declarations import Header as Header
from ascendlab.spec.abi.declarations import Parameter as Parameter
from ascendlab.spec.abi.declarations import parse

_OPERATOR_SECTIONS = "".join(
    f"[{operator.header_path} libopapi.so]\ninclude aclnnop/aclnn_util.h;{''.join(operator.prototypes)}\n"
    for operator in OPERATORS.values()
)
HEADERS = parse(Path(__file__).with_name("table.txt").read_text(encoding="utf-8") + _OPERATOR_SECTIONS)
EMULATOR_HEADER = "ascendlab/emulator.h"
RELEASE, RELEASE_NUMBER = "9.0.0-emulated", 90_000_000
"""The CANN that this table follows."""

FUNCTIONS = {function.name: function for header in HEADERS.values() for function in header.functions}
STRUCTS = {name for header in HEADERS.values() for name in header.structs}
RECORDS = {
    name for h in HEADERS.values() for name in re.findall(r"typedef struct (\w+) \{", "".join(h.verbatim))
}
"""The structs that have fields. `STRUCTS` are opaque."""
ENUMS = {name: members for header in HEADERS.values() for name, members in header.enums.items()}
TYPEDEFS = {name: meaning for header in HEADERS.values() for name, meaning in header.typedefs.items()}
CALLBACKS = {one.name: one for header in HEADERS.values() for one in header.callbacks}
TYPEDEFS |= dict.fromkeys(CALLBACKS, "void*") | {"aclDimRange": "int64_t"}
_NAMED = {name: value for h in HEADERS.values() for name, value in (h.constants | h.defines).items()}
CONSTANTS = _NAMED | {name: value for members in ENUMS.values() for name, value in members.items()}

_STATUS_NAMES = {value: name for name, value in _NAMED.items() if "_ERR" in name} | {0: "ACL_SUCCESS"}
_FORMAT_NAMES = {v: k.removeprefix("ACL_").removeprefix("FORMAT_") for k, v in ENUMS["aclFormat"].items()}


def describe_status(status: int) -> str:
    """A status with its name, such as "161002 (ACLNN_ERR_PARAM_INVALID)"."""
    return f"{status} ({_STATUS_NAMES[status]})" if status in _STATUS_NAMES else str(status)


def format_name(code: int) -> str:
    """An `aclFormat` without its prefix, such as "ND"."""
    return _FORMAT_NAMES.get(code) or f"aclFormat {code}"


def format_code(name: str) -> int:
    return next((code for code, known in _FORMAT_NAMES.items() if known == name), -1)


def _plain(c_type: str) -> str:
    words = " ".join(word for word in c_type.replace("*", " * ").split() if word != "const")
    name, star, rest = words.replace(" *", "*").partition("*")
    return TYPEDEFS.get(name, name) + star + rest


def pointee(c_type: str) -> str | None:
    """What a pointer type points at, without const or typedefs; None if it is no pointer."""
    plain = _plain(c_type)
    return plain[:-1] if plain.endswith("*") else None


def ctype(c_type: str) -> Any:
    """How ctypes passes a value of this type. Every pointer is a `c_void_p`, and `void` is None."""
    plain = _plain(c_type)
    if plain.endswith("*"):
        return ctypes.c_void_p
    if plain in ENUMS:
        return ctypes.c_int
    return (
        None
        if plain == "void"
        else getattr(ctypes, f"c_{plain if plain == 'size_t' else plain.removesuffix('_t')}")
    )

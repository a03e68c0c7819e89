"""Fills the templates of projects and packages. Values are quoted by the filters here, never by hand."""

import math
import shlex
from functools import cache
from typing import Any

import jinja2

from ascendlab.emulator.custom_ops.codes import ge_name
from ascendlab.emulator.custom_ops.names import snake_case


def cpp_literal(value: object) -> str:
    if isinstance(value, tuple):
        return "{" + ", ".join(map(cpp_literal, value)) + "}"
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and not math.isfinite(value):
        return "NAN" if math.isnan(value) else "-INFINITY" if value < 0 else "INFINITY"
    if isinstance(value, str):
        escaped = (
            char
            if char.isprintable() and char not in '"\\?'
            else "".join(f"\\{byte:03o}" for byte in char.encode())
            for char in value
        )
        return f'"{"".join(escaped)}"'
    return "INT64_MIN" if value == -(2**63) and isinstance(value, int) else repr(value)


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("ascendlab.projects"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        comment_start_string="{##",  # Shell has ${#name}.
    )
    environment.filters |= {
        "cpp": cpp_literal,
        "shell": lambda text: shlex.quote(str(text)),
        "snake": snake_case,
        "ge_dtype": lambda name: f"ge::{ge_name(name)}",
        "ge_format": lambda name: f"ge::FORMAT_{name}",
    }
    return environment


def render(template: str, **values: Any) -> str:
    return _environment().get_template(f"{template}.j2").render(values)

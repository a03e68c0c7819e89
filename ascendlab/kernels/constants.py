"""Gives a source's named constants other values, leaving every line where it was."""

import re
from collections.abc import Mapping
from dataclasses import replace

from ascendlab.compiler.sources import Source
from ascendlab.compiler.text import mask
from ascendlab.errors import ArgumentError
from ascendlab.language import tr


def _value_spans(code: str, name: str) -> list[tuple[int, int]]:
    macro = rf"^[ \t]*#[ \t]*define[ \t]+{name}(?![\w(])((?:\\\n|.)*)"
    spans = [match.span(1) for match in re.finditer(macro, code, re.MULTILINE)]
    for match in re.finditer(rf"\b{name}\s*=(?!=)", code):
        declaration = code[max(code.rfind(mark, 0, match.start()) for mark in ";{}") + 1 : match.start()]
        if re.search(r"\bconst(expr)?\b", declaration) and declaration.count("(") == declaration.count(")"):
            depth = 0
            for mark in re.compile(r"[(){}\[\],;]").finditer(code, match.end()):
                depth += (mark[0] in "({[") - (mark[0] in ")}]")
                if depth == 0 and mark[0] in ",;":
                    spans.append((match.end(), mark.start()))
                    break
    return spans


def with_constants(
    source: Source, defines: tuple[str, ...], values: Mapping[str, str]
) -> tuple[Source, tuple[str, ...]]:
    """The source and its `-D` macros, with each name set to that C++ text."""
    text = source.text
    for name, value in values.items():
        others = tuple(define for define in defines if define.partition("=")[0] != name)
        if others != defines:
            defines = (*others, f"{name}={value}")
            continue
        code = mask(text)
        if not (spans := _value_spans(code, re.escape(name))):
            raise ArgumentError(
                tr(
                    "{source} has no constant `{name}`. It must be a `constexpr`, a `const` or a "
                    "`#define` in that source itself and not in a header, or a macro given with -D.",
                    source=source.name,
                    name=name,
                )
            )
        for start, end in sorted(spans, reverse=True):
            end = start + len(code[start:end].rstrip(" "))  # A comment after a macro stays.
            text = f"{text[:start]} {value}" + "\n" * text.count("\n", start, end) + text[end:]
    return (source if text == source.text else replace(source, text=text, is_file=False)), defines

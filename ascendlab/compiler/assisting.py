"""Asks the front end what an editor wants to know of a source."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from ascendlab.compiler.core_variants import FOR_CUBE, FOR_VECTOR
from ascendlab.compiler.front_end import process
from ascendlab.compiler.front_end.facts import Candidate, Declaration
from ascendlab.compiler.objects import clang_options, headers_for_clang
from ascendlab.compiler.sources import Source
from ascendlab.compiler.text import mask
from ascendlab.compiler.units import preprocess
from ascendlab.spec.chips import Chip

_MARKER = "ascendlab_cursor_"
_TENSOR_API = ("kernel_operator.h",)


def candidates(source: Source, start: int, end: int, chip: Chip, options: Sequence[str]) -> list[Candidate]:
    """The names that may replace the word from `start` to `end`, and that begin with it."""
    code = mask(source.text)
    closing = ")" * (
        code.count("(") - code.count(")")
    )  # The preprocessor stops at a macro that is left open.
    marked = replace(source, text=f"{source.text[:start]}{_MARKER}{closing}{source.text[end:]}")
    for macros in ((), FOR_VECTOR, FOR_CUBE):  # The word may be in code for one kind of core.
        unit = preprocess(marked, chip, [*options, *macros], device=True)
        if _MARKER in unit.body.text:
            request = unit.body.parts, str(headers_for_clang(unit)), clang_options(unit)
            return list(process.ask("assisting.candidates", *request, _MARKER, source.text[start:end]))
    return []


@cache
def declarations(chip: Chip, headers: tuple[str, ...] = _TENSOR_API) -> dict[str, list[Declaration]]:
    text = "".join(
        f'#include "{one}"\n' for one in (*headers, *["lib/matmul_intf.h"] * (headers == _TENSOR_API))
    )
    unit = preprocess(Source.from_text(text), chip, [], device=True)
    return dict(process.ask("assisting.declarations", str(headers_for_clang(unit)), clang_options(unit)))

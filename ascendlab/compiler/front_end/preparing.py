"""Edits that come before clang reads the source: above all of `<<<>>>`, which C++ cannot parse."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from ascendlab.compiler.preprocessed import Edit, Preprocessed
from ascendlab.compiler.text import closing, split_commas

_LAUNCH = re.compile(r"(?P<operator>\boperator\s*)?<<<")
_LAUNCH_PART = re.compile(r">>>\s*(?=\()|[({\[;]")
_OLD_KEYWORD = re.compile(r"(?<![\w\])])\[\s*(?P<host>host\s*,\s*)?aicore\s*\](?=\s*(?!mutable\b)[A-Za-z_])")
_EXTERN = re.compile(r"\bextern\s*(000)")  # Its string is masked.
_NEEDS_NO_SPACE = re.compile(r"\s*(?:\{|0\s*$|__null\s*$)")


@dataclass(frozen=True)
class Launch:
    callee_end: int
    edits: tuple[Edit, ...]
    """`k<<<a, b, c>>>(x)` becomes `k(x), submit(a, b, c)`; see `ascendlab/launch.h`."""
    edits_for_clang: tuple[Edit, ...]
    """The host's pointers become `__gm__`, as they do in a launch."""
    values: tuple[str, ...]
    """What stands between its brackets."""


def site(source: Preprocessed, offset: int) -> str:
    return f"::ascendlab::Site::here(__builtin_FILE(), {source.location(offset)[1]})"


def _as_global(code: str, opening: int, end: int) -> Iterator[Edit]:
    for start, stop in split_commas(code, opening + 1, end, in_types=True):
        if not _NEEDS_NO_SPACE.match(code, start, stop):
            stop = start + len(code[start:stop].rstrip().removesuffix("..."))
            yield from (Edit(start, start, "::ascendlab::as_global("), Edit(stop, stop, ")"))


def find_launches(source: Preprocessed, *, simt: bool = False) -> Iterator[Launch]:
    """What is malformed is left to the compiler."""
    code, done, after = source.own_code, 0, 0
    for launch in _LAUNCH.finditer(code):
        if launch["operator"] or launch.start() < done:
            continue
        part = _LAUNCH_PART.search(code, launch.end())
        while part and part[0] in "({[" and (inner := closing(code, part.start())) >= 0:
            part = _LAUNCH_PART.search(code, inner + 1)
        if not part or not part[0].startswith(">") or (end := closing(code, part.end())) < 0:
            done = part.end() if part and part[0] == ";" else len(code)
            continue
        configuration = source.one_line(launch.end(), part.start())
        function = "::ascendlab::simt::submit" if simt else "::ascendlab::submit"
        submit = f", static_cast<void>({function}({site(source, launch.start())}, {configuration}))"
        yield Launch(
            after + len(code[after : launch.start()].rstrip()),
            (source.replacement(launch.start(), part.start() + 3), Edit(end + 1, end + 1, submit)),
            () if simt else tuple(_as_global(code, part.end(), end)),
            tuple(
                code[a:b].strip() for a, b in split_commas(code, launch.end(), part.start(), in_types=True)
            ),
        )
        done = after = end


def old_keywords(source: Preprocessed) -> list[Edit]:
    """Older samples define `__aicore__` themselves."""
    return [
        source.replacement(*one.span(), "__host__ " * bool(one["host"]) + "__aicore__ ")
        for one in _OLD_KEYWORD.finditer(source.own_code)
    ]


def without_c_linkage(source: Preprocessed) -> list[Edit]:
    """For clang, which would otherwise drop a kernel that has the name of a C function."""
    strings = (one for one in _EXTERN.finditer(source.own_code) if source.text[slice(*one.span(1))] == '"C"')
    return [Edit(one.end() - 1, one.end() - 1, "++") for one in strings]

"""Preprocessed C++, prepared for scanning with regular expressions and for edits that keep every line."""

import codecs
import os
import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property

_MARKER = re.compile(r'^# (\d+) "(.*)"((?: \d)*)$', re.MULTILINE)
_NOT_CODE = re.compile(
    r"""^\#.*$
      | \b(?:u8|[uUL])?R"(?P<fence>[^\s()\\]{0,16})\((?s:.*?)\)(?P=fence)"
      | "(?:[^"\\\n]|\\.)*"
      | (?<![\w.])\d[\w.]*(?:'\w[\w.]*)+
      | '(?:[^'\\\n]|\\.)*'""",
    re.MULTILINE | re.VERBOSE,
)
_BRACKET = re.compile(r"[(){}\[\]]")


def _blank(match: re.Match[str]) -> str:
    """Literals become a run of 0 and directives a run of spaces, so that nothing in them looks like code."""
    return re.sub(r"[^\n]", " " if match[0][0] == "#" else "0", match[0])


def _file_name(quoted: str) -> str:
    return os.fsdecode(codecs.escape_decode(os.fsencode(quoted))[0])


def mask(code: str) -> str:
    return _NOT_CODE.sub(_blank, code)


def closing(masked: str, opening: int) -> int:
    """The index of the bracket that closes the one at `opening`; -1 if none does."""
    depth = 0
    for bracket in _BRACKET.finditer(masked, opening):
        depth += 1 if bracket[0] in "({[" else -1
        if depth == 0:
            return bracket.start()
    return -1


def split_commas(masked: str, start: int, end: int, *, in_types: bool) -> Iterator[tuple[int, int]]:
    """The spans between the commas that no bracket encloses. Among types, < and > are brackets too."""
    depth = 0
    for mark in re.compile(r"[(){}\[\],<>]" if in_types else r"[(){}\[\],]").finditer(masked, start, end):
        if mark[0] != ",":
            depth += 1 if mark[0] in "({[<" else -1
        elif depth == 0:
            yield start, mark.start()
            start = mark.end()
    if masked[start:end].strip():
        yield start, end


class Preprocessed:
    def __init__(self, text: str) -> None:
        self.text = text
        self._markers = list(_MARKER.finditer(text))
        self._starts = [marker.end() + 1 for marker in self._markers]
        self._edits: list[tuple[int, int, int, str]] = []

    @cached_property
    def code(self) -> str:
        """The text with the same length, but only the learner's own code left in it."""
        system = {marker[2] for marker in self._markers if " 1 3" in marker[3]}
        pieces, done = [], 0
        ends = [*(marker.start() for marker in self._markers[1:]), len(self.text)]
        for marker, start, end in zip(self._markers, self._starts, ends, strict=False):
            if marker[2] not in system and start < end:
                pieces += [" " * (start - done), mask(self.text[start:end])]
                done = end
        return "".join(pieces)

    @property
    def files(self) -> set[str]:
        return {_file_name(name) for name in {marker[2] for marker in self._markers}}

    def location(self, index: int) -> tuple[str, int]:
        number = bisect_right(self._starts, index) - 1
        marker = self._markers[number]
        return _file_name(marker[2]), int(marker[1]) + self.text.count("\n", self._starts[number], index)

    def one_line(self, start: int, end: int) -> str:
        return " ".join(line for line in self.text[start:end].split("\n") if not line.startswith("#"))

    def insert(self, index: int, code: str) -> None:
        self.replace(index, index, code)

    def replace(self, start: int, end: int, code: str = "") -> None:
        """Put one line of `code` in place of a span, whose line breaks and line markers stay."""
        breaks = re.findall(r"\n(?:#.*)?", self.text[start:end])
        self._edits.append((start, end, len(self._edits), code + "".join(breaks)))

    def edited(self) -> str:
        pieces, done = [], 0
        for start, end, _, code in sorted(self._edits):
            if start >= done:  # An edit inside a replaced span has gone with it.
                pieces += [self.text[done:start], code]
                done = end
        return "".join([*pieces, self.text[done:]])

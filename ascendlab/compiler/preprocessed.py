"""Preprocessed C++, prepared for scanning with regular expressions and for edits that keep every line."""

import codecs
import os
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cached_property

_MARKER = re.compile(r'^# (\d+) "(.*)"((?: \d)*)$', re.MULTILINE)
_NOT_CODE = re.compile(
    r"""(?P<blank>^\#.*$ | //.* | /\*(?s:.*?)(?:\*/|\Z))
      | \b(?:u8|[uUL])?R"(?P<fence>[^\s()\\]{0,16})\((?s:.*?)(?:\)(?P=fence)"|\Z)
      | "[^"\\\n]*(?:\\.[^"\\\n]*)*"
      | (?<![\w.])\.?\d[\w.]*(?:'\w[\w.]*)+
      | '[^'\\\n]*(?:\\.[^'\\\n]*)*'""",
    re.MULTILINE | re.VERBOSE,
)
_ESCAPED_LETTER = re.compile(rf"{_NOT_CODE.pattern} | \\U(?P<letter>[0-9a-f]{{8}})", _NOT_CODE.flags)
_BRACKET = re.compile(r"[(){}\[\]]")
_SEPARATOR = re.compile(r"[(){}\[\],]")
_SEPARATOR_OF_TYPES = re.compile(r"<[<=]|[->]=|->|[(){}\[\],<>]")


def _blank(match: re.Match[str]) -> str:
    """Literals become a run of 0, and directives and comments one of spaces, so that none looks like code."""
    return re.sub(r"[^\n]", " " if match["blank"] else "0", match[0])


def _with_letters(text: str) -> str:
    """g++ spells the letters of a name that are not ASCII as escapes."""
    if "\\U" not in text:
        return text
    return _ESCAPED_LETTER.sub(lambda one: chr(int(one["letter"], 16)) if one["letter"] else one[0], text)


def _line_markers(text: str) -> list[re.Match[str]]:
    if not re.search(r'R"[^\s()\\"]{0,16}\(', text):
        return list(_MARKER.finditer(text))
    # A line of a raw string may look like one.
    lines = (_MARKER.match(text, one.start()) for one in _NOT_CODE.finditer(text) if one["blank"])
    return list(filter(None, lines))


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
    """The spans between the commas that no bracket encloses. Among types, a < that a > closes is one too."""
    commas: list[int] = []
    opened: list[tuple[str, int]] = []  # Each open bracket, and how many commas came before it.
    for mark in (_SEPARATOR_OF_TYPES if in_types else _SEPARATOR).finditer(masked, start, end):
        if mark[0] == ",":
            commas.append(mark.start())
        elif mark[0] in ("(", "{", "[", "<"):
            opened.append((mark[0], len(commas)))
        elif mark[0] in (")", "}", "]", ">"):
            while mark[0] != ">" and opened and opened[-1][0] == "<":
                opened.pop()
            if opened and (mark[0] != ">" or opened[-1][0] == "<"):
                del commas[opened.pop()[1] :]
    for comma in commas[: next((before for bracket, before in opened if bracket != "<"), None)]:
        yield start, comma
        start = comma + 1
    if masked[start:end].strip():
        yield start, end


class Preprocessed:
    def __init__(self, text: str) -> None:
        self.text = _with_letters(text)
        self._markers = _line_markers(self.text)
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

    @cached_property
    def start(self) -> int:
        """Where the learner's code begins. The blanked headers before it are most of the text."""
        return len(self.code) - len(self.code.lstrip())

    @cached_property
    def _pairs(self) -> dict[int, int]:
        pairs, opened = {}, []
        for bracket in _BRACKET.finditer(self.code, self.start):
            if bracket[0] in "({[":
                opened.append(bracket.start())
            elif opened:
                pairs[opened.pop()] = bracket.start()
        return pairs

    @cached_property
    def _breaks(self) -> list[int]:
        return [one.start() for one in re.finditer("\n", self.code)]

    def closing(self, opening: int) -> int:
        """As the function `closing`, for `code`."""
        return self._pairs.get(opening, -1)

    @property
    def files(self) -> set[str]:
        return {_file_name(name) for name in {marker[2] for marker in self._markers}}

    def location(self, index: int) -> tuple[str, int]:
        number = bisect_right(self._starts, index) - 1
        marker = self._markers[number]
        below = bisect_left(self._breaks, index) - bisect_left(self._breaks, self._starts[number])
        return _file_name(marker[2]), int(marker[1]) + below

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

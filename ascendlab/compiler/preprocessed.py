"""Preprocessed C++: which file each part came from, and edits that keep every line.

The text has one character for each byte, since clang counts offsets in bytes.
"""

import codecs
import os
import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Literal, NamedTuple

from ascendlab.compiler.text import mask

BYTES = "latin-1"
_MARKER = re.compile(r'#(?<![^\n]#) (\d+) "(.*)"((?: \d)*)\n')  # Ten times as fast as with a ^.
_WIDEST_INDENT = 200  # A macro may put any number of declarations on one line.
_NOT_BLANK = re.compile(r"\S")
# In place of these headers of ours, clang reads what the device's compiler has.
_AS_ON_A_DEVICE = {
    "narrow_floats.h": "using half = _Float16; using bfloat16_t = __bf16;\n",
    "simt/short_vector_class.h": "namespace ascendlab { template <typename T, int N> "
    "using ShortVector = T __attribute__((ext_vector_type(N))); }\n",
    "wide.h": "namespace ascendlab { template <typename Field> using Wide = Field; }\n",
}

Origin = Literal["learner", "library", "standard"]


class Part(NamedTuple):
    """Text from one file, as it stands between two line markers."""

    origin: Origin
    file: str
    line: int
    marker: str
    text: str
    for_clang: str | None
    """What clang reads instead. The standard headers expand differently for each compiler."""


class Edit(NamedTuple):
    start: int
    end: int
    text: str


def as_bytes(text: str) -> str:
    return os.fsencode(text).decode(BYTES)


def as_text(data: str) -> str:
    return os.fsdecode(data.encode(BYTES))


def _markers(text: str) -> list[re.Match[str]]:
    if not re.search(r'R"[^\s()\\"]{0,16}\(', text):
        return list(_MARKER.finditer(text))
    masked = mask(text)  # A line of a raw string may look like a marker.
    return [marker for marker in _MARKER.finditer(text) if masked[marker.start()] == "#"]


def _include(file: str, system_folders: Sequence[str]) -> str:
    """By its name in the search path, without which a header's `#include_next` goes astray."""
    path = os.path.normpath(file)
    names = (path.removeprefix(f"{folder}/") for folder in system_folders)
    return f"#include <{as_bytes(min(names, key=len, default=path))}>\n"


def split(output: bytes, origin_of: Callable[[str], Origin], system_folders: Sequence[str]) -> list[Part]:
    """The parts of a preprocessor's output. Their markers do not nest, so that any run of them is valid."""
    text, parts = output.decode(BYTES), []
    markers, files, previous = _markers(text), dict[str, tuple[str, Origin]](), "learner"
    for marker, end in zip(markers, [*(one.start() for one in markers[1:]), len(text)], strict=True):
        line, quoted, flags = marker.groups()
        if quoted not in files:
            file = os.fsdecode(codecs.escape_decode(quoted.encode(BYTES))[0])
            origin, is_system = origin_of(file), "1 3" in flags
            if origin != "library" and is_system != (origin == "standard") and os.path.isabs(file):
                origin = "library" if is_system else "learner"  # As the compiler says, whatever its folder.
            files[quoted] = file, origin
        (file, origin), code, for_clang = files[quoted], text[marker.end() : end], None
        if origin == "standard":
            is_outermost = "1" in flags and previous != "standard" and os.path.isabs(file)
            for_clang = _include(file, system_folders) if is_outermost else ""
        elif origin == "library" and (instead := _AS_ON_A_DEVICE.get(file.rpartition("/ascendlab/")[2])):
            for_clang = instead * ("1" in flags)
        previous = origin
        if _NOT_BLANK.search(code) or "1" in flags:
            flat = f'# {line} "{quoted}"{" 3" * ("3" in flags)}\n'
            parts.append(Part(origin, file, int(line), flat, code, for_clang))
    return parts


def edited(text: str, edits: Iterable[Edit]) -> str:
    pieces, done = [], 0
    for edit in sorted(edits, key=lambda edit: edit[:2]):
        if edit.start >= done:  # An edit inside a replaced span has gone with it.
            pieces += [text[done : edit.start], edit.text]
            done = edit.end
    return "".join([*pieces, text[done:]])


class Offsets:
    """From a place in edited text back to the original. All of an edit's text stands at its start."""

    def __init__(self, edits: Iterable[Edit]) -> None:
        self._edits, self._starts, shift = [Edit(0, 0, "")], [0], 0
        for edit in sorted(edits, key=lambda edit: edit[:2]):
            if edit.start >= self._edits[-1].end:
                self._edits.append(edit)
                self._starts.append(edit.start + shift)
                shift += len(edit.text) - (edit.end - edit.start)

    def original(self, offset: int) -> int:
        index = bisect_right(self._starts, offset) - 1
        edit = self._edits[index]
        past = offset - self._starts[index] - len(edit.text)
        return edit.start if past < 0 else edit.end + past


class Preprocessed:
    def __init__(self, parts: Iterable[Part]) -> None:
        self.parts, self._starts, length = list(parts), [], 0
        for part in self.parts:
            self._starts.append(length + len(part.marker))
            length += len(part.marker) + len(part.text)
        self.text = "".join(part.marker + part.text for part in self.parts)

    def split_headers(self) -> tuple["Preprocessed", "Preprocessed"]:
        """The headers that come before any of the learner's code, which can be precompiled; and the rest."""
        own = (
            index for index, part in enumerate(self.parts) if part.origin == "learner" and part.text.strip()
        )
        first = next(own, len(self.parts))
        headers = (part for part in self.parts[:first] if part.origin != "learner")
        return Preprocessed(headers), Preprocessed(self.parts[first:])

    @property
    def edits_for_clang(self) -> list[Edit]:
        return [
            Edit(start - len(part.marker), start + len(part.text), part.for_clang)
            for part, start in zip(self.parts, self._starts, strict=True)
            if part.for_clang is not None
        ]

    @cached_property
    def own_code(self) -> str:
        """Of the same length, with only the learner's code left, and with its literals masked."""
        return "".join(
            " " * len(part.marker) + mask(part.text)
            if part.origin == "learner"
            else " " * (len(part.marker) + len(part.text))
            for part in self.parts
        )

    @cached_property
    def _breaks(self) -> list[int]:
        return [one.start() for one in re.finditer("\n", self.text)]

    def _index(self, offset: int) -> int:
        return max(bisect_right(self._starts, offset) - 1, 0)

    def is_own(self, offset: int) -> bool:
        return self.parts[self._index(offset)].origin == "learner"

    def location(self, offset: int) -> tuple[str, int]:
        index = self._index(offset)
        below = bisect_left(self._breaks, offset) - bisect_left(self._breaks, self._starts[index])
        return self.parts[index].file, self.parts[index].line + below

    def marker(self, offset: int, line: int) -> str:
        """Text to insert at `offset`, after which its file goes on at this line."""
        return f"\n# {line} {self.parts[self._index(offset)].marker.split(' ', 2)[2]}"

    def cut(self, start: int, end: int) -> list[Part]:
        """The learner's code in this span, at its own lines and columns, and the other parts that begin in it."""
        found = []
        for index in range(self._index(start), len(self.parts)):
            part, begin = self.parts[index], self._starts[index]
            if begin - len(part.marker) >= end:
                break
            first = max(start, begin)
            if part.origin != "learner":
                found += [part] * (begin > start)
            elif (text := self.text[first : min(end, begin + len(part.text))]).strip():
                line, before = self.location(first)[1], self.text[max(0, first - _WIDEST_INDENT) : first]
                indent = len(before.rpartition("\n")[2])
                marker = self.marker(first, line).removeprefix("\n")
                found.append(part._replace(line=line, marker=marker, text=f"{' ' * indent}{text}\n"))
        return found

    def one_line(self, start: int, end: int) -> str:
        return " ".join(line for line in self.text[start:end].split("\n") if not line.startswith("#"))

    def replacement(self, start: int, end: int, code: str = "") -> Edit:
        """One line of `code` in place of a span, whose line breaks and line markers stay."""
        return Edit(start, end, code + "".join(re.findall(r"\n(?:#.*)?", self.text[start:end])))

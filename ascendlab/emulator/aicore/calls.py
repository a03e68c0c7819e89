"""Reads a call that the AI Core reported back out of the source, to learn the learner's names for things."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import dropwhile
from typing import Any

from ascendlab.compiler.addresses import look_up, source_lines
from ascendlab.compiler.sources import TILE_HEADERS, SourceLines, is_learners
from ascendlab.compiler.text import closing, mask, split_commas

POINTER, PLAIN_CODE = "pointer", "C++"
"""What stands for the name of a call, at an access through a pointer and at a loop."""
_STACK = "stack"
"""The name of a site that stands for the learner's call of a helper from the tile headers."""
_LONGEST_CALL = 12  # In lines.
_LONGEST_NAME = 48


@dataclass(frozen=True)
class SourceCall:
    api: str
    file: str = ""
    line: int = 0
    receiver: str = ""
    arguments: tuple[str, ...] = ()

    @property
    def is_of_c_api(self) -> bool:
        return self.api.startswith("asc_") and self.api != "asc_vf_call"

    def argument(self, index: int) -> str:
        """As the learner wrote it, or "" if that is unknown. -1 is the object of a method."""
        text = (
            self.receiver if index == -1 else "".join(self.arguments[index : index + 1]) if index >= 0 else ""
        )
        return text if len(text) <= _LONGEST_NAME else text.partition("[")[0][:_LONGEST_NAME]


def _program(binary: str) -> str:
    return binary or f"/proc/{os.getpid()}/exe"


def _lines_of_frames(frames: list[tuple[str, int]], lines: SourceLines) -> Iterator[tuple[str, int]]:
    for binary, offset in frames:
        for file, line in source_lines(_program(binary), offset):
            file = lines.resolve(file)
            if is_learners(os.path.normpath(file)) and len(lines.lines(file)) > 1:
                yield file, line


def _above_tile_headers(found: Iterator[tuple[str, int]]) -> Iterator[tuple[str, int]]:
    """Nothing if none of them is running: some faults are found after their call has returned."""

    def is_helper(place: tuple[str, int]) -> bool:
        return os.path.basename(place[0]) in TILE_HEADERS

    return dropwhile(is_helper, dropwhile(lambda place: not is_helper(place), found))


@lru_cache(maxsize=4096)
def _parse_call(api: str, file: str, line: int, first: int, nearby: tuple[str, ...]) -> SourceCall:
    text = "\n".join(re.sub(r"//.*", "", row[:2000]) for row in nearby)
    code = mask(text)
    receiver = r"(?:(?<![\w.\[\]])([\w.\[\]]+)(?:\.|->)(?:template\s+)?)?"
    candidates = []
    for match in re.finditer(rf"{receiver}\b({re.escape(api)})\s*(?:<[^;(){{}}]*>\s*)?\(", code):
        start, end = first + 1 + code.count("\n", 0, match.start(2)), closing(code, match.end() - 1)
        if end > 0 and start <= line <= start + code.count("\n", match.start(2), end):
            spans = split_commas(code, match.end(), end, in_types=False)
            arguments = tuple(" ".join(text[a:b].split()) for a, b in spans)
            candidates.append(SourceCall(api, file, start, match[1] or "", arguments))
    # Two such calls on one line cannot be told apart, and a wrong name is worse than none.
    return candidates[0] if len(candidates) == 1 else SourceCall(api, file, line)


def read_calls(sites: Sequence[dict[str, Any]], lines: SourceLines) -> list[SourceCall]:
    offsets = defaultdict[str, list[int]](list)
    for site in sites:
        for binary, offset in site["frames"][: {POINTER: 1, _STACK: None}.get(site["name"], 0)]:
            offsets[binary].append(offset)
    for binary, some in offsets.items():
        look_up(_program(binary), some)
    return [_read_call(site, lines) for site in sites]


def _read_call(site: dict[str, Any], lines: SourceLines) -> SourceCall:
    api, file, line = site["name"].rpartition("::")[2], site["file"], site["line"]
    if site["frames"] or not api:
        found = _lines_of_frames(site["frames"], lines)
        return SourceCall(api, *next(_above_tile_headers(found) if api == _STACK else found, ("", 0)))
    # Compilers differ in which line of a long call they give, so its start is looked for around that line.
    first = max(0, line - _LONGEST_CALL)
    return _parse_call(api, file, line, first, tuple(lines.lines(file)[first : line + _LONGEST_CALL]))

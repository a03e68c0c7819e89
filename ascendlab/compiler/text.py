"""C++ as the learner typed it, for quoting and editing it. What it means is the front end's business."""

import re
from collections.abc import Iterator

NOT_CODE = re.compile(
    r"""(?P<comment>//.* | /\*(?s:.*?)(?:\*/|\Z))
      | \b(?:u8|[uUL])?R"(?P<fence>[^\s()\\]{0,16})\((?s:.*?)(?:\)(?P=fence)"|\Z)
      | "[^"\\\n]*(?:\\.[^"\\\n]*)*"
      | (?<![\w.])\.?\d[\w.]*(?:'\w[\w.]*)+
      | '[^'\\\n]*(?:\\.[^'\\\n]*)*'""",
    re.VERBOSE,
)
_BRACKET = re.compile(r"[(){}\[\]]")
_SEPARATOR = re.compile(r"[(){}\[\],]")
_SEPARATOR_OF_TYPES = re.compile(r"<[<=]|[->]=|->|[(){}\[\],<>]")


def without_comments(code: str) -> str:
    """Every other character stays where it was."""
    return NOT_CODE.sub(lambda one: re.sub(".", " ", one[0]) if one["comment"] else one[0], code)


def mask(code: str) -> str:
    """As `without_comments`, and each literal becomes a run of 0."""
    return NOT_CODE.sub(lambda one: re.sub(".", " " if one["comment"] else "0", one[0]), code)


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

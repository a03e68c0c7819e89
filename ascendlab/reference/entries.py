"""The entries of the Markdown pages in `pages/`. docs/extending.md gives their format."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

_PAGES = Path(__file__).with_name("pages")
_SHARED = "parameters"
_MARKED = ("- ", "    ", "Form: ", "Launch: ")
SAME_CALLS = {"TQueBind": "TQue", "TSCM": "TQue", "MatmulImpl": "Matmul", "MatmulFront": "Matmul"}
"""Classes whose calls are described under another's name."""


@dataclass(frozen=True, eq=False)
class Entry:
    names: tuple[str, ...]
    summary: str
    meanings: dict[str, str]
    """Of parameters or fields. A key may be several names, with commas between them."""
    forms: tuple[str, ...]
    """Those that the headers do not declare, such as a macro's."""
    launch: tuple[str, ...]
    code: tuple[str, ...]
    """Empty for a struct."""

    def meaning_of(self, parameter: str) -> str:
        return _by_name(self.meanings).get(parameter) or shared_meanings().get(parameter, "")


def _by_name(meanings: dict[str, str]) -> dict[str, str]:
    return {name: meaning for names, meaning in meanings.items() for name in names.split(", ")}


def _entry(section: str) -> Entry:
    heading, *lines = section.splitlines()

    def marked(mark: str) -> tuple[str, ...]:
        return tuple(line.removeprefix(mark) for line in lines if line.startswith(mark))

    summary = " ".join(line for line in lines if line and not line.startswith(_MARKED))
    meanings = dict(line.split(": ", 1) for line in marked("- "))
    launch = tuple(re.findall(r"\w+(?:\(.*?\))?", " ".join(marked("Launch: "))))
    return Entry(tuple(heading.split()), summary, meanings, marked("Form: "), launch, marked("    "))


@cache
def shared_meanings() -> dict[str, str]:
    return _by_name(_entry((_PAGES / f"{_SHARED}.md").read_text(encoding="utf-8")).meanings)


@cache
def pages() -> dict[str, list[Entry]]:
    """By their titles."""
    found = {}
    for page in sorted(one for one in _PAGES.glob("*.md") if one.stem != _SHARED):
        title, *sections = re.split(r"(?m)^## ", page.read_text(encoding="utf-8"))
        found[title.strip("# \n")] = list(map(_entry, sections))
    return found


@cache
def entries() -> dict[str, Entry]:
    """By names such as `Add` and `TQue::EnQue`."""
    return {name: entry for page in pages().values() for entry in page for name in entry.names}


def last_name(name: str) -> str:
    return name.rpartition("::")[2]


def lookup(typed: str) -> list[str]:
    """The names that a learner may mean, in any letter case, with or without their class or namespace."""
    *scopes, word = re.split(r"::|\.|->", re.sub(r"<.*>|\(.*", "", typed).strip())
    scope = SAME_CALLS.get(scopes[-1], scopes[-1]) if scopes else ""
    alike = [name for name in entries() if last_name(name).lower() == word.lower()]
    alike = [name for name in alike if last_name(name) == word] or alike
    inside = [
        name for name in alike if name.rpartition("::")[0].lower() == scope.removeprefix("AscendC").lower()
    ]
    return inside or alike


def texts() -> Iterator[tuple[str, str]]:
    """All that is translated, each with where it stands."""
    yield from ((meaning, name) for name, meaning in shared_meanings().items())
    for title, page in pages().items():
        yield title, "title"
        yield from (
            (text, entry.names[0]) for entry in page for text in (entry.summary, *entry.meanings.values())
        )

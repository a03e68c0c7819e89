"""The entries of the Markdown pages in `pages/`. docs/explanations.md gives their format."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from ascendlab.spec.chips import Chip, find_chip

_PAGES = Path(__file__).with_name("pages")
_SHARED = "parameters"
_MARKED = ("- ", "    ", "Form: ", "Launch: ", "Header: ", "Also: ", "Given ", "Parameter: ")
MAIN_HEADER = "kernel_operator.h"
SAME_CALLS = {
    "TQueBind": "TQue",
    "TSCM": "TQue",
    "MatmulImpl": "Matmul",
    "MatmulFront": "Matmul",
    "MicroAPI": "Reg",
}
"""Classes and namespaces whose calls are described under another's name."""


@dataclass(frozen=True, eq=False)
class Entry:
    names: tuple[str, ...]
    summary: str
    meanings: dict[str, str]
    """Of parameters or fields. A key may be several names, with commas between them."""
    page_meanings: dict[str, str]
    forms: tuple[str, ...]
    """Those that the headers do not declare, such as a macro's."""
    launch: tuple[str, ...]
    code: tuple[str, ...]
    """Empty for a struct."""
    others: tuple[str, ...]
    """More calls that it describes. The example need not use them."""
    headers: tuple[str, ...]
    givens: dict[str, str]
    """What its page declares for the examples that name it."""
    parameters: tuple[str, ...]
    """The same for a kernel's parameters: a declaration, ` = `, and the argument in Python."""

    @property
    def chip(self) -> str:
        """Empty if the default one has the call."""
        return next((one for one in self.launch if one.startswith("Ascend")), "")

    def is_for(self, chip: Chip) -> bool:
        """Whether it names a chip of this generation."""
        return bool(self.chip) and find_chip(self.chip).architecture == chip.architecture

    def meaning_of(self, parameter: str) -> str:
        return (shared_meanings() | _by_name(self.page_meanings) | _by_name(self.meanings)).get(parameter, "")


def _by_name(meanings: dict[str, str]) -> dict[str, str]:
    return {name: meaning for names, meaning in meanings.items() for name in names.split(", ")}


def _expanded(word: str) -> list[str]:
    """As a shell expands `asc_{add,sub}{,_sync}`."""
    if not (choice := re.search(r"\{([^{}]*)\}", word)):
        return [word]
    words = (word[: choice.start()] + one + word[choice.end() :] for one in choice[1].split(","))
    return list(dict.fromkeys(name for one in words for name in _expanded(one)))


def _entry(section: str, preamble: str = "") -> Entry:
    """The lines of `preamble` hold for each entry of a page, unless it has its own."""
    heading, *lines = section.splitlines()
    summary = " ".join(line for line in lines if line and not line.startswith(_MARKED))
    meanings, page_meanings = (
        dict(line[2:].split(": ", 1) for line in text.splitlines() if line.startswith("- "))
        for text in (section, preamble)
    )
    lines += preamble.splitlines()

    def marked(mark: str) -> tuple[str, ...]:
        return tuple(line.removeprefix(mark) for line in lines if line.startswith(mark))

    givens: dict[str, str] = {}
    for name, code in (line.split(": ", 1) for line in marked("Given ")):
        givens[name] = f"{givens.get(name, '')}\n{code}".strip()
    return Entry(
        names=tuple(heading.split()),
        summary=summary,
        meanings=meanings,
        page_meanings=page_meanings,
        forms=marked("Form: "),
        launch=tuple(re.findall(r"\w+(?:\(.*?\))?", " ".join(marked("Launch: ")))),
        code=marked("    "),
        others=tuple(name for word in " ".join(marked("Also: ")).split() for name in _expanded(word)),
        headers=tuple(next(iter(marked("Header: ")), MAIN_HEADER).split()),
        givens=givens,
        parameters=marked("Parameter: "),
    )


@cache
def shared_meanings() -> dict[str, str]:
    return _by_name(_entry((_PAGES / f"{_SHARED}.md").read_text(encoding="utf-8")).meanings)


@cache
def pages() -> dict[str, list[Entry]]:
    """By their titles."""
    found = {}
    for page in sorted(one for one in _PAGES.glob("*.md") if one.stem != _SHARED):
        top, *sections = re.split(r"(?m)^## ", page.read_text(encoding="utf-8"))
        title, _, preamble = top.partition("\n")
        found[title.strip("# ")] = [_entry(section, preamble) for section in sections]
    return found


@cache
def entries() -> dict[str, list[Entry]]:
    """By names such as `Add` and `TQue::EnQue`. A name has several if its meaning depends on the chip or header."""
    found: dict[str, list[Entry]] = {}
    for entry in (entry for page in pages().values() for entry in page):
        for name in dict.fromkeys((*entry.names, *entry.others)):
            found.setdefault(name, []).append(entry)
    return found


def struct_named(name: str) -> Entry | None:
    return next((entry for entry in entries().get(name, ()) if not entry.code), None)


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
        yield from ((text, title) for entry in page[:1] for text in entry.page_meanings.values())
        yield from (
            (text, entry.names[0]) for entry in page for text in (entry.summary, *entry.meanings.values())
        )

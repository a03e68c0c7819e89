"""Bring the Chinese catalogues in ascendlab/locale/zh up to date with the source, and list what needs translating.

There is one catalogue for each package. Name catalogues to touch only those. A message that was reworded
keeps its translation as a draft, marked `#, fuzzy`: correct the draft, and delete the mark.
"""

import ast
import io
import re
import string
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from babel.messages import Catalog
from babel.messages.extract import extract_from_file
from babel.messages.pofile import read_po, write_po

import ascendlab
from ascendlab.course.catalogue import BUILT_IN, built_in_exercises
from ascendlab.emulator.aicore.wording import all_wordings
from ascendlab.files import write_atomically
from ascendlab.findings.kinds import all_kinds
from ascendlab.language import CATALOGUES, read_catalogue
from ascendlab.reference import entries
from ascendlab.spec.instructions import INSTRUCTIONS

PACKAGE = Path(ascendlab.__file__).parent
CHINESE = CATALOGUES / "zh"
_KEYWORDS = {"tr": None, "translatable": None}
_MARKED = re.compile(r'\b(?:translatable|tr)\(\s*"([^"]+)"')  # In C++ and in templates.
_FIELD = re.compile(r"\{\w+(?:![rs])?(?::[^:{}]*)?\}")  # And not C++, such as {ge::DT_FLOAT}.
_HEADER = 'msgid ""\nmsgstr ""\n"Language: zh_CN\\n"\n"Content-Type: text/plain; charset=UTF-8\\n"\n\n'


def _catalogue_of(path: Path) -> str:
    folders = path.parts[:-1]
    return folders[1] if folders[:1] == ("emulator",) and folders[1:] else folders[0] if folders else "common"


def _marked_in_python(file: Any, keywords: Any, *_: Any, **__: Any) -> Iterator[Any]:
    """An extractor for Babel, whose own misses a call inside an f-string before Python 3.12."""
    calls = (node for node in ast.walk(ast.parse(file.read())) if isinstance(node, ast.Call))
    for call in sorted(calls, key=lambda call: (call.lineno, call.col_offset)):
        name = getattr(call.func, "id", "")
        if name in keywords and isinstance(call.args[0], ast.Constant):
            yield call.lineno, name, call.args[0].value, []


def _occurrences() -> Iterator[tuple[str, str, str]]:
    """Each message's catalogue, its English text, and where it comes from."""
    for file in sorted(PACKAGE.rglob("*.py")):
        path = file.relative_to(PACKAGE)
        found = extract_from_file(_marked_in_python, file, keywords=_KEYWORDS)
        yield from ((_catalogue_of(path), str(text), path.as_posix()) for _, text, *_ in found)
    for path in sorted([*PACKAGE.glob("native/**/*.[ch]*"), *PACKAGE.glob("course/**/*.j2")]):
        catalogue = "course" if path.suffix == ".j2" else "aicore"
        for text in _MARKED.findall(path.read_text(encoding="utf-8")):
            yield catalogue, text, path.relative_to(PACKAGE).as_posix()
    for code, wording in all_wordings().items():
        texts = (wording.message, wording.label, *wording.related.values(), wording.note, wording.help)
        yield from (("faults", text, code) for text in (*texts, wording.on_npu))
    for kind in all_kinds().values():
        yield from (
            ("kinds", text, kind.name) for text in (kind.title, kind.summary, kind.on_npu, kind.lesson)
        )
    yield from (("calls", *found) for found in entries.texts())
    for row in INSTRUCTIONS:
        yield from (("calls", text, row.name) for text in (row.form, *(row.special_types or ())[:1]))
    for exercise in built_in_exercises().values():
        yield from (("exercises", text, exercise.name) for text in exercise.prose)
    for file in sorted(BUILT_IN.glob("*/reference.py")):
        found = extract_from_file(_marked_in_python, file, keywords=_KEYWORDS)
        yield from (("course", str(text), file.parent.name) for _, text, *_ in found)


def english_messages() -> dict[str, dict[str, str]]:
    """For each catalogue, its texts and where each is first used."""
    found: dict[str, dict[str, str]] = defaultdict(dict)
    for catalogue, text, origin in _occurrences():
        if text:
            found[catalogue].setdefault(text, origin)
    return found


def stored(catalogue: str) -> dict[str, str]:
    path = CHINESE / f"{catalogue}.po"
    return read_catalogue(path) if path.exists() else {}


def merge(path: Path, origins: dict[str, str], known: dict[str, str]) -> None:
    """Give the catalogue at `path` the texts of `origins`. `known` holds the translations of every catalogue."""
    template = Catalog()
    for text, origin in origins.items():
        template.add(text, auto_comments=[origin])
    catalogue = read_po(io.BytesIO(path.read_bytes())) if path.exists() else Catalog("zh_CN")
    for text in origins.keys() & known.keys():
        catalogue.delete(text)
        catalogue.add(text, known[text])
    catalogue.update(template)
    for message in catalogue:
        message.flags &= {"fuzzy"}  # Babel guesses at formats, and C++ in a message misleads it.
    written = io.BytesIO()
    write_po(written, catalogue, width=120, omit_header=True, ignore_obsolete=True, include_previous=True)
    write_atomically(path, _HEADER + written.getvalue().decode().rstrip() + "\n")


def fields(text: str) -> dict[str, str]:
    """The format of each field."""
    return {name: spec or "" for _, name, spec, _ in string.Formatter().parse(text) if name is not None}


def lost_code(english: str, chinese: str) -> set[str]:
    """What stands in backticks in the English alone."""
    before, after = (set(re.findall(r"`[^`]+`", " ".join(text.split()))) for text in (english, chinese))
    return before - after


def mismatch(english: str, chinese: str, *, formatted: bool) -> str:
    """Why `chinese` cannot stand for `english`; empty if it can."""
    if not chinese:
        return "it has no translation, or only a draft"
    if formatted:
        if fields(english).keys() != fields(chinese).keys():
            return "its fields differ"
        for name, spec in fields(chinese).items():
            if re.search("[A-Za-z]{2}", spec) or spec not in fields(english)[name]:
                return f"the field `{name}` has an English noun, or another format"
    if lost := {span for span in lost_code(english, chinese) if "{" not in span}:
        return f"it lacks {', '.join(sorted(lost))}"
    return ""


def problems(catalogue: str, texts: dict[str, str]) -> Iterator[str]:
    translations = stored(catalogue)
    for text in texts:
        formatted = catalogue not in ("kinds", "exercises", "calls") and bool(_FIELD.search(text))
        if reason := mismatch(text, translations.get(text, ""), formatted=formatted):
            yield f"{catalogue}.po: {text!r}: {reason}"
    for text in translations.keys() - texts.keys():
        yield f"{catalogue}.po: {text!r}: the source no longer has it"


def main(names: list[str]) -> None:
    messages = english_messages()
    # A text that two packages share has one translation, and one that moves keeps its own.
    known = {
        text: chinese
        for path in sorted(CHINESE.glob("*.po"), reverse=True)
        for text, chinese in stored(path.stem).items()
    }
    for catalogue in names or messages:
        merge(CHINESE / f"{catalogue}.po", messages[catalogue], known)
        for problem in problems(catalogue, messages[catalogue]):
            print(problem)


if __name__ == "__main__":
    main(sys.argv[1:])

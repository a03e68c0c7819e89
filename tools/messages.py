"""Bring the Chinese catalogues in ascendlab/locale/zh up to date with the source, and list what needs translating.

There is one catalogue for each package. Name packages to touch only theirs.
"""

import ast
import re
import string
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import polib

import ascendlab
from ascendlab.aicore.wording import all_wordings
from ascendlab.course.exercises import all_exercises
from ascendlab.files import write_atomically
from ascendlab.findings.kinds import all_kinds
from ascendlab.language import CATALOGUES

PACKAGE = Path(ascendlab.__file__).parent
CHINESE = CATALOGUES / "zh"
_MARKED = re.compile(r'\b(?:later|tr)\(\s*"([^"]+)"')  # In C++ and in templates.
_FIELD = re.compile(r"\{\w+(?:![rs])?(?::[^:{}]*)?\}")  # And not C++, such as {ge::DT_FLOAT}.
_HEADER = {
    "Project-Id-Version": "ascendlab",
    "Language": "zh_CN",
    "Content-Type": "text/plain; charset=UTF-8",
}


def marking_calls() -> Iterator[tuple[Path, ast.Call]]:
    for path in sorted(PACKAGE.rglob("*.py")):
        calls = (node for node in ast.walk(ast.parse(path.read_bytes())) if isinstance(node, ast.Call))
        for call in sorted(calls, key=lambda call: (call.lineno, call.col_offset)):
            if isinstance(call.func, ast.Name) and call.func.id in ("tr", "later"):
                yield path.relative_to(PACKAGE), call


def _occurrences() -> Iterator[tuple[str, str, str]]:
    """Each message's catalogue, its English text, and where it comes from."""
    for path, call in marking_calls():
        if isinstance(text := call.args[0], ast.Constant):
            yield path.parts[0] if len(path.parts) > 1 else "common", str(text.value), path.as_posix()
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
    for exercise in all_exercises().values():
        yield from (("exercises", text, exercise.name) for text in exercise.prose)


def english_messages() -> dict[str, dict[str, str]]:
    """For each catalogue, its texts and where each is first used."""
    found: dict[str, dict[str, str]] = defaultdict(dict)
    for catalogue, text, origin in _occurrences():
        if text:
            found[catalogue].setdefault(text, origin)
    return found


def stored(catalogue: str) -> dict[str, str]:
    path = CHINESE / f"{catalogue}.po"
    return {entry.msgid: entry.msgstr for entry in polib.pofile(path)} if path.exists() else {}


def write(catalogue: str, origins: dict[str, str], translations: dict[str, str]) -> None:
    file = polib.POFile(wrapwidth=120)
    file.metadata = _HEADER
    for text, origin in origins.items():
        file.append(polib.POEntry(msgid=text, msgstr=translations.get(text, ""), comment=origin))
    write_atomically(CHINESE / f"{catalogue}.po", str(file))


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
        return "it has no translation"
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
        formatted = catalogue not in ("kinds", "exercises") and bool(_FIELD.search(text))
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
        if chinese
    }
    for catalogue in names or messages:
        write(catalogue, messages[catalogue], known)
        for problem in problems(catalogue, messages[catalogue]):
            print(problem)


if __name__ == "__main__":
    main(sys.argv[1:])

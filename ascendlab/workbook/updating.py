"""Gives a learner's workbook the present lessons, data and manual, and never replaces what they have changed."""

import hashlib
import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

from ascendlab.errors import AscendLabError
from ascendlab.files import write_atomically
from ascendlab.language import tr
from ascendlab.workbook.places import SOURCE

Given = dict[str, dict[str, list[str]]]
"""For each edition and each file: the fingerprint and the digest of every version that we gave."""

_RECORD, _VERSION = ".ascendlab-workbook.json", 1
_FIRST_RELEASE = Path(__file__).with_name("first_release.json")
"""Release 0.1 left no record in a workbook. This is the one that it would have left."""


@dataclass
class Changes:
    refreshed: list[Path] = field(default_factory=list)
    beside: dict[Path, Path] = field(default_factory=dict)
    """For each file that both the learner and we have changed, where our version now is."""


def _digest(content: bytes) -> str:
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()[:16]


def _fingerprint(name: Path, content: bytes) -> str:
    """Of a notebook, only the cells' text counts: opening or running it changes all else, and adds an empty cell."""
    if name.suffix == ".ipynb":
        try:
            cells = [(cell["cell_type"], "".join(cell["source"])) for cell in json.loads(content)["cells"]]
            content = json.dumps(
                [(kind, text.replace("\r\n", "\n").strip()) for kind, text in cells if text.strip()]
            ).encode()
        except (ValueError, KeyError, TypeError, RecursionError):
            pass  # It is damaged, and so counts as changed.
    return _digest(content)


def _read_record(path: Path) -> Given:
    try:
        record = json.loads(path.read_bytes())
        if record["version"] > _VERSION:
            raise AscendLabError(
                tr(
                    "{folder} was copied by a newer ascendlab. Upgrade ascendlab, or choose another folder.",
                    folder=path.parent,
                )
            )
        return {
            key: {name: list(one) for name, one in record[key].items()} for key in ("lessons", "solutions")
        }
    except (FileNotFoundError, ValueError, KeyError, TypeError, AttributeError):
        return _read_record(_FIRST_RELEASE)  # With no better knowledge, more files count as changed.


def _unrun(lesson: bytes) -> bytes:
    """Its outputs would give away each prediction."""
    notebook = json.loads(lesson)
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code":
            cell.update(outputs=[], execution_count=None)
    return f"{json.dumps(notebook, indent=1, ensure_ascii=False)}\n".encode()


def _originals() -> Iterator[Path]:
    for part in ("notebooks", "data", "docs"):
        for source in sorted((SOURCE / part).rglob("*")):
            name = source.relative_to(SOURCE)
            if source.is_file() and not any(one.startswith((".", "__pycache__")) for one in name.parts):
                yield name


def _places_beside(name: Path) -> Iterator[Path]:
    """A notebook must keep its suffix to open. A source file must lose it, or a build would take both."""
    for mark in (".new" if number == 1 else f".new{number}" for number in count(1)):
        yield name.with_name(f"{name.stem}{mark}.ipynb" if name.suffix == ".ipynb" else name.name + mark)


def _has_old_outputs(path: Path, content: bytes, given: list[str]) -> bool:
    """Those of an earlier release, and not those of the learner's own run."""
    digest = _digest(path.read_bytes())
    return digest in given and digest != _digest(content)


def update(target: Path, solve: Callable[[bytes], bytes] | None = None) -> Changes:
    """With `solve`, which edits a lesson, it gives the solutions edition."""
    record, changes = _read_record(target / _RECORD), Changes()
    edition, other = ("solutions", "lessons") if solve else ("lessons", "solutions")
    for name in _originals():
        content = (SOURCE / name).read_bytes()
        content = (solve or _unrun)(content) if name.suffix == ".ipynb" else content
        new, given = _fingerprint(name, content), record[edition].setdefault(name.as_posix(), [])

        def held(place: Path, name: Path = name) -> str | None:
            return _fingerprint(name, (target / place).read_bytes()) if (target / place).exists() else None

        own, place = held(name), None
        if own is None:
            place = name
        elif own in given and (own != new or _has_old_outputs(target / name, content, given)):
            changes.refreshed.append(place := name)
        elif own != new and own in record[other].get(name.as_posix(), ()):
            continue
        elif own != new and new not in given:
            place = next(one for one in _places_beside(name) if held(one) in (None, new, *given))
            changes.beside[name] = place
        if place:
            write_atomically(target / place, content, executable=bool((SOURCE / name).stat().st_mode & 0o100))
        given[:] = dict.fromkeys([*given, new, _digest(content)])
    text = json.dumps({"version": _VERSION, **record}, separators=(",", ":"))
    if not (target / _RECORD).exists() or (target / _RECORD).read_bytes() != text.encode():
        write_atomically(target / _RECORD, text)
    return changes

"""Which exercises a learner has tried and passed, kept in one file that several notebooks can share."""

import html
import sys
from dataclasses import dataclass
from datetime import datetime, timezone
from itertools import groupby
from pathlib import Path
from typing import Literal

from filelock import FileLock
from pydantic import BaseModel, ConfigDict, ValidationError

from ascendlab.course.catalogue import all_exercises
from ascendlab.errors import AscendLabError
from ascendlab.files import state_dir, write_atomically
from ascendlab.language import listed, tr, translatable

_LOCK_SECONDS = 10
_MARKS = {translatable("passed"): "✔", translatable("tried"): "…", translatable("to do"): "○"}


class _Entry(BaseModel):
    model_config = ConfigDict(extra="allow")
    attempts: int = 0
    passed_at: datetime | None = None


class _Saved(BaseModel):
    model_config = ConfigDict(extra="allow")
    version: Literal[1]
    exercises: dict[str, _Entry]


def _file() -> Path:
    return state_dir() / "progress.json"


def _load() -> _Saved:
    try:
        return _Saved.model_validate_json(_file().read_bytes())
    except FileNotFoundError:
        return _Saved(version=1, exercises={})
    except ValidationError:
        raise AscendLabError(
            tr(
                "{file} is damaged, or is from a newer ascendlab. It is left as it is; move it away "
                "to start afresh.",
                file=_file(),
            )
        ) from None


def record(name: str, passed: bool) -> None:
    """A pass is never taken back. Trouble with the file is mentioned, and does not hide the verdict."""
    try:
        _file().parent.mkdir(parents=True, exist_ok=True)
        with FileLock(_file().with_suffix(".lock"), timeout=_LOCK_SECONDS):
            saved = _load()
            entry = saved.exercises.setdefault(name, _Entry())
            entry.attempts += 1
            if passed and not entry.passed_at:
                entry.passed_at = datetime.now(timezone.utc).replace(microsecond=0)
            write_atomically(_file(), saved.model_dump_json(indent=1))
    except (AscendLabError, OSError) as error:
        print(tr("This attempt was not saved: {error}", error=error), file=sys.stderr)


@dataclass(frozen=True, repr=False)
class Progress:
    states: dict[str, str]
    """For each exercise in the order of the course: "passed", "tried" or "to do"."""

    def _rows(self) -> list[tuple[str, str]]:
        exercises = all_exercises()
        by_lesson = groupby(self.states, key=lambda name: exercises[name].lesson if name in exercises else "")
        return [
            (lesson, "  ".join(f"{_MARKS[self.states[n]]} {n}" for n in names)) for lesson, names in by_lesson
        ]

    def _total(self) -> str:
        key = listed((f"{mark} {tr(state)}" for state, mark in _MARKS.items()), "")
        passed = list(self.states.values()).count("passed")
        return tr(
            "{passed} of {count} exercises passed ({key})", passed=passed, count=len(self.states), key=key
        )

    def __repr__(self) -> str:
        return "\n".join([self._total(), *(f"{lesson}  {marks}" for lesson, marks in self._rows())])

    def _repr_html_(self) -> str:
        cell = '<td style="text-align:left;white-space:pre-wrap;padding:1px 8px">'
        rows = "".join(
            f"<tr>{cell}{lesson}</td>{cell}{html.escape(marks)}</td></tr>" for lesson, marks in self._rows()
        )
        return f"<b>{self._total()}</b><table>{rows}</table>"


def progress() -> Progress:
    """How far this learner has got."""
    entries = _load().exercises
    return Progress(
        {
            name: "to do" if name not in entries else "passed" if entries[name].passed_at else "tried"
            for name in all_exercises()
        }
    )

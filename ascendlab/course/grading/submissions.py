"""Finds the learners' notebooks and reads their code. Stored outputs are never looked at."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import BaseModel, ValidationError

from ascendlab.course.cells import split_check
from ascendlab.course.checking import is_starter
from ascendlab.course.exercises import all_exercises
from ascendlab.errors import ArgumentError
from ascendlab.language import tr

MOST_NOTEBOOKS = 10_000
MOST_BYTES = 100 << 20
MOST_ANSWERS = 200


class _Metadata(BaseModel):
    tags: list[str] = []


class _Cell(BaseModel):
    cell_type: str
    source: str | list[str]
    metadata: _Metadata = _Metadata()


class _Notebook(BaseModel):
    cells: list[_Cell]


@dataclass
class Submission:
    name: str
    """Its path below the folder that is graded."""
    unreadable: str = ""
    cells: list[tuple[int, str, bool]] = field(default_factory=list)
    """The code other than answers: each cell's place in the notebook, its source, and whether it may raise."""
    answers: dict[str, list[str]] = field(default_factory=dict)
    """For each exercise that it should hold, the texts of its `%%check` cells."""


def _cells_of(path: Path) -> list[_Cell]:
    try:
        if not path.is_file():
            raise ArgumentError(tr("It is not an ordinary file."))
        if path.stat().st_size > MOST_BYTES:
            raise ArgumentError(
                tr("It is over {most_bytes} MiB. Clear its outputs.", most_bytes=MOST_BYTES >> 20)
            )
        return _Notebook.model_validate_json(path.read_text(encoding="utf-8-sig")).cells
    except OSError as error:
        raise ArgumentError(f"{error.strerror}.") from None
    except UnicodeDecodeError:
        raise ArgumentError(tr("It is not UTF-8 text.")) from None
    except ValidationError as error:
        first = error.errors()[0]
        where = "".join(f"{part}: " for part in first["loc"][:3])
        raise ArgumentError(
            tr("It is not a notebook ({where}{msg}).", where=where, msg=first["msg"])
        ) from None


def _read(path: Path, name: str) -> Submission:
    try:
        cells = _cells_of(path)
    except ArgumentError as error:
        return Submission(name, str(error))
    submission, exercises, lessons = Submission(name), all_exercises(), set()
    for number, cell in enumerate(cells, 1):
        source = "".join(cell.source).replace("\r\n", "\n")
        if cell.cell_type == "markdown" and (title := re.match(r"# (\d\d) · ", source)):
            lessons.add(title[1])
        if cell.cell_type != "code":
            continue
        written, answer = split_check(source) or ("", "")
        if exercise := exercises.get(written.partition("#")[0].lower()):
            # The magic's own line is line 1 of the cell.
            submission.answers.setdefault(exercise.name, []).append(f"\n{answer}")
            lessons.add(exercise.lesson)
        else:
            submission.cells.append((number, source, "raises-exception" in cell.metadata.tags))
    if sum(map(len, submission.answers.values())) > MOST_ANSWERS:
        return Submission(name, tr("It has over {most_answers} answers.", most_answers=MOST_ANSWERS))
    due = (exercise.name for exercise in exercises.values() if exercise.lesson in lessons)
    submission.answers = {exercise: submission.answers.get(exercise, []) for exercise in due}
    return submission


def _attempts(submission: Submission) -> bool:
    exercises = all_exercises()
    return any(
        not is_starter(exercises[name], text) for name, texts in submission.answers.items() for text in texts
    )


def _with_versions_joined(found: list[Submission]) -> list[Submission]:
    """`ascendlab lab` puts NAME.new.ipynb beside a changed lesson. The answers in both count for the one lesson."""
    lessons = {one.name: one for one in found if not one.unreadable}
    kept = []
    for one in sorted(found, key=lambda submission: submission.name):
        lesson = lessons.get(re.sub(r"\.new\d*(?=\.ipynb$)", "", one.name), one)
        if lesson is one or one.unreadable:
            kept.append(one)
        elif _attempts(one):
            lesson.cells = one.cells
            for exercise, texts in one.answers.items():
                lesson.answers.setdefault(exercise, []).extend(texts)
    return kept


def read_submissions(folder: Path) -> list[Submission]:
    """Hidden files and folders, such as Jupyter's checkpoints, are left out."""
    paths: list[Path] = []
    closed: list[OSError] = []
    for parent, folders, files in os.walk(folder, onerror=closed.append):
        folders[:] = [name for name in folders if not name.startswith(".")]
        paths += [Path(parent, name) for name in files if name.lower().endswith(".ipynb") and name[0] != "."]
        if len(paths) > MOST_NOTEBOOKS:
            raise ArgumentError(
                tr(
                    "{folder} has over {most_notebooks:,} notebooks. Grade one class at a time.",
                    folder=folder,
                    most_notebooks=MOST_NOTEBOOKS,
                )
            )
    if not paths:
        raise ArgumentError(tr("There is no .ipynb file in {folder} or below it.", folder=folder))
    found = [_read(path, path.relative_to(folder).as_posix()) for path in paths]
    found += [Submission(os.path.relpath(error.filename, folder), f"{error.strerror}.") for error in closed]
    return _with_versions_joined(found)

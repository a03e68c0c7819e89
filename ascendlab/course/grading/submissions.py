"""Reads the code of the learners' notebooks. Stored outputs are never looked at."""

import re
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import BaseModel, ValidationError

from ascendlab.course.catalogue import all_exercises
from ascendlab.course.checking import is_starter
from ascendlab.course.exercise import Exercise
from ascendlab.course.grading.hand_ins import HandIn, hand_ins, is_named_as_notebook
from ascendlab.errors import ArgumentError
from ascendlab.jupyter import split_check
from ascendlab.language import sentences, tr

MOST_NOTEBOOKS = 10_000
MOST_ANSWERS = 200
_LONGEST_NAME = 100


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
    is_left_out: bool = False
    """It is no notebook, and is not named as one."""
    cells: list[tuple[int, str, bool]] = field(default_factory=list)
    """Each code cell's place in the notebook, its source, and whether it may raise."""
    answers: dict[str, list[str]] = field(default_factory=dict)
    """For each exercise that it should hold, the texts of its `%%check` cells."""
    unknown: list[str] = field(default_factory=list)
    """The names after `%%check` that no exercise has."""

    @property
    def is_notebook(self) -> bool:
        return not self.unreadable and not self.is_left_out


def _cells_of(data: bytes) -> list[_Cell]:
    try:
        return _Notebook.model_validate_json(data.decode("utf-8-sig")).cells
    except UnicodeDecodeError:
        raise ArgumentError(tr("It is not UTF-8 text.")) from None
    except ValidationError as error:
        first = error.errors()[0]
        where = "".join(f"{part}: " for part in first["loc"][:3])
        raise ArgumentError(
            tr("It is not a notebook ({where}{msg}).", where=where, msg=first["msg"])
        ) from None


def _read(file: HandIn, name: str, exercises: Mapping[str, Exercise]) -> Submission:
    if file.data is None:
        return Submission(name, file.trouble, is_left_out=not file.trouble)
    try:
        cells = _cells_of(file.data)
    except ArgumentError as error:
        return (
            Submission(name, str(error)) if is_named_as_notebook(name) else Submission(name, is_left_out=True)
        )
    submission, lessons = Submission(name), set()
    for number, cell in enumerate(cells, 1):
        source = "".join(cell.source).replace("\r\n", "\n")
        if cell.cell_type == "markdown" and (title := re.match(r"# (\d\d) · ", source)):
            lessons.add(title[1])
        if cell.cell_type != "code":
            continue
        found = split_check(source)
        if found and not (exercise := exercises.get(found[0].lower())):
            submission.unknown.append(found[0][:_LONGEST_NAME])
            continue
        if found and exercise:
            # The magic's own line is line 1 of the cell.
            submission.answers.setdefault(exercise.name, []).append(f"\n{found[1]}")
            lessons.add(exercise.lesson)
        submission.cells.append((number, source, "raises-exception" in cell.metadata.tags))
    if len(submission.unknown) + sum(map(len, submission.answers.values())) > MOST_ANSWERS:
        return Submission(name, tr("It has over {most_answers} answers.", most_answers=MOST_ANSWERS))
    due = (
        one.name
        for one in exercises.values()
        if one.lesson in lessons - {""} or one.name in submission.answers
    )
    submission.answers = {exercise: submission.answers.get(exercise, []) for exercise in due}
    return submission


def _attempts(submission: Submission, exercises: Mapping[str, Exercise]) -> bool:
    return bool(submission.unknown) or any(
        not is_starter(exercises[name], text) for name, texts in submission.answers.items() for text in texts
    )


def _with_versions_joined(found: list[Submission], exercises: Mapping[str, Exercise]) -> list[Submission]:
    """`ascendlab lab` puts NAME.new.ipynb beside a changed lesson. The answers in both count for the one lesson."""
    lessons = {one.name: one for one in found if one.is_notebook}
    kept = []
    for one in sorted(found, key=lambda submission: submission.name):
        lesson = lessons.get(re.sub(r"\.new\d*(?=\.ipynb$)", "", one.name), one)
        if lesson is one or one.unreadable:
            kept.append(one)
        elif _attempts(one, exercises):
            lesson.cells, lesson.unknown = one.cells, lesson.unknown + one.unknown
            for exercise, texts in one.answers.items():
                lesson.answers.setdefault(exercise, []).extend(texts)
    return kept


def read_submissions(folder: Path, skipped: Collection[Path] = ()) -> list[Submission]:
    """One for each file, whether or not it can be graded."""
    exercises, found, seen, notebooks = all_exercises(), list[Submission](), Counter[str](), 0
    for file in hand_ins(folder, skipped):
        seen[file.name] += 1  # An archive can hold one name twice.
        found.append(
            _read(file, f"{file.name} ({seen[file.name]})" if seen[file.name] > 1 else file.name, exercises)
        )
        if (notebooks := notebooks + found[-1].is_notebook) > MOST_NOTEBOOKS:
            raise ArgumentError(
                tr(
                    "{folder} has over {most_notebooks:,} notebooks. Grade one class at a time.",
                    folder=folder,
                    most_notebooks=MOST_NOTEBOOKS,
                )
            )
    if all(one.is_left_out for one in found):
        others = (
            tr("Its other files, such as {name!r}, cannot be graded.", name=found[0].name) if found else ""
        )
        raise ArgumentError(
            sentences(tr("There is no .ipynb file in {folder} or below it.", folder=folder), others)
        )
    return _with_versions_joined(found, exercises)

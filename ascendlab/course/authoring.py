"""Writes an instructor's new exercise, and the part of one that learners get."""

import os
import re
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from ascendlab.course.catalogue import BUILT_IN, VARIABLE, built_in_exercises, find_exercise
from ascendlab.course.cells import STANDS_ALONE, cells_of
from ascendlab.course.exercise import (
    DRIVER,
    GIVEN,
    REFERENCE,
    SETTINGS,
    Exercise,
    check_name,
    read_exercise,
    visible_files,
)
from ascendlab.course.problems import problems_of
from ascendlab.errors import ArgumentError
from ascendlab.files import write_atomically, writing
from ascendlab.language import sentences, tr

_TEMPLATE, _TEMPLATES_KERNEL = BUILT_IN / "_template", "example_custom"
_FOLDER = "exercises"
_KERNEL = {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"}


@contextmanager
def _new_folder(folder: Path) -> Iterator[Path]:
    """A draft of it, which takes its place only when it is whole."""
    folder = Path(os.path.abspath(folder))
    with writing(folder):
        if folder.is_symlink() or folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise ArgumentError(tr("{path} exists, so it is left alone. Choose another name.", path=folder))
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".", dir=folder.parent) as parent:
            (draft := Path(parent, folder.name)).mkdir()
            yield draft
            if folder.exists():  # It may be the working folder of a shell.
                for entry in draft.iterdir():
                    entry.rename(folder / entry.name)
            else:
                draft.rename(folder)


def create_exercise(folder: Path, like: str | None) -> None:
    """From the template, or as a copy of the exercise `like`."""
    check_name(name := Path(os.path.abspath(folder)).name)
    if name.lower() in built_in_exercises():
        raise ArgumentError(
            tr("The workbook has an exercise called `{name}`. Choose another name.", name=name)
        )
    source = find_exercise(like).folder if like else _TEMPLATE
    is_identifier = re.fullmatch(r"[a-z][a-z0-9_-]*", name.lower())
    kernel = f"{name.lower().replace('-', '_')}_custom" if is_identifier else _TEMPLATES_KERNEL
    with _new_folder(folder) as draft:
        for path in visible_files(source):
            data = path.read_bytes().replace(_TEMPLATES_KERNEL.encode(), kernel.encode())
            if path.name == SETTINGS:
                data = re.sub(rb"(?m)^number *=.*\n", b"", data)  # It is not a part of that lesson.
            write_atomically(draft / path.relative_to(source), data)


def _copy_for_learners(exercise: Exercise, folder: Path) -> None:
    """By a list of what they need, so that no stray copy of the solution goes along."""
    needed = [exercise.folder / name for name in (SETTINGS, REFERENCE, DRIVER)]
    for path in (*needed, exercise.file_of("starter"), *visible_files(exercise.folder / GIVEN)):
        if path.exists():
            write_atomically(folder / path.relative_to(exercise.folder), path.read_bytes())
    try:
        problems_of(read_exercise(folder), 0)
    except ArgumentError as error:
        reason = tr(
            "`{name}` does not work without the files that are kept back. Put what it needs in given/.",
            name=exercise.name,
        )
        raise ArgumentError(f"{reason}\n{str(error).replace(str(folder), str(exercise.folder))}") from None
    for cache in list(folder.rglob("__pycache__")):
        shutil.rmtree(cache)


def write_handout(exercises: Sequence[Exercise], title: str, folder: Path) -> Path:
    """A notebook, and beside it what its checks need. Returns the notebook's path."""
    opening = sentences(
        tr("Run the next cell first, and keep the folder `{folder}` beside this notebook.", folder=_FOLDER),
        tr(STANDS_ALONE),
        tr("Hand in the notebook. It may be graded on more cases than its checks try."),
    )
    cells = [
        new_markdown_cell(opening, id="opening"),
        new_code_cell(f"%load_ext ascendlab\n%env {VARIABLE}={_FOLDER}", id="setup"),
        *(cell for exercise in exercises for cell in cells_of(exercise)),
    ]
    with _new_folder(folder) as draft:
        for exercise in exercises:
            _copy_for_learners(exercise, draft / _FOLDER / exercise.folder.name)
        notebook = new_notebook(cells=cells, metadata={"kernelspec": _KERNEL})
        write_atomically(draft / f"{title}.ipynb", f"{nbformat.writes(notebook)}\n")
    return folder / f"{title}.ipynb"

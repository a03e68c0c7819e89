"""Finds exercises: the workbook's, and an instructor's in $ASCENDLAB_EXERCISES."""

import difflib
import os
from functools import cache
from pathlib import Path

from ascendlab.course.exercise import SETTINGS, Exercise, read_exercise
from ascendlab.errors import ArgumentError
from ascendlab.jupyter import notebook_folder
from ascendlab.language import sentences, tr
from ascendlab.workbook.places import SOURCE

VARIABLE = "ASCENDLAB_EXERCISES"
BUILT_IN = SOURCE / "exercises"


def _folders_in(folder: Path) -> list[Path]:
    """`folder` is an exercise, or holds some. A name that starts with `_` marks a draft."""
    if (folder / SETTINGS).is_file():
        return [Path(os.path.abspath(folder))]
    return sorted(path.parent for path in folder.glob(f"[!._]*/{SETTINGS}"))


def _place(exercise: Exercise) -> tuple[bool, list[int], str]:
    number = exercise.settings.number
    return not number, [int(part) for part in number.split(".") if part], exercise.name


def exercises_in(folder: Path) -> list[Exercise]:
    """In the order of their numbers."""
    if not (found := _folders_in(folder)):
        raise ArgumentError(
            tr("There is no exercise in {folder}. Each is a folder with an exercise.toml.", folder=folder)
        )
    return sorted(map(read_exercise, found), key=_place)


@cache
def built_in_exercises() -> dict[str, Exercise]:
    return {exercise.name: exercise for exercise in exercises_in(BUILT_IN)}


def _own_folder() -> Path | None:
    setting = os.environ.get(VARIABLE)
    return notebook_folder() / Path(setting).expanduser() if setting else None


def with_built_in(own: list[Exercise]) -> dict[str, Exercise]:
    found = dict(built_in_exercises())
    for exercise in own:
        if not (other := found.setdefault(exercise.name, exercise)).folder.samefile(exercise.folder):
            raise ArgumentError(
                tr(
                    "Two exercises are called `{name}`: {first} and {second}. Rename one.",
                    name=exercise.name,
                    first=other.folder,
                    second=exercise.folder,
                )
            )
    return {exercise.name: exercise for exercise in sorted(found.values(), key=_place)}


def all_exercises() -> dict[str, Exercise]:
    """An instructor's are read afresh, since they may be being edited."""
    return with_built_in(exercises_in(folder) if (folder := _own_folder()) else [])


def why_unknown(name: str, known: list[str]) -> str:
    if not name:
        return tr("`%%check` needs the name of an exercise after it.")
    close = difflib.get_close_matches(name[:100].lower(), known, n=1)
    return sentences(
        tr("There is no exercise called {name!r:.100}.", name=name),
        tr("Did you mean {name}?", name=close[0]) if close else "",
    )


def find_exercise(name: str) -> Exercise:
    """A fault in another exercise's files does not matter."""
    name, folder = str(name).strip(), _own_folder()
    own = [path for path in (_folders_in(folder) if folder else []) if path.name.lower() == name.lower()]
    if exercise := with_built_in(list(map(read_exercise, own))).get(name.lower()):
        return exercise
    advice = tr(
        "For an instructor's exercise, first run the cell that sets `{variable}` to its folder.",
        variable=VARIABLE,
    )
    raise ArgumentError(sentences(why_unknown(name, list(all_exercises())), "" if folder else advice))

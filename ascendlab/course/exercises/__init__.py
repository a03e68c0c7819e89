"""The exercises: a module `lesson_NN` for each lesson, with a list `EXERCISES` in the order of the lesson."""

import difflib
import importlib
import pkgutil
from dataclasses import replace
from functools import cache

from ascendlab.course.exercise import Exercise
from ascendlab.errors import ArgumentError


@cache
def all_exercises() -> dict[str, Exercise]:
    found: dict[str, Exercise] = {}
    for name in sorted(
        module.name for module in pkgutil.iter_modules(__path__) if module.name.startswith("lesson_")
    ):
        for exercise in importlib.import_module(f"{__name__}.{name}").EXERCISES:
            assert exercise.name not in found, f"two exercises are called {exercise.name}"
            found[exercise.name] = replace(exercise, lesson=name.removeprefix("lesson_"))
    return found


def find_exercise(name: str) -> Exercise:
    if exercise := all_exercises().get(str(name).strip().lower()):
        return exercise
    close = difflib.get_close_matches(str(name), all_exercises(), n=1)
    raise ArgumentError(
        f"There is no exercise called {name!r}.{f' Did you mean {close[0]}?' if close else ''}"
    )

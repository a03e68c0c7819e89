"""The workbook's exercises are proved as an instructor's are, and held to a few more rules."""

import re

import nbformat
import numpy as np
import pytest

from ascendlab.course.catalogue import built_in_exercises
from ascendlab.course.cells import with_exercises
from ascendlab.course.problems import problems_of
from ascendlab.course.proving import claims
from ascendlab.verifying.expected import compare
from tests.workbook.test_notebooks import LESSONS, prose

EXERCISES = built_in_exercises()
CLAIMS = [
    pytest.param(claim, id=f"{name}: {about}", marks=[] if about == "files" else [pytest.mark.slow])
    for name, exercise in EXERCISES.items()
    for about, claim in claims(exercise).items()
]


@pytest.mark.parametrize("claim", CLAIMS)
def test_an_exercise_is_proved(claim):
    assert claim() == ""


@pytest.mark.parametrize("name", EXERCISES)
def test_an_exercise_is_complete(name):
    exercise = EXERCISES[name]
    (_, _, *hints), wrong = exercise.prose, exercise.answers("wrong").values()
    assert re.fullmatch(r"[a-z0-9-]{3,40}", name) and len(hints) == 3 and "?" in hints[0]
    assert len(wrong) >= 2 and all(one.fails for one in wrong) and exercise.settings.starter_fails
    texts = [exercise.solution, exercise.starter, *(one.text for one in wrong)]
    assert len(set(texts)) >= len(texts) - 1 and texts[0] not in texts[1:]


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name, one in EXERCISES.items() if one.kind == "kernel"])
def test_no_kernel_exercise_is_passed_by_a_short_output(name):
    caught = False
    for wanted in (one for problem in problems_of(EXERCISES[name], 0) for one in problem.wanted):
        with np.errstate(over="ignore"):
            output = np.array(wanted.values).astype(wanted.dtype)
        assert compare("z", output, wanted) is None
        output.flat[-1] = wanted.blank().flat[-1]
        caught |= bool(compare("z", output, wanted))
    assert caught


@pytest.mark.parametrize("name", EXERCISES)
def test_a_statement_that_a_hint_suggests_is_a_part_of_the_solution(name):
    """So it compiles as it is shown."""
    exercise = EXERCISES[name]
    statements = re.findall(r"`([^`]+;)`", " ".join(exercise.prose[2:]))
    solution = "".join(exercise.solution.split())
    assert [one for one in statements if "".join(one.split()) not in solution] == []


@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)
def test_a_lesson_holds_its_exercises_as_they_now_are(path):
    cells = nbformat.read(path, 4).cells
    fresh = with_exercises(cells, path.stem[:2])
    assert [cell.source for cell in cells] == [cell.source for cell in fresh], (
        f"run make notebooks ONLY={path}"
    )


def test_the_course_is_as_large_as_it_says():
    assert len(EXERCISES) >= 40
    assert {one.settings.level for one in EXERCISES.values()} == {"fill-in", "repair", "blank", "budget"}
    assert {exercise.lesson for exercise in EXERCISES.values()} <= {path.stem[:2] for path in LESSONS}
    questions = [part for path in LESSONS for part in prose(path).split("**Predict.**")[1:]]
    assert len(questions) >= 60
    assert [
        part[:80] for part in questions if not re.search(r"<details>.{60,}?</details>", part, re.DOTALL)
    ] == []

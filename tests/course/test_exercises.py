"""The course checks itself: each solution passes, and each starter and wrong answer fails for its own reason."""

import re

import nbformat
import numpy as np
import pytest

from ascendlab.course.catalogue import all_exercises
from ascendlab.course.cells import with_exercises
from ascendlab.course.checking import grade
from ascendlab.course.tasks.kernel import KernelTask
from ascendlab.verifying.expected import Expected, compare
from tests.workbook.test_notebooks import LESSONS, prose

EXERCISES = all_exercises()
FAILING = {
    f"{name}: {what}": (exercise, attempt)
    for name, exercise in EXERCISES.items()
    for what, attempt in {"starter": exercise.starter, **exercise.wrong}.items()
}
KERNELS = [name for name, exercise in EXERCISES.items() if isinstance(exercise.task, KernelTask)]


@pytest.mark.slow
@pytest.mark.parametrize("name", EXERCISES)
def test_the_solution_passes_on_any_seed(name):
    for seed in (0, 1, 2):
        outcome = grade(EXERCISES[name], EXERCISES[name].solution, seed)
        assert not outcome.reason, outcome


@pytest.mark.slow
@pytest.mark.parametrize("name", FAILING)
def test_a_wrong_answer_fails_for_its_reason(name):
    exercise, attempt = FAILING[name]
    outcome = grade(exercise, exercise.text_of(attempt))
    assert outcome.reason == attempt.fails, outcome


@pytest.mark.parametrize("name", KERNELS)
def test_no_kernel_exercise_is_passed_by_stale_constant_or_short_output(name):
    """What such kernels would leave in the output, whatever their code, is put to the exercise's own comparison."""
    cases, others = (list(EXERCISES[name].task.cases(np.random.default_rng(seed))) for seed in (0, 1))
    caught, constant = set(), None
    for case, other in zip(cases, others, strict=True):
        for wanted, unrelated in zip(case.arguments, other.arguments, strict=True):
            if not isinstance(wanted, Expected) or not wanted.blank().size:
                continue
            with np.errstate(over="ignore"):
                right, stale = (np.asarray(e.values).astype(e.dtype) for e in (wanted, unrelated))
            constant = right.flat[0] if constant is None else constant  # Right for the first element of all.
            short = right.copy()
            short.flat[-1] = wanted.blank().flat[-1]
            assert compare("z", right, wanted) is None
            cheats = {
                "ignores its input": stale,
                "constant": np.full_like(right, constant),
                "drops the tail": short,
            }
            caught |= {how for how, output in cheats.items() if compare("z", output, wanted)}
    assert caught == {"ignores its input", "constant", "drops the tail"}


@pytest.mark.parametrize("name", EXERCISES)
def test_an_exercise_is_complete(name):
    exercise = EXERCISES[name]
    assert re.fullmatch(r"[a-z0-9-]{3,40}", name) and len(exercise.wrong) >= 2
    assert all(hint.strip() for hint in exercise.hints) and "?" in exercise.hints[0]
    texts = [exercise.text_of(attempt) for attempt in (None, exercise.starter, *exercise.wrong.values())]
    assert len(set(texts)) >= len(texts) - 1 and texts[0] not in texts[1:]


@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)
def test_a_lesson_holds_its_exercises_as_they_now_are(path):
    cells = nbformat.read(path, 4).cells
    fresh = with_exercises(cells, path.stem[:2])
    assert [cell.source for cell in cells] == [cell.source for cell in fresh], (
        f"run make notebooks ONLY={path}"
    )


def test_the_course_is_as_large_as_it_says():
    assert len(EXERCISES) >= 40
    assert {exercise.level for exercise in EXERCISES.values()} == {"fill-in", "repair", "blank", "budget"}
    assert {exercise.lesson for exercise in EXERCISES.values()} <= {path.stem[:2] for path in LESSONS}
    questions = [part for path in LESSONS for part in prose(path).split("**Predict.**")[1:]]
    assert len(questions) >= 60
    assert [
        part[:80] for part in questions if not re.search(r"<details>.{60,}?</details>", part, re.DOTALL)
    ] == []

"""Shows that an exercise passes what is right and fails what is wrong."""

from collections.abc import Callable
from functools import partial

import numpy as np

from ascendlab.course.cells import cells_of
from ascendlab.course.checking import attempt, is_starter
from ascendlab.course.exercise import Answer, Exercise
from ascendlab.course.problems import problems_of
from ascendlab.course.verdict import Verdict
from ascendlab.language import tr
from ascendlab.verifying.expected import compare

Claim = Callable[[], str]
"""Says what is wrong, if anything is."""
_SEEDS = (0, 1, 2)
_LEARNERS_AND_GRADERS = (0, 1)


def _passes(exercise: Exercise, text: str, seeds: tuple[int, ...]) -> str:
    if is_starter(exercise, text):
        return tr("It differs from the starter only in its comments.")
    for seed in seeds:
        if (outcome := attempt(exercise, f"{text}\n", seed)).reason:
            return tr(
                "It should pass, and with seed {seed} it does not.\n{verdict!r}",
                seed=seed,
                verdict=Verdict(exercise.name, outcome),
            )
    return ""


def solution_fault(exercise: Exercise) -> str:
    return _passes(exercise, exercise.solution, _SEEDS)


def _fails(exercise: Exercise, answer: Answer) -> str:
    for seed in _LEARNERS_AND_GRADERS:
        if not (outcome := attempt(exercise, f"{answer.text}\n", seed)).reason:
            return tr(
                "It should fail, and with seed {seed} it passes. Add a case or a rule that it breaks.",
                seed=seed,
            )
        if seed == 0 and answer.fails not in ("", outcome.reason):
            return tr(
                "It should fail as `{expected}`, and fails as `{reason}`.\n{verdict!r}",
                expected=answer.fails,
                reason=outcome.reason,
                verdict=Verdict(exercise.name, outcome),
            )
    return ""


def _is_complete(exercise: Exercise) -> str:
    cells_of(exercise)
    if not exercise.has_solution:
        return tr("There is no file {path}.", path=exercise.file_of("solution"))
    return "" if exercise.answers("wrong") else tr("It has no wrong answer. Put at least one in wrong/.")


def _cases_tell(exercise: Exercise) -> str:
    """What a cheat would leave in the output, whatever its code, is put to the exercise's own comparison."""
    problems, others = (problems_of(exercise, seed) for seed in _LEARNERS_AND_GRADERS)
    pairs = [
        pair
        for one, other in zip(problems, others, strict=False)
        for pair in zip(one.wanted, other.wanted, strict=False)
    ]
    pairs = [(wanted, unrelated) for wanted, unrelated in pairs if np.size(wanted.values)]
    stale = constant = bool(pairs)
    for wanted, unrelated in pairs:
        with np.errstate(all="ignore"):
            right, earlier, first = (
                np.asarray(one.values).astype(wanted.dtype) for one in (wanted, unrelated, pairs[0][0])
            )
        if np.isnan(np.asarray(wanted.values, complex)).all():
            return tr("`reference` gives only NaN for a case. Choose inputs for which it is defined.")
        stale &= not compare("", earlier, wanted)
        constant &= not compare("", np.full_like(right, first.flat[0]), wanted)
    if constant:
        return tr("A constant output would pass every case.")
    return (
        tr("Every seed gives the same results, so a learner could store them. Draw the inputs from `rng`.")
        if stale
        else ""
    )


def claims(exercise: Exercise) -> dict[str, Claim]:
    """By what each is about. Those that build nothing come first."""
    found: dict[str, Claim] = {
        "files": partial(_is_complete, exercise),
        "cases": partial(_cases_tell, exercise),
    }
    if exercise.has_solution:
        found[exercise.file_of("solution").name] = partial(solution_fault, exercise)
    found[exercise.file_of("starter").name] = partial(
        _fails, exercise, Answer(exercise.starter, exercise.settings.starter_fails)
    )
    found |= {
        name: partial(_passes, exercise, one.text, _LEARNERS_AND_GRADERS)
        for name, one in exercise.answers("right").items()
    }
    return found | {name: partial(_fails, exercise, one) for name, one in exercise.answers("wrong").items()}

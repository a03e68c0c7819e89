"""Grades one answer."""

import gc
import hashlib
import json
import re
from collections.abc import Mapping
from contextvars import ContextVar
from functools import cache
from pathlib import Path

from ascendlab.compiler.text import without_comments
from ascendlab.course.attempts import record
from ascendlab.course.catalogue import find_exercise
from ascendlab.course.exercise import Exercise
from ascendlab.course.problems import problems_of
from ascendlab.course.tasks import function, kernel, program, project
from ascendlab.course.verdict import Verdict
from ascendlab.errors import ArgumentError, MachineError
from ascendlab.language import sentences, tr, translatable
from ascendlab.verifying.outcome import Outcome

SOLUTION_FAILS = translatable(
    "The exercise's own solution fails on this machine too, so the answer was not judged."
)
# A short machine shows itself in these too: a process cannot start, or an allocation fails.
_DOUBTFUL = (
    *("crash", "exception", "timeout", "invalid-argument"),
    *("inference-failed", "tiling-failed", "kernel-failed", "package-not-found"),
)
_TASKS = {"kernel": kernel, "function": function, "program": program, "operator": project}
_is_judging: ContextVar[bool] = ContextVar("is_judging", default=False)


def _words(answer: str, language: str) -> list[str]:
    return (without_comments(answer) if language == "cpp" else re.sub(r"#.*", " ", answer)).split()


def _digest(text: str) -> str:
    return hashlib.sha256(" ".join(text.split()).encode(errors="replace")).hexdigest()[:16]


@cache
def _released_starters() -> dict[str, list[str]]:
    """For each exercise, the digest of its starter in each release. Learners' notebooks still hold those."""
    return dict(json.loads(Path(__file__).with_name("released_starters.json").read_bytes()))


def is_starter(exercise: Exercise, answer: str) -> bool:
    """Comments do not count, since the Chinese edition has its own."""
    same = _words(answer, exercise.language) == _words(exercise.starter, exercise.language)
    return same or _digest(answer) in _released_starters().get(exercise.name, [])


def attempt(exercise: Exercise, answer: str, seed: int) -> Outcome:
    """Stops at the first case that fails. Line 1 of `answer` is line 1 of the learner's cell."""
    problems, token = problems_of(exercise, seed), _is_judging.set(True)
    try:
        outcome: Outcome = _TASKS[exercise.kind].attempt(exercise, answer, problems)
        return outcome
    finally:
        _is_judging.reset(token)
        gc.collect()  # An emulator refers to itself, and Python does not know how much memory it holds.


def grade(exercise: Exercise, answer: str, seed: int = 0) -> Outcome:
    """The same seed gives the same cases. Nothing is recorded. Raises `MachineError` if it cannot judge."""
    outcome = attempt(exercise, answer, seed)
    if (
        outcome.reason in _DOUBTFUL
        and exercise.has_solution
        and (control := attempt(exercise, exercise.solution, seed)).reason
    ):
        causes = [finding.message for finding in control.findings[:1]] or [control.message]
        raise MachineError(sentences(tr(SOLUTION_FAILS), *causes))
    return outcome


def _is_unsolved(exercise: Exercise, answer: str) -> bool:
    """The starter of a repair or of a budget is worth running: its verdict is the symptom."""
    return exercise.settings.level in ("fill-in", "blank") and is_starter(exercise, answer)


def definitions(exercise: Exercise, answer: str) -> Mapping[str, object]:
    """What an answer defines, for the learner to call."""
    found: Mapping[str, object] = (
        {} if _is_unsolved(exercise, answer) else _TASKS[exercise.kind].definitions(exercise, answer)
    )
    return found


def check(name: str, answer: str) -> Verdict:
    """Grade the text `answer` as the exercise `name`, and note the result in the learner's progress.

    It always runs on the emulator, and a wrong answer raises nothing.
    """
    exercise = find_exercise(name)
    if not isinstance(answer, str):
        raise ArgumentError(
            tr(
                "An answer is source text, not a {type}. Start its cell with %%check {name}.",
                type=type(answer).__name__,
                name=name,
            )
        )
    answer = answer.removeprefix("\ufeff").replace("\r\n", "\n")
    if _is_unsolved(exercise, answer):
        return Verdict(
            exercise.name, Outcome("unsolved", tr("Write your answer in this cell, and run it again."))
        )
    verdict = Verdict(exercise.name, grade(exercise, answer))
    if not is_starter(exercise, answer):
        record(exercise.name, verdict.passed)
    return verdict


def solution(name: str) -> str:
    """One right answer to the exercise."""
    if _is_judging.get():
        raise ArgumentError(tr("An answer cannot fetch a solution."))
    return find_exercise(name).solution

"""Grades one answer."""

import gc
import hashlib
import json
import re
import zlib
from functools import cache
from pathlib import Path

import numpy as np

from ascendlab.compiler.text import without_comments
from ascendlab.course.attempts import record
from ascendlab.course.exercise import Exercise
from ascendlab.course.exercises import find_exercise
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


def _code(answer: str, language: str) -> str:
    if language == "cpp":
        return without_comments(answer)
    return re.sub(r"#.*", " ", answer) if language == "python" else answer


def _broken_rule(exercise: Exercise, answer: str, *, before_running: bool) -> Outcome | None:
    words = set(re.findall(r"\w+", _code(answer, exercise.task.language)))
    if before_running:
        banned = [name for name in exercise.must_not_use if name in words]
        return (
            Outcome("rule", tr("This exercise is to be done without `{banned}`.", banned=banned[0]))
            if banned
            else None
        )
    absent = [name for name in exercise.must_use if name not in words]
    return (
        Outcome("rule", tr("The results are right, but this exercise asks for `{absent}`.", absent=absent[0]))
        if absent
        else None
    )


def _digest(text: str) -> str:
    return hashlib.sha256(" ".join(text.split()).encode(errors="replace")).hexdigest()[:16]


@cache
def _released_starters() -> dict[str, list[str]]:
    """For each exercise, the digest of its starter in each release. Learners' notebooks still hold those."""
    return dict(json.loads(Path(__file__).with_name("released_starters.json").read_bytes()))


def is_starter(exercise: Exercise, answer: str) -> bool:
    """Comments do not count, since the Chinese edition has its own."""
    code, starter = (
        _code(text, exercise.task.language) for text in (answer, exercise.text_of(exercise.starter))
    )
    return code.split() == starter.split() or _digest(answer) in _released_starters().get(exercise.name, [])


def _attempt(exercise: Exercise, answer: str, seed: int) -> Outcome:
    try:
        return exercise.task.attempt(
            answer, np.random.default_rng([seed, zlib.crc32(exercise.name.encode())])
        )
    finally:
        gc.collect()  # An emulator refers to itself, and Python does not know how much memory it holds.


def grade(exercise: Exercise, answer: str, seed: int = 0) -> Outcome:
    """The same seed gives the same cases. Nothing is recorded. Raises `MachineError` if it cannot judge."""
    outcome = _broken_rule(exercise, answer, before_running=True) or _attempt(exercise, answer, seed)
    if outcome.reason in _DOUBTFUL and (control := _attempt(exercise, exercise.text_of(None), seed)).reason:
        causes = [finding.message for finding in control.findings[:1]] or [control.message]
        raise MachineError(sentences(tr(SOLUTION_FAILS), *causes))
    return outcome if outcome.reason else _broken_rule(exercise, answer, before_running=False) or outcome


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
    untouched = is_starter(exercise, answer)
    # The starter of a repair or of a budget is worth running: its verdict is the symptom.
    if untouched and exercise.level in ("fill-in", "blank"):
        return Verdict(
            exercise.name, Outcome("unsolved", tr("Write your answer in this cell, and run it again."))
        )
    verdict = Verdict(exercise.name, grade(exercise, answer))
    if not untouched:
        record(exercise.name, verdict.passed)
    return verdict


def solution(name: str) -> str:
    """One right answer to the exercise."""
    return find_exercise(name).text_of(None)

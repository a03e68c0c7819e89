"""The answer is Python, and one of its functions is called on each case, on a device of its own."""

import io
from collections.abc import Mapping, Sequence
from contextlib import redirect_stdout, suppress
from copy import deepcopy
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ascendlab import acl
from ascendlab.acl.switch import only, open_backend
from ascendlab.course.exercise import Exercise
from ascendlab.course.problems import Problem, against_the_rules
from ascendlab.course.tasks import host_rules, python_answer
from ascendlab.course.tasks.host_record import HostListener, HostRecord
from ascendlab.emulator.runtime.models.matching import Models
from ascendlab.errors import is_machines_fault
from ascendlab.jupyter import CELL
from ascendlab.language import tr
from ascendlab.verifying.outcome import MOST_PRINTED, Outcome, first_problem


class _Ran(NamedTuple):
    result: Any
    host: HostRecord
    printed: str
    outcome: Outcome | None
    """If it raised, or the checker objects."""


def definitions(exercise: Exercise, answer: str) -> Mapping[str, object]:
    names: dict[str, Any] = {}
    # The verdict has said what goes wrong.
    with (
        suppress(Exception, SystemExit),
        only(open_backend("cpu", None)),
        acl.capture_findings(),
        redirect_stdout(io.StringIO()),
    ):
        python_answer.define(answer, names)
    return {exercise.target: names[exercise.target]} if exercise.target in names else {}


def _in_cell(outcome: Outcome) -> Outcome:
    findings = (
        one.relocated(lambda file: CELL if file == python_answer.FILE else file) for one in outcome.findings
    )
    return replace(outcome, findings=tuple(findings))


def _run(exercise: Exercise, answer: str, problem: Problem, *, marks: bool = False) -> _Ran:
    names: dict[str, Any] = {}
    result, outcome, label = None, None, ""
    with (
        only(acl.new_emulator(exercise.settings.soc)) as backend,
        backend.findings.capture() as found,
        redirect_stdout(io.StringIO()) as printed,
    ):
        assert backend.emulator
        backend.emulator.watcher = listener = HostListener(backend.emulator, marks=marks)
        try:
            python_answer.define(answer, names)
            if callable(function := names.get(exercise.target)):
                label = problem.label
                result = function(*deepcopy(list(problem.given.values())))
            else:
                outcome = Outcome(
                    "interface",
                    tr("The cell must define the function `{function}`.", function=exercise.target),
                )
        except (Exception, SystemExit) as error:
            if is_machines_fault(error):
                raise
            outcome = replace(python_answer.raised(error), case=label)
        finally:
            function = None
            names.clear()  # Its functions refer to it, and would keep its arrays and their device.
        outcome = first_problem(found, problem.label) or outcome
        listener.record.models = backend.emulator.part(Models).added
    return _Ran(result, listener.record, printed.getvalue(), outcome and _in_cell(outcome))


def _done_on_host(exercise: Exercise, answer: str, problem: Problem, host: HostRecord) -> str:
    if complaint := host_rules.sent_as_input(host, problem):
        return complaint
    marked = _run(exercise, answer, problem, marks=True)
    # An answer that notices the marks, with an assert say, does depend on the device.
    return "" if marked.outcome else host_rules.not_the_operators(marked.host, np.asarray(marked.result))


def attempt(exercise: Exercise, answer: str, problems: Sequence[Problem]) -> Outcome:
    host_rules.check_rules(exercise, problems[0])
    # In a small case, values can agree by chance.
    largest = max(reversed(problems), key=lambda one: sum(np.size(wanted.values) for wanted in one.wanted))
    for problem in problems:
        result, host, printed, outcome = _run(exercise, answer, problem)
        outcome = host_rules.banned_call(exercise, host) or outcome
        if not outcome and (
            wrong := host_rules.wrong_result(result, problem)
            or host_rules.broken_rule(exercise, host, problem, result)
        ):
            outcome = problem.failed(wrong)
        is_due = not outcome and problem is largest and exercise.settings.on_device and problem.wanted
        if is_due and (complaint := _done_on_host(exercise, answer, problem, host)):
            outcome = against_the_rules(complaint)
        if outcome:
            print(printed[:MOST_PRINTED], end="")  # Only what the failing case printed.
            return outcome
    return Outcome("", tr("All {count} cases are right.", count=len(problems)))

"""An exercise's rules for host code. They are held against what it had the device do."""

from collections.abc import Iterable

import numpy as np

from ascendlab.course.exercise import SETTINGS, Exercise
from ascendlab.course.problems import Problem, against_the_rules
from ascendlab.course.tasks.host_record import HELPERS, HostRecord, Operand
from ascendlab.errors import ArgumentError
from ascendlab.language import tr
from ascendlab.spec.abi import FUNCTIONS
from ascendlab.spec.dtypes import Array
from ascendlab.verifying.expected import Expected, compare, widened
from ascendlab.verifying.outcome import Outcome

_MOST_CONSTANTS = 2
"""An operand with no more different values, such as zeros or an identity matrix, is a copy of nothing."""
_SAME_RESULT, _FEWEST_TO_TELL = 1e-5, 8
_MISSHAPEN = (TypeError, ValueError, LookupError, AttributeError, OverflowError)


def _forms(function: str) -> set[str]:
    """An operator's in-place form will do for it, and so will a function's older version."""
    return {function, function.replace("aclnn", "aclnnInplace"), function.removesuffix("V2")}


def _count(host: HostRecord, function: str) -> int:
    return sum(host.calls[name] for name in _forms(function))


def check_rules(exercise: Exercise, problem: Problem) -> None:
    """A misspelt name would make a rule that nothing can break."""
    settings, path = exercise.settings, exercise.folder / SETTINGS
    for function in (*settings.uses, *settings.without):
        if function not in FUNCTIONS and function not in HELPERS.values():
            raise ArgumentError(
                tr(
                    "{path} has a rule about `{call}`, which is no function of AscendCL.",
                    path=path,
                    call=function,
                )
            )
    for name in (*settings.reads, *settings.as_given):
        if not isinstance(problem.given.get(name), np.ndarray):
            raise ArgumentError(
                tr("{path} has a rule about `{name}`, which is no array of the cases.", path=path, name=name)
            )


def wrong_result(result: object, problem: Problem) -> Outcome | None:
    if not problem.wanted:
        return None
    if not isinstance(result, (np.ndarray, np.generic)):
        return Outcome(
            "shape", tr("The result should be a NumPy array, and is a {type}.", type=type(result).__name__)
        )
    if not (difference := compare(tr("the result"), np.asarray(result), problem.wanted[0])):
        return None
    return Outcome(
        difference.reason,
        difference.message[0].upper() + difference.message[1:],
        first_wrong=difference.first,
    )


def banned_call(exercise: Exercise, host: HostRecord) -> Outcome | None:
    banned = [function for function in exercise.settings.without if _count(host, function)]
    return (
        Outcome(
            "rule",
            tr(
                "This exercise is to be done without `{banned}`, or anything that calls it.", banned=banned[0]
            ),
        )
        if banned
        else None
    )


def _wrong_calls(exercise: Exercise, host: HostRecord, problem: Problem) -> str:
    for function in exercise.settings.uses:
        if not (count := _count(host, function)):
            return tr("The result has to come from `{function}`.", function=function)
        if problem.case.calls not in (None, count):
            return tr(
                "It makes {count:call} of `{function}`, and the exercise asks for {calls}.",
                count=count,
                function=function,
                calls=problem.case.calls,
            )
    return ""


def _operands(exercise: Exercise, host: HostRecord) -> list[Operand]:
    """What the operators that the exercise names have read from the host; if it names none, what any has."""
    names = {name for function in exercise.settings.uses for name in _forms(function)}
    runs = [run for run in host.operators if run.name in names] or host.operators
    return [one for run in runs for one in run.inputs if one.from_host]


def _is_drawn_from(operand: Operand, arrays: Iterable[Array]) -> bool:
    with np.errstate(all="ignore"):
        pool = [widened(one.astype(operand.values.dtype)).ravel() for one in arrays]
    return bool(pool) and bool(np.isin(widened(operand.values), np.concatenate(pool)).all())


def _varies(operand: Operand) -> bool:
    return len(np.unique(widened(operand.values))) > _MOST_CONSTANTS


def _changed_on_host(exercise: Exercise, host: HostRecord, problem: Problem) -> str:
    operands = _operands(exercise, host)
    for name in exercise.settings.reads:
        sizes = abs(problem.given[name])
        if not any(
            np.isin(widened(sizes.astype(one.values.dtype)), abs(widened(one.values))).all()
            for one in operands
        ):
            return tr(
                "The operator never reads `{name}` itself, so the host has done part of its work.", name=name
            )
    for name in exercise.settings.as_given:
        array = problem.given[name]
        views = [one for one in operands if one.is_view_of(array)]
        copies = [
            one for one in operands if one not in views and _varies(one) and _is_drawn_from(one, [array])
        ]
        if not views or copies:
            return tr(
                "The operator has to read `{name}` as it was given, and it reads a copy that was changed or "
                "rearranged first.",
                name=name,
            )
        if len({one.storage for one in views}) > 1 and _varies(views[0]):
            return tr("`{name}` is on the device more than once, and one copy is enough.", name=name)
    return ""


def _judged(host: HostRecord, problem: Problem, result: object) -> Outcome | None:
    """No reference has checked the result first, so `judge` may trip over it."""
    try:
        complaint = problem.complaint(_MISSHAPEN, host=host, result=result)
    except _MISSHAPEN:
        return Outcome(
            "shape",
            tr("The result does not have the form that was asked for: it is {result!r:.200}.", result=result),
        )
    return Outcome("logic", complaint) if complaint else None


def broken_rule(exercise: Exercise, host: HostRecord, problem: Problem, result: object) -> Outcome | None:
    """For a case whose result is right, as far as the reference can tell."""
    if not problem.wanted:
        return _judged(host, problem, result)
    is_idle = exercise.settings.on_device and exercise.kind == "function" and not host.operators
    complaint = (
        _wrong_calls(exercise, host, problem)
        or (tr("The result has to be computed on the device, and no operator ran.") if is_idle else "")
        or _changed_on_host(exercise, host, problem)
        or problem.complaint(host=host, result=result)
    )
    return against_the_rules(complaint) if complaint else None


def _is_close_to_some(values: Array, wanted: Expected) -> bool:
    exact, values = np.unique(widened(np.asarray(wanted.values))), widened(values).ravel()
    above = np.searchsorted(exact, values).clip(max=len(exact) - 1)
    gaps = np.minimum(abs(exact[above] - values), abs(exact[above - 1] - values))
    share = max(_SAME_RESULT, float(np.finfo(np.float16).eps) * (np.dtype(wanted.dtype).itemsize == 2))
    return bool((gaps <= share * np.maximum(abs(values), 1)).all())


def sent_as_input(host: HostRecord, problem: Problem) -> str:
    """For an answer that works the result out on the host, and has the device pass it through."""
    given = (
        one for value in problem.given.values() for one in (value if isinstance(value, list) else [value])
    )
    inputs = [np.asarray(one) for one in given if isinstance(one, (np.ndarray, np.number, int, float))]
    for one in (one for run in host.operators for one in run.inputs if one.from_host):
        if (
            _varies(one)
            and one.values.size >= _FEWEST_TO_TELL
            and not _is_drawn_from(one, inputs)
            and _is_close_to_some(one.values, problem.wanted[0])
        ):
            return tr(
                "The host has worked the result out, and passes it to the operator as `{name}`.",
                name=one.name,
            )
    return ""


def not_the_operators(host: HostRecord, result: Array) -> str:
    """`host` is the record of a run in which the operators' results were marked."""
    with np.errstate(all="ignore"):
        written = [one.values.astype(result.dtype).ravel() for run in host.operators for one in run.outputs]
    known = widened(np.concatenate(written)) if written else np.empty(0)
    if (np.isin(widened(result), known) | ~np.isfinite(widened(result))).all():
        return ""
    return tr(
        "What it returns is not what the operator wrote: the host has done some or all of the arithmetic."
    )

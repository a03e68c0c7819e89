"""Turns an exercise's reference.py into cases that are ready to run, each with its right outputs."""

import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np

from ascendlab.course.cases import Case, Output
from ascendlab.course.exercise import KEPT_BACK, REFERENCE, Exercise
from ascendlab.errors import ArgumentError
from ascendlab.language import clauses, listed, sentences, tr
from ascendlab.spec import dtypes
from ascendlab.verifying.expected import Expected
from ascendlab.verifying.functions import Function, blaming, parameters_of, run_file
from ascendlab.verifying.outcome import Outcome
from ascendlab.verifying.reference import Answers, Tensor, arrays_in, check_dtype
from ascendlab.verifying.running import is_workspace
from ascendlab.verifying.sources import inputs_of_element
from ascendlab.verifying.tester import describe
from ascendlab.verifying.trial import Trial

_MOST_CASES = 1000
_SEEN = {"kernel": "launch", "operator": "launch", "function": "host", "program": "host"}


@dataclass(frozen=True)
class Problem:
    case: Case
    label: str
    """Completes "The smallest failing case is ..."."""
    arguments: dict[str, Any]
    """An `Expected` stands for an output."""
    answers: Answers | None
    """None if only `judge` knows what is right."""
    judge: Callable[..., Any] | None

    @property
    def given(self) -> dict[str, Any]:
        return {name: one for name, one in self.arguments.items() if not isinstance(one, Expected)}

    @property
    def wanted(self) -> list[Expected]:
        return [one for one in self.arguments.values() if isinstance(one, Expected)]

    def complaint(self, passed_on: tuple[type[Exception], ...] = (), /, **seen: Any) -> str:
        """What the exercise's own `judge` says of a run. It takes what it needs by name."""
        if not self.judge:
            return ""
        offered = self.given | seen
        with blaming(tr("`judge` raises an exception for {case}:", case=self.label), passed_on):
            return str(self.judge(**{one.name: offered[one.name] for one in parameters_of(self.judge)}) or "")

    def failed(self, outcome: Outcome) -> Outcome:
        """`outcome` with this case's name, and with the inputs from which its first wrong element comes."""
        inputs = ""
        if self.answers and outcome.first_wrong is not None and outcome.reason not in ("missing", "shape"):
            inputs = inputs_of_element(self.answers, (outcome.output, 0), outcome.first_wrong)
        return replace(outcome, case=self.label, message=sentences(outcome.message, inputs))


def against_the_rules(complaint: str) -> Outcome:
    return Outcome(
        "rule",
        sentences(tr("The result is right, but the way to it breaks a rule of the exercise."), complaint),
    )


def is_input(value: Any) -> bool:
    """An array or a list of arrays, and not a number or an attribute."""
    return isinstance(value[0] if isinstance(value, list) and value else value, np.ndarray)


def _short(value: Any) -> str:
    if isinstance(value, Mapping) and len(value) > 8:  # A Matmul tiling has dozens of fields.
        return "{…}"
    if isinstance(value, (list, tuple)):
        return f"[{', '.join(map(_short, value))}]"
    return f"{value:.5g}" if isinstance(value, (float, np.floating)) else str(value)


def _where(case: Case) -> str:
    if case.threads:
        return tr("on {blocks:,block} of {threads:,thread}", blocks=case.blocks, threads=case.threads)
    return tr("on {cores:,core}", cores=case.blocks)


def _label(exercise: Exercise, case: Case, inputs: Mapping[str, Any], numbers: Mapping[str, Any]) -> str:
    shapes = {one.shape for one in arrays_in(inputs)}
    is_launched = exercise.kind == "kernel"
    if is_launched and not case.threads and len(numbers) == 1 and list(shapes) == [tuple(numbers.values())]:
        return tr("{elements:,element} on {cores:,core}", elements=shapes.pop()[0], cores=case.blocks)
    # A driver's numbers are not the learner's.
    shown = {} if exercise.kind == "program" else numbers
    parts = [
        describe(inputs, Trial("", {})),
        listed((f"`{name}` = {_short(value)}" for name, value in shown.items()), ""),
        _where(case) if is_launched else "",
    ]
    return clauses(filter(None, parts))


def _expected(output: Output, answers: Answers, number: int, name: str) -> Expected:
    key, arrays = (number, 0), arrays_in(answers.inputs)
    values = (
        answers.in_own_dtype.get(key, answers.exact[key]) if output.tolerance == 0 else answers.exact[key]
    )
    with blaming(tr("The dtype of the output `{name}` cannot be used:", name=name)):
        dtype = dtypes.from_numpy(output.dtype or (arrays[0] if arrays else values).dtype)
    check_dtype(values, name, dtype, answers.reference.name)
    initial = np.zeros(values.shape, dtype.numpy) if output.zeroed else None
    return Expected(values, dtype.numpy, initial, output.tolerance, output.floor)


def _problem(exercise: Exercise, case: Case, names: Mapping[str, Any]) -> Problem:
    reference, judge, path = names.get("reference"), names.get("judge"), exercise.folder / REFERENCE
    arguments, returns = dict(case.arguments), exercise.kind in ("function", "program")
    if returns and reference and not any(isinstance(one, Output) for one in arguments.values()):
        arguments["result"] = Output()
    outputs = {name: one for name, one in arguments.items() if isinstance(one, Output)}
    is_kernel = exercise.kind == "kernel"
    operands = {name: one for name, one in arguments.items() if not (is_kernel and is_workspace(name))}
    inputs = {name: one for name, one in operands.items() if is_input(one)}
    numbers = {name: one for name, one in operands.items() if name not in outputs and name not in inputs}
    defaults = [
        one.name for one in (parameters_of(reference) if reference else ()) if one.default is not one.empty
    ]
    absent = [
        tr("`{name}` left out", name=name)
        for name in defaults
        if exercise.kind == "operator" and name not in arguments
    ]
    label = clauses([_label(exercise, case, inputs, numbers), *absent])
    offered = [*inputs, *numbers, _SEEN[exercise.kind], *(["result"] if returns else [])]
    if unknown := [one.name for one in (parameters_of(judge) if judge else ()) if one.name not in offered]:
        raise ArgumentError(
            tr(
                "In {path}, `judge` takes `{name}`. It can take: {known}.",
                path=path,
                name=unknown[0],
                known=listed(offered, ""),
            )
        )
    if judge and not reference and not outputs and exercise.kind == "function":
        return Problem(case, label, arguments, None, judge)
    if not reference:
        raise ArgumentError(
            tr("{path} must define the function `{function}`.", path=path, function="reference")
        )
    if not outputs or returns and len(outputs) > 1:
        raise ArgumentError(
            tr(
                "In {path}, a case has {count:output}. A kernel or an operator needs an `Output()` among the "
                "arguments for each of its outputs, and host code has one result.",
                path=path,
                count=len(outputs),
            )
        )
    function = Function(reference, list(inputs), list(numbers))
    answers = Answers(function, [Tensor(name) for name in outputs], inputs, numbers, label)
    wanted = {
        name: _expected(one, answers, number, name) for number, (name, one) in enumerate(outputs.items())
    }
    return Problem(case, label, arguments | wanted, answers, judge)


def _cases(names: Mapping[str, Any], rng: np.random.Generator) -> Iterator[Case]:
    path = names["__file__"]
    if not callable(names.get("cases")):
        raise ArgumentError(tr("{path} must define the function `{function}`.", path=path, function="cases"))
    with blaming(tr("`cases` of {path} raises an exception:", path=path)):
        cases = list(islice(names["cases"](rng), _MOST_CASES + 1))
    if not 0 < len(cases) <= _MOST_CASES or not all(
        isinstance(one, Case) and isinstance(one.arguments, Mapping) for one in cases
    ):
        raise ArgumentError(
            tr(
                "`cases` of {path} must give 1 to {most:,} of `Case`, each with a dict of arguments.",
                path=path,
                most=_MOST_CASES,
            )
        )
    yield from cases


def problems_of(exercise: Exercise, seed: int) -> list[Problem]:
    """The same seed gives the same cases. Those that are kept back come last, where their file is at hand."""
    if not (exercise.folder / REFERENCE).is_file():
        raise ArgumentError(tr("There is no file {path}.", path=exercise.folder / REFERENCE))
    rng = np.random.default_rng([seed, zlib.crc32(exercise.name.encode())])
    paths = [path for name in (REFERENCE, KEPT_BACK) if (path := exercise.folder / name).is_file()]
    with ExitStack() as cleanup:  # Once it ends, an answer cannot import from the exercise's folder.
        files = [vars(run_file(path, cleanup)) for path in paths]
        return [_problem(exercise, case, files[0]) for names in files for case in _cases(names, rng)]

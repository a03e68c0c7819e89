"""Turns a `Trial` into inputs and expected outputs, runs it, and says how it ended."""

import io
from collections.abc import Mapping
from contextlib import redirect_stdout
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ascendlab import acl
from ascendlab.errors import ArgumentError, AscendLabError, is_machines_fault
from ascendlab.findings import Finding
from ascendlab.findings.error import FindingsError
from ascendlab.language import clauses, listed, sentences, tr
from ascendlab.spec.dtypes import Array, DType
from ascendlab.verifying.functions import Function, FunctionError, blaming
from ascendlab.verifying.outcome import EXPLANATIONS, MOST_PRINTED, Outcome
from ascendlab.verifying.reference import Answers, Inputs, Tensor, results_of
from ascendlab.verifying.running import Run
from ascendlab.verifying.shapes import Shapes
from ascendlab.verifying.subject import Call, Combination, Subject
from ascendlab.verifying.tolerance import Judge, Tally
from ascendlab.verifying.trial import Trial
from ascendlab.verifying.values import Bound, draw, span_in

_MOST_FINDINGS = 3
_MOST_SHOWN_ELEMENTS = 8


class NoAnswerError(FunctionError):
    """The reference gives no result for this case."""


@dataclass(frozen=True)
class Result:
    call: Call
    outcome: Outcome | None
    """None if it passed."""
    findings: tuple[Finding, ...]
    printed: str


def _shown(values: Array) -> str:
    return " ".join(np.array2string(values, separator=", ", formatter={"all": str}).split())


def describe(inputs: Inputs, trial: Trial) -> str:
    """Such as "`x` and `y` float16 (3, 37)"."""
    groups: dict[str, list[str]] = {}
    for name, value in inputs.items():
        if value is None:
            text = tr("absent")
        elif isinstance(value, list):
            text = f"[{', '.join(f'{one.dtype} {one.shape}' for one in value)}]"
        else:
            text = f"{value.dtype} {value.shape}"
        groups.setdefault(text, []).append(f"`{name}`")
    parts = [f"{listed(names)} {text}" for text, names in groups.items()]
    return clauses(
        [*parts, *([tr("on {blocks:,block}", blocks=trial.blocks)] if trial.blocks else [])]
    ) or str(trial)


def small_inputs(inputs: Inputs) -> list[str]:
    """Their values, if all are few enough to read."""
    arrays = {name: value for name, value in inputs.items() if isinstance(value, np.ndarray)}
    if not all(0 < one.size <= _MOST_SHOWN_ELEMENTS for one in arrays.values()):
        return []
    return [f"{name} = {_shown(values)}" for name, values in arrays.items()]


def _errors(found: list[Finding]) -> Outcome | None:
    errors = [one for one in found if one.severity == "error"]
    others = [one for one in found if one.severity != "error" and one.kind not in EXPLANATIONS]
    if not errors:
        return None
    return Outcome(
        errors[0].kind, tr("The checker objects:"), findings=tuple([*errors[:2], *others][:_MOST_FINDINGS])
    )


def _judge(run: Run, found: list[Finding]) -> Outcome | None:
    """An error fails a case. A warning does not, but is shown as a likely cause where the result is wrong."""
    # The error of a sum that stalls has no bound.
    if any(one.kind == "precision-loss" for one in found):
        outputs = [
            one._replace(expected=replace(one.expected, rounding_bound=lambda: np.inf)) for one in run.outputs
        ]
        run = replace(run, outputs=outputs)
    outcome = run.first_wrong_output()
    if errors := _errors(found):
        finished = outcome and run.launch and run.launch.finished
        return replace(errors, draw=outcome.draw, element=outcome.element) if outcome and finished else errors
    causes = sorted(found, key=lambda one: (one.kind not in EXPLANATIONS, one.severity != "warning"))
    return outcome and replace(outcome, findings=tuple(causes[:_MOST_FINDINGS]))


@dataclass
class Tester:
    subject: Subject
    reference: Function
    prepare: Function | None
    shapes: Shapes
    ranges: Mapping[str, tuple[Bound, Bound]]
    tolerance: float | None
    zero_outputs: bool
    seed: int
    combinations: dict[str, Combination] = field(default_factory=dict)
    tally: Tally = field(default_factory=Tally)

    def _values(self, number: int, tensor: Tensor, dtype: DType, trial: Trial) -> Any:
        if tensor.name in self.subject.fixed_inputs:
            given = self.subject.fixed_inputs[tensor.name]
            with blaming(tr("{value!r:.80} cannot be the input `{name}`:", value=given, name=tensor.name)):
                arrays = [np.array(one, dtype.numpy) for one in (given if tensor.dynamic else [given])]
            return arrays if tensor.dynamic else arrays[0]
        if tensor.name in trial.absent or tensor.name not in self.reference.takes:
            return None
        span = span_in(self.ranges[tensor.name], trial.sizes) if tensor.name in self.ranges else None
        if (
            tensor.on_host and dtype.category == "integer"
        ):  # An axis or a size, for which extremes mean nothing.
            trial = replace(trial, values="ordinary" if span else "positive")
        # An attribute is often a threshold.
        numbers = self.subject.attributes(trial.sizes, {}).values()
        edges = [
            sign * one for one in numbers if isinstance(one, float) and abs(one) <= 100 for sign in (1, -1)
        ]
        shape = self.shapes.of(tensor.name, trial)
        arrays = [
            draw(trial, shape, dtype, (self.seed, number, index), span, edges)
            for index in range(trial.tensors if tensor.dynamic else 1)
        ]
        return arrays if tensor.dynamic else arrays[0]

    def _prepared(
        self, prepare: Function, inputs: dict[str, Any], trial: Trial, combination: Combination
    ) -> dict[str, Any]:
        sentence = tr(
            "`{function}` raises an exception for {case}:",
            function=prepare.name,
            case=describe(inputs, trial),
        )
        with blaming(sentence), np.errstate(all="ignore"):
            returned = prepare(inputs, self.subject.attributes(trial.sizes, inputs))
        taken = [one for one in self.subject.inputs if one.name in prepare.takes]
        results = results_of(returned, taken, prepare.name)
        types = dict(zip(inputs, combination, strict=False))
        for number, tensor in enumerate(taken):
            arrays = [
                one.astype(types[tensor.name].numpy) for key, one in results.items() if key[0] == number
            ]
            if inputs[tensor.name] is not None:
                inputs[tensor.name] = arrays if tensor.dynamic else next(iter(arrays), None)
        return inputs

    def inputs(self, trial: Trial, combination: Combination) -> dict[str, Any]:
        pairs = enumerate(zip(self.subject.inputs, combination, strict=False))
        inputs = {
            tensor.name: self._values(number, tensor, dtype, trial) for number, (tensor, dtype) in pairs
        }
        return self._prepared(self.prepare, inputs, trial, combination) if self.prepare else inputs

    def _call(self, trial: Trial) -> Call:
        subject, combination = self.subject, self.combinations[trial.dtypes]
        inputs = self.inputs(trial, combination)
        attributes, label = subject.attributes(trial.sizes, inputs), describe(inputs, trial)
        answers = Answers(self.reference, subject.outputs, inputs, attributes, label)
        own_range = (self.reference.takes & self.shapes.patterns.keys()) <= self.ranges.keys()
        extreme = trial.values == "extreme" and not own_range
        judge = Judge(answers, self.tolerance, extreme, own_range, str(trial), self.tally)
        types = combination[len(subject.inputs) :]
        wanted = {
            key: judge.expected(key, subject.outputs[key[0]].name, types[key[0]], zeroed=self.zero_outputs)
            for key in answers.exact
        }
        return Call(trial, inputs, attributes, wanted)

    def _outcome(self, call: Call, found: list[Finding]) -> Outcome | None:
        """A call that is refused, or that fails on the device, is a failing case."""
        try:
            run = self.subject.run(call)
        except FindingsError as error:
            found += [one for one in error.findings if one not in found]
            return _errors(found) or Outcome("exception", str(error))
        except AscendLabError as error:
            if isinstance(error, ArgumentError) or is_machines_fault(error):
                raise
            return _errors(found) or Outcome("exception", sentences(tr("The call fails:"), str(error)))
        return run if isinstance(run, Outcome) else _judge(run, found)

    def run(self, call: Call) -> Result:
        """Runs one case on the current backend. The same call gives the same result again."""
        printed = io.StringIO()
        with acl.capture_findings() as found, redirect_stdout(printed):
            outcome = self._outcome(call, found)
        outcome = outcome and replace(outcome, case=describe(call.inputs, call.trial))
        return Result(call, outcome, tuple(found), printed.getvalue()[:MOST_PRINTED])

    def attempt(self, trial: Trial) -> Result:
        try:
            with redirect_stdout(io.StringIO()):
                call = self._call(trial)
        except FunctionError as error:
            advice = tr(
                "If it is not meant for such inputs, say which it takes: see `--shape`, `--range` and `--prepare`."
            )
            raise NoAnswerError(f"{error}\n{advice}" if error.raised else str(error)) from None
        return self.run(call)

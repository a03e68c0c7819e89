"""Runs one case on a kernel or an operator. No argument is changed, so a case can be run again."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from ascendlab.findings import Finding
from ascendlab.language import listed, tr
from ascendlab.projects.calling import CustomOperator
from ascendlab.spec.dtypes import Array
from ascendlab.trace.launch import Launch
from ascendlab.verifying.expected import Expected, compare
from ascendlab.verifying.outcome import EXPLANATIONS, Outcome, first_problem
from ascendlab.verifying.wrong_output import wrong_output

Wanted = Expected | list[Expected] | None
"""An output of an operator: one tensor, a dynamic list, or None for one that is not compared."""


class Output(NamedTuple):
    name: str
    got: Array
    expected: Expected


def _buffer_name(launch: Launch, output: Output) -> str:
    """The caller's name for an array need not be the kernel's."""
    written = [one.name for one in launch.buffers if one.written and one.size == output.got.nbytes]
    return written[0] if len(written) == 1 and output.name not in written else output.name


@dataclass(frozen=True)
class Run:
    outputs: list[Output]
    launch: Launch | None
    """None on the AI CPU, and for an operator on the npu backend."""
    changed_inputs: list[str]
    returned: Any = None

    def _wrong(self, output: Output) -> Outcome | None:
        if not (difference := compare(f"`{output.name}`", output.got, output.expected)):
            return None
        if not self.launch or difference.reason == "shape":
            return Outcome(difference.reason, difference.message, first_wrong=difference.first)
        named = any(one.name == output.name for one in self.launch.buffers)
        buffer = output.name if named else _buffer_name(self.launch, output)
        return wrong_output(self.launch, buffer, output.got, output.expected, difference)

    def first_wrong_output(self) -> Outcome | None:
        """An input that was overwritten counts too."""
        for number, output in enumerate(self.outputs):
            if outcome := self._wrong(output):
                return replace(outcome, output=number)
        if not self.changed_inputs:
            return None
        return Outcome(
            "input-modified",
            tr(
                "The results are right, but it overwrites its input {names}, which the caller still owns.",
                names=listed(f"`{name}`" for name in self.changed_inputs),
            ),
        )

    def first_fault(self, findings: Sequence[Finding], case: str) -> Outcome | None:
        """For an exercise, which is held to warnings too: each stands for a bug that another shape would show."""
        if problem := first_problem((one for one in findings if one.kind not in EXPLANATIONS), case):
            return problem
        wrong = self.first_wrong_output()
        return wrong and replace(
            wrong, findings=tuple(one for one in findings if one.kind in EXPLANATIONS)[:2]
        )


def is_workspace(parameter: str) -> bool:
    return "workspace" in parameter.lower()


def run_kernel(launch: Callable[..., Any], names: Sequence[str], arguments: Sequence[Any]) -> Run:
    """Calls `launch` with copies of `arguments`, in which an `Expected` stands for an output."""
    values = [
        given.blank()
        if isinstance(given, Expected)
        else given.copy()
        if isinstance(given, np.ndarray)
        else given
        for given in arguments
    ]
    returned = launch(*values)
    after = list(zip(names, values, arguments, strict=True))
    return Run(
        [Output(name, got, given) for name, got, given in after if isinstance(given, Expected)],
        returned if isinstance(returned, Launch) else None,
        [
            name
            for name, got, given in after
            if isinstance(given, np.ndarray) and got.tobytes() != given.tobytes()
        ],
        returned,
    )


def _blank(wanted: Wanted) -> Any:
    return [one.blank() for one in wanted] if isinstance(wanted, list) else wanted and wanted.blank()


def _outputs(name: str, got: Any, wanted: Wanted) -> Iterator[Output]:
    if isinstance(wanted, list):
        yield from (Output(f"{name}[{index}]", got[index], one) for index, one in enumerate(wanted))
    elif wanted:
        yield Output(name, got, wanted)


def run_operator(
    operator: CustomOperator, inputs: Sequence[Any], attributes: Mapping[str, Any], wanted: Sequence[Wanted]
) -> Run:
    definition, blanks = operator.definition, [_blank(one) for one in wanted]
    out = None if not definition.outputs else blanks if len(blanks) > 1 else blanks[0]
    results, changed = operator.call_watching_inputs(*inputs, **attributes, out=out)
    names = [one.name for one in definition.outputs or definition.inputs[:1]]
    outputs = [output for each in zip(names, results, wanted, strict=True) for output in _outputs(*each)]
    return Run(outputs, operator.last_launch, changed)


def wrong_inference(inferred: list[tuple[int, ...]], wanted: Sequence[Expected]) -> Outcome | None:
    if inferred == (shapes := [np.shape(one.values) for one in wanted]):
        return None
    return Outcome(
        "shape",
        tr(
            "The outputs' shapes should be {shapes}, and inference gives {inferred}.",
            shapes=shapes,
            inferred=inferred,
        ),
    )

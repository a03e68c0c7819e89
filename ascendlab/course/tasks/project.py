"""The answer is files of an operator project, for the AI Core or the AI CPU, and it is called through aclnn."""

import io
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import redirect_stdout, suppress
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

from ascendlab import acl, kernels, projects
from ascendlab.acl.switch import use
from ascendlab.course.exercise import Exercise
from ascendlab.course.problems import Problem, is_input
from ascendlab.course.tasks.answer_files import folder_with
from ascendlab.course.tasks.device_rules import DeviceRules
from ascendlab.course.tasks.kernel import LAUNCH_SECONDS
from ascendlab.course.tasks.load import allowing_for_load
from ascendlab.errors import ArgumentError, AscendLabError
from ascendlab.findings import Finding
from ascendlab.jupyter import CELL
from ascendlab.language import tr
from ascendlab.system.time_limit import TimeLimit
from ascendlab.verifying.functions import FunctionError
from ascendlab.verifying.outcome import MOST_PRINTED, Outcome, first_problem
from ascendlab.verifying.running import run_operator, wrong_inference

_SEPARATOR = re.compile(r"^[ \t]*//[ \t]*={3,}[ \t]*(op_\w+/\S+?)[ \t]*={3,}[ \t\r]*$", re.MULTILINE)
_FILE_NAME = re.compile(r"op_(host|kernel|kernel_aicpu)/\w[\w-]{0,99}\.(cpp|h)", re.ASCII)
_MOST_FILES = 20


def separator(name: str) -> str:
    return f"// ===== {name} ====="


def split_files(answer: str) -> dict[str, str]:
    """Each file starts with enough blank lines that its line numbers are those of the cell."""
    marks, files = list(_SEPARATOR.finditer(answer)), dict[str, str]()
    if not 0 < len(marks) <= _MOST_FILES:
        example = separator("op_host/name.cpp")
        raise ArgumentError(
            tr(
                "The cell needs 1 to {most_files} files, each below a line like `{example}`.",
                most_files=_MOST_FILES,
                example=example,
            )
        )
    if re.sub(r"//.*", "", answer[: marks[0].start()]).strip():
        raise ArgumentError(
            tr("The code above `{strip}` belongs to no file. Move it below.", strip=marks[0][0].strip())
        )
    for mark, end in zip(marks, [*(mark.start() for mark in marks[1:]), len(answer)], strict=True):
        if not _FILE_NAME.fullmatch(name := mark[1]):
            raise ArgumentError(
                tr("`{name}` must be a .cpp or .h file in op_host, op_kernel or op_kernel_aicpu.", name=name)
            )
        if name in files:
            raise ArgumentError(tr("The cell has `{name}` twice.", name=name))
        files[name] = "\n" * answer.count("\n", 0, mark.end()) + answer[mark.end() : end] + "\n"
    return files


def _in_cell(finding: Finding, own: Iterable[str], given: Iterable[str]) -> Finding:
    shown = {name: name for name in given} | dict.fromkeys(own, CELL)
    return finding.relocated(lambda file: shown.get("/".join(Path(file).parts[-2:]), file))


def _unbuilt(outcome: Outcome) -> Outcome:
    """A project can compile and still be refused."""
    is_refused = outcome.findings and outcome.reason != "compile-error"
    return replace(outcome, message=tr("The build objects:")) if is_refused else outcome


def _call(
    operator: projects.CustomOperator, problem: Problem, rules: DeviceRules, found: list[Finding]
) -> Outcome | None:
    inputs = [value for value in problem.given.values() if is_input(value)]
    attributes = {name: value for name, value in problem.given.items() if not is_input(value)}
    earlier = len(found)
    declared = [attribute.name for attribute in operator.definition.attributes]
    if absent := [name for name in attributes if name not in declared]:
        return Outcome("interface", tr("The `OpDef` declares no attribute `{absent}`.", absent=absent[0]))
    if outcome := wrong_inference(
        [spec.shape for spec in operator.infer(*inputs, **attributes)], problem.wanted
    ):
        return outcome
    run = run_operator(operator, inputs, attributes, problem.wanted)
    return (
        rules.banned(run.launch, problem)
        or run.first_fault(found[earlier:], problem.label)
        or rules.unmet(run.launch, problem)
    )


def _build_and_call(
    exercise: Exercise, project: Path, problems: Sequence[Problem], found: list[Finding]
) -> Outcome:
    rules, problem, label, printed = DeviceRules(exercise), None, "", io.StringIO()
    try:
        operator = projects.load(project, soc=exercise.settings.soc)
        if operator.name != exercise.target:
            return Outcome(
                "interface", tr("The operator must be called `{operator}`.", operator=exercise.target)
            )
        outcome = first_problem(found)
        for problem in () if outcome else problems:
            label = problem.label
            with redirect_stdout(printed := io.StringIO()):
                outcome = _call(operator, problem, rules, found)
            if outcome:
                break
    except FunctionError:
        raise  # The exercise's own.
    except projects.OperatorError as error:
        outcome = first_problem(error.findings, label) or Outcome("exception", str(error))
    except ArgumentError as error:
        outcome = Outcome("interface", str(error))
    except acl.AclError as error:
        outcome = first_problem(found, label) or Outcome("exception", str(error))
    if not outcome:
        return rules.last_word(len(problems))
    print(printed.getvalue()[:MOST_PRINTED], end="")  # Only what the failing case printed.
    return problem.failed(outcome) if problem else _unbuilt(outcome)


def definitions(exercise: Exercise, answer: str) -> Mapping[str, object]:
    with suppress(AscendLabError), acl.capture_findings():  # The verdict has said what goes wrong.
        project = folder_with(split_files(answer) | exercise.given)
        return {exercise.target: projects.load(project, soc=exercise.settings.soc)}
    return {}


def attempt(exercise: Exercise, answer: str, problems: Sequence[Problem]) -> Outcome:
    given = exercise.given
    try:
        own = split_files(answer)
    except ArgumentError as error:
        return Outcome("interface", str(error))
    if taken := [name for name in own if name in given]:
        return Outcome(
            "rule", tr("The exercise supplies `{taken}`. Leave it out of the cell.", taken=taken[0])
        )
    project = folder_with(own | given)
    with (
        patch.dict(os.environ, TimeLimit(allowing_for_load(LAUNCH_SECONDS), "").environment()),
        use(acl.new_emulator(exercise.settings.soc)) as backend,
        kernels.keep_inputs(),
        backend.findings.capture() as found,
    ):
        outcome = _build_and_call(exercise, project, problems, found)
    return replace(
        outcome,
        message=outcome.message.replace(f"{project}/", "").replace(str(project), tr("The cell")),
        findings=tuple(_in_cell(finding, own, given) for finding in outcome.findings),
    )

"""The answer is Ascend C, and one of its kernels is launched on each case."""

import io
from collections.abc import Mapping, Sequence
from contextlib import redirect_stdout, suppress
from dataclasses import replace

from ascendlab import acl, kernels
from ascendlab.acl.switch import use
from ascendlab.compiler.sources import Source
from ascendlab.course.exercise import Exercise
from ascendlab.course.problems import Problem
from ascendlab.course.tasks.answer_files import folder_with
from ascendlab.course.tasks.device_rules import DeviceRules
from ascendlab.errors import ArgumentError, AscendLabError
from ascendlab.jupyter import CELL
from ascendlab.kernels.kernel import Recipe
from ascendlab.language import tr
from ascendlab.system.time_limit import TimeLimit
from ascendlab.verifying.outcome import MOST_PRINTED, Outcome, first_problem
from ascendlab.verifying.running import is_workspace, run_kernel

LAUNCH_SECONDS = 2.0


def _source(exercise: Exercise, answer: str) -> Source:
    """It can include the exercise's own files, and none of the learner's, which the grader does not have."""
    return Source.from_text(answer, CELL, folder_with(exercise.given))


def definitions(exercise: Exercise, answer: str) -> Mapping[str, object]:
    with suppress(AscendLabError), acl.capture_findings():  # The verdict has said what goes wrong.
        return kernels.Module(Recipe(_source(exercise, answer)))
    return {}


def _run(kernel: kernels.Kernel, problem: Problem, rules: DeviceRules) -> Outcome | None:
    blocks, threads = problem.case.blocks, problem.case.threads
    try:
        launcher = kernel[blocks, threads] if threads else kernel[blocks]
        run = run_kernel(launcher, kernel.parameters, list(problem.arguments.values()))
    except ArgumentError as error:
        return Outcome(
            "interface", tr("The kernel must keep the signature that it was given. {error}", error=error)
        )
    run = replace(run, changed_inputs=[name for name in run.changed_inputs if not is_workspace(name)])
    assert run.launch
    if banned := rules.banned(run.launch, problem):
        return banned
    outcome = run.first_fault(run.launch.findings, problem.label) or rules.unmet(run.launch, problem)
    return outcome and problem.failed(outcome)


def attempt(exercise: Exercise, answer: str, problems: Sequence[Problem]) -> Outcome:
    rules = DeviceRules(exercise)
    with (
        use(acl.new_emulator(exercise.settings.soc)) as backend,
        backend.findings.capture(),
        kernels.keep_inputs(),
    ):
        try:
            module = kernels.Module(Recipe(_source(exercise, answer), limit=TimeLimit(LAUNCH_SECONDS, "")))
        except kernels.CompileError as error:
            return first_problem(error.findings) or Outcome("compile-error", str(error))
        if exercise.target not in module:
            return Outcome(
                "interface", tr("The cell must define the kernel `{kernel}`.", kernel=exercise.target)
            )
        for problem in problems:
            with redirect_stdout(printed := io.StringIO()):
                outcome = _run(module[exercise.target], problem, rules)
            if outcome:
                print(printed.getvalue()[:MOST_PRINTED], end="")  # Only what the failing case printed.
                return outcome
    return rules.last_word(len(problems))

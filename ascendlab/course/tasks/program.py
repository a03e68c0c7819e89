"""The answer is host C++. The exercise's driver, which follows it in one file, is its `main`."""

import json
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ascendlab.compiler.diagnostics import CompileError
from ascendlab.course.exercise import DRIVER, Exercise, read_text
from ascendlab.course.problems import Problem, against_the_rules
from ascendlab.course.tasks import host_rules
from ascendlab.course.tasks.answer_files import folder_with
from ascendlab.course.tasks.host_record import HostRecord
from ascendlab.course.tasks.load import allowing_for_load
from ascendlab.emulator.runtime.watching import Watch
from ascendlab.findings import Finding
from ascendlab.jupyter import CELL
from ascendlab.language import tr
from ascendlab.spec.chips import Chip, find_chip
from ascendlab.spec.dtypes import Array
from ascendlab.stand_in.programs import build_for_emulator, run_program
from ascendlab.system.time_limit import TimeLimit
from ascendlab.verifying.outcome import Outcome, first_problem

_PROGRAM_SECONDS = 5.0
_ANSWER, _MAIN = "answer.asc", "driver.asc"
# Plain C input and output, because the streams of C++ take longer to compile than a check may take in all.
_SUPPORT = """#include "answer.asc"
#include <cstdio>
#include <vector>
#include "acl/acl.h"

template <typename T>
std::vector<T> Input(const char* name) {
    FILE* file = fopen(name, "rb");
    std::vector<T> values;
    for (T value; fread(&value, sizeof value, 1, file) == 1;) values.push_back(value);
    return values;
}

template <typename T>
void Output(const std::vector<T>& values) {
    FILE* file = fopen("result", "wb");
    fwrite(values.data(), sizeof(T), values.size(), file);
    fclose(file);
}
"""


class _Ran(NamedTuple):
    result: Array | None
    host: HostRecord
    findings: list[Finding]
    status: int | None


def definitions(exercise: Exercise, answer: str) -> Mapping[str, object]:
    """Python cannot call host C++."""
    return {}


def _in_cell(finding: Finding) -> Finding:
    """The learner has never seen the driver, so its lines are left out."""
    return finding.relocated(lambda file: CELL if file.endswith(_ANSWER) else None)


def _record(journal: Path) -> HostRecord:
    host = HostRecord()
    # A killed program may leave half a line.
    for entry in map(json.loads, journal.read_bytes().split(b"\n")[:-1]):
        if "call" in entry:
            host.calls[entry["call"]["name"]] += 1
        elif "allocated" in entry:
            host.allocations.append(entry["allocated"]["size"])
    return host


def _run(program: Path, chip: Chip, problem: Problem, *, marks: bool = False) -> _Ran:
    with tempfile.TemporaryDirectory(prefix="ascendlab-check-") as name:
        folder, quiet, watch = Path(name), subprocess.DEVNULL, Watch(name, "calls", marks=marks)
        for argument, value in problem.given.items():
            np.asarray(value).tofile(folder / argument)
        watch.journal.touch()
        report = run_program(
            [program],
            chip,
            limit=TimeLimit(allowing_for_load(_PROGRAM_SECONDS), ""),
            cwd=folder,
            environment=watch.environment(),
            stdin=quiet,
            stdout=quiet,
            stderr=quiet,
        )
        wanted, result = problem.wanted[0], None
        if not report.program_status and (folder / "result").exists():
            result = np.fromfile(folder / "result", wanted.dtype)
            result = (
                result.reshape(np.shape(wanted.values)) if result.size == np.size(wanted.values) else result
            )
        return _Ran(
            result, _record(watch.journal), list(map(_in_cell, report.findings)), report.program_status
        )


def _fault(exercise: Exercise, ran: _Ran, problem: Problem) -> Outcome | None:
    if outcome := host_rules.banned_call(exercise, ran.host) or first_problem(ran.findings, problem.label):
        return outcome
    if ran.result is None:
        return Outcome(
            "exception",
            tr(
                "The program ends with status {program_status}, before its result.", program_status=ran.status
            ),
        )
    if outcome := host_rules.wrong_result(ran.result, problem):
        return outcome
    if leaks := tuple(finding for finding in ran.findings if finding.kind == "leak"):
        return Outcome("leak", tr("The result is right, but memory is left behind:"), findings=leaks)
    return host_rules.broken_rule(exercise, ran.host, problem, ran.result)


def _is_from_device(program: Path, chip: Chip, problem: Problem, result: Array | None) -> bool:
    """Every element changes when every byte that comes back from the device does."""
    marked = _run(program, chip, problem, marks=True).result
    return marked is None or result is None or marked.shape != result.shape or not (marked == result).any()


def attempt(exercise: Exercise, answer: str, problems: Sequence[Problem]) -> Outcome:
    host_rules.check_rules(exercise, problems[0])
    main = f"{_SUPPORT}\nint main() {{\n{read_text(exercise.folder / DRIVER)}\n}}\n"
    folder, chip = (
        folder_with({**exercise.given, _ANSWER: f"{answer}\n", _MAIN: main}),
        find_chip(exercise.settings.soc),
    )
    try:
        program = build_for_emulator([folder / _MAIN], chip).path
    except CompileError as error:
        findings = tuple(map(_in_cell, error.findings))
        if any(finding.place for finding in findings):
            return Outcome(findings[0].kind, tr("It does not compile."), findings=findings)
        return Outcome(
            "interface",
            tr("The cell must define `{function}` as it was given, and no `main`.", function=exercise.target),
            findings=findings[:1],
        )
    for problem in problems:
        ran = _run(program, chip, problem)
        if outcome := _fault(exercise, ran, problem):
            return problem.failed(outcome)
    if exercise.settings.on_device and not _is_from_device(program, chip, problems[-1], ran.result):
        return against_the_rules(tr("The result has to be fetched from the device, and some of it is not."))
    return Outcome("", tr("All {count} cases are right, with no finding.", count=len(problems)))

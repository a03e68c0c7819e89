"""`%%ascendc`, a cell of Ascend C, and `%%check`, the answer to an exercise."""

import re
import shlex
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from ascendlab.acl.programs import build_and_run
from ascendlab.acl.switch import current, open_backend
from ascendlab.cann.builds import Options
from ascendlab.compiler.build import has_device_code
from ascendlab.compiler.cache import cached
from ascendlab.compiler.diagnostics import CompileError
from ascendlab.compiler.sources import Source, shown_name
from ascendlab.compiler.text import mask
from ascendlab.emulator.aicore.process import MOST_OUTPUT
from ascendlab.errors import ArgumentError
from ascendlab.files import write_atomically
from ascendlab.findings import Finding
from ascendlab.findings.interrupted import Interrupted, running_place
from ascendlab.jupyter import CELL, split_magic
from ascendlab.kernels.failed_cell import CellKernels, is_meant_as_ascendc
from ascendlab.kernels.kernel import Module, Recipe
from ascendlab.language import tr
from ascendlab.stand_in.programs import ProgramInterrupted
from ascendlab.system.printed import collecting
from ascendlab.system.time_limit import TimeLimit

_PROGRAM_SECONDS = 60.0
_USAGE = "%%ascendc [-I DIR] [-D NAME=VALUE] [--timeout SECONDS] [--backend cpu|npu] [--soc CHIP]"


@click.command("%%ascendc", add_help_option=False)
@click.option(
    "-I", "include_dirs", multiple=True, metavar="DIR", type=click.Path(exists=True, file_okay=False)
)
@click.option("-D", "defines", multiple=True, metavar="NAME[=VALUE]")
@click.option("--timeout", type=click.FloatRange(0, 86400, min_open=True), metavar="SECONDS")
@click.option("--backend", type=click.Choice(["auto", "cpu", "npu"], case_sensitive=False))
@click.option("--soc", metavar="CHIP")
def _options(**options: Any) -> None: ...


def _parse(line: str) -> dict[str, Any]:
    try:
        return _options.make_context("%%ascendc", shlex.split(line, comments=True)).params
    except (click.UsageError, ValueError) as error:
        # IPython leaves the braces in place when Python does not know what is between them.
        if unknown := re.search(r"\{([^\W\d][\w.]*)\}", line):
            advice = tr(
                "Python has no `{name}`, which this cell's first line uses. After a restart, rerun the cells above.",
                name=unknown[1],
            )
            raise ArgumentError(advice) from None
        reason = error.format_message() if isinstance(error, click.UsageError) else error
        raise ArgumentError(f"{reason}\n{tr('Usage: {usage}', usage=_USAGE)}") from None


def _has_main(text: str) -> bool:
    return bool(re.search(r"\b(?:int|int32_t|auto)\s+main\s*\(", mask(text)))


def _in_cell(finding: Finding, file: Path) -> Finding:
    return finding.relocated(lambda name: CELL if name == shown_name(str(file)) else name)


def _show_output(text: str, is_cut: bool) -> None:
    print(text, end="", flush=True)
    if is_cut:
        print("\n" + tr("[the program's output is cut off after {mib} MiB]", mib=MOST_OUTPUT >> 20))


def _run_as_program(recipe: Recipe) -> None:
    backend, text = recipe.target(), recipe.source.text
    # The running program quotes its own source, so the cell must be a file. Only an .asc needs the device's compiler.
    name = "cell.asc" if backend.emulator or has_device_code(recipe.source) else "cell.cpp"
    file = cached("cells", [text, name], lambda folder: write_atomically(folder / name, text)) / name
    options = Options([recipe.source.folder, *recipe.include_dirs], recipe.defines)
    limit = replace(recipe.limit, chosen=recipe.limit.chosen or max(recipe.limit.seconds, _PROGRAM_SECONDS))
    with collecting(MOST_OUTPUT, _show_output) as printed:
        try:
            report = build_and_run(backend, [file], options, limit=limit, output=printed)
        except CompileError as error:
            raise CompileError([_in_cell(finding, file) for finding in error.findings]) from None
        except ProgramInterrupted as stopped:
            raise Interrupted(running_place(_in_cell(one, file) for one in stopped.report.findings)) from None
    for finding in report.findings:
        current().findings.report(_in_cell(finding, file))
    if report.program_status:
        print(
            tr("The program ended with status {program_status}.", program_status=report.program_status),
            file=sys.stderr,
        )


def recipe_of(line: str, cell: str) -> Recipe:
    options = _parse(line)
    source = Source.from_text(f"\n{cell}", CELL)  # The magic itself is the cell's first line.
    folders = tuple(Path(folder).absolute() for folder in options["include_dirs"])
    chosen = None
    if options["backend"] or options["soc"]:
        chosen = open_backend(options["backend"] or current().name, options["soc"])
    limit = TimeLimit(options["timeout"], "%%ascendc --timeout {seconds}")
    return Recipe(source, folders, options["defines"], backend=chosen, limit=limit)


def _why_unread(text: str) -> str:
    if magic := re.search(r"(?m)^\s*(%%(?:ascendc|check))\b", text):
        return tr("`{magic}` must open its cell: only comments may stand above it.", magic=magic[1])
    if is_meant_as_ascendc(text):
        return tr("This looks like Ascend C. Make `%%ascendc` the first line of the cell.")
    return ""


class Magics:
    def __init__(self, shell: Any) -> None:
        self._names, self._defined = shell.user_ns, CellKernels(shell.user_ns)
        self._answers: dict[str, object] = {}
        """For each exercise, the function or operator that its cell defined when it last ran."""

    def ascendc(self, line: str, cell: str) -> None:
        is_program = _has_main(cell)
        try:
            recipe = replace(recipe_of(line, cell), refusals=self._defined.refusals())
            if is_program:
                return _run_as_program(recipe)
            kernels = Module(recipe)
        except BaseException as error:
            if not (is_program and isinstance(error, KeyboardInterrupt)):
                self._defined.fail(cell, error, is_program=is_program)
            raise
        self._defined.define(kernels)
        print(
            "\n".join(map(repr, kernels.values()))
            or tr("The cell compiles, and defines no __global__ kernel.")
        )

    def check(self, line: str, cell: str) -> None:
        from IPython.display import display

        from ascendlab import course  # Most cells never need it.
        from ascendlab.course.catalogue import find_exercise
        from ascendlab.course.checking import definitions

        exercise, answer = find_exercise(line.partition("#")[0]), f"\n{cell}"
        self._names.setdefault("course", course)  # For `course.solution`.
        display(verdict := course.check(exercise.name, answer))
        if (earlier := self._answers.pop(exercise.name, None)) and self._names.get(
            exercise.target
        ) is earlier:
            del self._names[exercise.target]
        if verdict.findings and not verdict.outcome.case:  # It did not build.
            if exercise.kind == "kernel":
                self._defined.fail(cell, CompileError(list(verdict.findings)))
        elif isinstance(defined := definitions(exercise, answer), Module):
            self._defined.define(defined)
        else:
            self._names.update(defined)
            self._answers[exercise.name] = defined.get(exercise.target)

    def explain_unread(self, text: str, error: BaseException) -> None:
        """For a cell that IPython could not read."""
        if is_meant_as_ascendc(text):
            self._defined.fail(text, error, is_program=_has_main(text))
        if reason := not split_magic(text) and _why_unread(text):
            print(reason, file=sys.stderr)

"""`%%ascendc`: a cell of Ascend C."""

import re
import shlex
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from ascendlab.acl.switch import current
from ascendlab.aicore.process import MOST_OUTPUT
from ascendlab.errors import ArgumentError
from ascendlab.files import write_atomically
from ascendlab.findings import Finding, Place
from ascendlab.kernels.kernel import Module, Recipe
from ascendlab.toolchain.build import build_program
from ascendlab.toolchain.cache import cached
from ascendlab.toolchain.diagnostics import CompileError
from ascendlab.toolchain.preprocessed import mask
from ascendlab.toolchain.programs import run_program
from ascendlab.toolchain.sources import Source, shown_name
from ascendlab.toolchain.tree import ensure_tree

CELL = "<cell>"
_PROGRAM_SECONDS = 60.0


@click.command("%%ascendc", add_help_option=False)
@click.option(
    "-I", "include_dirs", multiple=True, metavar="DIR", type=click.Path(exists=True, file_okay=False)
)
@click.option("-D", "defines", multiple=True, metavar="NAME[=VALUE]")
@click.option("--timeout", type=click.FloatRange(0, 86400, min_open=True), metavar="SECONDS")
def _options(**options: Any) -> None: ...


def _parse(line: str) -> dict[str, Any]:
    try:
        return _options.make_context("%%ascendc", shlex.split(line, comments=True)).params
    except (click.UsageError, ValueError) as error:
        reason = error.format_message() if isinstance(error, click.UsageError) else error
        raise ArgumentError(
            f"{reason}\nUsage: %%ascendc [-I DIR] [-D NAME=VALUE] [--timeout SECONDS]"
        ) from None


def _has_main(text: str) -> bool:
    code = mask(re.sub(r'("(?:[^"\\\n]|\\.)*")|//.*|/\*(?s:.*?)\*/', r"\1", text))
    return bool(re.search(r"\b(?:int|int32_t|auto)\s+main\s*\(", code))


def _in_cell(finding: Finding, file: Path) -> Finding:
    def renamed(place: Place) -> Place:
        return replace(place, file=CELL) if place.file == shown_name(str(file)) else place

    return replace(
        finding, place=finding.place and renamed(finding.place), related=tuple(map(renamed, finding.related))
    )


def _run_as_program(recipe: Recipe, timeout: float | None) -> None:
    backend, tree, text = current(), ensure_tree(), recipe.source.text
    # The running program quotes its own source, so the cell must be a file.
    file = cached("cells", [text], lambda folder: write_atomically(folder / "cell.asc", text)) / "cell.asc"
    folders = [recipe.source.folder, *recipe.include_dirs, tree.include]
    try:
        program = build_program(
            [file], backend.chip, include_dirs=folders, defines=recipe.defines, link_args=tree.link_args
        )
    except CompileError as error:
        raise CompileError([_in_cell(finding, file) for finding in error.findings]) from None
    with tempfile.TemporaryFile() as printed:
        limit = timeout or _PROGRAM_SECONDS
        report = run_program(
            [program], backend.chip, timeout=limit, stdin=subprocess.DEVNULL, stdout=printed, stderr=printed
        )
        printed.seek(0)
        print(printed.read(MOST_OUTPUT).decode(errors="replace"), end="", flush=True)
        if printed.read(1):
            print(f"\n[the program's output is cut off after {MOST_OUTPUT >> 20} MiB]")
    for finding in report.findings:
        backend.findings.report(_in_cell(finding, file))
    if report.program_status:
        print(f"The program ended with status {report.program_status}.", file=sys.stderr)


def register(shell: Any) -> None:
    def ascendc(line: str, cell: str) -> None:
        """Compile the cell as Ascend C. Each kernel becomes a Python name; a cell with a `main` runs as a program.

        %%ascendc [-I DIR] [-D NAME=VALUE] [--timeout SECONDS]
        """
        options = _parse(line)
        source = Source.from_text(f"\n{cell}", CELL)  # The magic itself is the cell's first line.
        folders = tuple(Path(folder).absolute() for folder in options["include_dirs"])
        recipe = Recipe(source, folders, options["defines"])
        if _has_main(cell):
            return _run_as_program(recipe, options["timeout"])
        kernels = Module(recipe, options["timeout"])
        shell.push(dict(kernels))
        print(
            "\n".join(map(repr, kernels.values())) or "The cell compiles, and defines no __global__ kernel."
        )

    def check(line: str, cell: str) -> None:
        """Grade the cell as the answer to an exercise: %%check NAME"""
        from IPython.display import display

        from ascendlab import course  # It loads every exercise, which most cells never need.

        display(course.check(line.partition("#")[0].strip(), f"\n{cell}"))

    shell.register_magic_function(ascendc, "cell")
    shell.register_magic_function(check, "cell")

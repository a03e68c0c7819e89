"""`%%ascendc`: a cell of Ascend C."""

import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import click

from ascendlab.acl.switch import current
from ascendlab.errors import ArgumentError
from ascendlab.kernels.kernel import Module, Recipe
from ascendlab.toolchain.build import build_program
from ascendlab.toolchain.preprocessed import mask
from ascendlab.toolchain.programs import run_program
from ascendlab.toolchain.sources import Source
from ascendlab.toolchain.tree import ensure_tree

CELL = "<cell>"
_PROGRAM_SECONDS = 60.0
_MOST_OUTPUT = 1 << 20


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


def _run_as_program(recipe: Recipe, timeout: float | None) -> None:
    backend, tree = current(), ensure_tree()
    with tempfile.TemporaryDirectory(prefix="ascendlab-cell-") as folder:
        program = build_program(
            [recipe.source],
            backend.chip,
            include_dirs=[*recipe.include_dirs, tree.include],
            defines=recipe.defines,
            link_args=tree.link_args,
        )
        # The program's findings quote the cell, so it needs the text.
        text, output = Path(folder, "cell.asc"), Path(folder, "output")
        text.write_text(recipe.source.text, encoding="utf-8")
        with output.open("w+b") as printed:
            report = run_program(
                [program],
                backend.chip,
                timeout=timeout or _PROGRAM_SECONDS,
                environment={"ASCENDLAB_CELL": str(text)},
                stdin=subprocess.DEVNULL,
                stdout=printed,
                stderr=printed,
            )
            printed.seek(0)
            print(printed.read(_MOST_OUTPUT).decode(errors="replace"), end="", flush=True)
            if printed.read(1):
                print(f"\n[the program's output is cut off after {_MOST_OUTPUT >> 20} MiB]")
    for finding in report.findings:
        backend.findings.report(finding)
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

    shell.register_magic_function(ascendc, "cell")

import math
import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

import click

from ascendlab.cann.builds import Options
from ascendlab.cann.toolkit import NoNpuError, find_cann
from ascendlab.compiler.build import Program
from ascendlab.compiler.diagnostics import CompileError
from ascendlab.emulator.custom_ops.linking import vendor_folders
from ascendlab.errors import ArgumentError
from ascendlab.files import writing
from ascendlab.findings import show
from ascendlab.findings.report import HISTORY_VARIABLE, REPORT_FILE, SAVE_VARIABLE, TIMED_VARIABLE, Report
from ascendlab.language import tr
from ascendlab.spec.chips import Chip, chosen_chip
from ascendlab.stand_in.commands.gdb import become_gdb
from ascendlab.stand_in.programs import ProgramInterrupted, build_for_emulator, run_program
from ascendlab.stand_in.tree import tree_location
from ascendlab.system.time_limit import MOST_SECONDS, TimeLimit

if TYPE_CHECKING:
    from ascendlab.acl.npu import NpuBackend

_FOLDER = click.Path(file_okay=False, path_type=Path)
_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


class _PassesArguments(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        split = args.index("--") if "--" in args else len(args)
        ctx.meta["program_arguments"] = args[split + 1 :]
        return super().parse_args(ctx, args[:split])


def _open_npu(backend: str, soc: str | None) -> "NpuBackend | None":
    """The binding is slow to import, so the usual ways to the emulator are seen without it."""
    try:
        if backend == "cpu" or backend == "auto" and find_cann().emulated:
            return None
    except NoNpuError:
        return None
    from ascendlab.acl.switch import open_npu

    return open_npu(backend, soc)


def _clear_launches(folder: Path) -> None:
    """Only those that an earlier run numbered. One that was given another name was meant to be kept."""
    from ascendlab.trace.saved import LAUNCH_FILE  # It loads NumPy.

    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        for path in filter(LAUNCH_FILE.holds, list(folder.glob("[0-9][0-9][0-9]_*.launch"))):
            path.unlink()


def _element(text: str) -> str:
    if not (match := re.fullmatch(r"\s*(\w+)\s*\[\s*(-?[0-9]{1,18})\s*\]\s*", text)):
        raise ArgumentError(
            tr(
                "--history takes a kernel's parameter and one index, as in 'y[4]', and not {text!r}.",
                text=text,
            )
        )
    return f"{match[1]}:{match[2]}"


def _debug(program: Program, chip: Chip, arguments: list[str]) -> NoReturn:
    for warning in program.warnings:
        show(warning)
    settings = {"ASCENDLAB_BACKEND": "cpu", "ASCENDLAB_SOC": chip.name}
    if packages := os.environ.get("ASCEND_OPP_PATH"):
        settings["ASCEND_OPP_PATH"] = packages
    become_gdb(["-q", "--args", str(program.path), *arguments], tree_location().environment() | settings)


@click.command("run", cls=_PassesArguments)
@click.argument("files", nargs=-1, required=True, metavar="FILE... [-- ARGS]", type=_FILE)
@click.option(
    "--backend", metavar="auto|cpu|npu", envvar="ASCENDLAB_BACKEND", default="auto", help="Where to run it."
)
@click.option("--soc", metavar="CHIP", help="The chip to emulate, or that the NPU must be.")
@click.option(
    "-I", "include_dirs", metavar="DIR", multiple=True, type=_FOLDER, help="Look for headers here too."
)
@click.option("-D", "defines", metavar="X=Y", multiple=True, help="Define a macro.")
@click.option("-g", "--gdb", is_flag=True, help="Build it for debugging, and open it in gdb.")
@click.option("--timeout", metavar="S", type=float, help="Stop the program after this many seconds.")
@click.option(
    "--report",
    "report_path",
    metavar="OUT.json",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write the findings and the launches, with their estimated times, here.",
)
@click.option(
    "--save-launches", metavar="DIR", type=_FOLDER, help="Save each launch here, for `ascendlab show`."
)
@click.option(
    "--history",
    "elements",
    metavar="NAME[INDEX]",
    multiple=True,
    help="After a launch, show how this element of the kernel's parameter NAME got its value.",
)
@click.pass_context
def command(
    ctx: click.Context,
    files: tuple[Path, ...],
    backend: str,
    soc: str | None,
    include_dirs: tuple[Path, ...],
    defines: tuple[str, ...],
    gdb: bool,
    timeout: float | None,
    report_path: Path | None,
    save_launches: Path | None,
    elements: tuple[str, ...],
) -> None:
    """Build .cpp and .asc files into a program, and run it with ARGS, on the emulator or an NPU.

    Its output passes through, and findings go to standard error. The exit status is the program's, or 1
    if that is 0 and a finding is an error.
    """
    npu = _open_npu(backend, soc)
    chip = npu.chip if npu else chosen_chip(soc)
    if npu and (save_launches or elements):
        option = "--history" if elements else "--save-launches"
        raise ArgumentError(
            tr("{option} needs the trace, which an NPU does not record. Add --backend cpu.", option=option)
        )
    if gdb and (npu or timeout or report_path or save_launches or elements):
        raise ArgumentError(
            tr("-g works on the cpu backend, and without --timeout, --report, --history and --save-launches.")
        )
    if timeout is not None and not 0 < timeout < math.inf:
        raise ArgumentError(
            tr("--timeout is {timeout:g}, and must be a positive number of seconds.", timeout=timeout)
        )
    if report_path:
        REPORT_FILE.check(report_path)
    wanted = {TIMED_VARIABLE: "1"} if report_path else {}
    if elements:
        wanted[HISTORY_VARIABLE] = " ".join(map(_element, elements))
    if save_launches:
        wanted[SAVE_VARIABLE] = str(save_launches.absolute())
    limit = TimeLimit(min(timeout, MOST_SECONDS), "ascendlab run --timeout {seconds}") if timeout else None
    try:
        arguments = ctx.meta["program_arguments"]
        if npu:
            from ascendlab.acl.programs import build_and_run

            click.echo(tr("ascendlab: running on the npu backend: {device}.", device=npu.device), err=True)
            report = build_and_run(npu, files, Options(include_dirs, defines), arguments, limit=limit)
        else:
            program = build_for_emulator(files, chip, include_dirs, defines, vendor_folders(), ["-g"] * gdb)
            if gdb:
                _debug(program, chip, arguments)
            if save_launches:
                _clear_launches(save_launches)
            report = run_program([program.path, *arguments], chip, limit=limit, environment=wanted)
            report.findings[:0] = program.warnings
    except CompileError as error:
        report = Report(list(error.findings))
    except ProgramInterrupted as interrupted:
        report = interrupted.report
    for finding in report.findings:
        show(finding)
    if report_path:
        report.device = npu.description if npu else {"backend": "cpu", "chip": chip.name, "hardware": False}
        report.write(report_path)
    ctx.exit(report.exit_status)

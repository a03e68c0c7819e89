"""The `msopgen` command of the emulated CANN tree."""

import os
import stat
import sys
import time
from pathlib import Path

import click

from ascendlab.errors import ArgumentError
from ascendlab.language import listed, tr
from ascendlab.projects.generating import write_project
from ascendlab.projects.prototype import parse, read_entries

_FRAMEWORKS = ("tf", "tensorflow", "onnx", "pytorch", "aclnn", "caffe", "ms", "mindspore")


def _log(level: str, message: str) -> None:
    click.echo(f"{time.strftime('%Y-%m-%d %H:%M:%S')} - [{level}] {message}")


def _warn(message: str) -> None:
    _log("WARNING", message)


def _socs(compute_unit: str) -> list[str]:
    socs = []
    for unit in compute_unit.split(","):
        core, _, soc = unit.strip().partition("-")
        if core.lower() == "aicpu":
            raise ArgumentError(
                tr("msopgen's AI CPU projects are not emulated. See `ascendlab new ops-repo`.")
            )
        if core.lower() == "vector_core":
            raise ArgumentError(tr("vector_core projects are not emulated. Use ai_core-<chip>."))
        if core.lower() != "ai_core" or not soc:
            raise ArgumentError(
                tr("-c takes ai_core-<chip>, such as ai_core-ascend910b1, and not {unit!r}.", unit=unit)
            )
        socs.append(soc)
    return socs


def _choose(names: list[str], wanted: str | None) -> str:
    if wanted is None and len(names) == 1:
        return names[0]
    if wanted is None and sys.stdin.isatty():
        return str(click.prompt(tr("Which operator"), type=click.Choice(names)))
    if wanted not in names:
        raise ArgumentError(
            tr("The prototype describes {names}. Choose one of them with -op.", names=listed(names, ""))
        )
    return wanted


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
def command() -> None:
    """Generate and build Ascend C operator projects (ascendlab's emulation of CANN's msopgen)."""


@command.command()
@click.option("-i", "--input", "prototype", required=True, type=Path, help="The prototype JSON.")
@click.option("-c", "--compute_unit", required=True, help="ai_core-<chip>; a comma list is allowed.")
@click.option("-lan", "--language", default="py", help="cpp for Ascend C.")
@click.option("-f", "--framework", default="tf", type=click.Choice(_FRAMEWORKS, case_sensitive=False))
@click.option("-out", "--output", default=".", type=Path, help="The project's folder.")
@click.option("-m", "--mode", default=0, type=click.IntRange(0, 1), help="1 adds to an existing project.")
@click.option("-op", "--operator", help="Which operator, when the JSON describes several.")
def gen(
    prototype: Path,
    compute_unit: str,
    language: str,
    framework: str,
    output: Path,
    mode: int,
    operator: str | None,
) -> None:
    """Write a project from a prototype."""
    socs = _socs(compute_unit)
    if language.lower() != "cpp":
        raise ArgumentError(
            tr("Add -lan cpp. Without it msopgen writes a TBE Python project, which is not emulated.")
        )
    if framework in ("caffe", "ms", "mindspore"):
        raise ArgumentError(
            tr(
                "Projects for -f {framework} are not emulated. Use tf, onnx, pytorch or aclnn.",
                framework=framework,
            )
        )
    entries = read_entries(prototype)
    if prototype.stat().st_mode & (stat.S_IWGRP | stat.S_IWOTH):
        _warn(
            tr(
                "CANN's msopgen refuses a prototype that others can write to: chmod go-w {prototype}",
                prototype=prototype.name,
            )
        )
    name = _choose(list(entries), operator)
    written = write_project(
        parse(name, entries[name], _warn), output, socs, framework=framework, add=mode == 1, warn=_warn
    )
    for path in written:
        _log("INFO", tr("Wrote {path}", path=os.path.normpath(path)))
    _log("INFO", "Generation completed.")


@command.command("compile")
@click.option("-i", "--input", "project", required=True, type=Path, help="The project's folder.")
@click.option("-c", "--cann", expose_value=False, help="CANN's folder; the emulated one is always used.")
@click.option("-q", "--quiet", is_flag=True, expose_value=False, help="Nothing is ever asked.")
def compile_project(project: Path) -> None:
    """Build a project's package, as its build.sh does."""
    from ascendlab.projects.building import build_and_tell

    build_and_tell(project, follow_presets=True)


def _refuse(name: str) -> click.Command:
    def refuse(arguments: tuple[str, ...]) -> None:
        raise ArgumentError(tr("`msopgen {name}` is not emulated; `gen` and `compile` are.", name=name))

    anything = click.Argument(["arguments"], nargs=-1)
    settings = {"ignore_unknown_options": True}
    return click.Command(name, settings, callback=refuse, params=[anything], help="Not emulated.")


command.add_command(_refuse("mi"))
command.add_command(_refuse("sim"))

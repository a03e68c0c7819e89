"""`op_build`: the one build step of an operator project's CMake build."""

import os
from collections.abc import Iterable
from pathlib import Path

import click

from ascendlab.errors import ArgumentError
from ascendlab.files import for_make, write_atomically
from ascendlab.language import tr
from ascendlab.projects.building import build_configured, tell_created
from ascendlab.projects.cmake_settings import Settings, cache_variables, read_settings
from ascendlab.projects.layout import configured_layout, find_layout


def _warn(message: str) -> None:
    click.echo(f"op_build: {message}", err=True)


def _rule(target: Path, files: Iterable[Path]) -> bytes:
    first, *others = map(for_make, (target, *files))
    return os.fsencode(f"{first}: {' '.join(others)}\n")


@click.command(context_settings={"ignore_unknown_options": True, "help_option_names": ["-h", "--help"]})
@click.option("--settings", "records", type=Path, help="What the npu_op_* functions collected.")
@click.option("--project", type=Path, help="A project of CANN 8's msopgen, in place of --settings.")
@click.option("--build-dir", type=Path, default=".", help="Where CMake configured that project.")
@click.option("--output", type=Path, help="The .run file, or the source of a library.")
@click.option("--depfile", type=Path, help="Gets the list of files that were read.")
@click.argument("others", nargs=-1, expose_value=False, metavar="")
def command(
    records: Path | None, project: Path | None, build_dir: Path, output: Path | None, depfile: Path | None
) -> None:
    """Build an operator project for ascendlab's emulator. CMake runs this; use `ascendlab build` yourself."""
    if output and records:
        settings = Settings(records.parent)
        settings.add_records(records.read_bytes())
        layout = configured_layout(settings, _warn)
    elif output and project:
        settings = read_settings(Path(os.path.realpath(project)), cache_variables(build_dir), _warn)
        settings.generated = build_dir / "autogen"
        layout = find_layout(project).with_settings(settings, _warn)
    else:
        raise ArgumentError(
            tr(
                "CANN's own build steps are not emulated. Build this project with `ascendlab build`, in its "
                'folder. Its build.sh works too, after eval "$(ascendlab env)".'
            )
        )
    built = build_configured(layout, settings, output, click.echo)
    if depfile:
        sources = (Path(built.manifest.built_from, name) for name in built.sources)
        others = filter(Path.exists, [*settings.files_read, *settings.extra_files.values()])
        write_atomically(depfile, _rule(output, [*sources, *others]))
    if output.suffix == ".run":
        tell_created(output)

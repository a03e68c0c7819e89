"""Finds a project's sources. Its CMake files are never read."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from ascendlab.emulator.custom_ops.source_text import with_includes
from ascendlab.errors import ArgumentError
from ascendlab.language import sentences, tr

MOST_SOURCES = 2000
MOST_SOURCE_BYTES = 64 << 20

_UNITS = (".cpp", ".cc", ".cxx")
_NOT_SOURCES = re.compile(r"\..*|build.*|testcases|tests|op_api")


@dataclass(frozen=True)
class Layout:
    project: Path
    host_units: list[Path]
    kernel_units: list[Path]
    include_dirs: list[Path]

    def sources_of(self, units: list[Path]) -> list[Path]:
        return with_includes(units, self.include_dirs)


def units_in(folder: Path, suffixes: tuple[str, ...]) -> list[Path]:
    """Shallower files first. Editors' hidden copies, such as Jupyter's checkpoints, are left out."""
    found: list[Path] = []
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if not _NOT_SOURCES.fullmatch(name)]
        found += [
            Path(parent, name) for name in files if name.endswith(suffixes) and not name.startswith(".")
        ]
        if len(found) > MOST_SOURCES:
            raise ArgumentError(
                tr(
                    "{folder} has over {most} source files, more than a project can have.",
                    folder=folder,
                    most=MOST_SOURCES,
                )
            )
    if sum(file.stat().st_size for file in found) > MOST_SOURCE_BYTES:
        raise ArgumentError(
            tr(
                "{folder} has over {most} MiB of source, more than a project can have.",
                folder=folder,
                most=MOST_SOURCE_BYTES >> 20,
            )
        )
    return sorted(found, key=lambda file: (len(file.parts), file))


def _not_a_project(folder: Path) -> ArgumentError:
    if not folder.is_dir():
        return ArgumentError(tr("There is no folder {folder}.", folder=folder))
    if (folder / "op_kernel_aicpu").is_dir():
        return ArgumentError(
            tr(
                "{folder} is an AI CPU operator: build it with its repository's `build.sh --pkg`.",
                folder=folder,
            )
        )
    inner = [host.parent for depth in (1, 2, 3) for host in sorted(folder.glob("*/" * depth + "op_host"))]
    message = tr(
        "{folder} is not an operator project: it needs the folders op_host and op_kernel.", folder=folder
    )
    hint = tr("Did you mean {suggestion}?", suggestion=inner[0]) if inner else tr("`msopgen gen` makes one.")
    return ArgumentError(sentences(message, hint))


def find_layout(project: Path) -> Layout:
    project = Path(os.path.realpath(project.expanduser()))  # `resolve` raises on a loop of links.
    host, kernel = project / "op_host", project / "op_kernel"
    if not (host.is_dir() and kernel.is_dir()):
        raise _not_a_project(project)
    units = units_in(host, _UNITS)
    if not units:
        raise ArgumentError(tr("{host} has no .cpp file.", host=host))
    # CANN 8 builds op_host/*.cpp alone, and learners keep old versions in folders below it.
    units = [unit for unit in units if unit.parent == host] or units
    return Layout(project, units, units_in(kernel, (*_UNITS, ".asc")), [host, kernel])

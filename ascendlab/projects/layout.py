"""Finds a project's sources: by its folders, or as its CMake build lists them."""

import os
import re
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from ascendlab.emulator.custom_ops.source_text import with_includes
from ascendlab.errors import ArgumentError
from ascendlab.language import listed, sentences, tr
from ascendlab.projects.cmake_settings import Settings, SourceCall
from ascendlab.projects.generating import family_of
from ascendlab.projects.kernel_options import OptionTable, pairs, words_of
from ascendlab.projects.prototype import Warn
from ascendlab.system.emulated_paths import is_in_emulated_tree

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
    host_defines: list[str] = field(default_factory=list)
    kernel_options: OptionTable = field(default_factory=OptionTable)
    kernel_base: Path | None = None
    kernel_sources: list[SourceCall] = field(default_factory=list)
    """With `kernel_base`, where the CMake files say that each kernel is."""

    def sources_of(self, units: list[Path]) -> list[Path]:
        return with_includes(units, [*self.include_dirs, *self.kernel_options.paths("-I")])

    def with_settings(self, settings: Settings, warn: Warn) -> "Layout":
        """With the kernels' compile options, and the kernel files that the CMake files name."""
        options = OptionTable(settings.kernel_options, partial(_is_own, settings), warn)
        base = settings.kernel_base
        calls = [call for call in settings.kernel_sources if base and call.file]
        named = [_inside(base, call.folder, call.file) for call in calls if base]
        units = list(dict.fromkeys([*self.kernel_units, *filter(os.path.isfile, named)]))
        return replace(
            self, kernel_units=units, kernel_options=options, kernel_base=base, kernel_sources=calls
        )

    def kernel_file(self, operator: str, stem: str, family: str) -> Path | None:
        """The file that the CMake files choose for the operator on this family, if they choose one."""
        calls = [
            call
            for call in self.kernel_sources
            if call.operator in ("", operator)
            and (not call.units or family in (family_of(unit, lambda _: None) for unit in call.units))
        ]
        if not (calls and self.kernel_base):
            return None
        call = max(calls[::-1], key=lambda call: (bool(call.operator), bool(call.units)))
        return _inside(self.kernel_base, call.folder, call.file or f"{stem}.cpp")


def _inside(*parts: Path | str) -> Path:
    return Path(os.path.normpath(Path(*parts)))


def _is_own(settings: Settings, path: Path) -> bool:
    """False for a part of a toolkit or of the system, which a package does not carry."""
    if not path.exists() or is_in_emulated_tree(path):
        return False
    foreign = (settings.toolkit, Path("/usr/include"), Path("/usr/local/Ascend"))
    return path.is_relative_to(settings.project) or not any(
        one and path.is_relative_to(one) for one in foreign
    )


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


def _written_by_hand(sources: list[Path]) -> list[Path]:
    """Without the empty files that npu_op_library adds."""
    units = (_inside(source) for source in sources if source.suffix in _UNITS)
    return list(
        dict.fromkeys(unit for unit in units if unit.parent.name != "ascendlab" or unit.stat().st_size)
    )


def configured_layout(settings: Settings, warn: Warn) -> Layout:
    """The sources that the npu_op_* functions list."""
    if not settings.generated:
        raise ArgumentError(tr("The package has no operators: call npu_op_code_gen with its host sources."))
    if not settings.kernel_base:
        raise ArgumentError(
            tr("The package has no kernels: give npu_op_package_add the library of npu_op_kernel_library.")
        )
    if own_api := _written_by_hand(settings.api_sources or []):
        warn(
            tr(
                "Hand-written aclnn code is not emulated, and the generated interface is built in place of {files}.",
                files=listed((file.name for file in own_api), ""),
            )
        )
    host_units, base = _written_by_hand(settings.host_sources), settings.kernel_base
    options = list(pairs(words_of(settings.host_options)))
    folders = [*settings.host_include_dirs, *(Path(value) for option, value in options if option == "-I")]
    calls = [SourceCall("", [], "", ""), *settings.kernel_sources]
    kernel_folders = dict.fromkeys(_inside(base, call.folder) for call in calls if not call.file)
    kernel_units = [
        unit
        for folder in kernel_folders
        for unit in units_in(folder, (*_UNITS, ".asc"))
        if unit.parent == folder and unit not in host_units
    ]
    own = [
        _inside(folder) for folder in folders if folder.is_absolute() and _is_own(settings, _inside(folder))
    ]
    include_dirs = list(dict.fromkeys([*own, *(unit.parent for unit in host_units), base]))
    macros = {value.partition("=")[0]: (option, value) for option, value in options if option in ("-D", "-U")}
    defines = [value for option, value in macros.values() if option == "-D"]
    for value in dict.fromkeys(value for option, value in options if option == "-include"):
        warn(tr("{option} is not emulated, and has no effect.", option=f"op_host: -include {value}"))
    layout = Layout(settings.project, host_units, kernel_units, include_dirs, defines)
    return replace(layout.with_settings(settings, warn), kernel_sources=calls)

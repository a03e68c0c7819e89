"""Tells clangd how to read kernels, by a compilation database that it finds from the source folder."""

import json
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from filelock import FileLock

from ascendlab.compiler.build import has_device_code
from ascendlab.compiler.machine import find_compiler
from ascendlab.compiler.settings import split_settings
from ascendlab.compiler.sources import Source
from ascendlab.compiler.vendor_headers import include_options
from ascendlab.files import read_source, working_folder, write_atomically
from ascendlab.spec.chips import Chip, chip_defines

_DATABASE = "compile_commands.json"
_OURS = "-DASCENDLAB_FOR_CLANGD"
"""Each command that we write has it."""
_CONFIG_OPENING = "# Written by ascendlab for clangd. Delete this line to keep your own changes.\n"
# With no CUDA installed; see ascendlab/for_clangd.h.
_FOR_LAUNCHES = (
    *("-xcuda", "--cuda-host-only", "-nocudainc", "-nocudalib", "-Wno-unknown-cuda-version"),
    *("-Xclang", "-fcuda-allow-variadic-functions"),
)

Commands = Mapping[Path, Sequence[str]]
"""For each source, clang's options."""


def private_folder(build: Path) -> Path:
    return build / "clangd"


def options_for(source: Source, chip: Chip, options: Sequence[str], *, device: bool) -> list[str]:
    """`options` are those that our compiler gets."""
    settings, others = split_settings(options)
    # CUDA mode takes ICPU_RUN_KF's plain call of a kernel for a mistake.
    calls_plainly = "ICPU_RUN_KF" in source.text and any(
        "CPU_DEBUG" in one or "KT_TEST" in one for one in options
    )
    may_launch = "<<<" in source.text or source.name.lower().endswith(".asc")
    return [
        *(_FOR_LAUNCHES if may_launch and not calls_plainly else ["-xc++"]),
        *(f"-std={settings.standard}", "-ferror-limit=0", "-Wno-narrowing"),
        *(["-include", "ascendlab/for_clangd.h"] if device else []),
        *map(str, [*others, *include_options()]),
        *(f"-D{define}" for define in chip_defines(chip)),
        # Our compiler's C++ library. clangd does not find conda's, and in CUDA mode puts its own wrappers first.
        "-nostdinc++",
        *(
            f"-isystem{folder}" if "c++" in Path(folder).parts else f"-idirafter{folder}"
            for folder in find_compiler().system_folders
        ),
    ]


def _entries(database: Path) -> list[dict[str, Any]] | None:
    """None if it is not a compilation database."""
    try:
        entries = json.loads(read_source(database))
    except FileNotFoundError:
        return []
    except ValueError:
        return None
    is_valid = isinstance(entries, list) and all(isinstance(one, dict) and "file" in one for one in entries)
    return entries if is_valid else None


def _is_free(database: Path) -> bool:
    """Whether writing it loses nothing of anyone else's."""
    entries = _entries(database)
    is_ours = entries and all(_OURS in one.get("arguments", ()) for one in entries)
    return not database.is_symlink() and (bool(is_ours) or not database.exists())


def _write(path: Path, text: str) -> None:
    if not path.exists() or read_source(path) != text:  # clangd reads all again after a change.
        write_atomically(path, text)


def _point_at(folder: Path, project: Path) -> None:
    config, database = project / ".clangd", project / _DATABASE
    has_own_flags = (
        (project / "compile_flags.txt").exists() or database.exists() and not database.is_symlink()
    )
    is_ours = not config.exists() or read_source(config).startswith(_CONFIG_OPENING)
    if is_ours and not has_own_flags and not config.is_symlink():
        where = json.dumps(os.path.relpath(folder, project), ensure_ascii=False)
        _write(config, f"{_CONFIG_OPENING}CompileFlags:\n  CompilationDatabase: {where}\n")


def tell_clangd(project: Path, build: Path, commands: Commands) -> None:
    """Add these commands to those of earlier builds. A folder that cannot be written is no reason to fail."""
    private, usual = private_folder(build), build / _DATABASE
    with suppress(OSError), FileLock(private / ".lock"):  # Parallel compiles each add their source.
        is_free = _is_free(usual)
        cmakes = [] if is_free else _entries(usual) or []
        earlier = (one for one in _entries(private / _DATABASE) or [] if _OURS in one.get("arguments", ()))
        entries = {one["file"]: one for one in (*cmakes, *earlier) if os.path.exists(one["file"])}
        for file, options in commands.items():
            arguments = ["clang++", _OURS, *options, "-c", str(file)]
            entries[str(file)] = {"directory": str(file.parent), "file": str(file), "arguments": arguments}
        text = json.dumps(list(entries.values()), indent=1, ensure_ascii=False) + "\n"
        _write(private / _DATABASE, text)
        # clangd looks in these two folders unasked, and then the sources need no file of ours.
        is_found = is_free and build in (project, project / "build")
        if is_found:
            _write(usual, text)
        if (not is_found or (project / ".clangd").exists()) and any(
            one.is_relative_to(project) for one in commands
        ):
            _point_at(private, project)


def cmake_folders(start: Path) -> tuple[Path, Path] | None:
    """The source and build folders of the CMake build that runs a compiler in `start`."""
    for folder in (start, *start.parents):
        with suppress(OSError):
            for line in os.fsdecode((folder / "CMakeCache.txt").read_bytes()).splitlines():
                name, _, value = line.partition("=")
                if name == "CMAKE_HOME_DIRECTORY:INTERNAL":
                    return Path(os.path.realpath(value)), folder
    return None


def describe_cmake_sources(
    sources: Sequence[Source], chip: Chip, options: Sequence[str], *, device: bool
) -> None:
    """For `bisheng` to call, since CMake lists no source of the ASC language. Outside CMake it does nothing."""
    if sources and (start := working_folder()) and (folders := cmake_folders(start)):
        commands = {
            Path(os.path.realpath(one.name)): options_for(
                one, chip, options, device=device or has_device_code(one)
            )
            for one in sources
        }
        tell_clangd(*folders, commands)

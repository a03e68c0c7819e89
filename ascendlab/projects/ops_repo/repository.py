"""Finds the operators of a repository: each is a folder `<class>/<operator>/`."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ascendlab.emulator.custom_ops.source_text import code_of
from ascendlab.errors import ArgumentError
from ascendlab.files import read_source
from ascendlab.language import listed, sentences, tr
from ascendlab.projects.ai_cpu.building import KERNEL_FOLDER
from ascendlab.projects.layout import Layout, find_layout, units_in
from ascendlab.spec.chips import Chip

EXPERIMENTAL = "experimental"
DEEPEST = 3
NOT_CLASSES = re.compile(r"\..*|build(_.*)?|cmake|common|scripts|tests|third_party")
NAME = r"[a-z][a-z0-9]{0,31}"
"""What follows `ops-` in a repository's name."""

_GENERATIONS = {
    "ascend910b": ("arch22", "arch32"),
    "ascend910_93": ("arch22", "arch32"),
    "ascend310p": ("arch20",),
    "ascend310b": ("arch30",),
    "ascend950": ("arch35",),
}


def repository_name(root: Path, *, ai_core: bool) -> str:
    """The one in its build.sh. Without it, that of the repository which the vendor teaches each engine in."""
    script = root / "build.sh"
    named = script.is_file() and re.search(
        rf'(?m)^REPOSITORY_NAME="?(?:ops-)?({NAME})\b', read_source(script)
    )
    return named[1] if named else "math" if ai_core else "cv"


def operator_folders(root: Path) -> list[Path]:
    found = []
    for parent, folders, _ in os.walk(root):
        if {KERNEL_FOLDER, "op_kernel"} & set(folders):
            found.append(Path(parent))
            folders.clear()
        deep = len(Path(parent).relative_to(root).parts) >= DEEPEST
        folders[:] = (
            []
            if deep
            else [name for name in folders if parent != str(root) or not NOT_CLASSES.fullmatch(name)]
        )
        folders[:] = [name for name in folders if not name.startswith(".")]
    return sorted(found)


def choose(root: Path, names: Sequence[str], *, experimental: bool) -> list[Path]:
    """The folders of these operators, or of all. `experimental` chooses those below experimental/, and no others."""
    everything = operator_folders(root)
    offered = [one for one in everything if one.is_relative_to(root / EXPERIMENTAL) == experimental]
    for name in [name for name in names if name not in (folder.name for folder in offered)]:
        if name in (folder.name for folder in everything):
            if experimental:
                raise ArgumentError(
                    tr("The operator {name} is not below experimental/: leave out --experimental.", name=name)
                )
            raise ArgumentError(
                tr("The operator {name} is below experimental/: add --experimental.", name=name)
            )
        if not everything:
            raise ArgumentError(tr("This repository has no operator {name!r}. It has none yet.", name=name))
        known = listed((folder.name for folder in everything), "")
        raise ArgumentError(
            tr("This repository has no operator {name!r}. It has {known}.", name=name, known=known)
        )
    chosen = [folder for folder in offered if folder.name in names or not names]
    if not chosen:
        if experimental:
            lack = tr("There is no operator below experimental/.")
        elif everything:
            lack = tr("There is no operator outside experimental/.")
        else:
            lack = tr("There is no operator.")
        raise ArgumentError(
            sentences(
                lack, tr("Make one: bash build.sh --genop=<class>/<op>, or --genop_aicpu for the AI CPU")
            )
        )
    return chosen


def units_for(folder: Path, chip: Chip) -> list[Path]:
    """The sources in a folder, and in the one below it for this chip's generation."""
    wanted = {folder, *(folder / name for name in _GENERATIONS.get(chip.family, ()))}
    return [unit for unit in units_in(folder, (".cpp", ".cc")) if unit.parent in wanted]


def include_dirs(root: Path) -> list[Path]:
    return [root, *filter(Path.is_dir, [root / "common/inc"])]


def operator_layout(root: Path, folder: Path, chip: Chip) -> Layout:
    """An AI Core operator as a project. The rest of op_graph serves graph mode."""
    graph = [
        unit
        for unit in units_for(folder / "op_graph", chip)
        if re.search(r"\.\s*Infer\w+\s*\(", code_of(unit))
    ]
    return replace(
        find_layout(folder),
        host_units=units_for(folder / "op_host", chip) + graph,
        include_dirs=include_dirs(root),
    )

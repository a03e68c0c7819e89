"""Writes a new operator project from a prototype, as CANN 9's `msopgen gen` does."""

import re
from collections.abc import Iterable
from pathlib import Path

from ascendlab.emulator.custom_ops.names import snake_case
from ascendlab.errors import ArgumentError
from ascendlab.files import write_atomically
from ascendlab.language import listed, tr
from ascendlab.projects.presets import read_presets
from ascendlab.projects.prototype import Prototype, Warn
from ascendlab.projects.rendering import render
from ascendlab.spec.chips import CHIPS

_FAMILIES = {
    r"ascend910b([1-4]|2c|4-1)?": "ascend910b",
    r"ascend910_93(\d\d)?": "ascend910_93",
    r"ascend310b[1-4]?": "ascend310b",
    r"ascend310p[1-7]?": "ascend310p",
    r"ascend910(a|proa|prob|premiuma)?": "ascend910",
    r"ascend950\w*|ascend910_95\w*": "ascend950",
}
_SHARED_FILES = (
    "build.sh",
    "CMakeLists.txt",
    "CMakePresets.json",
    "framework/CMakeLists.txt",
    "op_host/CMakeLists.txt",
    "op_kernel/CMakeLists.txt",
)
_PLUGINS = {
    "tf": "tf_plugin/tensorflow_{}_plugin.cc",
    "tensorflow": "tf_plugin/tensorflow_{}_plugin.cc",
    "onnx": "onnx_plugin/{}_plugin.cc",
}


def family_of(soc: str, warn: Warn) -> str:
    """The name that `AddConfig` uses for a chip."""
    name = soc.strip().lower()
    family = next((family for pattern, family in _FAMILIES.items() if re.fullmatch(pattern, name)), None)
    if family is None:
        known = listed((chip.name for chip in CHIPS), "")
        raise ArgumentError(
            tr("{soc!r} is not the name of a chip. Choose from {known}.", soc=soc, known=known)
        )
    if name == "ascend910b":
        warn(
            tr(
                "CANN 8's msopgen reads a bare ascend910b as the first-generation Ascend 910. "
                "Here it means Atlas A2; write ascend910b1 to get that from both."
            )
        )
    if all(chip.family != family for chip in CHIPS):
        warn(
            tr("ascendlab does not model {family}, so only CANN can build the project for it.", family=family)
        )
    return family


def _operator_files(prototype: Prototype, families: list[str], framework: str) -> dict[str, str]:
    stem = snake_case(prototype.name)
    templates = {
        f"op_host/{stem}.cpp": "op_host/operator.cpp",
        f"op_kernel/{stem}_tiling.h": "op_kernel/tiling.h",
        f"op_kernel/{stem}.cpp": "op_kernel/kernel.cpp",
    }
    if framework in _PLUGINS:
        templates[f"framework/{_PLUGINS[framework].format(stem)}"] = "framework/plugin.cc"
    values = {"op": prototype, "families": families, "framework": framework}
    return {name: render(f"project/{template}", **values) for name, template in templates.items()}


def write_project(
    prototype: Prototype, folder: Path, socs: Iterable[str], *, framework: str, add: bool, warn: Warn
) -> list[Path]:
    """Write the project, or with `add` only the operator's own files. A file with other content stops it."""
    families = list(dict.fromkeys(family_of(soc, warn) for soc in socs))
    files = _operator_files(prototype, families, framework)
    if not add:
        files |= {name: render(f"project/{name}", families=families) for name in _SHARED_FILES}
    elif not (folder / "op_host").is_dir():
        raise ArgumentError(
            tr("Mode 1 adds an operator to a project, and {folder} has no op_host folder.", folder=folder)
        )
    elif unlisted := set(families) - set(read_presets(folder).families or families):
        warn(
            tr(
                "Add {families} to ASCEND_COMPUTE_UNIT in CMakePresets.json.",
                families=";".join(sorted(unlisted)),
            )
        )

    def differs(name: str) -> bool:
        return (folder / name).exists() and (folder / name).read_bytes() != files[name].encode()

    if in_the_way := sorted(filter(differs, files)):
        raise ArgumentError(
            tr(
                "{folder} already has {files}, with other content; nothing was written. "
                "Choose another folder, or use -m 1 to add a new operator to this project.",
                folder=folder,
                files=listed(in_the_way, ""),
            )
        )
    for name, content in files.items():
        write_atomically(folder / name, content, executable=name.endswith(".sh"))
    return [folder / name for name in sorted(files)]

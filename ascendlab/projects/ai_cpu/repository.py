"""A repository in the layout of the vendor's ops-cv: `<class>/<operator>/`, built by one `build.sh`."""

import os
import platform
import re
from collections.abc import Sequence
from pathlib import Path

from ascendlab.errors import ArgumentError
from ascendlab.files import write_atomically
from ascendlab.language import listed, sentences, tr
from ascendlab.projects.ai_cpu.building import KERNEL_FOLDER, build_operators
from ascendlab.projects.generating import family_of
from ascendlab.projects.packaging import check_vendor_name, write_package
from ascendlab.projects.rendering import render
from ascendlab.spec.chips import Chip

EXPERIMENTAL = "experimental"

_DEEPEST = 3
_NOT_CLASSES = re.compile(r"\..*|build(_.*)?|cmake|common|scripts|tests|third_party")
_REPOSITORY_FILES = {"build.sh": "build.sh", "README.md": "README.md", ".gitignore": "gitignore"}
_OPERATOR_FILES = {
    "CMakeLists.txt": "CMakeLists.txt",
    "README.md": "README.md",
    "examples/test_aclnn_{}.cpp": "example.cpp",
    "op_host/{}_infershape.cpp": "infershape.cpp",
    "op_kernel_aicpu/{}.json": "op_info.json",
    "op_kernel_aicpu/{}_aicpu.cpp": "kernel.cpp",
    "op_kernel_aicpu/{}_aicpu.h": "kernel.h",
    "tests/ut/op_kernel_aicpu/test_{}.cpp": "unit_test.cpp",
}


def create_repository(root: Path) -> None:
    files = {root / name: render(f"ops_repo/{template}") for name, template in _REPOSITORY_FILES.items()}
    for path, text in files.items():
        if path.exists() and path.read_bytes() != text.encode():
            raise ArgumentError(
                tr("{path} is already there, with other content; nothing was written.", path=path)
            )
    for path, text in files.items():
        write_atomically(path, text, executable=path.suffix == ".sh")


def operator_folders(root: Path) -> list[Path]:
    found = []
    for parent, folders, _ in os.walk(root):
        if {KERNEL_FOLDER, "op_kernel"} & set(folders):
            found.append(Path(parent))
            folders.clear()
        deep = len(Path(parent).relative_to(root).parts) >= _DEEPEST
        folders[:] = (
            []
            if deep
            else [name for name in folders if parent != str(root) or not _NOT_CLASSES.fullmatch(name)]
        )
        folders[:] = [name for name in folders if not name.startswith(".")]
    return sorted(found)


def split_target(root: Path, target: str) -> tuple[str, str]:
    """The class and the name in the `<class>/<op>` of a new operator, once both are known to be usable."""
    *classes, name = target.removesuffix("/").split("/")
    if not 0 < len(classes) < _DEEPEST or not all(
        re.fullmatch(r"\w{1,64}", part, re.ASCII) for part in classes
    ):
        raise ArgumentError(
            tr(
                "--genop_aicpu takes <class>/<op> in letters, digits and _, such as examples/add_example, "
                "not {target!r}.",
                target=target,
            )
        )
    if not re.fullmatch(r"[a-z][a-z0-9]*(_[a-z0-9]+)*", name) or len(name) > 64:
        raise ArgumentError(
            tr(
                "{name!r} is not an operator's name in lower case with underscores, "
                "such as add_example for AddExample, of at most 64 characters.",
                name=name,
            )
        )
    if _NOT_CLASSES.fullmatch(classes[0]):
        raise ArgumentError(
            tr(
                "{folder}/ is not searched for operators. Choose another class, such as image.",
                folder=classes[0],
            )
        )
    folder, existing = root.joinpath(*classes, name), operator_folders(root)
    taken = [
        other for other in existing if _type_name(other.name) == _type_name(name) or other in folder.parents
    ]
    if taken or folder.exists():
        raise ArgumentError(
            tr(
                "{folder} is already there, and was left as it is.",
                folder=(*taken, folder)[0].relative_to(root),
            )
        )
    return "/".join(classes), name


def _type_name(name: str) -> str:
    return "".join(word.capitalize() for word in name.split("_"))


def generate_operator(root: Path, op_class: str, name: str) -> None:
    flag = " --experimental" if op_class.split("/")[0] == EXPERIMENTAL else ""
    for path, template in _OPERATOR_FILES.items():
        text = render(f"ops_repo/operator/{template}", name=name, type=_type_name(name), flag=flag)
        write_atomically(root / op_class / name / path.format(name), text)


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
        raise ArgumentError(sentences(lack, tr("Make one: bash build.sh --genop_aicpu=<class>/<op>")))
    if core := next((folder for folder in chosen if not (folder / KERNEL_FOLDER).is_dir()), None):
        raise ArgumentError(
            tr(
                "{folder} is an AI Core operator, and build.sh builds only AI CPU ones here. "
                "Build it with `ascendlab build`, and name the others with --ops.",
                folder=core.relative_to(root),
            )
        )
    return chosen


def build_package(root: Path, folders: Sequence[Path], chip: Chip, *, soc: str, vendor: str) -> Path:
    for name in soc.split(","):  # Plain C++ runs on any of them, so a name is only checked.
        family_of(name, warn=lambda message: None)
    built = build_operators(folders, chip, check_vendor_name(f"{check_vendor_name(vendor)}_cv"))
    package = root / "build_out" / f"cann-ops-cv-{vendor}_linux-{platform.machine()}.run"
    write_package(package, built.manifest, built.sources)
    return package

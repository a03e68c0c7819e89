"""Writes a new repository, and a new operator in it."""

import re
from pathlib import Path

from ascendlab.emulator.custom_ops.names import CPP_KEYWORDS, snake_case
from ascendlab.errors import ArgumentError
from ascendlab.files import write_atomically
from ascendlab.language import tr
from ascendlab.projects.ops_repo.repository import (
    DEEPEST,
    EXPERIMENTAL,
    NAME,
    NOT_CLASSES,
    operator_folders,
    repository_name,
)
from ascendlab.projects.rendering import render

_REPOSITORY_FILES = {"build.sh": "build.sh", "README.md": "README.md", ".gitignore": "gitignore"}
_SHARED_FILES = {"examples/test_aclnn_{}.cpp": "example.cpp", "op_host/{}_infershape.cpp": "infershape.cpp"}
_AI_CPU_FILES = _SHARED_FILES | {
    "CMakeLists.txt": "ai_cpu/CMakeLists.txt",
    "README.md": "ai_cpu/README.md",
    "op_kernel_aicpu/{}.json": "ai_cpu/op_info.json",
    "op_kernel_aicpu/{}_aicpu.cpp": "ai_cpu/kernel.cpp",
    "op_kernel_aicpu/{}_aicpu.h": "ai_cpu/kernel.h",
    "tests/ut/op_kernel_aicpu/test_{}.cpp": "ai_cpu/unit_test.cpp",
}
_AI_CORE_FILES = _SHARED_FILES | {
    "CMakeLists.txt": "ai_core/CMakeLists.txt",
    "README.md": "ai_core/README.md",
    "op_graph/{}_graph_infer.cpp": "ai_core/graph_infer.cpp",
    "op_graph/{}_proto.h": "ai_core/proto.h",
    "op_host/{}_def.cpp": "ai_core/def.cpp",
    "op_host/{}_tiling.cpp": "ai_core/tiling.cpp",
    "op_kernel/{}.cpp": "ai_core/kernel.cpp",
    "op_kernel/{}.h": "ai_core/kernel.h",
    "op_kernel/{}_tiling_data.h": "ai_core/tiling_data.h",
    "op_kernel/{}_tiling_key.h": "ai_core/tiling_key.h",
    "tests/ut/op_host/test_{}_infershape.cpp": "ai_core/infershape_test.cpp",
    "tests/ut/op_host/test_{}_tiling.cpp": "ai_core/tiling_test.cpp",
    "tests/ut/op_kernel/CMakeLists.txt": "ai_core/kernel_test.cmake",
    "tests/ut/op_kernel/test_{}.cpp": "ai_core/kernel_test.cpp",
}


def create_repository(root: Path) -> None:
    named = re.fullmatch(f"ops-({NAME})", root.resolve().name)
    files = {
        root / name: render(f"ops_repo/{template}", name=named and named[1])
        for name, template in _REPOSITORY_FILES.items()
    }
    for path, text in files.items():
        if path.exists() and path.read_bytes() != text.encode():
            raise ArgumentError(
                tr("{path} is already there, with other content; nothing was written.", path=path)
            )
    for path, text in files.items():
        write_atomically(path, text, executable=path.suffix == ".sh")
    # The vendor's course copies operators into these. Without the folder, `cp -r` would rename the operator.
    for op_class in ("examples", f"{EXPERIMENTAL}/{named[1] if named else 'math'}"):
        (root / op_class).mkdir(parents=True, exist_ok=True)


def split_target(root: Path, target: str) -> tuple[str, str]:
    """The class and the name in the `<class>/<op>` of a new operator, once both are known to be usable."""
    *classes, name = target.removesuffix("/").split("/")
    if not 0 < len(classes) < DEEPEST or not all(
        re.fullmatch(r"\w{1,64}", part, re.ASCII) for part in classes
    ):
        raise ArgumentError(
            tr(
                "A new operator is named as <class>/<op> in letters, digits and _, such as examples/add_example, "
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
    if NOT_CLASSES.fullmatch(classes[0]):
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


def generate_operator(root: Path, op_class: str, name: str, *, ai_core: bool) -> None:
    type_name = _type_name(name)
    if ai_core and name in CPP_KEYWORDS | {"main"}:
        raise ArgumentError(
            tr("C++ does not allow a kernel called `{name}`. Choose another name.", name=name)
        )
    if ai_core and (kernel := snake_case(type_name)) != name:
        raise ArgumentError(
            tr(
                "The operator would be {type}, whose kernel is looked for as {kernel}. Use that name.",
                type=type_name,
                kernel=kernel,
            )
        )
    flag = " --experimental" if op_class.split("/")[0] == EXPERIMENTAL else ""
    values = {
        "name": name,
        "type": type_name,
        "flag": flag,
        "repository": repository_name(root, ai_core=ai_core),
    }
    for path, template in (_AI_CORE_FILES if ai_core else _AI_CPU_FILES).items():
        write_atomically(root / op_class / name / path.format(name), render(f"ops_repo/{template}", **values))

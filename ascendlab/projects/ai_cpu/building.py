"""Builds AI CPU operators from their folders: reads their descriptions, then compiles and checks their code."""

import math
import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from ascendlab.chips import Chip
from ascendlab.emulator.kernel_launch import time_limit
from ascendlab.errors import ArgumentError
from ascendlab.findings import Finding
from ascendlab.language import tr
from ascendlab.packages.ai_cpu_findings import KernelRun
from ascendlab.packages.ai_cpu_program import kernel_program
from ascendlab.packages.definition import ANY_FAMILY, AiCpuKernel, Line, Operator
from ascendlab.packages.failures import OperatorError, raise_on_errors
from ascendlab.packages.host_calls import Event, ask
from ascendlab.packages.host_findings import HostRun
from ascendlab.packages.host_program import host_program
from ascendlab.packages.names import snake_case
from ascendlab.packages.sources import code_of, place, with_includes
from ascendlab.packages.vendor import Manifest, Sources, digest
from ascendlab.projects.ai_cpu.op_info import describe, read_op_info
from ascendlab.projects.building import Built
from ascendlab.projects.description import refusal
from ascendlab.projects.layout import units_in

KERNEL_FOLDER = "op_kernel_aicpu"

_UNITS = (".cpp", ".cc")
_FULL_EIGEN = re.compile(
    r"\bEigen::(?!half\b|bfloat16\b|numext::(?:is(?:nan|inf|finite)|abs|sqrt|exp|log|pow|tanh|floor|ceil)\b)"
    r"|namespace\s+Eigen\b|\bEIGEN_|Eigen/(?!Core|Dense|CXX11/Tensor)"
)


def is_ai_cpu_operator(folder: Path) -> bool:
    """Where a folder has kernels for both engines, calls go to the AI Core's."""
    return (folder / KERNEL_FOLDER).is_dir() and not (folder / "op_kernel").is_dir()


@dataclass(frozen=True)
class _Folder:
    """One operator's files. CMake files are never read."""

    path: Path

    def _units(self, part: str) -> list[Path]:
        return units_in(self.path / part, _UNITS)

    @property
    def definitions(self) -> list[Path]:
        return [unit for unit in self._units(KERNEL_FOLDER) if unit.stem.endswith("_def")]

    @property
    def kernels(self) -> list[Path]:
        units = [unit for unit in self._units(KERNEL_FOLDER) if not unit.stem.endswith("_def")]
        if not units:
            raise ArgumentError(
                tr("{folder} has no kernel: it needs a .cpp file.", folder=self.path / KERNEL_FOLDER)
            )
        return units

    @property
    def inference(self) -> list[Path]:
        """The rest of op_host and op_graph serves the AI Core, or graph mode."""
        units = self._units("op_host") + self._units("op_graph")
        return [unit for unit in units if re.search(r"\.\s*Infer(Shape|DataType)\s*\(", code_of(unit))]

    @property
    def op_infos(self) -> list[Path]:
        return units_in(self.path / KERNEL_FOLDER, (".json",))

    @property
    def tests(self) -> list[Path]:
        return self._units(f"tests/ut/{KERNEL_FOLDER}")

    @property
    def include_dirs(self) -> list[Path]:
        shared = (parent / "common/inc" for parent in self.path.parents[:3])
        return [self.path / KERNEL_FOLDER, *filter(Path.is_dir, shared)]


class _Sources:
    """The files that some translation units need, named from the folder that holds them all."""

    def __init__(
        self, folders: Sequence[_Folder], host_units: list[Path], others: list[Path], vendor: str
    ) -> None:
        self._include_dirs = list(dict.fromkeys(path for folder in folders for path in folder.include_dirs))
        op_infos = [path for folder in folders for path in folder.op_infos]
        files = with_includes(host_units + others, self._include_dirs) + op_infos
        self.root = Path(
            os.path.commonpath([*(folder.path for folder in folders), *self._include_dirs, *files])
        )
        self.contents = {name: (self.root / name).read_bytes() for name in self.names(files)}
        self.manifest = Manifest(
            vendor=vendor,
            built_from=str(self.root),
            sources={name: digest(content) for name, content in self.contents.items()},
            host_units=self.names(host_units),
            host_sources=self.names(with_includes(host_units, self._include_dirs)),
            include_dirs=self.names(self._include_dirs),
            operators=(),
        )
        self.sources = Sources(self.root, self.manifest)

    def names(self, paths: Iterable[Path]) -> tuple[str, ...]:
        return tuple(Path(os.path.normpath(path)).relative_to(self.root).as_posix() for path in paths)

    def kernel(self, folder: _Folder, tests: Sequence[Path] = ()) -> AiCpuKernel:
        files = with_includes([*folder.kernels, *tests], self._include_dirs)
        needs_eigen = any(_FULL_EIGEN.search(code_of(file)) for file in files)
        return AiCpuKernel(
            units=self.names(folder.kernels), sources=self.names(files), needs_eigen=needs_eigen
        )


def _declarations(folder: _Folder, op_defs: list[Event]) -> list[Event]:
    prototypes = units_in(folder.path / "op_graph", (".h",))
    found = [declared for path in folder.op_infos for declared in read_op_info(path, prototypes)]
    found += [declared for declared in op_defs if Path(declared["file"]).is_relative_to(folder.path)]
    if not found:
        raise ArgumentError(
            tr(
                "{folder} does not say what the operator takes: it needs {name}.json, "
                "or an OpDef in {name}_aicpu_def.cpp.",
                folder=folder.path / KERNEL_FOLDER,
                name=folder.path.name,
            )
        )
    return found


def _check_registered(declared: Event, run: KernelRun) -> None:
    name, registered = declared["name"], run.all("registered")
    if all(event["name"] != name for event in registered):
        others = (
            run.place(event, label=tr("this registers {name!r}", name=event["name"]))
            for event in registered[:3]
        )
        finding = Finding(
            "host-kernel-mismatch",
            "error",
            tr("`{name}` is described here, but no kernel is registered under that name.", name=name),
            place(Path(declared["file"]), declared["line"], name),
            tuple(filter(None, others)),
            on_npu=tr("expect the package to build, and each call to fail with error 507018"),
            help=tr('give `REGISTER_CPU_KERNEL` a constant that holds "{name}"', name=name),
        )
        raise OperatorError([finding])


def build_operators(paths: Sequence[Path], chip: Chip, vendor: str = "custom_cv") -> Built:
    folders = [_Folder(path.resolve()) for path in paths]
    host_units = [unit for folder in folders for unit in folder.definitions + folder.inference]
    files = _Sources(folders, host_units, [unit for folder in folders for unit in folder.kernels], vendor)
    program = host_program(files.sources, chip)
    host = HostRun(program, files.root, ask(program, "describe"))
    raise_on_errors(host.findings())
    operators, seen = [], dict[str, Event]()
    for folder in folders:
        descriptions = list(map(describe, _declarations(folder, host.all("operator"))))
        kernel = files.kernel(folder)
        program = kernel_program(files.sources, kernel, chip)
        run = KernelRun(program, files.root, ask(program, "describe"))
        raise_on_errors(run.findings())
        for one in descriptions:
            if (earlier := seen.setdefault(snake_case(one.name), one.declared)) is not one.declared:
                raise refusal(
                    one.declared,
                    tr("`{name}` is also described in {file}.", name=one.name, file=earlier["file"]),
                    tr("keep one"),
                )
            _check_registered(one.declared, run)
            operators.append(
                Operator(
                    name=one.name,
                    inputs=one.inputs,
                    outputs=one.outputs,
                    attributes=one.attributes,
                    combinations={ANY_FAMILY: one.combinations},
                    where=Line(file=files.names([Path(one.declared["file"])])[0], line=one.declared["line"]),
                    kernel=kernel,
                )
            )
    return Built(files.manifest.model_copy(update={"operators": tuple(operators)}), files.contents)


def run_unit_tests(path: Path, chip: Chip) -> tuple[int, list[Finding]]:
    """How many tests of tests/ut/op_kernel_aicpu ran, and what went wrong."""
    folder = _Folder(path.resolve())
    if not (tests := folder.tests):
        return 0, []
    files, seconds = _Sources([folder], [], folder.kernels + tests, "tests"), math.ceil(time_limit(None))
    program = kernel_program(files.sources, files.kernel(folder, tests), chip, files.names(tests))
    run = KernelRun(program, files.root, ask(program, "test", seconds=seconds), seconds=seconds)
    return len(run.all("test")), run.findings()

"""Builds AI CPU operators from their folders: reads their descriptions, then compiles and checks their code."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ascendlab.emulator.custom_ops.ai_cpu_findings import AiCpuRun
from ascendlab.emulator.custom_ops.ai_cpu_program import kernel_program
from ascendlab.emulator.custom_ops.definition import ANY_FAMILY, AiCpuKernel, Operator
from ascendlab.emulator.custom_ops.failures import OperatorError, raise_on_errors
from ascendlab.emulator.custom_ops.host_calls import Event, ask
from ascendlab.emulator.custom_ops.names import snake_case
from ascendlab.emulator.custom_ops.source_text import code_of, place, with_includes
from ascendlab.errors import ArgumentError
from ascendlab.findings import Finding
from ascendlab.language import tr
from ascendlab.projects.ai_cpu.op_info import describe, read_op_info
from ascendlab.projects.layout import units_in
from ascendlab.projects.op_def import refusal, refuse_twice
from ascendlab.projects.snapshot import Built, Snapshot
from ascendlab.spec.chips import Chip
from ascendlab.system.time_limit import TimeLimit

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


def _snapshot(
    folders: Sequence[_Folder],
    host_units: list[Path],
    others: list[Path],
    vendor: str,
    root: Path | None = None,
) -> Snapshot:
    return Snapshot(
        vendor,
        [root or folder.path for folder in folders],
        host_units=host_units,
        kernel_units=others,
        include_dirs=list(dict.fromkeys(path for folder in folders for path in folder.include_dirs)),
        other_files=[path for folder in folders for path in folder.op_infos],
    )


def _kernel(files: Snapshot, folder: _Folder, tests: Sequence[Path] = ()) -> AiCpuKernel:
    used = with_includes([*folder.kernels, *tests], files.include_dirs)
    needs_eigen = any(_FULL_EIGEN.search(code_of(file)) for file in used)
    return AiCpuKernel(units=files.names(folder.kernels), sources=files.names(used), needs_eigen=needs_eigen)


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


def _check_registered(declared: Event, run: AiCpuRun) -> None:
    name, registered = declared["name"], run.all("registered")
    places = [run.place(event) for event in registered if event["name"] == name]
    refuse_twice(tr("The kernel `{name}`", name=name), places)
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


def build_operators(
    paths: Sequence[Path], chip: Chip, vendor: str = "custom_cv", root: Path | None = None
) -> Built:
    """`root` is a folder above them all, from which the package names its sources."""
    folders = [_Folder(path.resolve()) for path in paths]
    host_units = [unit for folder in folders for unit in folder.definitions + folder.inference]
    files = _snapshot(
        folders, host_units, [unit for folder in folders for unit in folder.kernels], vendor, root
    )
    host = files.describe(chip)
    operators, seen = [], dict[str, Event]()
    for folder in folders:
        descriptions = list(map(describe, _declarations(folder, host.all("operator"))))
        kernel = _kernel(files, folder)
        program = kernel_program(files.sources, kernel, chip)
        run = AiCpuRun(program, files.root, ask(program, "describe"))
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
                    where=files.line(one.declared["file"], one.declared["line"]),
                    kernel=kernel,
                )
            )
    return files.with_operators(operators)


def run_unit_tests(path: Path, chip: Chip, only: str) -> AiCpuRun | None:
    """Those in tests/ut/op_kernel_aicpu, if there are any. `only` is a filter in GoogleTest's form."""
    folder = _Folder(path.resolve())
    if not (tests := folder.tests):
        return None
    files, seconds = _snapshot([folder], [], folder.kernels + tests, "tests"), math.ceil(TimeLimit().seconds)
    program = kernel_program(files.sources, _kernel(files, folder, tests), chip, files.names(tests))
    return AiCpuRun(program, files.root, ask(program, "test", only, seconds=seconds), seconds=seconds)

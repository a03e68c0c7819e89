"""Builds and installs an operator package with the npu backend's toolkit: its msopgen, build.sh and installer.

CMake files differ from release to release, so the project is generated afresh and the sources are copied in.
"""

import json
import shutil
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from ascendlab.acl.npu import NpuBackend
from ascendlab.acl.npu_guards import EmulatedFileError
from ascendlab.cann.toolkit import API_LIBRARY, ToolError
from ascendlab.compiler.cache import cached
from ascendlab.emulator.custom_ops.archive import is_made_by_cann
from ascendlab.emulator.custom_ops.definition import Operator, Parameter
from ascendlab.emulator.custom_ops.vendor import Manifest
from ascendlab.errors import ArgumentError
from ascendlab.files import OutputKind, read_source, write_atomically
from ascendlab.language import tr, translatable
from ascendlab.projects.building import build_project
from ascendlab.projects.layout import find_layout
from ascendlab.projects.presets import read_presets
from ascendlab.spec.chips import find_chip

_PACKAGE = OutputKind(translatable("a package"), rb"#!/bin/(ba)?sh\n.*([Mm]akeself|ascendlab)")
_SIDES = ("op_host", "op_kernel")
_TYPE_NAMES = {"float32": "float", "float64": "double"}
# The installer, which some releases' build.sh runs too, prefers this variable to ASCEND_OPP_PATH and fails on a list.
_BASH = ("env", "-u", "ASCEND_CUSTOM_OPP_PATH", "bash")


def _prototype(operator: Operator, family: str) -> str:
    columns = operator.combinations_on(family)

    def described(parameters: Iterable[Parameter], first: int) -> list[dict[str, Any]]:
        return [
            {
                "name": parameter.name,
                "param_type": parameter.presence,
                "format": [column.formats[at] for column in columns],
                "type": [_TYPE_NAMES.get(column.dtypes[at], column.dtypes[at]) for column in columns],
            }
            for at, parameter in enumerate(parameters, first)
        ]

    # Only stubs follow from this, and the real sources replace them, so the attributes can be left out.
    inputs, outputs = described(operator.inputs, 0), described(operator.outputs, len(operator.inputs))
    return json.dumps([{"op": operator.name, "input_desc": inputs, "output_desc": outputs}])


def _generate(backend: NpuBackend, manifest: Manifest, work: Path) -> Path:
    for index, operator in enumerate(manifest.operators):
        if operator.kernel.engine != "ai_core":
            raise ArgumentError(
                tr(
                    "`{operator}` is an AI CPU operator, which msopgen does not build. For an NPU, "
                    "build it in its operator repository with CANN; for the emulator, "
                    'use `with ascendlab.use("cpu"):`.',
                    operator=operator.name,
                )
            )
        prototype = work / f"{operator.name}.json"
        write_atomically(prototype, _prototype(operator, backend.chip.family))
        prototype.chmod(0o600)  # msopgen refuses a file that others can write to.
        command = [
            "gen",
            "-i",
            prototype.name,
            "-c",
            f"ai_core-{backend.chip.name}",
            "-lan",
            "cpp",
            "-out",
            "project",
        ]
        if index:  # The others join the first one's project.
            command += ["-m", "1"]
        backend.cann.run([backend.cann.tool("msopgen"), *command], work)
    return work / "project"


def _configure(project: Path, backend: NpuBackend, vendor: str) -> None:
    path = project / "CMakePresets.json"
    presets = json.loads(read_source(path))
    for preset in presets["configurePresets"]:
        variables = preset.setdefault("cacheVariables", {})
        variables["ASCEND_CANN_PACKAGE_PATH"] = {"type": "PATH", "value": str(backend.cann.root)}
        variables["vendor_name"] = {"type": "STRING", "value": vendor}
    write_atomically(path, json.dumps(presets, indent=4))


def build_package(backend: NpuBackend, manifest: Manifest, sources: Mapping[str, bytes]) -> Path:
    """The `.run` file, in the cache."""
    # The sources' paths start above the project when it includes a file from outside.
    inside = Path(manifest.host_units[0]).parts if manifest.host_units else ()
    top = Path(*inside[: inside.index("op_host")]) if "op_host" in inside else Path()

    def build(folder: Path) -> None:
        with tempfile.TemporaryDirectory(prefix="ascendlab-msopgen-") as name:
            generated = _generate(backend, manifest, Path(name))
            for stub in [path for side in _SIDES for path in (generated / side).iterdir()]:
                if stub.suffix in (".cpp", ".h"):
                    stub.unlink()
            project = Path(name, "sources", top)
            project.parent.mkdir(parents=True, exist_ok=True)
            generated.rename(project)
            for path, content in sources.items():
                write_atomically(Path(name, "sources", path), content)
            _configure(project, backend, manifest.vendor)
            said = backend.cann.run([*_BASH, "build.sh"], project)
            if not (packages := sorted(project.glob("build_out/custom_opp_*.run"))):
                raise ToolError(tr("`bash build.sh` made no custom_opp_*.run in build_out:"), said)
            shutil.copy(packages[0], folder)

    names = [operator.name for operator in manifest.operators]
    files = [part for item in sorted(sources.items()) for part in item]
    key = [backend.cann.identity("msopgen"), backend.chip.name, manifest.vendor, *names, *files]
    return next(cached("cann-packages", key, build).glob("*.run"))


def build_project_for(
    backend: NpuBackend, project: Path, soc: str | None, vendor: str | None, out: Path | None
) -> Path:
    """Put the project's package in `out`, or in its build_out. The project's own CMake files are not used."""
    backend.require(find_chip(soc) if soc else None)
    chip, project = backend.chip, find_layout(project).project
    built = build_project(
        project, chip, vendor=vendor or read_presets(project).vendor, families=(chip.family,)
    )
    package = build_package(backend, built.manifest, built.sources)
    target = (out or project / "build_out").absolute() / package.name
    _PACKAGE.write(target, package.read_bytes(), executable=True)
    return target


def install_package(backend: NpuBackend, package: Path, path: Path | None) -> Path:
    """Run its installer, and return the vendor folder that it wrote."""
    if not package.is_file():
        raise ArgumentError(tr("There is no package {package}.", package=package))
    if backend.hardware and not is_made_by_cann(package):
        raise EmulatedFileError(
            tr(
                "{package} was not made by CANN, so no NPU can run it. "
                "Build its project again on the npu backend.",
                package=package,
            )
        )
    vendors = (path or Path(backend.cann.environment()["ASCEND_OPP_PATH"])) / "vendors"
    with tempfile.TemporaryDirectory(prefix="ascendlab-install-") as name:
        where = [f"--install-path={path}"] if path else []
        backend.cann.run([*_BASH, package, "--quiet", *where], Path(name))
    if not (libraries := list(vendors.glob(f"*/{API_LIBRARY}"))):
        raise ToolError(
            tr(
                "{package} ran, and left no op_api/lib/libcust_opapi.so below {vendors}.",
                package=package.name,
                vendors=vendors,
            )
        )
    return max(libraries, key=lambda library: library.stat().st_ctime_ns).parents[2]

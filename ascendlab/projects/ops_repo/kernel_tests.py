"""Runs the unit tests of an AI Core kernel, which launch it in CPU debug mode, under the checker."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from ascendlab.compiler import native
from ascendlab.compiler.build import compile_objects, link, options_for, warnings_of
from ascendlab.compiler.cache import cached
from ascendlab.compiler.machine import find_compiler
from ascendlab.compiler.sources import Source
from ascendlab.emulator.custom_ops.host_calls import Request, encode_request, read_events
from ascendlab.emulator.custom_ops.host_findings import HostRun
from ascendlab.emulator.custom_ops.host_program import UNIT_TEST_FLAGS, UNIT_TESTS, runtime_object
from ascendlab.emulator.custom_ops.kernel_prelude import tiling_structs
from ascendlab.emulator.custom_ops.names import snake_case
from ascendlab.emulator.custom_ops.tiling import layout_of
from ascendlab.files import write_atomically, writing
from ascendlab.findings import Finding
from ascendlab.language import tr
from ascendlab.projects.building import Tell
from ascendlab.projects.kernel_source import KernelSource
from ascendlab.projects.layout import Layout
from ascendlab.projects.ops_repo.host_tests import tested_units
from ascendlab.projects.ops_repo.kernel_cases import KernelCase, read_cases
from ascendlab.projects.ops_repo.repository import operator_layout
from ascendlab.projects.ops_repo.test_results import Results
from ascendlab.projects.snapshot import Snapshot
from ascendlab.spec.chips import Chip
from ascendlab.stand_in.libpython import require_libpython
from ascendlab.stand_in.programs import run_program
from ascendlab.stand_in.tree import ensure_tree, tree_location
from ascendlab.system.libc import memory_path
from ascendlab.system.processes import in_parallel

_TESTS = "tests/ut/op_kernel"
_CPU_DEBUG = ("-DASCENDC_CPU_DEBUG", "-D__CCE_KT_TEST__", "-include", "tikicpulib.h")


def _tiling_header(layout: Layout, case: KernelCase, chip: Chip) -> list[str]:
    """The options that declare the kernel's tiling data, where only the host's BEGIN_TILING_DATA_DEF has it."""
    if (own := layout.project / _TESTS / f"{case.name}_tiling.h").is_file():
        return ["-include", str(own)]
    units = tested_units(layout.project, chip)
    if not KernelSource(layout.sources_of(units)).first(r"\bREGISTER_TILING_DATA_CLASS\b"):
        return []
    if KernelSource(layout.sources_of(layout.kernel_units)).first(r"\bREGISTER_TILING_DEFAULT\b"):
        return []
    files = Snapshot(
        "tests", [layout.project], host_units=units, kernel_units=(), include_dirs=layout.include_dirs
    )
    classes = {
        snake_case(one["key"]): layout_of(one["layout"], files.root)
        for one in files.describe(chip).all("tiling_class")
    }
    lines = list(tiling_structs(classes.values()))
    if default := classes.get(layout.project.name):
        lines.append(f"using AscendLabTilingData = {default.name};")
    text = "\n".join([*lines, ""])
    return [
        "-include",
        str(
            cached("tiling-headers", [text], lambda folder: write_atomically(folder / "tiling.h", text))
            / "tiling.h"
        ),
    ]


def _build(layout: Layout, case: KernelCase, chip: Chip, program: Path) -> tuple[Finding, ...]:
    """Returns the warnings."""
    require_libpython()
    tree, compiler, included = ensure_tree(), find_compiler(), layout.sources_of(case.tests)
    # A test includes the kernel's file, or declares the kernel, or has kernels of its own around the class.
    kernel = layout.project / "op_kernel" / f"{layout.project.name}.cpp"
    is_declared = KernelSource(included).first(rf"\bvoid\s+{re.escape(layout.project.name)}\b")
    apart = [kernel] if is_declared and kernel.is_file() and kernel not in included else []
    tiles = KernelSource(included).first(r"tiling_case_executor\.h")
    options = [*options_for([*layout.include_dirs, tree.include], ()), *UNIT_TEST_FLAGS]
    device_options = [*options, *_CPU_DEBUG, *_tiling_header(layout, case, chip), *case.options]
    device_options.append(f'-DUT_SOC_VERSION="{chip.name}"')
    compiled, _ = compile_objects(
        list(map(Source.from_file, case.tests + apart)), chip, device_options, device=True
    )
    host = [unit for unit in tested_units(layout.project, chip) if tiles and unit not in included]
    compiled += compile_objects(list(map(Source.from_file, host)), chip, options)[0]
    objects = [one.file for one in compiled]
    jobs: list[Callable[[], Path]] = [
        partial(runtime_object, compiler),
        partial(runtime_object, compiler, UNIT_TESTS),
    ]
    arguments = ["-pie", "-Wl,--wrap=system", *native.link_args(objects), *tree.link_args]
    link([*in_parallel(lambda job: job(), jobs), *objects], arguments, program)
    return warnings_of(compiled)


@cache
def _path_with_numpy(path: str) -> str:
    """Tests make their data with `python3`. If the user's lacks NumPy, they get the Python that runs us."""
    check = "import importlib.util, sys; sys.exit(not importlib.util.find_spec('numpy'))"
    python = shutil.which("python3", path=path)
    if python and not subprocess.run([python, "-c", check], capture_output=True).returncode:
        return path
    return os.pathsep.join([str(Path(sys.executable).parent), path])


def _run(root: Path, layout: Layout, case: KernelCase, chip: Chip, only: str, results: Results) -> None:
    # Tests find their data from this folder, as ../../../../<class>/<op>. An old output must not pass for a new one.
    folder = root / "build" / _TESTS
    with writing(folder):
        if folder.exists():
            shutil.rmtree(folder)
        folder.mkdir(parents=True)
    program = folder / "op_kernel_ut"
    warnings = _build(layout, case, chip, program)
    environment = {"PATH": _path_with_numpy(tree_location().environment().get("PATH", os.defpath))}
    with memory_path() as question, memory_path() as reply:
        question.write_bytes(encode_request("test", only, Request()))
        report = run_program([program, question, reply, "0"], chip, cwd=folder, environment=environment)
        run = HostRun(program, root, read_events(reply.read_bytes()))
    findings = [*warnings, *report.findings]
    if not run.last("done") and not any(finding.severity == "error" for finding in report.findings):
        ended = HostRun(program, root, [*run.events, {"event": "exited", "status": report.program_status}])
        findings.append(replace(ended.findings()[-1], help=""))
    results.add(run, findings)


def run_kernel_tests(root: Path, operator: Path, chip: Chip, only: str, results: Results, tell: Tell) -> None:
    folder, name = operator / _TESTS, operator.name
    if not (tests := sorted(folder.glob("test_*.cpp"))):
        return
    if (folder / "CMakeLists.txt").is_file():
        cases = [case for case in read_cases(root, folder, chip) if case.tests]
    else:
        tell(
            tr(
                "{operator}: the vendor's build would leave out the kernel tests, "
                "which have no CMakeLists.txt with `AddOpTestCase`.",
                operator=name,
            )
        )
        cases = [KernelCase(name, [], tests)]
    if not cases:
        tell(
            tr(
                "{operator}: the kernel tests are left out, since no `AddOpTestCase` in their CMakeLists.txt "
                "is for {family} and names a test_<op>*.cpp.",
                operator=name,
                family=chip.family,
            )
        )
    for case in cases:
        _run(root, operator_layout(root, operator, chip), case, chip, only, results)

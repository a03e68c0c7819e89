"""Runs the unit tests of an operator's tiling and shape inference."""

import re
from dataclasses import replace
from pathlib import Path

from ascendlab.compiler.machine import find_compiler
from ascendlab.emulator.custom_ops.host_calls import ask
from ascendlab.emulator.custom_ops.host_findings import HostRun
from ascendlab.emulator.custom_ops.host_program import (
    UNIT_TEST_FLAGS,
    UNIT_TESTS,
    host_program,
    runtime_object,
)
from ascendlab.language import tr
from ascendlab.projects.building import Tell
from ascendlab.projects.ops_repo.repository import include_dirs, units_for
from ascendlab.projects.ops_repo.test_results import Results
from ascendlab.projects.snapshot import Snapshot
from ascendlab.spec.chips import Chip

_TEST = re.compile(r"test_.*_(tiling.*|infershape)")


def tested_units(folder: Path, chip: Chip) -> list[Path]:
    """As in the vendor's build, a test reaches neither the OpDef nor op_graph."""
    return [unit for unit in units_for(folder / "op_host", chip) if not unit.stem.endswith("_def")]


def run_host_tests(root: Path, folder: Path, chip: Chip, only: str, results: Results, tell: Tell) -> None:
    files = units_for(folder / "tests/ut/op_host", chip)
    for file in files:
        if file.stem.startswith("test_") and not _TEST.fullmatch(file.stem):
            tell(
                tr(
                    "{file} is left out: a host test is named test_*_tiling.cpp or test_*_infershape.cpp.",
                    file=file.name,
                )
            )
    if not (tests := [file for file in files if _TEST.fullmatch(file.stem)]):
        return
    units = tested_units(folder, chip) + tests
    snapshot = Snapshot("tests", [folder], host_units=units, kernel_units=(), include_dirs=include_dirs(root))
    program = host_program(
        snapshot.sources, chip, UNIT_TEST_FLAGS, [runtime_object(find_compiler(), UNIT_TESTS)]
    )
    run = HostRun(program, snapshot.root, ask(program, "test", only))
    # Tests pass attributes of other kinds on purpose, and judge what a function returns themselves.
    unjudged = [event for event in run.events if event["event"] not in ("attribute_kind", "returned")]
    results.add(run, replace(run, events=unjudged).findings())

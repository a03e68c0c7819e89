"""Asks CMake which kernel tests an operator's tests/ut/op_kernel/CMakeLists.txt adds, and with which options."""

import os
import subprocess
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ascendlab.errors import ArgumentError
from ascendlab.language import tr
from ascendlab.projects.generating import family_of
from ascendlab.projects.kernel_options import words_of
from ascendlab.spec.chips import Chip
from ascendlab.system.emulated_paths import machines_own
from ascendlab.system.processes import run_limited

_SCRIPT = Path(__file__).with_suffix(".cmake")
_FIELDS = 5
_SECONDS = 60


@dataclass(frozen=True)
class KernelCase:
    name: str
    options: list[str]
    tests: list[Path]


def _answer(root: Path, folder: Path, chip: Chip) -> list[str]:
    if not (cmake := machines_own("cmake")):
        raise ArgumentError(
            tr("Kernel tests need CMake, which is not on PATH. Install it: pip install cmake")
        )
    with tempfile.TemporaryDirectory() as scratch:
        (cases := Path(scratch, "cases")).touch()
        variables = {"ASCENDLAB_CASES": cases, "ASCEND_COMPUTE_UNIT": chip.family, "PROJECT_SOURCE_DIR": root}
        variables |= {"OPS_MATH_DIR": root, "OPS_CV_DIR": root}
        command = [cmake, *(f"-D{name}={value}" for name, value in variables.items()), "-P", str(_SCRIPT)]
        try:
            done = run_limited(command, _SECONDS, cwd=folder, env=os.environ)
            failed, said = done.returncode, os.fsdecode(done.stderr).strip()
        except subprocess.TimeoutExpired:
            failed, said = True, tr("It was stopped after {seconds} seconds.", seconds=_SECONDS)
        if failed:
            raise ArgumentError(
                tr(
                    "CMake cannot run {file}. It runs as a script, with AddOpTestCase and no targets.\n{output}",
                    file=folder / "CMakeLists.txt",
                    output=said,
                )
            )
        return os.fsdecode(cases.read_bytes()).split("\n")[:-1]


def _names_chip(name: str, chip: Chip) -> bool:
    with suppress(ArgumentError):
        return family_of(name, warn=lambda message: None) == chip.family
    return False


def read_cases(root: Path, folder: Path, chip: Chip) -> list[KernelCase]:
    lines, cases = _answer(root, folder, chip), []
    for start in range(0, len(lines), _FIELDS):
        name, socs, options, tiling, tests = lines[start : start + _FIELDS]
        if not any(_names_chip(soc, chip) for soc in socs.split(";")):
            continue
        named = [Path(os.path.normpath(folder / file)) for file in tests.split(";") if file]
        for file in [*named, *(folder / file for file in tiling.split(";") if file)]:
            if not file.is_file() and "," not in os.path.relpath(file, folder):
                raise ArgumentError(
                    tr(
                        "{cmake} names {file}, which is not there.",
                        cmake=folder / "CMakeLists.txt",
                        file=os.path.normpath(file),
                    )
                )
        found = [file for file in sorted(folder.glob("test_*.cpp")) if file.name.startswith(f"test_{name}")]
        cases.append(KernelCase(name, words_of(options.split(";")), named or found))
    return cases

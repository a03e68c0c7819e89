"""Building and installing AddCustom with the vendor's commands, and building it again after a kernel edit."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from ascendlab import projects, workbook
from ascendlab.compiler.native import build_everything
from ascendlab.spec.chips import DEFAULT_CHIP
from ascendlab.stand_in.tree import ensure_tree
from benchmarks.measure import report, seconds

ROUNDS = 3


def shell(script: str, folder: Path) -> float:
    environment = ensure_tree().environment()
    environment["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{environment['PATH']}"
    command = ["bash", "-ec", script]
    return seconds(
        lambda: subprocess.run(command, cwd=folder, env=environment, check=True, stdout=subprocess.DEVNULL)
    )


def new_project(folder: Path) -> Path:
    """A project in a new place shares no compiled code with an earlier one."""
    projects.generate(workbook.data("operator_project/add_custom.json"), folder, soc="Ascend910B1")
    return Path(shutil.copytree(workbook.data("operator_project/AddCustom"), folder, dirs_exist_ok=True))


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        os.environ["ASCENDLAB_HOME"] = f"{name}/home"
        build_everything(DEFAULT_CHIP)  # Built once for a machine, by whichever kernel needs it first.
        firsts, rebuilds = [], []
        for number in range(ROUNDS + 1):
            project = new_project(Path(name, f"project{number}"))
            firsts.append(shell(f"bash build.sh; ./build_out/*.run --install-path='{name}/ops'", project))
            kernel = project / "op_kernel/add_custom.cpp"
            kernel.write_text(kernel.read_text(encoding="utf-8").replace("Add(z", "Sub(z"), encoding="utf-8")
            rebuilds.append(shell("bash build.sh", project))
    report("The first project on a machine: build and install AddCustom", firsts[0], "s", 10)
    report("Build and install AddCustom (two kernels)", min(firsts[1:]), "s", 10)
    report("Build it again after a kernel edit", min(rebuilds), "s", 3)


if __name__ == "__main__":
    main()

"""What CMake adds to the time for a one-file program."""

import itertools
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from ascendlab.stand_in.tree import ensure_tree
from benchmarks.measure import best_of, report

LISTS = """cmake_minimum_required(VERSION 3.16)
find_package(ASC REQUIRED)
project(demo LANGUAGES ASC CXX)
add_executable(demo main.asc)
target_compile_options(demo PRIVATE $<$<COMPILE_LANGUAGE:ASC>:--npu-arch=dav-2201>)
"""
PROGRAM = """#include "acl/acl.h"
#include "kernel_operator.h"
__global__ __vector__ void hello() { AscendC::printf("%s\\n"); }
int main() {
    aclrtSetDevice(0);
    hello<<<1, nullptr, nullptr>>>();
    return aclrtSynchronizeDevice();
}
"""


def main() -> None:
    environment, edits = ensure_tree().environment(), itertools.count()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "CMakeLists.txt").write_text(LISTS)

        def after_an_edit(*commands: list[str]) -> None:
            (folder / "main.asc").write_text(PROGRAM % f"{folder.name} {next(edits)}")  # No cache has it.
            shutil.rmtree(folder / "build", ignore_errors=True)
            for command in commands:
                subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True)

        run, cmake = best_of(
            5,
            lambda: after_an_edit([sys.executable, "-m", "ascendlab", "run", "main.asc"]),
            lambda: after_an_edit(["cmake", "-B", "build"], ["cmake", "--build", "build"]),
        )
    report(f"configuring and building with CMake, against `ascendlab run` ({run:.2f} s)", cmake / run, "x", 3)


if __name__ == "__main__":
    main()

"""Compile all of ascendlab's own C++ with -Wall -Wextra, and fail on any warning."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from ascendlab.compiler.machine import find_compiler
from ascendlab.compiler.native import INCLUDE, NATIVE
from ascendlab.spec.chips import DEFAULT_CHIP, Chip, chip_defines, find_chip
from ascendlab.stand_in.site_packages import TORCH_NPU_SOURCES
from ascendlab.stand_in.tree import ensure_tree

FLAGS = ["-std=gnu++17", "-fsyntax-only", "-Wall", "-Wextra", "-Werror"]
BY_CHIP = ["kernel_operator.h", "c_api/asc_simd.h", "simt_api/asc_simt.h"]
"""These read more headers on the Ascend 950."""


def main() -> None:
    # The tree adds the generated headers, which ours may include.
    common = [*FLAGS, f"-I{INCLUDE}", f"-I{ensure_tree(libraries=False).include}", "-xc++"]

    def warnings(file: Path, built_for: Chip = DEFAULT_CHIP) -> str:
        chip = [f"-D{define}" for define in chip_defines(built_for)]
        if file.is_relative_to(NATIVE / "aicore"):  # One library serves all chips.
            result = find_compiler().run([*common, file])
        elif file.suffix == ".cpp":
            result = find_compiler().run([*common, *chip, file])
        else:
            result = find_compiler().run([*common, *chip, "-"], stdin=b'#include "%s"\n' % os.fsencode(file))
        return result.stderr.decode(errors="replace")

    # A header under ascendlab/ is a part of one that learners include, and is checked with it.
    headers = [file for file in INCLUDE.rglob("*.h") if file.relative_to(INCLUDE).parts[0] != "ascendlab"]
    # PyTorch is optional, so tests/frameworks checks what is built against it.
    sources = [file for file in NATIVE.rglob("*.cpp") if file.parent != TORCH_NPU_SOURCES]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        of_950 = pool.map(
            partial(warnings, built_for=find_chip("Ascend950PR_9599")), [INCLUDE / name for name in BY_CHIP]
        )
        sys.exit("".join([*of_950, *pool.map(warnings, [*sources, *headers])]) or None)


if __name__ == "__main__":
    main()

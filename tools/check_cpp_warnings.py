"""Compile all of ascendlab's own C++ with -Wall -Wextra, and fail on any warning."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from ascendlab.compiler.machine import find_compiler
from ascendlab.compiler.native import INCLUDE, NATIVE
from ascendlab.spec.chips import DEFAULT_CHIP, chip_defines
from ascendlab.stand_in.site_packages import TORCH_NPU_SOURCES
from ascendlab.stand_in.tree import ensure_tree

FLAGS = ["-std=gnu++17", "-fsyntax-only", "-Wall", "-Wextra", "-Werror"]


def main() -> None:
    # The tree adds the generated headers, which ours may include.
    common = [*FLAGS, f"-I{INCLUDE}", f"-I{ensure_tree(libraries=False).include}", "-xc++"]
    chip = [f"-D{define}" for define in chip_defines(DEFAULT_CHIP)]

    def warnings(file: Path) -> str:
        if file.suffix == ".cpp":
            result = find_compiler().run([*common, *chip, file])
        else:
            result = find_compiler().run([*common, *chip, "-"], stdin=b'#include "%s"\n' % os.fsencode(file))
        return result.stderr.decode(errors="replace")

    # A header under ascendlab/ is a part of one that learners include, and is checked with it.
    headers = [file for file in INCLUDE.rglob("*.h") if file.relative_to(INCLUDE).parts[0] != "ascendlab"]
    # PyTorch is optional, so tests/frameworks checks what is built against it.
    sources = [file for file in NATIVE.rglob("*.cpp") if file.parent != TORCH_NPU_SOURCES]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        sys.exit("".join(pool.map(warnings, [*sources, *headers])) or None)


if __name__ == "__main__":
    main()

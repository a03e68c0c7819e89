"""Compiles an AI CPU kernel. It runs in the same kind of program as host code does, one call to a process."""

import os
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ascendlab.compiler.machine import find_compiler
from ascendlab.compiler.native import NATIVE
from ascendlab.emulator.custom_ops.definition import AiCpuKernel
from ascendlab.emulator.custom_ops.failures import OperatorError
from ascendlab.emulator.custom_ops.host_program import (
    UNIT_TEST_FLAGS,
    UNIT_TESTS,
    host_program,
    runtime_object,
)
from ascendlab.emulator.custom_ops.vendor import Sources
from ascendlab.findings import Finding
from ascendlab.language import tr
from ascendlab.spec.chips import Chip

_AI_CPU = NATIVE / "custom_ops/ai_cpu"
# A tensor ends exactly where its fence begins, so its start is aligned only for one element.
_EIGEN_FLAGS = ("-DEIGEN_DONT_VECTORIZE", "-DEIGEN_MAX_ALIGN_BYTES=0")


def find_eigen() -> Path | None:
    """`$EIGEN3_INCLUDE_DIR` when it is set; otherwise conda's copy or the system's."""
    chosen = os.environ.get("EIGEN3_INCLUDE_DIR")
    folders = [Path(chosen)] if chosen else [Path(root, "include/eigen3") for root in (sys.prefix, "/usr")]
    return next((folder.absolute() for folder in folders if (folder / "Eigen/Core").is_file()), None)


def kernel_program(sources: Sources, kernel: AiCpuKernel, chip: Chip, tests: Sequence[str] = ()) -> Path:
    eigen = find_eigen() if kernel.needs_eigen else _AI_CPU / "eigen"
    if not eigen:
        message = tr(
            "{file} uses more of Eigen than `Eigen::half` and `Eigen::bfloat16`, "
            "and the Eigen library was not found.",
            file=Path(kernel.units[0]).name,
        )
        help = tr(
            "`sudo apt install libeigen3-dev`, `conda install -c conda-forge eigen`, "
            "or set EIGEN3_INCLUDE_DIR"
        )
        raise OperatorError([Finding("not-emulated", "error", message, help=help)])
    keyed_on = tuple(sources.manifest.sources) if tests else kernel.sources
    manifest = sources.manifest.model_copy(
        update={"host_units": (*kernel.units, *tests), "host_sources": keyed_on}
    )
    # As on the device's Arm cores, a plain `char` is unsigned.
    flags = ["-funsigned-char", *_EIGEN_FLAGS, "-isystem", str(_AI_CPU / "include"), "-isystem", str(eigen)]
    flags += UNIT_TEST_FLAGS if tests else ()
    runtimes = [runtime_object(find_compiler(), part) for part in [_AI_CPU, *[UNIT_TESTS] * bool(tests)]]
    return host_program(replace(sources, manifest=manifest), chip, flags, runtimes)

"""Builds a C++ program with the npu backend's toolkit, and runs it."""

import signal
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import IO, Any

from ascendlab.acl import npu_guards
from ascendlab.acl.npu import NpuBackend
from ascendlab.findings import Finding
from ascendlab.findings.report import Report
from ascendlab.language import tr
from ascendlab.toolchain.cann import ToolError
from ascendlab.toolchain.cann_builds import Options, build_program
from ascendlab.toolchain.diagnostics import CompileError
from ascendlab.toolchain.programs import run_program
from ascendlab.toolchain.sources import Source


def build_and_run(
    backend: NpuBackend,
    files: Sequence[Path],
    options: Options,
    arguments: Sequence[str] = (),
    *,
    timeout: float | None = None,
    output: IO[Any] | None = None,
) -> Report:
    """With `output`, the program reads nothing and prints there."""
    cann, sources = backend.cann, [Source.from_file(file) for file in files]
    if backend.hardware:
        npu_guards.refuse_emulated_packages(cann)
    vendors = [
        path for path in npu_guards.vendor_folders(cann) if (path / "op_api/lib/libcust_opapi.so").exists()
    ]
    with tempfile.TemporaryDirectory(prefix="ascendlab-program-") as folder:
        try:
            program = build_program(cann, backend.chip, sources, options, vendors, Path(folder))
        except ToolError as error:
            first, *rest = str(error).splitlines()
            message = tr("the program does not build with CANN's tools") if error.output else first
            notes = tuple(filter(None, ["\n".join([first] * bool(error.output) + rest)]))
            raise CompileError([Finding("compile-error", "error", message, notes=notes)]) from None
        return run_program(
            [program, *arguments],
            backend.chip,
            timeout=timeout,
            base=cann.environment(),
            stop_with=signal.SIGTERM if backend.hardware else signal.SIGXCPU,
            stdin=subprocess.DEVNULL if output else None,
            stdout=output,
            stderr=output,
        )

"""Builds a C++ program for a backend, and runs it there."""

import signal
import subprocess
import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import IO, Any

from ascendlab.acl import npu_guards
from ascendlab.acl.backend import Backend
from ascendlab.acl.npu import NpuBackend
from ascendlab.cann.builds import Options, build_program
from ascendlab.cann.toolkit import API_LIBRARY, ToolError
from ascendlab.compiler.diagnostics import CompileError
from ascendlab.compiler.sources import Source
from ascendlab.emulator.custom_ops.linking import vendor_folders
from ascendlab.findings import Finding
from ascendlab.findings.report import Report
from ascendlab.language import tr
from ascendlab.stand_in.programs import build_for_emulator, run_program
from ascendlab.system.time_limit import TimeLimit


def _build_with_cann(backend: NpuBackend, files: Sequence[Path], options: Options, folder: Path) -> Path:
    cann, sources = backend.cann, [Source.from_file(file) for file in files]
    if backend.hardware:
        npu_guards.refuse_emulated_packages(cann)
    vendors = [path for path in npu_guards.vendor_folders(cann) if (path / API_LIBRARY).exists()]
    try:
        return build_program(cann, backend.chip, sources, options, vendors, folder)
    except ToolError as error:
        if error.output:
            message, details = tr("the program does not build with CANN's tools"), str(error)
        else:
            message, _, details = str(error).partition("\n")
        notes = (details,) if details else ()
        raise CompileError([Finding("compile-error", "error", message, notes=notes)]) from None


def build_and_run(
    backend: Backend,
    files: Sequence[Path],
    options: Options,
    arguments: Sequence[str] = (),
    *,
    limit: TimeLimit | None = None,
    output: IO[Any] | None = None,
) -> Report:
    """With `output`, the program reads nothing and prints there."""
    stdin = subprocess.DEVNULL if output else None
    run = partial(run_program, chip=backend.chip, limit=limit, is_detached=bool(output))
    run = partial(run, stdin=stdin, stdout=output, stderr=output)
    if not isinstance(backend, NpuBackend):
        built = build_for_emulator(
            files, backend.chip, options.include_dirs, options.defines, vendor_folders()
        )
        report = run([built.path, *arguments])
        report.findings[:0] = built.warnings
        return report
    with tempfile.TemporaryDirectory(prefix="ascendlab-program-") as folder:
        program = _build_with_cann(backend, files, options, Path(folder))
        stop_with = signal.SIGTERM if backend.hardware else signal.SIGXCPU
        return run([program, *arguments], base=backend.cann.environment(), stop_with=stop_with)

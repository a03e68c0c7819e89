"""Builds a program against the emulated tree; runs a program, and gathers its report."""

import os
import signal
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO, Any

from ascendlab.cann.toolkit import API_HEADERS, API_LIBRARY
from ascendlab.compiler.build import Program, build_program
from ascendlab.compiler.machine import rpath
from ascendlab.findings import Finding
from ascendlab.findings.report import JOURNAL_VARIABLE, Report
from ascendlab.language import tr
from ascendlab.spec.chips import Chip
from ascendlab.stand_in.libpython import require_libpython
from ascendlab.stand_in.tree import ensure_tree, tree_location
from ascendlab.system.debugger import is_debugged
from ascendlab.system.libc import memory_path
from ascendlab.system.processes import end_group, start
from ascendlab.system.time_limit import TimeLimit

TIMED_OUT = 124
_GRACE_SECONDS = 3
"""For a kernel launch, which knows the limit too, to stop itself and name its line."""
_SECONDS_TO_EXPLAIN = 3
_SECONDS_TO_STOP_A_KERNEL = 0.6
_QUIET_SIGNALS = (signal.SIGINT, signal.SIGPIPE)


class ProgramInterrupted(KeyboardInterrupt):
    """The user stopped the program. `report` has what it had done by then."""

    def __init__(self, report: Report) -> None:
        super().__init__()
        self.report = report


def build_for_emulator(
    files: Sequence[Path],
    chip: Chip,
    include_dirs: Sequence[Path] = (),
    defines: Sequence[str] = (),
    vendors: Sequence[Path] = (),
    options: Sequence[str] = (),
) -> Program:
    """`vendors` are the folders of installed operator packages, in order of priority."""
    require_libpython()
    tree = ensure_tree()
    headers = [*include_dirs, *(vendor / API_HEADERS for vendor in vendors), tree.include]
    libraries = [vendor / API_LIBRARY for vendor in vendors]
    paths = [option for library in libraries for option in rpath(library.parent)]
    return build_program(
        files,
        chip,
        include_dirs=headers,
        defines=defines,
        link_args=[*libraries, *paths, *tree.link_args],
        options=options,
    )


def _wait(process: subprocess.Popen[bytes], seconds: float | None) -> None:
    """The time that it spends under a debugger does not count."""
    while seconds is not None and seconds > 1:
        with suppress(subprocess.TimeoutExpired):
            process.wait(1)
            return
        seconds -= not is_debugged(process.pid, or_a_child=True)
    process.wait(seconds)


def _stop(process: subprocess.Popen[bytes], number: int) -> None:
    # The shim answers SIGXCPU by naming the line that the program has got to.
    process.send_signal(number)
    with suppress(subprocess.TimeoutExpired):
        process.wait(_SECONDS_TO_EXPLAIN)


def _stop_kernel(process: subprocess.Popen[bytes]) -> None:
    """One that is running then names its own line."""
    import psutil  # Only an interrupt needs it.

    with suppress(psutil.Error, subprocess.TimeoutExpired):
        if children := psutil.Process(process.pid).children():
            for child in children:
                if "ascendlab-watcher" not in child.cmdline():
                    child.send_signal(signal.SIGUSR1)
            process.wait(_SECONDS_TO_STOP_A_KERNEL)


def _explain_ending(report: Report, returncode: int, limit: TimeLimit | None) -> None:
    """`limit` is given if the program was stopped for it."""
    kinds = {finding.kind for finding in report.findings if finding.severity == "error"}
    same = tr("the same, since this is host code")
    if limit:
        if "timeout" not in kinds:
            message = tr(
                "the program was still running after {timeout:g} s, and was stopped", timeout=limit.seconds
            )
            report.findings.append(Finding("timeout", "error", message, help=limit.advice))
    elif returncode < 0 and -returncode not in _QUIET_SIGNALS and not report.ended_with_finding:
        message = tr(
            "the host program was ended by signal {number}: {meaning}",
            number=-returncode,
            meaning=signal.strsignal(-returncode),
        )
        report.findings.append(Finding("crash", "error", message, on_npu=same))


def run_program(
    command: Sequence[str | Path],
    chip: Chip,
    *,
    limit: TimeLimit | None = None,
    cwd: Path | None = None,
    environment: Mapping[str, str] | None = None,
    base: Mapping[str, str] | None = None,
    stop_with: int = signal.SIGXCPU,
    is_detached: bool = False,
    stdin: int | None = None,
    stdout: int | IO[Any] | None = None,
    stderr: int | IO[Any] | None = None,
) -> Report:
    """Nothing is shown: the findings are in the report. The streams are files, or else this process's own.

    `base` is the environment of the toolkit that it was built with, when that is not the emulated tree.
    An interrupt does not reach a program that `is_detached`, which is stopped as if its time had run out.
    """
    with memory_path() as journal:
        settings = {JOURNAL_VARIABLE: str(journal), "ASCENDLAB_SOC": chip.name}
        if packages := os.environ.get("ASCEND_OPP_PATH"):
            settings["ASCEND_OPP_PATH"] = packages
        settings |= limit.environment() if limit else {}
        env = (
            dict(base or tree_location().environment() | {"ASCENDLAB_BACKEND": "cpu"})
            | settings
            | dict(environment or {})
        )
        arguments, expired, interrupted = list(map(str, command)), None, False
        with ExitStack() as stack:
            streams: dict[str, Any] = {"stdin": stdin, "stdout": stdout, "stderr": stderr}
            end = end_group if is_detached else subprocess.Popen.kill
            process = start(stack, arguments, end, cwd=cwd, env=env, start_new_session=is_detached, **streams)
            try:
                _wait(process, limit.seconds + _GRACE_SECONDS if limit else None)
            except subprocess.TimeoutExpired:
                expired = limit
                _stop(process, stop_with)
            except KeyboardInterrupt:
                interrupted = True
                if is_detached:
                    _stop_kernel(process)
                    _stop(process, stop_with)
        report = Report.from_journal(journal)
    if interrupted:
        report.program_status = 128 + signal.SIGINT
        raise ProgramInterrupted(report)
    status = process.returncode
    report.program_status = TIMED_OUT if expired else 128 - status if status < 0 else status
    _explain_ending(report, status, expired)
    return report

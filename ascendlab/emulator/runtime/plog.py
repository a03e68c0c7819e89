"""CANN's process log, plog: failures, and with a lower level every call, in the vendor's form of line."""

import os
import sys
import threading
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from ascendlab.emulator.runtime.log_entry import LogEntry
from ascendlab.findings import Finding, Place
from ascendlab.findings.render import headline
from ascendlab.findings.report import JOURNAL_VARIABLE
from ascendlab.language import printable, tr
from ascendlab.spec import abi
from ascendlab.spec.chips import MIB
from ascendlab.spec.instructions import INSTRUCTIONS

MOST_BYTES, MOST_FILES = 2 * MIB, 25

_LEVELS = ("DEBUG", "INFO", "WARNING", "ERROR")
_INFO, _WARNING, _ERROR = 1, 2, 3
_OPENING = b"This log is emulated: ascendlab wrote it, and no NPU ran.\n"
"""Only files that start so are ever deleted, since a real toolkit may share the folder."""


def _folder(compiled: bool) -> Path | None:
    """Python and `ascendlab run` show each finding already, so they keep a log only when asked to."""
    if chosen := os.environ.get("ASCEND_PROCESS_LOG_PATH"):
        return Path(chosen)
    if work := os.environ.get("ASCEND_WORK_PATH"):
        return Path(work, "log")
    asked = "ASCEND_GLOBAL_LOG_LEVEL" in os.environ
    if asked or compiled and JOURNAL_VARIABLE not in os.environ:
        return Path(os.path.expanduser("~/ascend/log"))
    return None


def _is_ours(path: Path) -> bool:
    with suppress(OSError), path.open("rb") as file:
        return file.read(len(_OPENING)) == _OPENING
    return False


def _new_file(folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    ours = sorted(filter(_is_ours, folder.glob("plog-*_*.log")), key=lambda path: path.name.partition("_")[2])
    for old in ours[: 1 - MOST_FILES]:
        old.unlink(missing_ok=True)
    path = folder / f"plog-{os.getpid()}_{datetime.now():%Y%m%d%H%M%S%f}.log"
    with path.open("xb") as file:
        file.write(_OPENING)
    return path


def _program_name() -> str:
    with suppress(OSError):
        return Path("/proc/self/comm").read_text(errors="replace").strip()
    return "program"


def _error_string(finding: Finding) -> str:
    """What a chip reports for it, where the vendor's course tells learners to search for that."""
    if finding.kind != "misaligned" or "address" not in finding.facts or not finding.place:
        return ""
    pipes = {row.pipe for row in INSTRUCTIONS if finding.place.token in row.call_names}
    if pipes == {"V"}:
        return "errorStr: The UB address accessed by the VEC instruction is not aligned. "
    return "errorStr: instruction address misalign(ADDR_MISALIGN). "


class ProcessLog:
    """A log that cannot be written says so once, and changes nothing for the program."""

    def __init__(self, *, compiled: bool) -> None:
        level = os.environ.get("ASCEND_GLOBAL_LOG_LEVEL", "").strip()
        self._level = int(level) if level in ("0", "1", "2", "3", "4") else _ERROR
        self._compiled, self._warned = compiled, False
        self._file: Path | None = None
        self._owner: tuple[int, Path] | None = None

    def finding(self, finding: Finding) -> None:
        level = {"error": _ERROR, "warning": _WARNING, "note": _INFO}[finding.severity]
        if self._wants(level):
            context = f" ({finding.context})" if finding.context else ""
            self._write(
                level, "RUNTIME", finding.place, f"{_error_string(finding)}{headline(finding)}{context}"
            )

    def logged(self, entry: LogEntry) -> None:
        level = _ERROR if entry.status else _INFO
        if not self._wants(level):
            return
        name = entry.called
        outcome = (
            f"failed, error code is {abi.describe_status(entry.status)}" if entry.status else "succeeded"
        )
        place = entry.site.place() if entry.site and entry.status else None
        if entry.side == "device":
            self._write(
                level,
                "RUNTIME",
                place,
                f"task {name} {outcome}, stream_id={entry.stream}, task_id={entry.task}",
            )
        elif not name.startswith("ascendlab"):
            self._write(level, "ASCENDCL", place, f"{name} {outcome}")

    def write_for_program(self, level: int, place: Place | None, text: str) -> None:
        if level < len(_LEVELS) and self._wants(level):
            self._write(level, "APP", place, text)

    def _wants(self, level: int) -> bool:
        return level >= self._level and (self._prints() or _folder(self._compiled) is not None)

    def _prints(self) -> bool:
        return os.environ.get("ASCEND_SLOG_PRINT_TO_STDOUT") == "1"

    def _write(self, level: int, module: str, place: Place | None, text: str) -> None:
        now, where = (
            datetime.now(),
            f"{os.path.basename(place.file)}:{place.line}" if place else "ascendlab:0",
        )
        when = f"{now:%Y-%m-%d-%H:%M:%S}.{now.microsecond // 1000:03}.{now.microsecond % 1000:03}"
        line = f"[{_LEVELS[level]}] {module}({os.getpid()},{_program_name()}):{when} [{where}]"
        line = printable(f"{line}{threading.get_native_id()} [emulated] {text}").replace("\n", " ")
        try:
            if self._prints():
                print(line, flush=True)
            elif folder := _folder(self._compiled):
                self._append(folder.absolute() / "debug/plog", f"{line}\n".encode())
        except OSError as error:
            if not self._warned:
                self._warned = True
                message = tr("ascendlab: cannot write the process log: {error}.", error=error)
                print(message, file=sys.stderr, flush=True)

    def _append(self, folder: Path, line: bytes) -> None:
        path, owner = self._file, (os.getpid(), folder)
        if (
            not path
            or owner != self._owner
            or not path.exists()
            or path.stat().st_size + len(line) > MOST_BYTES
        ):
            path = _new_file(folder)
            self._file, self._owner = path, owner
        with path.open("ab") as file:
            file.write(line)

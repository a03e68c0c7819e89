"""What an emulated device says of itself: its findings, its error messages and its log of calls."""

import threading
from collections import deque
from collections.abc import Sequence

from ascendlab.emulator.runtime.log_entry import LogEntry
from ascendlab.emulator.runtime.plog import ProcessLog
from ascendlab.emulator.runtime.refusal import Refusal, Related
from ascendlab.emulator.runtime.sites import Site
from ascendlab.emulator.runtime.watching import Listener
from ascendlab.findings import Finding, Severity
from ascendlab.findings.sink import Sink
from ascendlab.language import tr
from ascendlab.spec import abi

LOG_LENGTH = 2000
_MESSAGES_PER_THREAD = 16


class Recorder:
    def __init__(self, findings: Sink, embedded: bool) -> None:
        self.findings, self.embedded = findings, embedded
        self.log: deque[LogEntry] = deque(maxlen=LOG_LENGTH)
        self.site: Site | None = None
        """The call in progress."""
        self.touched: tuple[int | None, int | None] = (None, None)
        """The numbers of the stream and the task that the call in progress uses, for the log."""
        self.messages: dict[int, deque[str]] = {}
        self.last_errors: dict[int, int] = {}
        self.plog: ProcessLog | None = None
        self.watcher: Listener | None = None
        """Set under `msprof` or `mssanitizer`, and while an exercise is checked."""

    def add_to_log(self, entry: LogEntry) -> None:
        self.log.append(entry)
        if self.plog:
            self.plog.logged(entry)
        if self.watcher:
            self.watcher.logged(entry)

    def report(
        self,
        kind: str,
        severity: Severity,
        message: str,
        *,
        site: Site | None = None,
        related: Related = (),
        notes: Sequence[str] = (),
        on_npu: str = "",
        help: str = "",
    ) -> None:
        """A finding at `site`, or else at the call in progress."""
        site = site or self.site
        place = site.place() if site else None
        others = (other.place(label) for other, label in related if other)
        if site and not place and self.embedded:
            notes = [*notes, tr("build with `ascendlab run` or `-g` to see the line")]
        context = (
            tr("in `{function}`", function=site.function) if site and site.function and not place else ""
        )
        self.findings.report(
            Finding(
                kind,
                severity,
                message,
                place,
                tuple(filter(None, others)),
                context,
                tuple(notes),
                on_npu,
                help,
            )
        )

    def remember_error(self, status: int, message: str) -> None:
        """For `aclGetRecentErrMsg` and `aclrtGetLastError`."""
        thread = threading.get_native_id()
        self.messages.setdefault(thread, deque(maxlen=_MESSAGES_PER_THREAD)).appendleft(message)
        self.last_errors[thread] = status

    def explain(self, refusal: Refusal, *, gives_status: bool = True) -> None:
        name = self.site.function if self.site else tr("the call")
        outcome = (
            tr("`{function}` returns {status}", function=name, status=abi.describe_status(refusal.status))
            if gives_status
            else tr("`{function}` fails", function=name)
        )
        self.remember_error(
            refusal.status, tr("{outcome}: {reason}.", outcome=outcome, reason=refusal.message)
        )
        if refusal.kind:
            self.report(
                refusal.kind,
                refusal.severity,
                refusal.message,
                related=refusal.related,
                notes=[*refusal.notes, outcome],
                help=refusal.help,
            )

    def ran(self, entry: LogEntry) -> None:
        """The device has done a task."""
        self.add_to_log(entry)
        if entry.status:
            status = abi.describe_status(entry.status)
            self.remember_error(
                entry.status,
                tr("`{task}` failed on the device with {status}.", task=entry.name, status=status),
            )

"""Runs a function, and pairs each piece of device work with the calls that queued it and waited for it."""

import gc
import itertools
import re
from collections.abc import Callable
from dataclasses import dataclass, field

from ascendlab.acl.switch import current
from ascendlab.emulator.runtime.log_entry import LogEntry
from ascendlab.errors import AscendLabError
from ascendlab.findings import Finding, Place
from ascendlab.language import tr

_BOOKKEEPING = re.compile(r"Create|Destroy|Get(?!WorkspaceSize)|^aclSet|Attr|Context|aclDataTypeSize")
_WAITS = re.compile(r"Synchronize")
_MAY_WAIT = re.compile(r"Synchronize|Query|Destroy(Stream|Context)$|ResetDevice|Finalize")
_COPIES = re.compile(r"aclrtMem(cpy|set)(2d)?$")


@dataclass(eq=False)
class HostCall:
    name: str
    status: int
    place: Place | None
    role: str
    """One of "queues", "waits", "copies" and ""."""
    findings: list[Finding] = field(default_factory=list)

    @property
    def flagged(self) -> bool:
        return bool(self.status or self.findings)

    @property
    def bookkeeping(self) -> bool:
        return not self.role and bool(_BOOKKEEPING.search(self.name))


@dataclass(eq=False)
class Work:
    name: str
    stream: int
    """Counted from 1 in the order of first use, so that it does not depend on what ran before."""
    queued_by: HostCall | None = None
    awaited_by: HostCall | None = None
    status: int = 0


@dataclass(frozen=True)
class Recording:
    calls: list[HostCall]
    work: list[Work]
    cut_short: bool


def _pair(entries: list[LogEntry], names: dict[int, str]) -> tuple[list[HostCall], list[Work]]:
    """`names` has the tasks that have yet to run."""
    calls: list[HostCall] = []
    work: dict[int, Work] = {}
    streams: dict[int | None, int] = {}
    done: list[tuple[int | None, Work]] = []
    just_done: list[Work] = []

    def task_of(entry: LogEntry) -> Work:
        number, stream = entry.task or 0, streams.setdefault(entry.stream, len(streams) + 1)
        return work.setdefault(number, Work(names.get(number, entry.name), stream))

    for entry in entries:
        if entry.side == "device":
            task = task_of(entry)
            task.name, task.status = entry.name, entry.status
            done.append((entry.stream, task))
            just_done.append(task)
            continue
        if entry.name == "aclrtGetCurrentContext":  # Python's handles ask before all that they do.
            continue
        role = "waits" if _WAITS.search(entry.name) else "copies" if _COPIES.match(entry.name) else ""
        call = HostCall(entry.name, entry.status, entry.site.place() if entry.site else None, role)
        calls.append(call)
        if entry.task:
            call.role, task_of(entry).queued_by = "queues", call
        elif _MAY_WAIT.search(entry.name):
            # The emulator may have run a task early; the host knows it only from a wait on its stream.
            for stream, task in done:
                if task in just_done or entry.stream == stream or (role and entry.stream is None):
                    call.role, task.awaited_by = "waits", call
            done = [(stream, task) for stream, task in done if not task.awaited_by]
        just_done = []
    return calls, [work[number] for number in sorted(work)]


def record(run: Callable[[], object]) -> Recording:
    backend = current()
    if (emulator := backend.emulator) is None:
        raise AscendLabError(
            tr('Only the emulator keeps a log of calls. Run this under `with ascendlab.use("cpu"):`.')
        )
    backend.ready()
    gc.collect()  # Or else older arrays might be freed in the middle of the recording.
    last = emulator.log[-1] if emulator.log else None
    with backend.findings.capture(show=True) as findings:
        run()
    with emulator.lock:
        entries = list(itertools.takewhile(lambda entry: entry is not last, reversed(emulator.log)))[::-1]
        calls, work = _pair(entries, {task.number: task.name for _, task in emulator.streams.pending()})
    for finding in findings:
        if (place := finding.place) and finding.severity != "note":
            candidates = [
                c for c in calls if c.place and (c.place.line, c.place.token) == (place.line, place.token)
            ]
            if candidates:
                candidates[-1].findings.append(finding)
    return Recording(calls, work, len(entries) == emulator.log.maxlen)

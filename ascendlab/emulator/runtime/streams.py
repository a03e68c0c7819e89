"""Streams: work is queued, and done only when something waits for it."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

from ascendlab.emulator.runtime.log_entry import LogEntry
from ascendlab.emulator.runtime.memory import DeviceMemory
from ascendlab.emulator.runtime.recorder import Recorder
from ascendlab.emulator.runtime.sites import Site
from ascendlab.language import tr, translatable

Span = tuple[int, int]
"""Addresses from the first up to, and not including, the second."""
Clock = dict["Stream", int]
"""For each stream, the number of the last task that is known to come earlier."""

DEPTH = 512
"""With this much work queued, the device catches up with the oldest."""
_MOST_BESIDE = 16


@dataclass(eq=False)
class Task:
    name: str
    run: Callable[[], int]
    """Does the work. A status other than 0 is what the next synchronisation returns."""
    reads: Sequence[Span] = ()
    writes: Sequence[Span] = ()
    exact: bool = True
    """False if `reads` and `writes` only bound what it touches. `run` should then narrow them."""
    strided: bool = False
    """True if it skips some of the bytes in those spans."""
    site: Site | None = None
    number: int = 0
    done: bool = False
    blamed: bool = False
    """A finding has already said that nothing waited for it."""
    rivals: list[tuple[Stream, Task]] = field(default_factory=list)
    beside: list[Task] = field(default_factory=list)
    """Until it has run: the nearest work on other streams that may run at the same time."""


@dataclass(eq=False)
class Stream:
    number: int
    context: object
    tasks: deque[Task] = field(default_factory=deque)
    """All that the host has not waited for, even if the emulator has had to run it."""
    clock: Clock = field(default_factory=dict)
    status: int = 0
    stops_on_failure: bool = False
    polled: int = 0
    priority: int = 0
    flags: int = 0
    capture: Capture | None = None


@dataclass(eq=False)
class Capture:
    """Work that is kept for later, in place of being queued."""

    streams: list[Stream]
    """The one that began it, and those that have joined it by waiting for one of its events."""
    tasks: list[Task] = field(default_factory=list)
    unjoined: set[Stream] = field(default_factory=set)
    """Those with work that no other stream waits for."""


def _overlap(these: Sequence[Span], those: Sequence[Span]) -> bool:
    return any(start < stop and begin < end for start, end in these for begin, stop in those)


def _conflict(task: Task, reads: Sequence[Span], writes: Sequence[Span]) -> str:
    """How an access collides with `task`, as the end of a sentence about it; "" if it does not."""
    if _overlap(task.writes, reads):
        return translatable("reads memory that `{task}` has yet to write")
    if _overlap(task.reads, writes):
        return translatable("overwrites memory that `{task}` has yet to read")
    return (
        translatable("writes memory that `{task}` has yet to write") if _overlap(task.writes, writes) else ""
    )


class Streams:
    def __init__(self, recorder: Recorder, memory: DeviceMemory) -> None:
        self._recorder, self._memory = recorder, memory
        self._busy: dict[Stream, None] = {}
        self._streams = 0
        self.last_task = 0
        self.running: Task | None = None

    def create(self, context: object) -> Stream:
        self._streams += 1
        return Stream(self._streams - 1, context)

    def pending(self) -> Iterator[tuple[Stream, Task]]:
        """The work that the host has not waited for."""
        return ((stream, task) for stream in list(self._busy) for task in list(stream.tasks))

    def backlog(self) -> int:
        return sum(len(stream.tasks) for stream in list(self._busy))

    def _unordered(self, stream: Stream) -> Iterator[tuple[Stream, Task]]:
        """The queued work that may run at the same time as the next task of `stream`."""
        for other in self._busy:
            ordered = stream.clock.get(other, 0)
            for earlier in reversed(other.tasks):
                if earlier.number <= ordered:
                    break
                yield other, earlier

    def enqueue(self, stream: Stream, task: Task) -> None:
        task.site = task.site or self._recorder.site
        if stream.capture:
            stream.capture.tasks.append(task)
            stream.capture.unjoined.add(stream)
            return
        self.last_task = task.number = stream.clock[stream] = self.last_task + 1
        task.beside = [earlier for _, earlier in islice(self._unordered(stream), _MOST_BESIDE)]
        for earlier in task.beside:
            earlier.beside += [task] * (not earlier.done)
        for other, earlier in self._unordered(stream):
            if _conflict(earlier, task.reads, task.writes):
                task.rivals.append((other, earlier))
                if task.exact and earlier.exact:
                    self._judge_rivals(task)
                    break
        stream.tasks.append(task)
        self._busy[stream] = None
        self._recorder.touched = (stream.number, task.number)
        if len(stream.tasks) > DEPTH:
            self.run(stream, stream.tasks[0])
            stream.tasks.popleft()

    def run_until(self, stream: Stream, number: int) -> None:
        """Let the device get as far as task `number`, without the host knowing."""
        for task in list(stream.tasks):
            if task.number > number:
                break
            self.run(stream, task)

    def wait(self, stream: Stream, clock: Clock | None = None) -> None:
        """The host waits for all of `stream`, or for the point in it that `clock` was taken at."""
        clock = stream.clock if clock is None else clock
        self.run_until(stream, clock.get(stream, 0))
        for other in list(self._busy):
            while other.tasks and other.tasks[0].number <= clock.get(other, 0):
                self.run(other, other.tasks[0])
                other.tasks.popleft()
            if not other.tasks:
                del self._busy[other]

    def synchronize(self, stream: Stream, clock: Clock | None = None) -> int:
        """Wait, and take the status of the first task that failed since the last time."""
        self.wait(stream, clock)
        status, stream.status = stream.status, 0
        return status

    def abandon(self, stream: Stream) -> None:
        stream.tasks.clear()
        self._busy.pop(stream, None)

    def user_of(self, reads: Sequence[Span], writes: Sequence[Span]) -> tuple[Stream, Task, str] | None:
        """The last unawaited task that an access by the host collides with, and how."""
        for stream in list(self._busy):
            for task in reversed(list(stream.tasks)):
                if not task.exact and _conflict(task, reads, writes):
                    self.run_until(stream, task.number)  # Only then is it known what it touches.
                if how := _conflict(task, reads, writes):
                    return stream, task, tr(how, task=task.name)
        return None

    def check_host_access(self, reads: Sequence[Span], writes: Sequence[Span]) -> None:
        """Call it after the host has touched these bytes, so that it got what was there before."""
        if self._busy and (user := self.user_of(reads, writes)):
            _, task, how = user
            task.blamed = True
            self._recorder.report(
                "missing-sync",
                "warning" if task.strided else "error",
                tr("this call {collides}", collides=how),
                related=[(task.site, tr("queued here, and not waited for"))],
                notes=[tr("queueing work returns at once, and a copy by the host waits for no stream")],
                help=tr("call `aclrtSynchronizeStream` first"),
            )

    def run(self, stream: Stream, task: Task) -> None:
        """The tasks before it must be done."""
        if task.done:
            return
        task.done = True
        if stream.status and stream.stops_on_failure:
            return
        try:
            self.running = task
            status = task.run()
        except KeyboardInterrupt:  # Or else each endless kernel behind it would need an interrupt of its own.
            self.abandon(stream)
            raise
        finally:
            self.running, task.beside = None, []
        stream.status = stream.status or status
        for start, end in task.writes if task.exact else ():  # A kernel notes its own, byte by byte.
            if start < end and (block := self._memory.find(start)):
                block.fill(start, end - start)
        self._recorder.ran(LogEntry("device", task.name, status, stream.number, task.number, task.site))
        if task.rivals:
            self._judge_rivals(task)

    def _judge_rivals(self, task: Task) -> None:
        rivals, task.rivals = task.rivals, []
        for stream, earlier in rivals:
            if not earlier.exact:
                self.run_until(stream, earlier.number)
            if how := _conflict(earlier, task.reads, task.writes):
                self._recorder.report(
                    "missing-sync",
                    "warning" if task.strided or earlier.strided else "error",
                    tr(
                        "`{task}` {collides} on another stream",
                        task=task.name,
                        collides=tr(how, task=earlier.name),
                    ),
                    site=task.site,
                    related=[(earlier.site, tr("queued here"))],
                    notes=[tr("only the work within one stream is done in order")],
                    help=tr(
                        "use one stream, or order them with `aclrtRecordEvent` and `aclrtStreamWaitEvent`"
                    ),
                )
                return

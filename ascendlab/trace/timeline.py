"""A launch's estimated times."""

from functools import cached_property

import numpy as np

from ascendlab.language import clauses, tr
from ascendlab.spec.instructions import OPCODES
from ascendlab.trace.events import PIPES
from ascendlab.trace.timing.accuracy import accuracy
from ascendlab.trace.timing.bottleneck import Bottleneck, SlowestCore
from ascendlab.trace.timing.costs import Demand
from ascendlab.trace.timing.lines import LineTime
from ascendlab.trace.timing.roofline import Roofline, find_roofline
from ascendlab.trace.timing.schedule import schedule
from ascendlab.trace.timing.tiles import number_tiles
from ascendlab.trace.timing.workload import Array, Run, S


class Timeline:
    """What the timing model expects of a launch. Times are in microseconds from the start of the task.

    `start`, `end`, `waited_for` and `tile` have an entry for each of `launch.trace.events`. Work on one pipe
    never overlaps. A wait lasts as long as it held its pipe up; a signal or a mark takes no time.
    """

    def __init__(self, run: Run) -> None:
        demand = Demand(run)
        costs = demand.costs(run.chip.speeds)
        times = schedule(run, costs, run.chip.speeds)
        self.run = run
        self.start: Array = times.start / 1000
        self.end: Array = times.end / 1000
        self.waited_for: Array = times.waited_for
        """The instruction, on any pipe or core, whose end let it go on; -1 if it only waited to be issued."""
        self.core_start: Array = times.core_start / 1000
        self.core_ready: Array = times.core_ready / 1000
        """When each core has set itself up, and issues its first call."""
        self.core_end: Array = times.core_end / 1000
        self.busy_us: Array = times.busy / 1000
        """By core and pipe, in the order of `PIPES`. S includes the core's start-up."""
        self.estimated_us = float(self.core_end.max())
        """The whole task with its launch overhead, which a profiler calls Task Duration."""
        slowest = SlowestCore(demand, costs, times)
        self.lines: list[LineTime] = slowest.lines
        """How long each line of source keeps each pipe of the slowest core busy, the longest first."""
        self.roofline: Roofline = find_roofline(demand)
        self.bottleneck: Bottleneck = slowest.judge(self.roofline)
        traffic, scale = demand.traffic, run.scale[run.core[demand.traffic.index]]
        self.bytes_read = round(float((traffic.asked * scale)[~traffic.writes].sum()))
        self.bytes_written = round(float((traffic.asked * scale)[traffic.writes].sum()))
        self.bytes_from_l2 = self.bytes_read - round(float((traffic.asked * scale * traffic.missed).sum()))
        """The part of `bytes_read` that was found in L2."""
        self.conflict_us: Array = (
            run.nanoseconds(demand.after_overlap(demand.cycles.conflicts, run.chip.speeds)) / 1000
        )
        """For each event, the part of its time that UB bank conflicts add."""
        self.issue_us: Array = costs.issue / 1000
        """For each event, the time that the scalar unit takes to issue it."""
        self.missed_l2: Array = np.zeros(len(self.start), np.float32)
        """For each copy from GM, the share of its bytes that L2 did not hold."""
        self.missed_l2[traffic.index] = traffic.missed

    @cached_property
    def tile(self) -> Array:
        """The pass of its core's loop that each event belongs to, from 0, found by following the data."""
        return number_tiles(self.run)

    @property
    def core_us(self) -> float:
        """The mean time for which a core runs a block."""
        return float((self.core_end - self.core_start).mean())

    @property
    def pipes_us(self) -> dict[str, float]:
        """The busy time of each pipe that was used, as a mean over the cores that used it."""
        cores = min(self.run.blocks, self.run.resident_blocks) / self.run.blocks
        return {
            name: float(busy.sum() / max((busy > 0).sum() * cores, 1))
            for pipe, (name, busy) in enumerate(zip(PIPES, self.busy_us.T, strict=True))
            if pipe == S or busy.any()
        }

    @property
    def partial(self) -> bool:
        """True if the trace was capped. The arrays then cover what it kept, and the totals are extrapolated."""
        return self.run.trace.partial

    @property
    def calibrated(self) -> bool:
        return self.run.chip.calibrated and not self._runs_threads

    @property
    def _runs_threads(self) -> bool:
        return bool((self.run.trace.events["opcode"] == OPCODES["Threads"]).any())

    @property
    def caveat(self) -> str:
        """How far to trust it, in words to show beside any of its times."""
        run = self.run
        of_threads = tr("an uncalibrated estimate: the model of SIMT threads was fitted to no timings")
        notes = [of_threads if self._runs_threads else accuracy(run)]
        if self.partial:
            notes.append(
                tr(
                    "extrapolated from the first {count:,} of {total_events:,} events",
                    count=len(run.trace.events),
                    total_events=run.trace.total_events,
                )
            )
        if not run.finished:
            notes.append(tr("the kernel was stopped, so this covers only the part that ran"))
        return clauses(notes)

    def __repr__(self) -> str:
        return tr(
            "<Timeline of {kernel}: about {time:,.2f} µs, {caveat}>",
            kernel=self.run.kernel,
            time=self.estimated_us,
            caveat=self.caveat,
        )

"""What holds a launch back, and one sentence on what to try."""

from dataclasses import dataclass

import numpy as np

from ascendlab.trace.events import PIPES, Kind
from ascendlab.trace.model.costs import Costs, Demand
from ascendlab.trace.model.instructions import VECTOR_START_CYCLES
from ascendlab.trace.model.schedule import Schedule
from ascendlab.trace.model.workload import MTE1, Array, M, S, V

_MOSTLY = 0.8
_SMALL_COPY, _LARGE_COPY = 2048, 8192
_WASTEFUL = 1.2


@dataclass(frozen=True)
class Bottleneck:
    name: str
    """A pipe's name, or "launch", "imbalance", "memory" (the bandwidth that cores share) or "waiting"."""
    advice: str


class _SlowestCore:
    def __init__(self, demand: Demand, costs: Costs, schedule: Schedule) -> None:
        self._demand, self._costs, self._schedule, self._run = demand, costs, schedule, demand.run
        run = demand.run
        # In a mixed kernel, the core that ends last may only have been waiting for its partner.
        first = int(schedule.core_end.argmax()) // run.layout.per_block * run.layout.per_block
        self._index = first + int(schedule.busy[first : first + run.layout.per_block].max(axis=1).argmax())
        self._work = (run.core == self._index) & (run.kind == Kind.WORK)
        self._start_up = run.chip.speeds.warm_start_ns if run.wave[self._index] else costs.start_up
        self._span = schedule.core_end[self._index] - schedule.core_start[self._index] - self._start_up
        self._busy = schedule.busy[self._index] - np.eye(len(PIPES))[S] * self._start_up

    def _time(self, chosen: Array) -> float:
        spent = (self._schedule.end - self._schedule.start)[self._work & chosen].sum()
        return float(spent * self._run.scale[self._index])

    def _more_cores(self, otherwise: str) -> str:
        run = self._run
        if run.blocks * 2 > run.resident_blocks:
            return otherwise
        return f"the launch uses {run.blocks} of {run.resident_blocks} cores, so share the work among more"

    def _scalar_advice(self) -> str:
        if self._time(self._run.pipe == S) > self._busy[S] / 2:
            return "replace the loop over `GetValue` and `SetValue` with vector instructions"
        return "its time goes on issuing calls, so use fewer, larger tiles"

    def _vector_advice(self) -> str:
        cycles, mine = self._demand.cycles, self._work & (self._run.pipe == V)
        total = cycles.work[mine].sum()
        if mine.sum() * VECTOR_START_CYCLES > total / 2:
            return "most of that is the start-up of short instructions, so give each one more elements"
        if (conflicts := cycles.conflicts[mine].sum() / total) > 0.2:
            return f"{conflicts:.0%} of that is lost to UB bank conflicts, so shift or restride an operand"
        return self._more_cores("only fewer or cheaper vector instructions will help")

    def _copy_advice(self, pipe: int) -> str:
        traffic, run = self._demand.traffic, self._run
        mine = self._work[traffic.index] & (run.pipe[traffic.index] == pipe)
        if not mine.any():
            return self._more_cores("move less data within the core")
        if (typical := traffic.asked[mine].mean()) < _LARGE_COPY:
            return f"its copies average {typical:,.0f} bytes, so use larger tiles (16 KiB comes near the peak rate)"
        if traffic.moved[mine].sum() > _WASTEFUL * traffic.asked[mine].sum():
            return (
                "its bursts are short or misaligned, so make each a multiple of 512 bytes that starts at one"
            )
        from_l2 = ", or finding them in L2," if traffic.missed[mine].mean() > 0.5 else ""
        return self._more_cores(f"only moving fewer bytes{from_l2} will help")

    def _pipe_advice(self, pipe: int) -> str:
        if pipe == S:
            return self._scalar_advice()
        if pipe == V:
            return self._vector_advice()
        if pipe == M:
            return self._more_cores("the cube unit is well fed, and there is little left to gain")
        if pipe == MTE1:
            return "use larger base blocks, so that each load into L0 feeds more arithmetic"
        return self._copy_advice(pipe)

    def _imbalance(self) -> float:
        """The share of the time that equal shares of the work would save."""
        run, schedule = self._run, self._schedule
        blocks = (schedule.core_end - schedule.core_start).reshape(run.blocks, -1).max(axis=1)
        loads = np.bincount(np.arange(run.blocks) % run.resident_blocks, blocks)
        return float(1 - loads.mean() / loads.max())

    def judge(self) -> Bottleneck:
        run, total = self._run, float(self._schedule.core_end.max())
        waves = int(run.wave[-1]) + 1
        if (fixed := 1 - self._span * waves / total) > 0.5:
            advice = (
                f"launch at most {run.resident_blocks} blocks and loop inside each"
                if waves > 1
                else "the job is too small for tuning to matter"
            )
            return Bottleneck(
                "launch", f"Starting the task and its blocks takes {fixed:.0%} of the time: {advice}."
            )
        if (idle := self._imbalance()) > 0.25:
            advice = (
                f"use a multiple of {run.resident_blocks} blocks" if waves > 1 else "share the work evenly"
            )
            return Bottleneck(
                "imbalance", f"The average core waits {idle:.0%} of the time for the slowest: {advice}."
            )
        return self._judge_pipes()

    def _waiting_advice(self) -> str:
        traffic = self._demand.traffic
        sizes = traffic.asked[self._work[traffic.index]]
        if len(sizes) and sizes.mean() < _SMALL_COPY:
            return f"copies of {sizes.mean():,.0f} bytes are mostly latency, so use larger tiles first"
        if np.count_nonzero(self._busy[V:]) < 2 or self._run.layout.per_block > 1:
            return "look for a barrier, a flag or another core that holds it up"
        return "overlap them, with two buffers to a queue, several tiles to a core and no needless barrier"

    def _judge_pipes(self) -> Bottleneck:
        pipe = int(self._busy.argmax())
        name, share = PIPES[pipe], self._busy[pipe] / self._span
        overlapped = self._time(self._run.pipe != S) > 1.5 * self._span
        if share <= _MOSTLY and not overlapped:
            waiting = f"The pipes wait for one another (the busiest, {name}, works {share:.0%} of the time)"
            return Bottleneck("waiting", f"{waiting}: {self._waiting_advice()}.")
        if self._time(self._costs.held_by_hbm & (self._run.pipe == pipe)) > self._busy[pipe] / 2:
            advice = "overlap gains little, so move fewer bytes or keep them in L2"
            if self._demand.traffic.moved.sum() > _WASTEFUL * self._demand.traffic.asked.sum():
                advice = self._copy_advice(pipe)
            return Bottleneck("memory", f"The cores together use all of the memory's bandwidth: {advice}.")
        if share > _MOSTLY:
            return Bottleneck(name, f"{name} is busy {share:.0%} of the time: {self._pipe_advice(pipe)}.")
        busiest = f"The pipes overlap, and {name} is the busiest at {share:.0%}"
        return Bottleneck(name, f"{busiest}: {self._pipe_advice(pipe)}.")


def find_bottleneck(demand: Demand, costs: Costs, schedule: Schedule) -> Bottleneck:
    return _SlowestCore(demand, costs, schedule).judge()

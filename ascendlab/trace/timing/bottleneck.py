"""What holds a launch back, what to try, and where its time goes."""

import os
from dataclasses import dataclass, replace

import numpy as np

from ascendlab.language import listed, sentences, tr, translatable
from ascendlab.spec.instructions import OPCODES
from ascendlab.trace.events import PIPES, Flags, Kind
from ascendlab.trace.timing.costs import Costs, Demand
from ascendlab.trace.timing.lines import time_by_line
from ascendlab.trace.timing.roofline import Roofline
from ascendlab.trace.timing.schedule import Schedule
from ascendlab.trace.timing.throughputs import throughputs
from ascendlab.trace.timing.workload import MTE1, Array, M, S, V

_MOSTLY = 0.8
_SMALL_COPY, _LARGE_COPY = 2048, 8192
_WASTEFUL = 1.2
_FEW_STOPS = 3
_FOR_THREADS = translatable(
    "let neighbouring threads use neighbouring addresses, combine values in a warp or in UB before an atomic "
    "operation, and keep the lanes of a warp on one branch"
)
_LINES_NAMED = 2


@dataclass(frozen=True)
class Bottleneck:
    name: str
    """A pipe's name, or "launch", "imbalance", "memory" (the bandwidth that cores share) or "waiting"."""
    advice: str


class SlowestCore:
    def __init__(self, demand: Demand, costs: Costs, schedule: Schedule) -> None:
        self._demand, self._costs, self._schedule, self._run = demand, costs, schedule, demand.run
        run = demand.run
        # In a mixed kernel, the core that ends last may only have been waiting for its partner.
        first = int(schedule.core_end.argmax()) // run.layout.per_block * run.layout.per_block
        self._index = first + int(schedule.busy[first : first + run.layout.per_block].max(axis=1).argmax())
        self._work = (run.core == self._index) & (run.kind == Kind.WORK)
        self._start_up = run.chip.speeds.warm_start_ns if run.wave[self._index] else costs.start_up
        self._span = schedule.core_end.max() - schedule.core_start[self._index] - self._start_up
        self._busy = schedule.busy[self._index] - np.eye(len(PIPES))[S] * self._start_up
        self.lines = time_by_line(run, costs, schedule, self._index)

    def _time(self, chosen: Array) -> float:
        spent = (self._schedule.end - self._schedule.start)[self._work & chosen].sum()
        return float(spent * self._run.scale[self._index])

    def _more_cores(self, otherwise: str) -> str:
        run = self._run
        if run.blocks * 2 > run.resident_blocks:
            return otherwise
        return tr(
            "the launch uses {blocks} of {cores} cores, so share the work among more",
            blocks=run.blocks,
            cores=run.resident_blocks,
        )

    def _scalar_advice(self) -> str:
        if self._time(self._run.trace.events["opcode"] == OPCODES["Printf"]) > self._busy[S] / 2:
            return tr("most of that is `printf`, so remove it or define `ASCENDC_DUMP` as 0")
        if self._schedule.stalled[self._work].sum() * self._run.scale[self._index] > self._busy[S] / 4:
            return tr(
                "it stops {stops:,} times for the vector unit before it touches UB, so keep results in tensors, "
                "and spread them with `Brcb` or `Broadcast`",
                stops=np.count_nonzero(self._work & self._costs.after_vector),
            )
        if self._time(self._run.trace.events["opcode"] == OPCODES["MatmulControl"]) > self._busy[S] / 2:
            return tr(
                "most of that is the Matmul API's own code, so use larger base blocks or a constant tiling"
            )
        if self._time(self._run.pipe == S) > self._busy[S] / 2:
            return tr("replace the loop over `GetValue` and `SetValue` with vector instructions")
        return tr("its time goes on issuing calls, so use fewer, larger tiles")

    def _vector_advice(self) -> str:
        cycles, mine = self._demand.cycles, self._work & (self._run.pipe == V)
        total = cycles.work[mine].sum()
        if cycles.instructions[mine].sum() * throughputs(self._run.chip).vector_start_cycles > total / 2:
            return tr("most of that is the start-up of short instructions, so give each one more elements")
        if (conflicts := cycles.conflicts[mine].sum() / total) > 0.2:
            return tr(
                "{conflicts:.0%} of that is lost to UB bank conflicts, so shift or restride an operand",
                conflicts=conflicts,
            )
        return self._more_cores(tr("only fewer or cheaper vector instructions will help"))

    def _takes_turns(self, copies: Array) -> bool:
        """Whether these copies spend most of the core's time on lines that it has used before, and shares."""
        traffic, turns = self._demand.traffic, self._costs.turns_at_lines
        shared = [turns[index] for index in traffic.index[copies & (traffic.rivals > 1)].tolist()]
        return bool(sum(turn for _, turn in shared) - sum(dict(shared).values()) > _MOSTLY * self._span)

    def _copy_advice(self, pipe: int) -> str:
        traffic, run = self._demand.traffic, self._run
        mine = self._work[traffic.index] & (run.pipe[traffic.index] == pipe)
        if not mine.any():
            return self._more_cores(tr("move less data within the core"))
        if self._takes_turns(mine):
            return tr(
                "{cores:.0f} cores take turns at each 512-byte line, so gather each core's values and copy them once",
                cores=traffic.rivals[mine].mean(),
            )
        if (typical := traffic.asked[mine].mean()) < _LARGE_COPY:
            return tr(
                "its copies average {typical:,.0f} bytes, so use larger tiles (16 KiB comes near the peak rate)",
                typical=typical,
            )
        if traffic.moved[mine].sum() > _WASTEFUL * traffic.asked[mine].sum():
            return tr(
                "its bursts are short or misaligned, so make each a multiple of 512 bytes that starts at one"
            )
        if traffic.missed[mine].mean() > 0.5:
            return self._more_cores(tr("only moving fewer bytes, or finding them in L2, will help"))
        return self._more_cores(tr("only moving fewer bytes will help"))

    def _pipe_advice(self, pipe: int) -> str:
        if pipe == V and self._uses("Threads"):
            return tr(_FOR_THREADS)
        if pipe == S:
            return self._scalar_advice()
        if pipe == V:
            return self._vector_advice()
        if pipe == M:
            return self._more_cores(tr("the cube unit is well fed, and there is little left to gain"))
        if pipe == MTE1:
            return tr("use larger base blocks, so that each load into L0 feeds more arithmetic")
        return self._copy_advice(pipe)

    def _imbalance(self) -> float:
        """The share of the time that equal shares of the work would save."""
        run, schedule = self._run, self._schedule
        blocks = (schedule.core_end - schedule.core_start).reshape(run.blocks, -1).max(axis=1)
        loads = np.bincount(np.arange(run.blocks) % run.resident_blocks, blocks)
        return float(1 - loads.mean() / loads.max())

    def _where(self, pipe: str) -> str:
        one_file, named = len({one.file for one in self.lines}) == 1, dict[str, str]()
        lines = [one for one in self.lines if one.pipe == pipe or pipe not in PIPES]
        for one in (one for one in lines if one.us > lines[0].us / 4):
            place = (
                tr("line {line}", line=one.line) if one_file else f"{os.path.basename(one.file)}:{one.line}"
            )
            share = min(one.us * 1000 / self._span, 1)
            text = tr(
                "{place} (`{call}`, {share:.0%} on {pipe})",
                place=place,
                call=one.call,
                share=share,
                pipe=one.pipe,
            )
            named.setdefault(place, text)
        return (
            tr("Look first at {lines}.", lines=listed(list(named.values())[:_LINES_NAMED])) if named else ""
        )

    def judge(self, roofline: Roofline) -> Bottleneck:
        found = self._verdict()
        if found.name == "launch":
            return found
        distance = ""
        if roofline.us:
            ratio = float(f"{self._schedule.core_end.max() / 1000 / roofline.us:.2g}")
            distance = tr(
                "It takes {ratio} times its roofline, which is set by {limit}.",
                ratio=f"{ratio:,.{int(ratio < 10)}f}",
                limit=tr(roofline.set_by),
            )
        return replace(found, advice=sentences(found.advice, self._where(found.name), distance))

    def _verdict(self) -> Bottleneck:
        run, total = self._run, float(self._schedule.core_end.max())
        waves = int(run.wave[-1]) + 1
        if (fixed := 1 - self._span * waves / total) > 0.5:
            advice = (
                tr("launch at most {cores} blocks and loop inside each", cores=run.resident_blocks)
                if waves > 1
                else tr("the job is too small for tuning to matter")
            )
            return Bottleneck(
                translatable("launch"),
                tr(
                    "Starting the task and its blocks takes {fixed:.0%} of the time: {advice}.",
                    fixed=fixed,
                    advice=advice,
                ),
            )
        if (idle := self._imbalance()) > 0.25:
            advice = (
                tr("use a multiple of {cores} blocks", cores=run.resident_blocks)
                if waves > 1
                else tr("share the work evenly")
            )
            return Bottleneck(
                translatable("imbalance"),
                tr(
                    "The average core waits {idle:.0%} of the time for the slowest: {advice}.",
                    idle=idle,
                    advice=advice,
                ),
            )
        return self._judge_pipes()

    def _uses(self, instruction: str) -> bool:
        return bool((self._run.trace.events["opcode"] == OPCODES[instruction]).any())

    def _waiting_advice(self) -> str:
        if self._uses("Threads") and not self._busy[V + 1 :].any():
            return tr(_FOR_THREADS)
        traffic = self._demand.traffic
        if self._run.layout.per_block == 1 and self._time(
            self._run.trace.events["opcode"] == OPCODES["MatmulControl"]
        ):
            return tr("let L1 hold more of K, with the MDL template and depths of twice its steps")
        sizes = traffic.asked[self._work[traffic.index]]
        if len(sizes) and sizes.mean() < _SMALL_COPY:
            return tr(
                "copies of {size:,.0f} bytes are mostly latency, so use larger tiles first", size=sizes.mean()
            )
        run = self._run
        stops = np.count_nonzero(
            (run.core == self._index)
            & (run.kind == Kind.WAIT)
            & (run.pipe == S)
            & (run.trace.events["flags"] & Flags.AUTOMATIC != 0)
        )
        if stops > max(_FEW_STOPS, len(sizes) / 4):
            return tr(
                "the scalar unit stops {stops:,} times for a reduction or a `GetValue`, and issues no copy meanwhile, "
                "so start the next tile's copy first, or reduce less often",
                stops=stops,
            )
        if np.count_nonzero(self._busy[V:]) < 2 or self._run.layout.per_block > 1:
            return tr("look for a barrier, a flag or another core that holds it up")
        if not self._uses("InitBuffer"):
            return tr(
                "overlap them, with two buffers for each tensor, flags in place of barriers, "
                "and several tiles to a core"
            )
        return tr(
            "overlap them, with two buffers to a queue, several tiles to a core and no needless barrier"
        )

    def _judge_pipes(self) -> Bottleneck:
        pipe = int(self._busy.argmax())
        name, share = PIPES[pipe], self._busy[pipe] / self._span
        overlapped = self._time(self._run.pipe != S) > 1.5 * self._span
        if share <= _MOSTLY and not overlapped:
            verdict = tr(
                "The pipes wait for one another (the busiest, {pipe}, works {share:.0%} of the time "
                "after start-up): {advice}.",
                pipe=name,
                share=share,
                advice=self._waiting_advice(),
            )
            return Bottleneck(translatable("waiting"), verdict)
        if self._time(self._costs.held_by_hbm & (self._run.pipe == pipe)) > self._busy[pipe] / 2:
            advice = tr("overlap gains little, so move fewer bytes or keep them in L2")
            if self._demand.traffic.moved.sum() > _WASTEFUL * self._demand.traffic.asked.sum():
                advice = self._pipe_advice(pipe) if pipe == V else self._copy_advice(pipe)
            return Bottleneck(
                translatable("memory"),
                tr("The cores together use all of the memory's bandwidth: {advice}.", advice=advice),
            )
        verdict = (
            translatable("{pipe} is busy {share:.0%} of the time after start-up: {advice}.")
            if share > _MOSTLY
            else translatable(
                "The pipes overlap, and {pipe} is the busiest, at {share:.0%} after start-up: {advice}."
            )
        )
        return Bottleneck(name, tr(verdict, pipe=name, share=share, advice=self._pipe_advice(pipe)))

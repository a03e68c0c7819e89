"""Turns a launch's work into nanoseconds, with a chip's fitted speeds."""

from dataclasses import dataclass

import numpy as np

from ascendlab.spec.chips import Speeds
from ascendlab.trace.events import Flags, Kind
from ascendlab.trace.timing.instructions import count_cycles
from ascendlab.trace.timing.scalar import ScalarWork
from ascendlab.trace.timing.throughputs import throughputs
from ascendlab.trace.timing.traffic import is_copy, measure_traffic
from ascendlab.trace.timing.vector_functions import extra_cycles, is_vector_function
from ascendlab.trace.timing.workload import FIX, Array, M, Run, S, V

_FIXPIPE_BYTES_A_CYCLE = 128


@dataclass(frozen=True, eq=False)
class Costs:
    """In nanoseconds. Each array has an entry for each event."""

    issue: Array
    latency: Array
    """For a wait, this follows the signal. It is negative where the two pipes overlap."""
    duration: Array
    queued: Array
    """Whether it is right behind another on its pipe, so that its latency passes while that one is under way."""
    after_vector: Array
    turns_at_lines: dict[int, tuple[int, float]]
    """For each copy whose line of GM other cores use too: the line, and the time until the core's next turn at it."""
    held_by_hbm: Array
    """Whether the bandwidth that all cores share, and not the core's own rate, set its duration."""
    start_up: float


def _waits_for_another_core(run: Run) -> Array:
    tokens, signals, waits = run.trace.events["count"], run.kind == Kind.SIGNAL, run.kind == Kind.WAIT
    _, numbers = np.unique(tokens[signals | waits], return_inverse=True)
    cores, is_signal = run.core[signals | waits], signals[signals | waits]
    lowest, highest = np.full(len(numbers), run.cores), np.full(len(numbers), -1)
    np.minimum.at(lowest, numbers[is_signal], cores[is_signal])
    np.maximum.at(highest, numbers[is_signal], cores[is_signal])
    return np.flatnonzero(waits)[((lowest[numbers] < cores) | (highest[numbers] > cores))[~is_signal]]


class Demand:
    """All that can be worked out without the speeds, so that a fit pays for it once."""

    def __init__(self, run: Run) -> None:
        copies, is_work = is_copy(run), run.kind == Kind.WORK
        self.run, self.cycles, self.traffic = run, count_cycles(run, copies), measure_traffic(run, copies)
        self._scalar = ScalarWork(run, self.cycles.instructions)
        self._mmads, self._fixpipes = (np.flatnonzero(is_work & (run.pipe == pipe)) for pipe in (M, FIX))
        self._remote_waits = _waits_for_another_core(run)
        self._unit_flags = np.flatnonzero(run.trace.events["flags"] & Flags.UNIT_FLAG)
        work = run.by_core(is_work & (run.pipe != S))
        self._queued = np.zeros(len(copies), bool)
        self._queued[work[1:]] = run.pipe[work[1:]] == run.pipe[work[:-1]]
        self._overlapping = self._queued & (run.pipe == V) & ~is_vector_function(run.trace.events)
        self._queued[self._mmads] = True

    def after_overlap(self, cycles: Array, speeds: Speeds) -> Array:
        """What is left of each event's cycles, where vector calls overlap."""
        return cycles * (1 - self._overlapping * speeds.vector_overlap_share)

    def _turns_at_lines(self, speeds: Speeds) -> dict[int, tuple[int, float]]:
        traffic = self.traffic
        shared = traffic.rivals > 1
        turn = traffic.rivals[shared] * np.where(
            traffic.writes[shared], speeds.line_write_ns, speeds.line_read_ns
        )
        pairs = zip(traffic.line[shared].tolist(), turn.tolist(), strict=True)
        return dict(zip(traffic.index[shared].tolist(), pairs, strict=True))

    def costs(self, speeds: Speeds) -> Costs:
        run, scalar, traffic = self.run, self._scalar, self.traffic
        reading = traffic.missed / speeds.hbm_read_rate + (1 - traffic.missed) / speeds.l2_read_rate
        writing = np.where(
            run.pipe[traffic.index] == FIX, run.nanoseconds(1 / _FIXPIPE_BYTES_A_CYCLE), 1 / speeds.write_rate
        )
        alone = traffic.moved * np.where(traffic.writes, writing, reading)
        through_hbm = traffic.hbm_load / speeds.hbm_bandwidth
        shared = np.maximum(through_hbm, traffic.l2_load / speeds.l2_bandwidth)

        duration = run.nanoseconds(
            self.after_overlap(self.cycles.work, speeds) + scalar.work(speeds) + extra_cycles(run, speeds)
        )
        unshared = np.maximum(duration[traffic.index], alone)
        latency, held = run.nanoseconds(scalar.restart(speeds)), np.zeros(len(duration), bool)
        latency[traffic.index] = np.where(traffic.writes, speeds.write_latency_ns, speeds.read_latency_ns)
        # While one core sits out a latency the others use its share, and it catches up afterwards.
        exposed = latency[traffic.index] * ~self._queued[traffic.index]
        duration[traffic.index] = np.maximum(unshared, shared - exposed)
        held[traffic.index] = through_hbm - exposed > unshared
        duration[scalar.misses] += speeds.read_latency_ns
        latency[self._mmads] = run.nanoseconds(throughputs(run.chip).cube_latency_cycles)
        latency[self._remote_waits] += speeds.write_latency_ns + speeds.read_latency_ns
        if len(self._mmads) and len(self._fixpipes):
            latency[self._unit_flags] = -min(duration[self._mmads].min(), duration[self._fixpipes].min())
        return Costs(
            issue=run.nanoseconds(scalar.issue(speeds)),
            latency=latency,
            duration=duration,
            queued=self._queued,
            after_vector=scalar.after_vector,
            turns_at_lines=self._turns_at_lines(speeds),
            held_by_hbm=held,
            start_up=speeds.cold_start_ns if traffic.cold else speeds.warm_start_ns,
        )

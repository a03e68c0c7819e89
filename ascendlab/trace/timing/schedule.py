"""Plays the events: each core's scalar unit issues them in order, and each pipe works through its own."""

from dataclasses import dataclass

import numpy as np

from ascendlab.spec.chips import Speeds
from ascendlab.trace.events import PIPES, Kind
from ascendlab.trace.timing.costs import Costs
from ascendlab.trace.timing.workload import Array, Run, S

_WORK, _SIGNAL, _WAIT, _QUEUED_WORK = int(Kind.WORK), int(Kind.SIGNAL), int(Kind.WAIT), len(Kind)
_LONGEST_TURN = 1 << 14
"""A turn is played from lists, which take several times the room of arrays."""


@dataclass(frozen=True, eq=False)
class Schedule:
    """In nanoseconds from the start of the task."""

    start: Array
    end: Array
    waited_for: Array
    core_start: Array
    core_ready: Array
    """When its start-up is over."""
    core_end: Array
    """For a capped trace, this is extrapolated."""
    busy: Array
    """By core and pipe; extrapolated too."""


class _Core:
    def __init__(self, start: float) -> None:
        self.done = [start] * len(PIPES)
        """When each pipe will have finished all that it was given."""
        self.open = [start] * len(PIPES)
        """The earliest that each pipe could have asked for a queued copy's data."""
        self.cause = [-1] * len(PIPES)
        """The instruction whose end is `done`."""


class _Player:
    def __init__(self, run: Run, costs: Costs) -> None:
        step = np.where((run.kind == _WORK) & costs.queued & (costs.latency > 0), _QUEUED_WORK, run.kind)
        self._columns = (
            step,
            run.pipe,
            run.trace.events["count"],
            costs.issue,
            costs.latency,
            costs.duration,
        )
        self.start, self.end = np.zeros(len(step)), np.zeros(len(step))
        self.waited_for = np.full(len(step), -1, np.int32)
        self._signals: dict[int, tuple[float, int]] = {}

    def play(self, core: _Core, first: int, last: int) -> None:
        """The inner loop, written out flat because it runs a million times."""
        done, opened, cause, signals = core.done, core.open, core.cause, self._signals
        starts, ends, causes = [], [], []
        rows = zip(
            range(first, last), *(column[first:last].tolist() for column in self._columns), strict=True
        )
        for index, step, pipe, token, issue, latency, duration in rows:
            done[S] = issued = done[S] + issue
            begin = done[pipe]
            if begin > issued:
                behind = cause[pipe]
            else:
                begin, behind = issued, -1
            end = begin
            if step == _WAIT:
                fired, source = signals.get(token, (0.0, -1))
                if fired > begin:
                    end, behind = fired, source
                    done[pipe] = opened[pipe] = fired
                    cause[pipe] = source
                elif source == cause[pipe]:  # A barrier: the pipe waits for its own work.
                    opened[pipe] = begin
            elif step == _SIGNAL:
                if token not in signals or begin > signals[token][0]:
                    signals[token] = (begin, cause[pipe])
            elif step == _WORK:
                done[pipe] = end = begin + latency + duration
                opened[pipe], cause[pipe] = begin, index
            elif step == _QUEUED_WORK:
                arrives = (issued if issued > opened[pipe] else opened[pipe]) + latency
                done[pipe] = end = (arrives if arrives > begin else begin) + duration
                cause[pipe] = index
            starts.append(begin)
            ends.append(end)
            causes.append(behind)
        self.start[first:last], self.end[first:last], self.waited_for[first:last] = starts, ends, causes


def _turns(run: Run) -> dict[int, list[list[int]]]:
    """For each wave, the stretches of the trace that are one core's, as (core, first, last)."""
    changes = np.diff(run.core, prepend=-1) != 0
    changes[::_LONGEST_TURN] = True
    firsts = np.flatnonzero(changes)
    stretches = np.column_stack([run.core[firsts], firsts, np.append(firsts, len(run.core))[1:]])
    turns: dict[int, list[list[int]]] = {}
    for wave, turn in zip(run.wave[run.core[firsts]].tolist(), stretches.tolist(), strict=True):
        turns.setdefault(wave, []).append(turn)
    return turns


def schedule(run: Run, costs: Costs, speeds: Speeds) -> Schedule:
    player, per_block, resident = _Player(run, costs), run.layout.per_block, run.resident_blocks
    turns = _turns(run)
    core_start, core_end, start_up = np.zeros((3, run.cores))
    free = speeds.launch_ns + np.arange(min(resident, run.blocks)) * speeds.dispatch_ns
    for wave, first in enumerate(range(0, run.cores, resident * per_block)):
        members = slice(first, min(first + resident * per_block, run.cores))
        core_start[members] = np.repeat(free, per_block)[: members.stop - first]
        start_up[members] = speeds.warm_start_ns if wave else costs.start_up
        ready = core_start[members] + start_up[members]
        cores = [_Core(time) for time in ready.tolist()]
        for core, begin, end in turns.get(wave, ()):
            player.play(cores[core - first], begin, end)
        traced_end = np.array([max(core.done) for core in cores])
        core_end[members] = ready + (traced_end - ready) * run.scale[members]
        free = core_end[members].reshape(-1, per_block).max(axis=1) + speeds.dispatch_ns

    working = np.where(run.kind == _WORK, player.end - player.start, 0)
    lanes = len(PIPES)
    busy = (
        np.bincount(run.core * lanes + run.pipe, working, run.cores * lanes).reshape(-1, lanes).astype(float)
    )
    busy[:, S] += np.bincount(run.core, costs.issue, run.cores)
    busy *= run.scale[:, None]
    busy[:, S] += start_up
    return Schedule(
        player.start, player.end, player.waited_for, core_start, core_start + start_up, core_end, busy
    )

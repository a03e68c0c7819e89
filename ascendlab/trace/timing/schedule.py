"""Plays the events: each core's scalar unit issues them in order, and each pipe works through its own."""

from collections import deque
from dataclasses import dataclass

import numpy as np

from ascendlab.spec.chips import Speeds
from ascendlab.trace.events import PIPES, Kind
from ascendlab.trace.timing.costs import Costs
from ascendlab.trace.timing.workload import Array, Run, S, V

_WORK, _SIGNAL, _WAIT, _MARK = map(int, (Kind.WORK, Kind.SIGNAL, Kind.WAIT, Kind.MARK))
_QUEUED_WORK, _AFTER_VECTOR = len(Kind), len(Kind) + 1
_QUEUE_DEPTH = 32
"""The instructions and flags that a pipe holds before they start. With more, the scalar unit stops."""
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
    stalled: Array
    """For each event, how long S waits for V to leave UB. A profiler counts that as busy time, and so does `busy`."""


class _Core:
    def __init__(self, start: float) -> None:
        self.done = [start] * len(PIPES)
        """When each pipe will have finished all that it was given."""
        self.open = [start] * len(PIPES)
        """The earliest that each pipe could have asked for a queued copy's data."""
        self.cause = [-1] * len(PIPES)
        """The instruction whose end is `done`."""
        self.queues = [deque([start] * _QUEUE_DEPTH, _QUEUE_DEPTH) for _ in PIPES]
        """When each pipe's latest entries left its queue."""
        self.next_turns: dict[int, float] = {}
        """By the line of GM."""


class _Player:
    """A stretch of the scalar unit's own work waits for nothing, so only its last event is played."""

    def __init__(self, run: Run, costs: Costs, turn_ends: Array) -> None:
        step = np.where((run.kind == _WORK) & costs.queued & (costs.latency > 0), _QUEUED_WORK, run.kind)
        step[costs.after_vector] = _AFTER_VECTOR
        plain = (run.pipe == S) & ((step == _WORK) | (step == Kind.MARK))
        skipped = plain & np.roll(plain, -1)
        skipped[turn_ends - 1] = False
        self._costs, self._played, self._skipped = costs, np.flatnonzero(~skipped), np.flatnonzero(skipped)
        self._spent = np.cumsum((costs.issue + costs.duration) * skipped)
        issue = costs.issue[self._played] + np.diff(self._spent[self._played], prepend=0)
        others = (step, run.pipe, run.trace.events["count"], costs.latency, costs.duration)
        self._columns = (self._played, issue, *(column[self._played] for column in others))
        self.start, self.end, self.stalled = np.zeros((3, len(step)))
        self.waited_for = np.full(len(step), -1, np.int32)
        self._signals: dict[int, tuple[float, int]] = {}

    def play(self, core: _Core, first: int, last: int) -> None:
        """The inner loop, written out flat because it runs a million times."""
        done, opened, cause, queues, signals = core.done, core.open, core.cause, core.queues, self._signals
        turns_at_lines = self._costs.turns_at_lines
        starts, ends, causes = [], [], []
        part = slice(*self._played.searchsorted((first, last)))
        for index, issue, step, pipe, token, latency, duration in zip(
            *(column[part].tolist() for column in self._columns), strict=True
        ):
            issued, queue = done[S] + issue, queues[pipe]
            if queue[0] > issued:
                issued = queue[0]
            done[S] = issued
            begin = done[pipe]
            if begin > issued:
                behind = cause[pipe]
            else:
                begin, behind = issued, -1
            end = begin
            if step == _WAIT:
                fired, source = signals.get(token, (0.0, -1))
                fired += latency
                if fired > begin:
                    end, behind = fired, source
                    done[pipe] = opened[pipe] = fired
                    cause[pipe] = source
                elif source == cause[pipe]:  # A barrier: the pipe waits for its own work.
                    opened[pipe] = begin
            elif step == _SIGNAL:
                if token not in signals or begin > signals[token][0]:
                    signals[token] = (begin, cause[pipe])
            elif step != _MARK:
                if step == _WORK:
                    end, opened[pipe] = begin + latency + duration, begin
                elif step == _QUEUED_WORK:
                    arrives = (issued if issued > opened[pipe] else opened[pipe]) + latency
                    end = (arrives if arrives > begin else begin) + duration
                else:
                    if done[V] + latency > begin:
                        self.stalled[index] = done[V] + latency - begin
                        begin, behind = done[V] + latency, cause[V]
                    end = begin + duration
                if index in turns_at_lines:
                    line, turn = turns_at_lines[index]
                    end = max(end, core.next_turns.get(line, 0))
                    core.next_turns[line] = end + turn
                done[pipe], cause[pipe] = end, index
            queue.append(begin)
            starts.append(begin)
            ends.append(end)
            causes.append(behind)
        played = self._played[part]
        self.start[played], self.end[played], self.waited_for[played] = starts, ends, causes

    def time_skipped_events(self) -> None:
        skipped, costs = self._skipped, self._costs
        last = self._played[self._played.searchsorted(skipped)]
        self.end[skipped] = self.start[last] - costs.issue[last] - (self._spent[last] - self._spent[skipped])
        self.start[skipped] = self.end[skipped] - costs.duration[skipped]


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
    turns, per_block, resident = _turns(run), run.layout.per_block, run.resident_blocks
    player = _Player(run, costs, np.array([end for wave in turns.values() for *_, end in wave], np.intp))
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

    player.time_skipped_events()
    working = np.where(run.kind == _WORK, player.end - player.start, 0)
    lanes = len(PIPES)
    busy = (
        np.bincount(run.core * lanes + run.pipe, working, run.cores * lanes).reshape(-1, lanes).astype(float)
    )
    busy[:, S] += np.bincount(run.core, costs.issue + player.stalled, run.cores)
    busy *= run.scale[:, None]
    busy[:, S] += start_up
    ready = core_start + start_up
    return Schedule(
        player.start, player.end, player.waited_for, core_start, ready, core_end, busy, player.stalled
    )

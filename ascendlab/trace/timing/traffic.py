"""The copies to and from global memory: their real size, whether L2 holds their data, and who shares the way."""

from collections import OrderedDict
from dataclasses import dataclass

import numpy as np

from ascendlab.trace.events import Flags, Kind
from ascendlab.trace.timing.workload import GM, Array, Run, S

LINE = 512
_LEAST_BURST = 256


@dataclass(frozen=True, eq=False)
class Traffic:
    """Each array has an entry for each copy, core by core."""

    index: Array
    """Its event."""
    writes: Array
    buffer: Array
    """Which of the launch's, from 1; 0 for none."""
    asked: Array
    """The bytes that the kernel asked for."""
    moved: Array
    """The bytes that it pays for, given short and misaligned bursts."""
    missed: Array
    """The share of it that is read from HBM, from 0 to 1."""
    hbm_load: Array
    """The bytes that HBM must move, for this core and those in step with it, before the copy ends."""
    l2_load: Array
    line: Array
    """The line of GM at which it starts."""
    rivals: Array
    """How many cores, with its own, use that line at once. They must take turns."""
    cold: bool
    """Whether none of the launch's data was in L2."""


def is_copy(run: Run) -> Array:
    memories = run.trace.events["memories"]
    return (run.kind == Kind.WORK) & (run.pipe != S) & ((memories[:, 0] == GM) | (memories[:, 1] == GM))


def _moved_bytes(count: Array, size: Array, address: Array, pitch: Array) -> Array:
    """A burst costs at least half a line, and a whole line more if it lies across one more than it needs."""
    joined = (count == 1) | (pitch == size)
    count, size = np.where(joined, 1, count), np.where(joined, count * size, size)
    tail, step = (size - 1) % LINE, np.gcd(np.where(joined, 0, pitch), LINE)
    # The bursts start at every `step` within a line, equally often.
    straddling = (address % step + tail) // step * step / LINE
    return np.asarray(count * (np.maximum(size, _LEAST_BURST) + straddling * LINE), float)


def _seen_recently(lines: Array, sizes: Array, capacity: int) -> Array:
    """For accesses in time order: whether a cache that evicts the least recently used still holds each."""
    if sizes.sum() <= capacity:
        seen = np.ones(len(lines), bool)
        seen[np.unique(lines, return_index=True)[1]] = False
        return seen
    held: OrderedDict[int, float] = OrderedDict()
    hits, used = [], 0.0
    for line, size in zip(lines.tolist(), sizes.tolist(), strict=True):
        before = held.pop(line, 0)
        hits.append(before > 0)
        held[line] = size
        used += size - before
        while used > capacity and held:
            used -= held.popitem(last=False)[1]
    return np.array(hits, bool)


def _sharers(run: Run, core: Array, load: Array) -> Array:
    """For each copy, how many cores share a path with its own. A core with less to move counts for less."""
    totals = np.bincount(core, load, run.cores) * run.scale
    order = np.lexsort((totals, run.wave))
    ranked, wave = totals[order], run.wave[order]
    before = np.cumsum(ranked) - ranked
    smaller = before - before[np.searchsorted(wave, wave)]
    at_least_as_large = np.searchsorted(wave, wave, "right") - np.arange(run.cores)
    sharers = np.empty(run.cores)
    sharers[order] = at_least_as_large + smaller / np.maximum(ranked, 1)
    return sharers[core]


def _parties(step: Array, place: Array) -> tuple[Array, Array]:
    """Groups the copies that go to one place at one step: the first of each party, in time, and each copy's party."""
    in_time = np.lexsort((place, step))
    leads, party = np.ones(len(step), bool), np.empty(len(step), np.intp)
    leads[1:] = (np.diff(step[in_time]) != 0) | (np.diff(place[in_time]) != 0)
    party[in_time] = np.cumsum(leads) - 1
    return in_time[leads], party


def _sharing_in_l2(run: Run, step: Array, address: Array, asked: Array, cached: Array) -> tuple[Array, Array]:
    """For each copy: whether an earlier one left its data in L2, and how many cores ask for that data at once."""
    leaders, party = _parties(step[cached], address[cached])
    hit, together = np.zeros(len(step), bool), np.ones(len(step))
    hit[cached] = _seen_recently(address[cached][leaders], asked[cached][leaders], run.chip.l2_bytes)[party]
    together[cached] = np.bincount(party)[party]
    return hit, together


def _write_backs(run: Run, core: Array, evicted: Array, evicting: Array) -> Array:
    """The bytes of written data that each copy must wait to see moved to HBM.

    A write ends in L2. It reaches HBM when a read needs its place, so reads pay for it as far as they can.
    """
    owed, payable = np.bincount(core, evicted, run.cores), np.bincount(core, evicting, run.cores)
    paid = np.minimum(owed, payable)
    return evicting * (paid / np.maximum(payable, 1))[core] + evicted * (1 - paid / np.maximum(owed, 1))[core]


def measure_traffic(run: Run, copies: Array) -> Traffic:
    index = run.by_core(copies)
    events, core = run.trace.events[index], run.core[index]
    writes = events["memories"][:, 0] == GM
    in_gm = np.where(writes, events["ranges"][:, 0], events["ranges"][:, 1])
    count, size = events["count"].astype(np.int64), np.maximum(events["size"], 1).astype(np.int64)
    address = in_gm["address"].astype(np.int64)
    asked = np.maximum(count * size, 1).astype(float)
    moved = _moved_bytes(count, size, address, in_gm["pitch"].astype(np.int64))
    cached = events["flags"] & Flags.BYPASSES_L2 == 0

    buffers, buffer = run.buffers, run.buffer_at(in_gm["address"]) + 1
    sizes = np.array([0, *(each.size for each in buffers)])
    warm = np.array([False, *(each.in_l2 for each in buffers)])[buffer]
    through_l2 = np.bincount(buffer, asked * cached * run.scale[core], len(sizes))
    # The share of written bytes that must leave L2: 0 while all that the launch touches fits, then soon near 1.
    overflow = 1 - min(run.chip.l2_bytes / max(np.minimum(through_l2, sizes).sum(), 1), 1) ** 2

    # Cores are taken to move in step: the n-th copies of a wave's cores happen together.
    step = np.arange(len(core)) - np.searchsorted(core, core) + run.wave[core] * len(core)
    hit, together = _sharing_in_l2(run, step, address, asked, cached)
    _, at_line = _parties(step, address // LINE)
    missed = (~writes & ~(cached & (hit | warm))).astype(float)
    if not overflow:
        # Data that is cut up in a second way is missed only once, too.
        fetched = np.bincount(buffer, asked * cached * (writes & ~hit | (missed > 0)) / together, len(sizes))
        stored = np.bincount(buffer, asked * cached * (writes & ~hit), len(sizes))
        needed = np.clip((sizes - stored) / np.maximum(fetched - stored, 1), 0, 1)
        missed *= np.where(cached, needed[buffer], 1)
    missed /= together  # Cores that want the same data take turns to be first, and the others find it in L2.
    from_hbm = missed * moved

    evicted = asked * (writes & cached) * overflow
    hbm = from_hbm + moved * (writes & ~cached) + _write_backs(run, core, evicted, from_hbm * cached)
    l2 = moved * (1 - missed) * np.where(events["flags"] & Flags.ATOMIC, 2, 1)  # An atomic copy reads too.
    return Traffic(
        index=index,
        writes=writes,
        buffer=buffer,
        asked=asked,
        moved=moved,
        missed=missed,
        hbm_load=hbm * _sharers(run, core, hbm),
        l2_load=l2 * _sharers(run, core, l2),
        line=address // LINE,
        rivals=np.bincount(at_line)[at_line],
        cold=not any(each.in_l2 for each in buffers),
    )

"""Which pass of its loop each event belongs to. A kernel does not say, so the data is followed."""

import numpy as np

from ascendlab.trace.events import MEMORIES, Kind
from ascendlab.trace.timing.workload import GM, Array, Run, S

_NONE = MEMORIES.index("")


def _follow_data(run: Run, chosen: Array) -> list[int]:
    """A load opens a tile after a store, or when its call comes round again. Other work takes its sources'."""
    events = run.trace.events[chosen]
    memories = events["memories"].astype(np.int64)
    places = np.where(memories == _NONE, -1, events["ranges"]["address"].astype(np.int64) << 4 | memories)
    # One helper may load every input, so a load is known by its call and by the buffer that it reads.
    caller = run.buffer_at(events["ranges"]["address"][:, 1]) << 16 | run.site[chosen]
    columns = (run.core[chosen], caller, run.kind[chosen] == Kind.SIGNAL, run.pipe[chosen] == S)
    rows = zip(*(column.tolist() for column in (*columns, *places.T)), strict=True)
    tiles: list[int] = []
    current = -1
    for core, site, is_signal, is_scalar, written, first, second in rows:
        if core != current:
            current, newest, latest, last_site = core, 0, 0, -1
            loads: set[int] = set()
            holds: dict[int, int] = {}
            stored, has_loaded = False, False
        if is_signal:
            last_site = -1
        elif first & 15 == GM and not is_scalar:
            if (stored and latest == newest and has_loaded) or (site in loads and site != last_site):
                newest, loads = newest + 1, set()
            loads.add(site)
            holds[written] = latest = newest
            last_site, stored, has_loaded = site, False, True
        else:
            source = max(holds.get(first, -1), holds.get(second, -1))
            if not has_loaded and stored and written & 15 != GM:
                newest = source = newest + 1
            latest = source if source >= 0 else latest
            stored, last_site = written & 15 == GM and not is_scalar, -1
            if written >= 0 and not stored:
                holds[written] = latest
        tiles.append(latest)
    return tiles


def number_tiles(run: Run) -> Array:
    """Counted from 0 on each core. A signal goes with the work before it, and a wait with the work after."""
    tiles = np.zeros(len(run.core), np.int32)
    is_work = run.kind == Kind.WORK
    loading = run.pipe[is_work & (run.trace.events["memories"][:, 1] == GM) & (run.pipe != S)]
    chosen = run.by_core(is_work | ((run.kind == Kind.SIGNAL) & np.isin(run.pipe, np.unique(loading))))
    tiles[chosen] = _follow_data(run, chosen)

    lane = run.core * 8 + run.pipe
    for group, takers in ((run.core, run.kind == Kind.MARK), (lane, ~is_work & (run.kind != Kind.MARK))):
        order = np.argsort(group, kind="stable")
        position = np.arange(len(order))
        before = order[np.maximum.accumulate(np.where(is_work[order], position, 0))]
        after = order[np.minimum.accumulate(np.where(is_work[order], position, len(order) - 1)[::-1])[::-1]]
        has_after = is_work[after] & (group[after] == group[order])
        source = np.where(has_after & (run.kind[order] != Kind.SIGNAL), after, before)
        found = is_work[source] & (group[source] == group[order])
        tiles[order[takers[order]]] = np.where(found, tiles[source], 0)[takers[order]]
    return tiles

"""What each core did in a launch, summed from its trace as a chip's counters would."""

from collections.abc import Iterator

import numpy as np

from ascendlab.spec.core import ELEMENT_TYPES
from ascendlab.trace.events import MEMORIES, PIPES, TYPES, Kind
from ascendlab.trace.timeline import Timeline
from ascendlab.trace.timing.workload import GM, UB, Array, M, S, V

Counters = dict[str, float]
"""Of one core, or a mean over cores. Times are in microseconds. What did not happen has no entry."""

_BYTES = np.array([element.bits / 8 for element in ELEMENT_TYPES])
_NONE = MEMORIES.index("")


def _amounts(timeline: Timeline) -> Iterator[tuple[str, Array, Array]]:
    """Each counter's name, the events that add to it, and what each event adds."""
    run, events = timeline.run, timeline.run.trace.events
    took, ones = timeline.end - timeline.start, np.ones(len(events))
    work, memories, size = run.kind == Kind.WORK, events["memories"], events["size"].astype(float)
    for pipe, name in enumerate(PIPES):
        yield f"{name} instructions", work & (run.pipe == pipe), ones
        yield f"{name} waiting", (run.kind == Kind.WAIT) & (run.pipe == pipe), took
    scalar, vector, cube = (work & (run.pipe == pipe) for pipe in (S, V, M))
    for unit, chosen in (("V", vector), ("M", cube)):
        for element in np.unique(events["type"][chosen]).tolist():
            yield f"{unit} {TYPES[element]} busy", chosen & (events["type"] == element), took
            yield f"{unit} {TYPES[element]} instructions", chosen & (events["type"] == element), ones
    yield "conflicts", vector, timeline.conflict_us
    yield "multiplications", cube, size

    copies, moved = work & ~(scalar | vector | cube), size * events["count"]
    for target, source in np.unique(memories[copies, :2], axis=0).tolist():
        chosen = copies & (memories[:, 0] == target) & (memories[:, 1] == source)
        if source != _NONE:
            yield f"{MEMORIES[source]}>{MEMORIES[target]}", chosen, moved
            yield f"{MEMORIES[source]} read", chosen, moved
        yield f"{MEMORIES[target]} write", chosen, moved
    for pipe in np.unique(run.pipe[copies]).tolist():
        yield f"{PIPES[pipe]} bytes", copies & (run.pipe == pipe), moved
    yield "L2 hits", copies & (memories[:, 1] == GM), moved * (1 - timeline.missed_l2)

    for slot, access in enumerate(("write", "read", "read")):
        extent, in_ub = events["ranges"]["extent"][:, slot], memories[:, slot] == UB
        yield f"V {access}", vector & in_ub, np.minimum(extent, size * _BYTES[events["type"]])
        yield f"S {access}", scalar & in_ub, size
        yield f"M operand {slot}", cube, extent


def count(timeline: Timeline) -> list[Counters]:
    """For each core."""
    run = timeline.run
    sums = {"time": timeline.core_end - timeline.core_start}
    sums |= {f"{name} busy": busy for name, busy in zip(PIPES, timeline.busy_us.T, strict=True)}
    for name, chosen, amounts in _amounts(timeline):
        sums[name] = sums.get(name, 0) + np.bincount(run.core[chosen], amounts[chosen], run.cores) * run.scale
    return [
        {name: value for name, value in zip(sums, row, strict=True) if value}
        for row in np.column_stack(list(sums.values())).tolist()
    ]


def means(timeline: Timeline) -> dict[str, Counters]:
    """For "aic" and "aiv", as far as the launch used them: the work of one physical core, over all its blocks."""
    run, groups = timeline.run, dict[str, list[Counters]]()
    for core, counters in enumerate(count(timeline)):
        groups.setdefault(unit_of(timeline, core), []).append(counters)
    share = min(run.blocks, run.resident_blocks) / run.blocks
    return {
        unit: {
            name: sum(one.get(name, 0) for one in cores) / (len(cores) * share)
            for name in set().union(*cores)
        }
        | {"cores": len(cores) * share}
        for unit, cores in groups.items()
    }


def unit_of(timeline: Timeline, core: int) -> str:
    """The prefix of a core's columns. A chip whose cores are not split has only "aic"."""
    layout = timeline.run.layout
    is_cube = core % layout.per_block < layout.cubes_per_block
    return "aic" if is_cube or not timeline.run.chip.split_cores else "aiv"

"""How a flat tensor is split over cores and tiles: by the example kernels' tiling function, or in a real launch."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ascendlab.findings.render import headline
from ascendlab.language import tr
from ascendlab.ops.tiling import vector_tiling
from ascendlab.spec import dtypes
from ascendlab.spec.chips import Chip
from ascendlab.trace.events import MEMORIES
from ascendlab.trace.launch import Launch
from ascendlab.viz import local_buffers, reading, spans
from ascendlab.viz.spans import Array
from ascendlab.viz.tiling_parts import MOST_TILES, Budget, table, too_many


@dataclass(frozen=True)
class Split:
    title: str
    name: str
    element_size: int
    cores: list[str]
    """Their names, those without work included."""
    tiles: Array
    """A row of core, start and length for each, core by core."""
    budgets: list[Budget]
    faults: list[str]
    caveats: list[str]
    events: Array | None = None
    """In a launch, the copy of each tile."""


def planned(
    chip: Chip, length: int, dtype: str, cores: int, tile: int, buffers: int, share_bytes: int
) -> Split:
    plan = vector_tiling(
        length, dtype, chip, cores=cores, tile_length=tile, buffers=buffers, share_bytes=share_bytes
    )
    tiles = table(plan.tiles(), 3)
    return Split(
        title=tr(
            "{elements} on {cores:,core}, in tiles of {tile:,}",
            elements=reading.size_text(length, dtype),
            cores=cores,
            tile=tile,
        ),
        name="z",
        element_size=dtypes.BY_NAME[dtype].size,
        cores=[tr("core {block}", block=core) for core in range(cores)],
        tiles=tiles,
        budgets=[
            Budget("UB", chip.ub_bytes, [(name, plan.buffer_bytes) for name in "xyz" for _ in range(buffers)])
        ],
        faults=[],
        caveats=[] if len(tiles) else [too_many()],
    )


def _budgets(launch: Launch) -> list[Budget]:
    events, chip = launch.trace.events, launch.chip
    overflowed = {
        finding.facts.get("memory"): int(finding.facts.get("count", 1)) * int(finding.facts.get("bytes", 0))
        for finding in launch.findings
        if finding.kind == "ub-overflow"
    }
    held: dict[str, list[tuple[str, int]]] = {}
    for core in range(launch.cores.per_block):
        mine = events[events["core"] == core]
        buffers = local_buffers.live(local_buffers.find(launch, mine), len(mine))
        for memory in {buffer.memory for buffer in buffers}:
            held.setdefault(MEMORIES[memory], [(b.owner, b.size) for b in buffers if b.memory == memory])
    sizes = {"L1": chip.l1_bytes, "L0A": chip.l0a_bytes, "L0B": chip.l0b_bytes, "L0C": chip.l0c_bytes}
    return [
        Budget(memory, capacity, held.get(memory, []), memory in overflowed, overflowed.get(memory, 0))
        for memory, capacity in (sizes | {"UB": chip.ub_bytes}).items()
        if memory in held or memory in overflowed
    ]


def _misfits(name: str, length: int, starts: Array, ends: Array, *, whole_trace: bool) -> Iterator[str]:
    """What the tiles leave out of the buffer, and how far they overrun it."""
    if whole_trace and len((missed := spans.gaps(starts, ends, 0, length))[0]):
        slices = spans.as_slices(*missed)
        yield (
            tr(
                "No tile covers {elements:,element}: {name}{slices}.",
                elements=spans.total(*missed),
                name=name,
                slices=slices,
            )
        )
    if (beyond := int(ends.max(initial=0)) - length) > 0:
        yield (tr("A tile reaches {elements:,element} past the end of {name}.", elements=beyond, name=name))


def observed(launch: Launch, name: str | None) -> Split:
    """Each access to the buffer is a tile: its writes if it has any, or else its reads."""
    cores = [launch.cores.name(core) for core in reading.core_numbers(launch)]
    stopped = (headline(f) + tr(".") for f in launch.findings if f.kind == "ub-overflow")
    faults, caveats = list(stopped)[:1], list(reading.caveats(launch))
    if name is None:
        title = tr("{kernel} copied nothing from or to global memory", kernel=launch.kernel)
        return Split(title, "", 1, cores, table((), 3), _budgets(launch), faults, caveats)
    buffer = reading.named_buffers(launch)[name]
    size, whole = reading.element_size(buffer), reading.accesses(launch, buffer, bursts=False)
    length, writes = buffer.size // size, bool(whole.writes.any())
    chosen = np.flatnonzero(whole.writes == writes)
    chosen = chosen[np.argsort(whole.cores[chosen], kind="stable")]
    bursts = reading.accesses(launch, buffer)
    starts, ends = bursts.starts[bursts.writes == writes], bursts.ends[bursts.writes == writes]
    moved = np.bincount(bursts.events[bursts.writes == writes], ends - starts, len(launch.trace.events))
    tiles = np.stack([whole.cores[chosen], whole.starts[chosen], moved[whole.events[chosen]]], axis=1)
    if len(starts) > len(tiles):
        caveats.append(tr("A strided copy is drawn as one tile of all the elements that it moves."))
    if not len(tiles):
        caveats.append(
            tr("The trace has no access to this buffer. It does not see a function such as `memcpy`.")
        )
    else:
        faults += _misfits(name, length, starts, ends, whole_trace=not launch.trace.partial)
    if len(tiles) > MOST_TILES:
        tiles, caveats = tiles[:0], [*caveats, too_many()]
    elements = reading.size_text(length, buffer.type)
    title = tr(
        "{kernel}: {name}, {elements}, on {cores:,core}",
        kernel=launch.kernel,
        name=name,
        elements=elements,
        cores=len(cores),
    )
    return Split(
        title,
        name,
        size,
        cores,
        tiles.astype(np.int64),
        _budgets(launch),
        faults,
        caveats,
        whole.events[chosen],
    )

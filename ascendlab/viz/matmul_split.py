"""How a matrix product is split over cores and base tiles: by a tiling function, or in a real launch."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from ascendlab import acl, kernels
from ascendlab.acl.switch import use
from ascendlab.compiler.sources import Source
from ascendlab.errors import ArgumentError
from ascendlab.kernels.kernel import Recipe
from ascendlab.language import tr
from ascendlab.ops import KERNEL_FOLDER, tiling
from ascendlab.spec import dtypes
from ascendlab.spec.chips import Chip
from ascendlab.trace.events import PIPES, TYPES, Kind
from ascendlab.trace.launch import Launch
from ascendlab.viz import reading
from ascendlab.viz.spans import Array
from ascendlab.viz.tiling_parts import MOST_TILES, Budget, table

MOST_PRODUCTS, MOST_MMADS, MOST_ELEMENTS = 1 << 31, 100_000, 1 << 24
"""A planned product beyond one of these is drawn, but not run."""
Sides = tuple[int, int, int]
"""m, k and n."""


@dataclass(frozen=True)
class Split:
    shape: Sides
    base: Sides
    dtype: str
    cores: int
    """Those without work included."""
    tiles: Array
    """A row of core, row, column, rows and columns for each, in the order of their corners."""
    budgets: list[Budget]
    launch: Launch | None = None


def _in_order(tiles: Array) -> Array:
    return tiles[np.lexsort((tiles[:, 2], tiles[:, 1]))]


def _budgets(chip: Chip, base: Sides, size: int, copies: Sequence[int]) -> list[Budget]:
    """`copies` is how many base tiles are held: of A and B in L1, and then of A, B and C in L0."""
    (m, k, n), (a1, b1, a0, b0, c0) = base, copies
    in_l1 = [Budget("L1", chip.l1_bytes, [("A", a1 * m * k * size), ("B", b1 * k * n * size)])]
    return [
        *in_l1 * bool(a1),
        Budget("L0A", chip.l0a_bytes, [("A", m * k * size)] * a0),
        Budget("L0B", chip.l0b_bytes, [("B", k * n * size)] * b0),
        Budget("L0C", chip.l0c_bytes, [("C", m * n * 4)] * c0),
    ]


@cache
def _kernel(file: Path, name: str) -> kernels.Kernel:
    return kernels.Kernel(Recipe(Source.from_file(file)), name)


def _with_launch(split: Split, chip: Chip, kernel: kernels.Kernel, blocks: int, *more: Any) -> Split:
    """It runs on a device of its own, and so finds nothing in L2."""
    (m, k, n), mmads = split.shape, len(split.tiles) * tiling.pieces(split.shape[1], split.base[1])
    is_large = (
        m * k * n > MOST_PRODUCTS or max(m * k, k * n, m * n) > MOST_ELEMENTS or not 0 < mmads <= MOST_MMADS
    )
    if is_large or any(budget.overflows for budget in split.budgets):
        return split
    matrices = np.zeros((m, k), split.dtype), np.zeros((k, n), split.dtype), np.zeros((m, n), np.float32)
    with use(acl.new_emulator(chip.name)) as backend, backend.findings.capture():
        return replace(split, launch=kernel.specialize(np.dtype(split.dtype))[blocks](*matrices, *more))


def in_turns(
    chip: Chip, shape: Sides, dtype: str, cores: int, bases: Mapping[str, Any], *, runs: bool
) -> Split:
    """As the example Addmm kernel does it."""
    plan = tiling.matmul_tiling(*shape, dtype, chip, cores=cores, **bases)
    base = plan.base_m, plan.base_k, plan.base_n
    budgets = _budgets(chip, base, np.dtype(dtype).itemsize, [tiling.BUFFERS] * 4 + [1])
    split = Split(shape, base, dtype, cores, table(plan.tiles(), 5), budgets)
    kernel = _kernel(KERNEL_FOLDER / "matmul.asc", "matmul_kernel")
    return _with_launch(split, chip, kernel, plan.cores, False, plan.struct()) if runs else split


def _tiles_of_shares(plan: Mapping[str, int]) -> Iterator[tuple[int, ...]]:
    m, n, tall, wide = plan["M"], plan["N"], plan["singleCoreM"], plan["singleCoreN"]
    for core in range(plan["usedCoreNum"]):
        across, down = divmod(core, tiling.pieces(m, tall))
        share = min(tall, m - down * tall), min(wide, n - across * wide)
        for tile in tiling.MatrixTiling(*share, 1, plan["baseM"], plan["baseN"]).tiles():
            yield core, down * tall + tile.row, across * wide + tile.column, tile.rows, tile.columns


def in_shares(
    chip: Chip, shape: Sides, dtype: str, cores: int, bases: Mapping[str, Any], *, runs: bool
) -> Split:
    """As the Matmul API does it."""
    tiling.matmul_tiling(*shape, dtype, chip, **bases)  # It refuses what is not whole fractals.
    wishes: dict[str, Any] = dict(zip("mkn", shape, strict=True)) | {"dtype": dtype, "cores": cores}
    held = ("depthA1", "depthB1", "dbL0A", "dbL0B", "dbL0C")
    with use("cpu", chip.name):
        try:
            plan = kernels.matmul_tiling(**wishes, **bases)
        except ArgumentError:  # The tiles do not fit, and the picture will show where.
            plan = kernels.matmul_tiling(**wishes) | dict.fromkeys(held, 1)
            plan |= {f"base{name[-1].upper()}": side for name, side in bases.items()}
    base = plan["baseM"], plan["baseK"], plan["baseN"]
    budgets = _budgets(chip, base, np.dtype(dtype).itemsize, [plan[name] for name in held])
    split = Split(shape, base, dtype, cores, _in_order(table(_tiles_of_shares(plan), 5)), budgets)
    kernel = _kernel(Path(__file__).with_name("matmul_api.asc"), "in_shares")
    return _with_launch(split, chip, kernel, plan["usedCoreNum"], plan) if runs else split


def work_on(launch: Launch, pipe: str) -> Array:
    events = launch.trace.events
    return np.flatnonzero((events["pipe"] == PIPES.index(pipe)) & (events["kind"] == Kind.WORK))


def observed(launch: Launch) -> Split | None:
    """Each `Fixpipe` to the first buffer that one writes is a tile. None if there is no such product."""
    events, mmads, stores = launch.trace.events, work_on(launch, "M"), work_on(launch, "FIX")
    stores = stores[events["memories"][stores, 0] == reading.GM]
    result = (
        reading.buffer_at(launch, int(events["ranges"]["address"][stores[0], 0])) if len(stores) else None
    )
    if not result or not len(mmads):
        return None
    offsets = events["ranges"]["address"][stores, 0].astype(np.int64) - result.address
    is_inside = (offsets >= 0) & (offsets < result.size)
    stores, size = stores[is_inside], reading.element_size(result)
    if not len(stores):
        return None
    mine = events[stores]
    n = max(int(mine["ranges"]["pitch"][:, 0].max()), int(mine["size"].max())) // size
    corners = np.divmod(offsets[is_inside] // size, n)
    tiles = np.stack(
        [mine["core"] // launch.cores.per_block, *corners, mine["count"], mine["size"] // size], axis=1
    )
    sides = events["ranges"]["pitch"][mmads].astype(np.int64)
    # Every product belongs to some element of C, so their number gives k however the kernel cuts it.
    covered = np.unique(tiles[:, 1:], axis=0)[:, 2:].prod(axis=1).sum()
    last_store = np.zeros(len(reading.core_numbers(launch)), np.int64)
    last_store[mine["core"]] = stores
    is_stored = mmads < last_store[events["core"][mmads]]
    k = max(1, round(sides[is_stored].prod(axis=1).sum() / covered))
    base_m, base_k, base_n = (tiling.round_up(int(side), 16) for side in sides.max(axis=0))
    element = dtypes.BY_CPP.get(TYPES[events["type"][mmads[0]]])
    budgets = _budgets(launch.chip, (base_m, base_k, base_n), element.size if element else 1, [0, 0, 1, 1, 1])
    return Split(
        (tiling.pieces(result.size // size, n), k, n),
        (base_m, base_k, base_n),
        element.name if element else TYPES[events["type"][mmads[0]]],
        launch.blocks,
        _in_order(tiles.astype(np.int64))[: len(tiles) * (len(tiles) <= MOST_TILES)],
        budgets,
        launch,
    )


def costs(launch: Launch) -> Iterator[str]:
    timeline, loads = launch.timeline(), launch.trace.events[work_on(launch, "MTE1")]
    scale = timeline.run.scale[loads["core"]]
    yield tr(
        "About {time:,.1f} µs; limit: {limit}.",
        time=timeline.estimated_us,
        limit=tr(timeline.bottleneck.name),
    )
    yield tr(
        "Moved: {read:,.0f} KiB from GM, {loaded:,.0f} KiB from L1 to L0, and {written:,.0f} KiB to GM.",
        read=timeline.bytes_read / 1024,
        loaded=float((scale * loads["count"] * loads["size"]).sum()) / 1024,
        written=timeline.bytes_written / 1024,
    )

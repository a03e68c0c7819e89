"""How long a view takes to redraw at lesson sizes, and to time and draw a trace of a million events."""

import dataclasses
import itertools
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np

from ascendlab import kernels, ops, use, viz
from ascendlab.ops.tiling import vector_tiling
from benchmarks.measure import best_of, report


@cache
def kernel() -> kernels.Kernel:
    return kernels.load(ops.KERNEL_FOLDER / "add.asc").add_kernel.specialize(np.float16)


def add(length: int, cores: int, tile: int) -> kernels.Launch:
    x = np.ones(length, np.float16)
    plan = vector_tiling(length, x.dtype, cores=cores, tile_length=tile)
    return kernel()[plan.cores](x, x.copy(), x.copy(), 1.0, plan.struct())


def shown(view: viz.View) -> viz.View:
    """All that displaying it does: the widget with its picture, and the stored figure."""
    view._repr_mimebundle_()
    return view


def mover(view: viz.View, name: str, values: list[Any]) -> Callable[[], object]:
    turns = itertools.cycle(values)
    shown(view)
    return lambda: view.set(**{name: next(turns)})


def afresh(draw: Callable[[kernels.Launch], viz.View], launch: kernels.Launch) -> None:
    shown(draw(dataclasses.replace(launch)))  # A copy, which has no timeline yet.


def main() -> None:
    small, x = add(8 * 2048, 8, 128), np.ones(64, np.float16)
    routes = {via: partial(ops.add, x, x, via=via) for via in ("kernel", "aclnn", "om")}
    tiles = list(range(512, 4096, 256))  # More than are remembered, so that each move runs the kernel.
    moves = {
        "tiling": mover(viz.tiling(), "length", [1001, 2500]),
        "matmul tiling": mover(viz.matmul_tiling(), "base_k", [32, 64]),
        "pipeline of two runs": mover(viz.pipeline({"a": small, "b": add(8 * 2048, 8, 256)}), "bar", [5, 9]),
        "pipeline of 48 cores": mover(viz.pipeline(add(1 << 20, 48, 2048), core="all"), "zoom", [2, 1]),
        "stepper": mover(viz.stepper(small), "step", [20, 41]),
        "access map": mover(viz.access_map(small), "element", [5, 9000]),
        "host, three routes": mover(viz.host(routes), "call", [1, 2]),
        "explore, with its launch": mover(
            viz.explore(partial(add, 1 << 17, 8), tile=tiles), "tile", tiles[1:]
        ),
    }
    for name, time in zip(moves, best_of(7, *moves.values()), strict=True):
        report(f"redraw: {name}", time * 1000, "ms", 200)

    views: dict[str, Callable[[kernels.Launch], viz.View]] = {
        "timed and drawn: pipeline": viz.pipeline,
        "timed and drawn: pipeline of all cores": lambda launch: viz.pipeline(
            launch, core="all" if launch.blocks > 1 else 0
        ),
        "drawn: stepper": viz.stepper,
        "drawn: access map": viz.access_map,
        "drawn: tiling": viz.tiling,
    }
    for cores in (1, 48):
        large = add(64 * 63_000, cores, 64)
        assert len(large.trace.events) >= 10**6
        for name, time in zip(
            views, best_of(2, *(partial(afresh, v, large) for v in views.values())), strict=True
        ):
            report(f"{len(large.trace.events):,} events, cores={cores}, {name}", time, "s", 5)


if __name__ == "__main__":
    use("cpu")
    main()

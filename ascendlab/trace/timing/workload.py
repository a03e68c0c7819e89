"""What a launch asks of each pipe and of memory. Nothing here depends on the fitted speeds."""

from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Integral, Real
from typing import Any, TypeAlias

import numpy as np

from ascendlab.errors import ArgumentError
from ascendlab.language import tr
from ascendlab.spec.chips import Chip
from ascendlab.trace.events import MEMORIES, MOST_EVENTS, PIPES, Trace
from ascendlab.trace.layout import Buffer, CoreLayout

Array: TypeAlias = Any
"""A NumPy array. The stubs cannot follow structured fields, so nothing is gained by saying more."""
S, V, M, MTE1, MTE2, MTE3, FIX = map(PIPES.index, ("S", "V", "M", "MTE1", "MTE2", "MTE3", "FIX"))
GM, UB, L1, L0A, L0B = map(MEMORIES.index, ("GM", "UB", "L1", "L0A", "L0B"))


def overridden(chip: Chip, clock_mhz: float | None, cores: int | None) -> Chip:
    if clock_mhz is not None:
        if not isinstance(clock_mhz, Real) or not 1 <= float(clock_mhz) <= 100_000:
            raise ArgumentError(
                tr("`clock_mhz` is a number from 1 to 100000, not {clock_mhz!r}.", clock_mhz=clock_mhz)
            )
        chip = replace(chip, clock_mhz=round(float(clock_mhz)))
    if cores is not None:
        if not isinstance(cores, Integral) or not 1 <= int(cores) <= 65535:
            raise ArgumentError(tr("`cores` is a whole number from 1 to 65535, not {cores!r}.", cores=cores))
        chip = replace(chip, cube_cores=int(cores), vector_cores=int(cores))
    return chip


@dataclass(frozen=True, eq=False)
class Run:
    """A launch as the model sees it."""

    kernel: str
    chip: Chip
    blocks: int
    layout: CoreLayout
    buffers: tuple[Buffer, ...]
    trace: Trace
    finished: bool

    @property
    def cores(self) -> int:
        return self.blocks * self.layout.per_block

    @property
    def resident_blocks(self) -> int:
        """How many blocks run at once. The others follow in waves of this size."""
        return self.chip.cube_cores if self.layout.cubes_per_block else self.chip.vector_cores

    @cached_property
    def core(self) -> Array:
        return self.trace.events["core"].astype(np.intp)

    @cached_property
    def pipe(self) -> Array:
        return np.ascontiguousarray(self.trace.events["pipe"])

    @cached_property
    def kind(self) -> Array:
        return np.ascontiguousarray(self.trace.events["kind"])

    @cached_property
    def site(self) -> Array:
        return np.ascontiguousarray(self.trace.events["site"])

    @cached_property
    def wave(self) -> Array:
        """For each core."""
        return np.arange(self.cores) // (self.layout.per_block * self.resident_blocks)

    @cached_property
    def scale(self) -> Array:
        """For each core, its events over those that the trace kept."""
        kept = np.bincount(self.core, minlength=self.cores)
        if by_core := self.trace.lost_by_core:
            return 1 + np.pad(np.array(by_core, float), (0, self.cores - len(by_core))) / np.maximum(kept, 1)
        # Otherwise, the capped cores share the lost ones equally.
        capped = kept >= min(MOST_EVENTS // self.cores, kept.max(initial=0))
        lost = self.trace.total_events - len(self.trace.events)
        return np.where(capped, 1 + lost / max(kept[capped].sum(), 1), 1.0)

    def by_core(self, chosen: Array) -> Array:
        """The indices of the events that a mask chooses, core by core, each in its program order."""
        indices = np.flatnonzero(chosen)
        return indices[np.argsort(self.core[indices], kind="stable")]

    def buffer_at(self, addresses: Array) -> Array:
        """The index in `buffers` of the one that each address is in; -1 if it is below them all."""
        starts = np.array([buffer.address for buffer in self.buffers], np.uint64)
        order = np.argsort(starts)
        return np.append(order, -1)[np.searchsorted(starts[order], addresses, "right") - 1]

    def nanoseconds(self, cycles: Any) -> Any:
        return cycles * 1000 / self.chip.clock_mhz


def ceil_div(numerator: Any, denominator: Any) -> Any:
    return -(-numerator // denominator)

"""Which allocations earlier launches have left in the L2 cache. Only the timing model cares."""

from dataclasses import replace

import numpy as np

from ascendlab.emulator.runtime.core import Emulator
from ascendlab.emulator.runtime.memory import Allocation
from ascendlab.trace.events import MEMORIES, Flags, Kind
from ascendlab.trace.launch import Launch


def _bytes_through_l2(launch: Launch) -> list[int]:
    """For each buffer, about how much of it the launch leaves in L2."""
    events, buffers = launch.trace.events, launch.buffers
    sizes = [buffer.size for buffer in buffers]
    if not len(events) or (
        sum(sizes) <= launch.chip.l2_bytes and not (events["flags"] & Flags.BYPASSES_L2).any()
    ):
        return sizes
    events = events[(events["kind"] == Kind.WORK) & (events["flags"] & Flags.BYPASSES_L2 == 0)]
    rows, slots = np.nonzero(events["memories"] == MEMORIES.index("GM"))
    address = events["ranges"]["address"][rows, slots]
    moved = events["count"][rows] * (
        events["size"][rows] * (launch.trace.total_events / len(launch.trace.events))
    )
    return [
        min(
            int(moved[(address >= buffer.address) & (address < buffer.address + buffer.size)].sum()),
            buffer.size,
        )
        for buffer in buffers
    ]


class Residency:
    """Whole allocations, least recently used first: `emulator.part(Residency)`."""

    def __init__(self, emulator: Emulator) -> None:
        self._memory, self._capacity = emulator.memory, emulator.chip.l2_bytes
        self._held: dict[Allocation, int] = {}

    def forget(self, address: int) -> None:
        """The host has written there, which goes straight to memory."""
        if self._held and (allocation := self._memory.find(address)):
            self._held.pop(allocation, None)

    def note(self, launch: Launch) -> Launch:
        """The same record with its warm buffers marked. What it used is warm from now on, if it all fits."""
        allocations = [self._memory.find(buffer.address) for buffer in launch.buffers]
        used = _bytes_through_l2(launch)
        fits = sum(used) <= self._capacity
        buffers = [
            replace(buffer, in_l2=fits and allocation in self._held)
            for buffer, allocation in zip(launch.buffers, allocations, strict=True)
        ]
        held = {
            each: size
            for each, size in self._held.items()
            if fits and not each.freed and each not in allocations
        }
        held |= {each: size for each, size in zip(allocations, used, strict=True) if each and size and fits}
        excess = sum(held.values()) - self._capacity
        while excess > 0:
            excess -= held.pop(next(iter(held)))
        self._held = held
        return replace(launch, buffers=tuple(buffers))

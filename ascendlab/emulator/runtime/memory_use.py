"""Which bytes of a program's allocations its tasks have used, for `mssanitizer --check-unused-memory`."""

from collections.abc import Iterable, Iterator

import numpy as np

from ascendlab.emulator.runtime.memory import Allocation, DeviceMemory
from ascendlab.trace.events import MEMORIES, Kind
from ascendlab.trace.launch import Launch

Span = tuple[int, int]


def merged(spans: Iterable[Span]) -> list[Span]:
    result: list[Span] = []
    for start, end in sorted(spans):
        if result and start <= result[-1][1]:
            result[-1] = (result[-1][0], max(end, result[-1][1]))
        else:
            result.append((start, end))
    return result


def _spans(launch: Launch) -> list[Span]:
    """Where the trace cannot tell, a whole buffer counts as used; so do the gaps in a strided copy."""
    events = launch.trace.events[launch.trace.events["kind"] == Kind.WORK]
    ranges = events["ranges"][events["memories"] == MEMORIES.index("GM")]
    unseen = [one for one in launch.buffers if not one.type or launch.trace.partial or not launch.finished]
    pairs = np.unique(np.column_stack([ranges["address"], ranges["address"] + ranges["extent"]]), axis=0)
    return merged([*map(tuple, pairs.tolist()), *((one.address, one.address + one.size) for one in unseen)])


def used_parts(
    memory: DeviceMemory, launch: Launch | None, tensors: Iterable[int]
) -> Iterator[tuple[Allocation, list[Span]]]:
    """Each live allocation of the program's, with the offsets that one task used. `tensors` are its addresses."""
    spans = _spans(launch) if launch else []
    whole = set() if launch else set(map(memory.find, tensors))
    for block in memory.allocations():
        if block.kind == "device" and block.site and not block.freed:
            parts = [
                (max(start - block.address, 0), min(end - block.address, block.size)) for start, end in spans
            ]
            yield (
                block,
                [(0, block.size)] if block in whole else [part for part in parts if part[0] < part[1]],
            )

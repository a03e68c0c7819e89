"""The buffers in one core's own memories, and what became of each, as its events tell it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ascendlab.language import tr, translatable
from ascendlab.spec.instructions import OPCODES
from ascendlab.trace.events import MEMORIES, Kind
from ascendlab.trace.launch import Launch
from ascendlab.viz import spans
from ascendlab.viz.reading import FUNCTION, GM, NOWHERE, ONLY_ACCESSES
from ascendlab.viz.spans import Array

STATES = {
    OPCODES["AllocTensor"]: translatable("allocated"),
    OPCODES["EnQue"]: translatable("in queue"),
    OPCODES["DeQue"]: translatable("taken out"),
    OPCODES["FreeTensor"]: translatable("free"),
}
_MOST_BUFFERS = 128


@dataclass(frozen=True, eq=False)
class LocalBuffer:
    events: Array
    """All of the core's."""
    owner: str
    """Its queue or TBuf, or for a static tensor, a name for itself."""
    group: tuple[int, int]
    """The same for all the buffers of one owner."""
    memory: int
    address: int
    size: int
    made: Array
    """The events that set it up; none for a static tensor."""

    def _inside(self, slots: slice) -> Array:
        address = self.events["ranges"]["address"][:, slots]
        inside = (self.events["memories"][:, slots] == self.memory) & (address >= self.address)
        return np.asarray((inside & (address < self.address + self.size)).any(axis=1))

    @cached_property
    def writes(self) -> Array:
        return np.flatnonzero(self._inside(slice(0, 1)) & (self.events["kind"] == Kind.WORK))

    @cached_property
    def calls(self) -> Array:
        """The events of its queue's calls."""
        mine = self._inside(slice(0, 1)) & (self.events["kind"] != Kind.WORK)
        mine &= self.events["size"] == self.group[0]
        mine[self.made] = False
        return np.flatnonzero(mine)

    def overlaps(self, other: "LocalBuffer") -> bool:
        return self.memory == other.memory and -self.size < self.address - other.address < other.size


def latest(indices: Array, event: int) -> int:
    """The last of them that is not after `event`, or -1."""
    at = np.searchsorted(indices, event, "right")
    return int(indices[at - 1]) if at else -1


def setups(events: Array) -> Array:
    """Which of the events are `InitBuffer`'s: one for each buffer."""
    return np.flatnonzero((events["opcode"] == OPCODES["InitBuffer"]) & (events["memories"][:, 0] != NOWHERE))


def find(launch: Launch, events: Array) -> list[LocalBuffer]:
    """Those of `InitBuffer`, then the other stretches that instructions use."""
    sites, made = launch.trace.sites, setups(events)
    ranges = events["ranges"][made, 0]
    columns = (events["size"][made], events["site"][made], events["memories"][made, 0])
    keys = np.stack([*columns, ranges["address"], ranges["extent"]], axis=1).astype(np.int64)
    distinct, which = np.unique(keys, axis=0, return_inverse=True)
    buffers = [
        LocalBuffer(
            events,
            sites[site].subject or tr("queue {queue}", queue=queue),
            (queue, site),
            memory,
            address,
            size,
            made[which.ravel() == number],
        )
        for number, (queue, site, memory, address, size) in enumerate(distinct[:_MOST_BUFFERS].tolist())
    ]
    used = (
        (events["kind"] == Kind.WORK)[:, None] & (events["memories"] != GM) & (events["memories"] != NOWHERE)
    )
    targets = events["ranges"]["address"][:, 0]
    names_target = used[:, 0] & ~np.isin(events["opcode"], (FUNCTION, *ONLY_ACCESSES))
    for memory in np.unique(events["memories"][used]).tolist():
        operands = events["ranges"][used & (events["memories"] == memory)]
        starts = operands["address"].astype(np.int64)
        loose, ends = np.ones(len(starts), bool), starts + operands["extent"]
        for buffer in buffers:
            if buffer.memory == memory:
                loose &= (starts < buffer.address) | (starts >= buffer.address + buffer.size)
        # Tensors that merely touch stay apart, unless they are too many to be tensors.
        found = spans.merged(starts[loose], ends[loose], -1)
        if len(found[0]) > 16:
            found = spans.merged(*found, 31)
        for start, end in zip(*(side[:_MOST_BUFFERS].tolist() for side in found), strict=True):
            writers = events["site"][names_target & (events["memories"][:, 0] == memory) & (targets == start)]
            name = sites[writers[0]].subject if len(writers) else ""
            name, group = (
                name.partition("[")[0]
                or tr("{memory} at {address:,}", memory=MEMORIES[memory], address=start),
                (-1 - memory, start),
            )
            buffers.append(LocalBuffer(events, name, group, memory, start, end - start, made[:0]))
    return buffers


def live(buffers: list[LocalBuffer], event: int) -> list[LocalBuffer]:
    """Those that are set up by then, and whose memory has not been given to another since."""
    ages = {buffer: latest(buffer.made, event) for buffer in buffers}
    born = [buffer for buffer in buffers if ages[buffer] >= 0 or not len(buffer.made)]
    return [b for b in born if not any(ages[other] > ages[b] and other.overlaps(b) for other in born)]

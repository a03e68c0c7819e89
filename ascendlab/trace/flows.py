"""Where each value of a launch came from. The AI Core records this only when it replays a launch.

`python -m tools.tables` writes the C++ layouts from these. Addresses are those of the launch's process, so that
one number names a byte of any memory of any core.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ascendlab.spec.core import ELEMENT_TYPES, MEMORIES

Addresses = NDArray[np.int64]

GM, NO_MEMORY = MEMORIES.index("GM"), MEMORIES.index("")
"""The second stands for the scalar unit's registers, and for the emulator's own scratch space."""
_FIRST_WINDOW = 64


class Way(IntEnum):
    """How a write follows from its sources."""

    MOVED = 0
    REORDERED = 1
    """Moved by an instruction that reads all of its sources before it writes."""
    COMPUTED = 2
    SUMMARISED = 3
    """The instruction tells only which operands it read, so an element may depend on fewer of their elements."""
    SCALAR = 4
    """By plain C++. Its sources are what the scalar unit had read since it last handed a value on."""
    SCALAR_EXCEPTION = 5
    """The same, where that code overflowed, divided by zero or made a NaN."""


WRITE = np.dtype(
    [
        ("address", "i8"),
        ("value", "i8"),
        ("bytes", "u4"),
        ("offset", "u4"),
        ("into", "u4"),
        ("core", "u4"),
        ("event", "u4"),
        ("first_write", "u4"),
        ("first_source", "u4"),
        ("sources", "u4"),
        ("site", "u2"),
        ("opcode", "u2"),
        ("type", "u1"),
        ("memory", "u1"),
        ("way", "u1"),
        ("argument", "i1"),
    ]
)
"""Adjacent elements that an instruction wrote. `value` is where their bytes are kept, `offset` where they are in
a core's memory, and `into` how far into the call's `argument` (-128 for none). `event` counts the core's events, and
`first_write` is the instruction's first."""

SOURCE = np.dtype(
    [
        ("address", "i8"),
        ("count", "u4"),
        ("lane_pitch", "u4"),
        ("group", "u4"),
        ("group_pitch", "u4"),
        ("run", "u4"),
        ("run_pitch", "u4"),
        ("type", "u1"),
        ("memory", "u1"),
        ("operand", "u1"),
        ("unused", "u1", 5),
    ]
)
"""Element i of a write comes from `count` elements, which start at
`address + i // group * group_pitch + i % group * lane_pitch` and lie in runs of `run`, `run_pitch` bytes apart.
Sources with one `operand` are parts of the same operand."""


def element_bytes(type_: int) -> int:
    return max(1, ELEMENT_TYPES[type_].bits // 8)


@dataclass(frozen=True)
class Read:
    """Elements of one operand, as they were before the write with the number `before`."""

    addresses: Addresses
    type: int
    memory: int
    core: int
    before: int
    first_write: int
    """Of the instruction that read them."""

    def only(self, index: int) -> "Read":
        return Read(
            self.addresses[index : index + 1],
            self.type,
            self.memory,
            self.core,
            self.before,
            self.first_write,
        )


@dataclass(frozen=True, eq=False)
class Flows:
    writes: NDArray[Any]
    sources: NDArray[Any]
    values: NDArray[np.uint8]
    is_whole: bool
    """False if the launch was too long, and this is only a stretch of it."""
    cores_per_block: int

    @classmethod
    def parse(cls, data: NDArray[np.uint8]) -> "Flows":
        """A word with `is_whole` and `cores_per_block`, and then parts that each begin with their three lengths."""
        tables: tuple[list[NDArray[Any]], ...] = ([], [], [])
        at = 8
        while at < len(data):
            earlier = [sum(map(len, table)) for table in tables]
            lengths, at = data[at : at + 24].view(np.uint64).tolist(), at + 24
            for table, length, dtype in zip(tables, lengths, (WRITE, SOURCE, np.dtype("u1")), strict=True):
                table.append(data[at : (at := at + length * dtype.itemsize)].view(dtype))
            for field, shift in zip(("first_write", "first_source", "value"), earlier, strict=True):
                tables[0][-1][field] += shift
        writes, sources, values = map(np.concatenate, tables)
        return cls(writes, sources, values, bool(data[0]), int(data[1]))

    @cached_property
    def _spans(self) -> Sequence[tuple[Addresses, Addresses, Addresses]]:
        """The number, start and end of each write: outside GM, and in it."""
        starts, in_gm = self.writes["address"], self.writes["memory"] == GM
        parts = (np.flatnonzero(~in_gm), np.flatnonzero(in_gm))
        return [(part, starts[part], starts[part] + self.writes["bytes"][part]) for part in parts]

    @cached_property
    def _written_in_gm(self) -> tuple[Addresses, Addresses]:
        """The starts in order, and the furthest end so far. Inputs are then told without a search."""
        _, starts, ends = self._spans[True]
        order = np.argsort(starts)
        return starts[order], np.r_[0, np.maximum.accumulate(ends[order])]

    def writers(self, read: Read) -> Iterator[tuple[int, Addresses]]:
        """Each write that was the last to reach some of these addresses, with those. -1 takes the rest."""
        left, (numbers, starts, ends) = np.unique(read.addresses), self._spans[read.memory == GM]
        end, window = int(np.searchsorted(numbers, read.before)), _FIRST_WINDOW
        if read.memory == GM:
            firsts, reaches = self._written_in_gm
            end *= bool((reaches[np.searchsorted(firsts, left, "right")] > left).any())
        while end and len(left):
            begin = max(0, end - window)
            lows, highs = (np.searchsorted(left, edges[begin:end]) for edges in (starts, ends))
            for at in (begin + np.flatnonzero(lows < highs))[::-1].tolist():
                write = self.writes[numbers[at]]
                if write["way"] == Way.SUMMARISED and numbers[at] >= read.first_write:
                    continue
                inside = (left >= starts[at]) & (left < ends[at])
                if inside.any():
                    # What an earlier block left in a core's memory is not there for the next one.
                    is_other_block = (
                        write["core"] // self.cores_per_block != read.core // self.cores_per_block
                    )
                    is_stale = read.memory not in (GM, NO_MEMORY) and is_other_block
                    yield -1 if is_stale else int(numbers[at]), left[inside]
                    if not len(left := left[~inside]):
                        return
            end, window = begin, 4 * window
        yield -1, left

    def reads(self, number: int, addresses: Addresses) -> list[Read]:
        """What these elements of a write came from, operand by operand."""
        write = self.writes[number]
        lanes, within = np.divmod(addresses - write["address"], element_bytes(write["type"]))
        operands: dict[tuple[int, int, int], list[Addresses]] = {}
        for row in self.sources[write["first_source"] :][: write["sources"]].tolist():
            address, count, lane_pitch, group, group_pitch, run, run_pitch, type_, memory, operand, _ = row
            starts = address + lanes // group * group_pitch + lanes % group * lane_pitch
            starts = starts + within if write["way"] <= Way.REORDERED else np.unique(starts)
            steps = np.arange(count) // run * run_pitch + np.arange(count) % run * element_bytes(type_)
            operands.setdefault((operand, type_, memory), []).append(np.add.outer(starts, steps).ravel())
        before = int(write["first_write"]) if write["way"] == Way.REORDERED else number
        return [
            Read(np.concatenate(parts), type_, memory, int(write["core"]), before, int(write["first_write"]))
            for (_, type_, memory), parts in operands.items()
        ]

    def bytes_at(self, number: int, address: int, size: int) -> bytes:
        """As a write left them. Fewer, if it ends sooner."""
        write = self.writes[number]
        start = int(write["value"])
        return self.values[start : start + write["bytes"]][address - write["address"] :][:size].tobytes()

"""Conflicts among the banks of UB, which lie side by side, 32 bytes wide, and come round every 512 bytes."""

from collections import Counter
from collections.abc import Callable
from functools import lru_cache

import numpy as np

from ascendlab.trace.timing.workload import UB, Array, ceil_div

_BLOCK, _GROUPS, _BANK_SPAN, _BLOCKS_PER_REPEAT = 32, 16, 1 << 16, 8
_PAIRS = 8
_READ_WRITE_STALL = 0.75
"""Cycles added to a repeat whose reads meet, in one bank, the writes of the repeat before."""

Pattern = tuple[int, int, int, int]
"""An operand's start, block stride, repeat stride and blocks in a repeat, all in blocks."""
Banks = Callable[[Pattern, Pattern, Pattern], tuple[float, float]]
"""From the operand written and the two read: the cycles of a repeat, and the least that any addresses allow."""


def _banks(pattern: Pattern, repeat: int) -> list[tuple[int, int]]:
    """The (group, bank) of each distinct block of one repeat."""
    start, block_stride, repeat_stride, blocks = pattern
    first, bank = start + repeat * repeat_stride, start * _BLOCK // _BANK_SPAN
    return [(block % _GROUPS, bank) for block in {first + i * block_stride for i in range(blocks)}]


def _deepest(banks: list[tuple[int, int]]) -> int:
    return max(Counter(group for group, _ in banks).values(), default=1)


@lru_cache(maxsize=4096)
def sixteen_groups(written: Pattern, first: Pattern, second: Pattern) -> tuple[float, float]:
    """Each group has a new bank every 64 KiB. It serves one read and one write in a cycle, in different banks."""
    total = 0.0
    for repeat in range(1, _GROUPS + 1):  # Every pattern of groups has come round by then.
        reads, writes = _banks(first, repeat) + _banks(second, repeat), _banks(written, repeat - 1)
        stall = 0 if set(reads).isdisjoint(writes) else _READ_WRITE_STALL
        total += max(_deepest(reads), _deepest(writes), 1 + stall)
    return total / _GROUPS, 1


@lru_cache(maxsize=4096)
def eight_pairs(written: Pattern, first: Pattern, second: Pattern) -> tuple[float, float]:
    """Banks 8 apart are a pair. In a cycle it serves a read in each bank, or one read and one write."""
    total = 0
    for repeat in range(_GROUPS):
        reads, writes = _banks(first, repeat) + _banks(second, repeat), _banks(written, repeat)
        by_pair = [Counter(bank % _PAIRS for bank, _ in used) for used in (writes, reads + writes)]
        total += max(
            [_deepest(reads), *by_pair[0].values(), *(ceil_div(uses, 2) for uses in by_pair[1].values())]
        )
    return total / _GROUPS, max(ceil_div(written[3] + first[3] + second[3], 2 * _PAIRS), 1)


def cycles_per_repeat(events: Array, banks: Banks) -> Array:
    """How long UB takes to feed one repeat of each of these vector instructions, and how long without a conflict."""
    ranges, repeats = events["ranges"], np.maximum(events["count"].astype(np.int64), 1)[:, None]
    start = (ranges["address"] // _BLOCK).astype(np.int64)
    extent, stride = ceil_div(ranges["extent"].astype(np.int64), _BLOCK), ranges["pitch"] // _BLOCK

    # The trace holds no repeat stride, but the extent gives it away.
    dense = (stride == 1) & (extent <= repeats * _BLOCKS_PER_REPEAT)
    blocks = np.where(
        dense, 1 << np.ceil(np.log2(np.maximum(extent / repeats, 1))).astype(int), _BLOCKS_PER_REPEAT
    )
    beyond_first = np.maximum(extent - 1 - (_BLOCKS_PER_REPEAT - 1) * stride.astype(np.int64), 0)
    repeat_stride = np.where(dense, blocks, ceil_div(beyond_first, np.maximum(repeats - 1, 1)))
    blocks[events["memories"] != UB] = 0
    blocks[start[:, 1] == start[:, 2], 2] *= events["memories"][start[:, 1] == start[:, 2], 1] != UB

    # Only what decides the banks is kept, so that a whole kernel has a handful of different patterns.
    bank = np.minimum(start * _BLOCK // _BANK_SPAN, 3)
    stride = np.where(stride == 0, 0, (stride - 1) % _GROUPS + 1)
    packed = (start % _GROUPS) << 15 | bank << 13 | stride << 8 | (repeat_stride % _GROUPS) << 4 | blocks
    keys, which = np.unique(packed[:, 0] << 40 | packed[:, 1] << 20 | packed[:, 2], return_inverse=True)
    return np.array([banks(*(_unpack(key >> shift) for shift in (40, 20, 0))) for key in keys.tolist()])[
        which
    ].T


def _unpack(key: int) -> Pattern:
    start = (key >> 15 & 15) + (key >> 13 & 3) * _BANK_SPAN // _BLOCK
    return start, key >> 8 & 31, key >> 4 & 15, key & 15

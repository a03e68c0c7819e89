"""The stream of events that the AI Core emits. `python -m tools.tables` writes its C++ layout from this one.

Each core's events are in its program order, which is the order in which its scalar unit issues them.
Every signal comes before the waits for it.
"""

from dataclasses import dataclass
from enum import IntEnum, IntFlag
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ascendlab.spec.core import MEMORIES as MEMORIES
from ascendlab.spec.core import PIPES
from ascendlab.spec.core import TYPES as TYPES

__all__ = ["PIPES", "Kind"]

MOST_EVENTS = 1 << 21
"""The cap on a launch's trace, shared equally among its cores. Checks go on past it."""


class Kind(IntEnum):
    WORK = 0
    """An instruction. For a copy, `count` is its bursts and `size` the bytes in each. For a vector instruction,
    `count` is its repeats, `size` its elements and `type` its widest type. A scalar access has `size` bytes,
    plain C++ has `count` operations, and the Matmul API's own code has `count` stages.

    The cube unit's loads and stores are copies: a burst is a fractal for `LoadData`, a source row for an ND-to-NZ
    copy, and an output row (for NZ output, a column group) for `Fixpipe`. For `Mmad`, on pipe M, `type` is the
    inputs', `count` the products of one fractal by another, `size` is m * n * k, and the pitches of its three
    ranges (C, A, B) hold m, k and n.

    A call of a `__simd_vf__` function is one event. `count` is its instructions and `size` the elements that it
    stores. Its pitches hold the cycles of one arithmetic slot, those of one port of UB, and its barriers. Buffers that
    do not fit in its ranges follow in events that take no time."""
    SIGNAL = 1
    """A flag that fires when `pipe` has finished its earlier work. `count` is its token."""
    WAIT = 2
    """`pipe` waits for every signal with the token `count`. A wait on S holds up all that follows it."""
    MARK = 3
    """A call that takes no time, such as `InitBuffer`."""


class Flags(IntFlag):
    BYPASSES_L2 = 1
    ATOMIC = 2
    AUTOMATIC = 4
    """Synchronisation that the vendor's compiler inserts."""
    HF32 = 8
    """An `Mmad` whose float inputs are rounded to HF32."""
    REFORMATS = 16
    """A copy that converts between rows and fractals, or that transposes."""
    CACHED = 32
    """A scalar access to a line of GM that the core's data cache held."""
    UNIT_FLAG = 64
    """A wait between `Mmad` and `Fixpipe` that passes a tile fractal by fractal, so that the two overlap."""


RANGE = np.dtype([("address", "u8"), ("extent", "u4"), ("pitch", "u4")])
"""`extent` reaches to the last byte used. `pitch` is from burst to burst, or for a vector, from block to block."""

EVENT = np.dtype(
    [
        ("core", "u4"),
        ("site", "u2"),
        ("pipe", "u1"),
        ("kind", "u1"),
        ("type", "u1"),
        ("flags", "u1"),
        ("memories", "u1", 3),
        ("operations", "u1"),
        ("opcode", "u2"),
        ("count", "u4"),
        ("size", "u4"),
        ("ranges", RANGE, 3),
    ]
)
"""`opcode` indexes `spec.instructions.INSTRUCTIONS`; a wait that an instruction causes has its opcode too.
`memories` and `ranges` hold the destination, then up to two sources. A routine on rows that has no second source
gives its rows as that range's pitch, and the accesses of threads give the size of one as its address.
`operations` is the plain C++ since the core's last event, unless that is
long enough to be an event itself.

The events of `InitBuffer` and of a queue's calls give the buffer in the first range, and in `size` the number
of its queue or TBuf, counted in the order of the `InitBuffer` calls.
"""


@dataclass(frozen=True)
class CallSite:
    """A call in the kernel's source. An event's `site` indexes these; the first stands for no call."""

    name: str
    file: str
    line: int
    subject: str = ""
    """The queue or tensor that it acts on, in the learner's words."""


@dataclass(frozen=True, eq=False)
class Trace:
    events: NDArray[Any]
    sites: tuple[CallSite, ...]
    total_events: int
    """How many there were, counting those past the cap."""
    lost_by_core: tuple[int, ...] = ()
    """Those past the cap, as far as the last core that has any. Version 1 of a saved launch does not say."""

    @property
    def partial(self) -> bool:
        return self.total_events > len(self.events)

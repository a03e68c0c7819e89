"""Sets of half-open intervals, each held as an array of starts and an array of ends."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ascendlab.language import tr

Array = NDArray[Any]
Spans = tuple[Array, Array]


def merged(starts: Array, ends: Array, closer_than: float = 0) -> Spans:
    """Their union, in order. Gaps up to `closer_than` are closed too."""
    if not len(starts):
        return starts, ends
    order = np.argsort(starts, kind="stable")
    starts, reach = starts[order], np.maximum.accumulate(ends[order])
    breaks = starts[1:] > reach[:-1] + closer_than
    return starts[np.r_[True, breaks]], reach[np.r_[breaks, True]]


def covered(starts: Array, ends: Array, times: int) -> Spans:
    """Where at least `times` of them lie on top of each other."""
    starts, ends = np.sort(starts)[times - 1 :], np.sort(ends)[: max(0, len(ends) - times + 1)]
    return merged(starts[starts < ends], ends[starts < ends])


def clipped(starts: Array, ends: Array, low: float, high: float) -> Spans:
    inside = (ends > low) & (starts < high)
    return np.maximum(starts[inside], low), np.minimum(ends[inside], high)


def gaps(starts: Array, ends: Array, low: float, high: float) -> Spans:
    starts, ends = merged(*clipped(starts, ends, low, high))
    starts, ends = np.r_[low, ends], np.r_[starts, high]
    return starts[starts < ends], ends[starts < ends]


def runs(mask: Array) -> Spans:
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False))
    return edges[::2], edges[1::2]


def total(starts: Array, ends: Array) -> int:
    return int((ends - starts).sum())


def as_slices(starts: Array, ends: Array, most: int = 3) -> str:
    shown = ", ".join(f"[{start}:{end}]" for start, end in zip(starts[:most], ends[:most], strict=True))
    return (
        tr("{shown} and {more:,} more", shown=shown, more=len(starts) - most) if len(starts) > most else shown
    )

"""What an exercise's reference.py builds its cases from."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from ascendlab.spec.dtypes import Array

# A share that is rounded down before it is aligned loses the tail of a length just past a round one.
_RAGGED = (
    (1, 1),
    (7, 1),
    (5, 8),
    (33, 2),
    (128, 1),
    (129, 1),
    (129, 8),
    (1000, 3),
    (1537, 48),
    (4099, 8),
    (70_001, 1),
)


@dataclass(frozen=True)
class Output:
    """Stands among a case's arguments for an array that the answer computes."""

    dtype: DTypeLike | None = None
    """By default that of the first input."""
    _: KW_ONLY
    tolerance: float | None = None
    """Relative. With 0, the reference gets its inputs in their own dtypes, and not in float64."""
    floor: float | None = None
    """Below this size an error counts absolutely. By default the median size of the right values."""
    zeroed: bool = False


@dataclass(frozen=True)
class Case:
    """One call of an answer: its arguments by name, in the order of its parameters."""

    arguments: Mapping[str, Any]
    _: KW_ONLY
    blocks: int = 1
    threads: int = 0
    """Of each block, for a SIMT kernel."""
    budget_us: float | None = None
    """The most that a kernel's estimated time may be."""
    fills_chip: bool = False
    """At least half of the vector cores must have work, with no more blocks than cores."""
    calls: int | None = None
    """How often host code must call each function in the exercise's `uses`."""


def sample(
    rng: np.random.Generator,
    shape: int | Sequence[int],
    dtype: DTypeLike = "float32",
    low: float = -4,
    high: float = 4,
    edges: Sequence[float] = (0,),
) -> Array:
    """Uniform values, with `edges` at random places once there are enough elements to hold them."""
    values = rng.uniform(low, high, shape)
    if values.size >= 4 * len(edges):
        values.reshape(-1)[rng.choice(values.size, len(edges), replace=False)] = edges
    return values.astype(dtype)


def elementwise(
    rng: np.random.Generator,
    inputs: str,
    dtype: DTypeLike = "float32",
    *,
    sizes: Sequence[tuple[int, int]] | None = None,
    span: tuple[float, float] = (-4, 4),
    edges: Sequence[float] = (0,),
    floor: float | None = None,
    budget: tuple[int, int, float] | None = None,
) -> Iterator[Case]:
    """Cases for a kernel that takes `inputs`, such as "x y", and then its output and a length.

    Each of `sizes` is a length and a number of blocks; by default they are ragged. `budget` adds a last size, with
    the most µs that it may take. The inputs meet in every combination of `edges`.
    """
    names = inputs.replace(",", " ").split()
    corners = np.array(list(itertools.product(edges, repeat=len(names)))).reshape(-1, len(names))
    for length, blocks, budget_us in (*((*size, None) for size in sizes or _RAGGED), *filter(None, [budget])):
        values = rng.uniform(*span, (length, len(names)))
        if length >= 4 * (len(corners) + len(edges) * len(names)):
            for column in values.T:
                column[rng.choice(length, len(edges), replace=False)] = edges
            values[rng.choice(length, len(corners), replace=False)] = corners
        arrays = {name: column.astype(dtype) for name, column in zip(names, values.T, strict=True)}
        output = {"z" if "z" not in arrays else "out": Output(floor=floor)}
        yield Case({**arrays, **output, "length": length}, blocks=blocks, budget_us=budget_us)

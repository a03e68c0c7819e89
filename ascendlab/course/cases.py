"""What an exercise's reference.py builds its cases from."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from ascendlab.spec.dtypes import Array

_RAGGED = ((1, 1), (7, 1), (128, 1), (129, 1), (5, 8), (1000, 3), (4099, 8), (70_001, 1))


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
    budget_us: float | None = None,
) -> Iterator[Case]:
    """Cases for a kernel that takes `inputs`, such as "x y", and then its output and a length.

    Each of `sizes` is a length and a number of blocks; by default they are ragged. A budget is for the last.
    """
    sizes = sizes or _RAGGED
    for number, (length, blocks) in enumerate(sizes, 1):
        arrays = {name: sample(rng, length, dtype, *span, edges) for name in inputs.replace(",", " ").split()}
        yield Case(
            {**arrays, "z" if "z" not in arrays else "out": Output(floor=floor), "length": length},
            blocks=blocks,
            budget_us=budget_us if number == len(sizes) else None,
        )

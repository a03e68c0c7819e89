"""Test data that lets no wrong answer through by luck."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import DTypeLike

from ascendlab.spec.dtypes import Array


def sample(
    rng: np.random.Generator,
    shape: int | Sequence[int],
    dtype: DTypeLike = np.float32,
    low: float = -4,
    high: float = 4,
    edges: Sequence[float] = (0,),
) -> Array:
    """Uniform values, with `edges` at random places once there are enough elements to hold them."""
    values = rng.uniform(low, high, shape)
    if values.size >= 4 * len(edges):
        values.reshape(-1)[rng.choice(values.size, len(edges), replace=False)] = edges
    return values.astype(dtype)


def wide(array: Array) -> Array:
    """For computing a reference."""
    return array.astype(np.float64)

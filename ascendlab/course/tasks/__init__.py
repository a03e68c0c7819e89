"""The ways in which an answer is run: each is a `Task`."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Case:
    label: str
    """Completes "The smallest failing case is ...", such as "100 elements on 8 cores"."""
    arguments: Sequence[Any]
    """For a kernel, an `Expected` stands for an output."""
    result: Any = None
    """For a function or a program: an `Expected`, or a function that is given the result and returns what is
    wrong with it as a sentence, or else ""."""
    blocks: int = 1
    budget_us: float | None = None
    """The most that a kernel's estimated time may be."""


Cases = Callable[[np.random.Generator], Iterable[Case]]
"""Yields them from the smallest to the largest."""

"""Finds the input elements from which the reference computes one element of an output."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ascendlab.language import listed, tr
from ascendlab.spec.dtypes import Array
from ascendlab.verifying.expected import widened
from ascendlab.verifying.reference import Answers, Key, is_inexact

_MOST_SHOWN = 8
_MOST_CALLS = 400
_MOST_WORK = 1 << 26
"""In elements that the reference is given."""


class _TooMany(Exception):
    pass


class _Search:
    """Spoils ever smaller parts of an input, for as long as that changes the element."""

    def __init__(self, answers: Answers, key: Key, index: int) -> None:
        self._answers, self._key, self._index, self._calls, self._work = answers, key, index, 0, 0
        self._right = widened(answers.exact[key]).flat[index]

    def _matters(self, name: str, start: int, end: int) -> bool:
        values: Array = self._answers.inputs[name]
        self._calls, self._work = self._calls + 1, self._work + values.size
        if self._calls > _MOST_CALLS or self._work > _MOST_WORK:
            raise _TooMany
        spoilt = np.array(widened(values) if is_inexact(values) else values, order="C")
        part = spoilt.reshape(-1)[start:end]
        part[:] = np.nan if is_inexact(values) else ~part
        if (got := self._answers.with_input(name, spoilt).get(self._key)) is None:
            raise _TooMany  # The reference does not take such values, so nothing is known.
        return not np.array_equal(got[self._index], self._right, equal_nan=True)

    def within(self, name: str, start: int, end: int) -> Iterator[int]:
        if end > start and self._matters(name, start, end):
            if end - start == 1:
                yield start
            else:
                yield from self.within(name, start, (start + end) // 2)
                yield from self.within(name, (start + end) // 2, end)


def _shown(name: str, values: Array, index: int) -> str:
    place = ", ".join(map(str, np.unravel_index(index, values.shape)))
    value: Any = widened(values).flat[index] if is_inexact(values) else values.flat[index]
    text = f"{value:.{4 if values.itemsize == 2 else 5}g}" if is_inexact(values) else str(value)
    return f"`{name}[{place}]` = {text}" if place else f"`{name}` = {text}"


def inputs_of_element(answers: Answers, key: Key, index: int) -> str:
    """A sentence with their values; empty if they are too many to read."""
    search, found = _Search(answers, key, index), []
    try:
        for name, values in answers.inputs.items():
            if not isinstance(values, np.ndarray):
                return ""
            for source in search.within(name, 0, values.size):
                found.append(_shown(name, values, source))
                if len(found) > _MOST_SHOWN:
                    return ""
    except _TooMany:
        return ""
    return tr("The right value comes from {inputs}.", inputs=listed(found)) if found else ""

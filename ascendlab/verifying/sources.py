"""Finds the input elements from which the reference computes one element of an output."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from ascendlab.language import listed, tr
from ascendlab.spec.dtypes import Array
from ascendlab.verifying.expected import widened
from ascendlab.verifying.reference import Answers, Key, is_inexact

_MOST_SHOWN = 8
_MOST_CALLS = 400
_MOST_WORK = 1 << 26
"""In elements that the reference is given."""


class _Source(NamedTuple):
    name: str
    position: int | None
    """In a list of arrays."""
    values: Array


class _TooMany(Exception):
    pass


class _Search:
    """Spoils ever smaller parts of an input, for as long as that changes the element."""

    def __init__(self, answers: Answers, key: Key, index: int) -> None:
        self._answers, self._key, self._index, self._calls, self._work = answers, key, index, 0, 0
        # In their own dtypes, since a reference that lays out bytes goes by those.
        self._right = widened(answers.in_own_dtype[key]).flat[index]

    def _matters(self, source: _Source, start: int, end: int) -> bool:
        name, position, values = source
        self._calls, self._work = self._calls + 1, self._work + values.size
        if self._calls > _MOST_CALLS or self._work > _MOST_WORK:
            raise _TooMany
        spoilt: Any = np.array(values, order="C")
        part = spoilt.reshape(-1)[start:end]
        part[:] = np.nan if is_inexact(values) else ~part
        if position is not None:
            spoilt = [spoilt if at == position else one for at, one in enumerate(self._answers.inputs[name])]
        if (got := self._answers.with_input(name, spoilt).get(self._key)) is None:
            raise _TooMany  # The reference does not take such values, so nothing is known.
        return not np.array_equal(got[self._index], self._right, equal_nan=True)

    def within(self, source: _Source, start: int, end: int) -> Iterator[int]:
        if end > start and self._matters(source, start, end):
            if end - start == 1:
                yield start
            else:
                yield from self.within(source, start, (start + end) // 2)
                yield from self.within(source, (start + end) // 2, end)


def _sources(answers: Answers) -> Iterator[_Source]:
    for name, value in answers.inputs.items():
        if isinstance(value, list):
            yield from (_Source(name, position, one) for position, one in enumerate(value))
        else:
            yield _Source(name, None, value)


def _shown(source: _Source, index: int) -> str:
    name, values = source.name + ("" if source.position is None else f"[{source.position}]"), source.values
    place = ", ".join(map(str, np.unravel_index(index, values.shape)))
    value: Any = widened(values).flat[index] if is_inexact(values) else values.flat[index]
    text = f"{value:.{4 if values.itemsize == 2 else 5}g}" if is_inexact(values) else str(value)
    return f"`{name}[{place}]` = {text}" if place else f"`{name}` = {text}"


def inputs_of_element(answers: Answers, key: Key, index: int) -> str:
    """A sentence with their values; empty if they are too many to read."""
    if key not in answers.in_own_dtype or answers.in_own_dtype[key].size <= index:
        return ""
    search, found = _Search(answers, key, index), []
    try:
        for source in _sources(answers):
            for element in search.within(source, 0, source.values.size):
                found.append(_shown(source, element))
                if len(found) > _MOST_SHOWN:
                    return ""
    except _TooMany:
        return ""
    return tr("The right value comes from {inputs}.", inputs=listed(found)) if found else ""

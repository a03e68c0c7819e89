"""Compares a result with its reference, and tells a logic error from rounding."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ascendlab.language import sentences, tr
from ascendlab.spec import dtypes
from ascendlab.spec.dtypes import Array

TOLERANCES = {"float16": 2e-3, "bfloat16": 1.6e-2, "float32": 1e-4, "float64": 1e-9}
_ROUNDING_REACH = 30  # In tolerances. An error beyond it has a cause other than precision.
_UNWRITTEN_BYTE = 0xFD  # In no type a value that an exercise expects: a NaN in half, -4e37 in float.


@dataclass(frozen=True)
class Expected:
    """An output. `values` is the exact answer, computed in float64 where it is not an integer."""

    values: Array
    dtype: type[np.generic] | np.dtype[np.generic]
    initial: Array | None = None
    """What the output holds beforehand, if the answer may read it."""
    tolerance: float | None = None
    floor: float | None = None
    """Below this size an error counts absolutely. By default the median size of `values`."""
    excuse: Callable[[Array, Array], Array] | None = None
    """Given the result's elements and which miss the tolerance, it says which are right all the same."""
    rounding_bound: Callable[[], Array | float] | None = None
    """For each element, an absolute error that lost precision can still explain, as where terms cancel."""

    def reshaped(self, shape: tuple[int, ...]) -> "Expected":
        initial = None if self.initial is None else np.reshape(self.initial, shape)
        return replace(self, values=np.reshape(self.values, shape), initial=initial)

    def blank(self) -> Array:
        """The array to hand to the answer."""
        if self.initial is not None:
            return np.array(self.initial, self.dtype)
        size = np.size(self.values) * np.dtype(self.dtype).itemsize
        return np.full(size, _UNWRITTEN_BYTE, np.uint8).view(self.dtype).reshape(np.shape(self.values))


@dataclass(frozen=True)
class Difference:
    reason: str
    wrong: Array
    """Whether each element, in row-major order, is wrong."""
    first: int
    message: str


class _Measured(NamedTuple):
    """Each has an entry for each element, in row-major order."""

    have: Array
    exact: Array
    error: Array
    """Relative to the exact value, or to the floor where that is larger."""
    wrong: Array
    unwritten: Array


def widened(values: Array) -> Array:
    return values.astype(np.complex128 if values.dtype.kind == "c" else np.float64, copy=False)


def _measure(got: Array, expected: Expected, tolerance: float) -> _Measured:
    flat = np.ascontiguousarray(got).reshape(-1)
    with np.errstate(all="ignore"):
        values = np.ravel(expected.values)
        have, exact = widened(flat), widened(values)
        rounded = widened(exact.astype(got.dtype))  # What overflows the type may be infinite.
        if (floor := expected.floor) is None:
            finite = np.abs(exact[np.isfinite(exact)])
            floor = float(np.median(finite)) if finite.size else 0
        error = np.abs(have - exact) / np.maximum(np.abs(exact), max(floor, 1e-30))
        wrong = ~((error <= tolerance) | (have == rounded) | (np.isnan(have) & np.isnan(exact)))
        if not tolerance and got.dtype.kind in "iu" and values.dtype.kind in "iu":
            have, exact, wrong = flat, values, flat != values  # float64 does not hold every int64.
    words = flat.view(f"u{min(got.itemsize, 8)}")[:: max(got.itemsize // 8, 1)]
    unwritten = words == int.from_bytes([_UNWRITTEN_BYTE] * words.itemsize, "little")
    if got.dtype.kind != "b":
        unwritten &= wrong | (have != rounded)
    # In a short integer those bytes are an ordinary value, which may be a near miss.
    missed = wrong if got.dtype.kind in "iu" and got.itemsize <= 2 else wrong & ~unwritten
    if expected.excuse and missed.any():
        excused = missed & expected.excuse(flat, missed)
        wrong, unwritten = wrong & ~excused, unwritten & ~excused
    return _Measured(have, exact, error, wrong | unwritten, unwritten)


def _cause(
    measured: _Measured, expected: Expected, bad: Array, tolerance: float, part: str
) -> tuple[str, str]:
    """The reason for the `bad` elements, which `part` names, and a sentence on it."""
    have, error = measured.have, measured.error
    if not np.isfinite(have[bad]).any() and (np.isinf(have[bad]).all() or not bad.all()):
        return "overflow", tr("A step on the way to {part} overflows, or divides by zero.", part=part)
    inexact = dtypes.from_numpy(expected.dtype).category in ("floating", "complex")
    near = (error <= _ROUNDING_REACH * tolerance) & (inexact or tolerance > 0)
    if inexact and expected.rounding_bound and not near[bad].all():
        with np.errstate(all="ignore"):
            near |= np.abs(have - measured.exact) <= expected.rounding_bound()
    if near[bad].all():
        return "rounding", tr(
            "The formula looks right, but precision is lost in {part}: by up to {max:.0e}, where "
            "{tolerance:.0e} is allowed.",
            part=part,
            max=error[bad].max(),
            tolerance=tolerance,
        )
    if not tolerance:
        return "logic", tr("There is a mistake in {part}, which must be exact.", part=part)
    return "logic", tr("The error in {part} is more than rounding explains.", part=part)


def _number(value: np.generic, other: np.generic) -> str:
    """With just enough digits to differ from `other`."""
    if isinstance(value, np.integer):
        return str(value)
    digits = next((count for count in range(5, 17) if f"{value:.{count}g}" != f"{other:.{count}g}"), 17)
    return f"{value:.{digits}g}"


def compare(name: str, got: Array, expected: Expected) -> Difference | None:
    """`name` is what the learner calls the output."""
    want, element = np.asarray(expected.values), dtypes.from_numpy(expected.dtype)
    if got.shape != want.shape or got.dtype != element.numpy:
        message = tr(
            "{name} should be {dtype} of shape {shape}, and is {got_dtype} of shape {got_shape}.",
            name=name,
            dtype=element.name,
            shape=want.shape,
            got_dtype=got.dtype,
            got_shape=got.shape,
        )
        return Difference("shape", np.ones(want.size, bool), 0, message)
    tolerance = TOLERANCES.get(element.name, 0.0) if expected.tolerance is None else expected.tolerance
    have, exact, _, wrong, unwritten = measured = _measure(got, expected, tolerance)
    if not wrong.any():
        return None

    part = (
        tr(
            "{wrong} of the {size} elements of {name}",
            wrong=np.count_nonzero(wrong),
            size=wrong.size,
            name=name,
        )
        if wrong.size > 1
        else name
    )
    if (unwritten == wrong).all():
        first = int(np.argmax(wrong))
        return Difference(
            "missing",
            wrong,
            first,
            tr("Nothing wrote {part}, from element {first} on.", part=part, first=first),
        )
    bad = wrong & ~unwritten
    first = int(np.argmax(bad))
    reason, verdict = _cause(measured, expected, bad, tolerance, part)
    example = tr(
        "Element {first} is {have}, and should be {exact}.",
        first=first,
        have=_number(have[first], exact[first]),
        exact=_number(exact[first], have[first]),
    )
    return Difference(reason, wrong, first, sentences(verdict, example))

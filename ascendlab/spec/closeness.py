"""Whether two results agree, as far as their element type can be expected to."""

import numpy as np

from ascendlab.spec.dtypes import Array

_TOLERANCES = {"float16": 1e-3, "bfloat16": 8e-3, "float32": 1e-4, "float64": 1e-9, "complex64": 1e-4}


def tolerance_for(values: Array, chosen: float | None) -> float:
    """`chosen`, or else what suits their type."""
    return _TOLERANCES.get(values.dtype.name, 0.0) if chosen is None else chosen


def mismatches(got: Array, expected: Array, tolerance: float) -> Array:
    """Where they differ by more than `tolerance`, relative to 1 + |expected|. Equal NaNs and infinities agree."""
    if not tolerance and got.dtype.kind in "biu":
        return np.asarray(got != expected)
    wide = np.complex128 if "c" in (got.dtype.kind, expected.dtype.kind) else np.float64
    return np.asarray(
        ~np.isclose(got.astype(wide), expected.astype(wide), tolerance, tolerance, equal_nan=True)
    )

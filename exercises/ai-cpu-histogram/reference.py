import numpy as np

from ascendlab.course import Case, Output


def reference(x, bins):
    return np.bincount(x[(x >= 0) & (x < bins)], minlength=bins)


def cases(rng):
    for length, bins, margin in (
        (1, 1, 0),
        (9, 4, 0),
        (5, 12, 0),
        (200, 7, 2),
        (5000, 100, 30),
        (6000, 3000, 30),
        (140_000, 2, 0),
    ):
        x = rng.integers(-margin, bins + margin, length, dtype=np.int32)
        yield Case({"x": x, "bins": bins, "y": Output()})

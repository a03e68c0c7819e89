import numpy as np

from ascendlab.course import Case, Output


def reference(x):
    return np.maximum.accumulate(x)


def cases(rng):
    for length in (1, 6, 1001):
        for dtype in (np.float32, np.int32):
            x = rng.uniform(-900, -100, length) + np.arange(length)
            yield Case({"x": x.astype(dtype), "y": Output(tolerance=0)})
    # Only the lowest number will do for a start, and these integers do not fit a float32.
    rising = np.sort(rng.integers(-(2**31), 2**31, 1500, dtype=np.int32))
    for x in (rising.astype(np.float32) * np.float32(1e29), rising):
        yield Case({"x": x, "y": Output(tolerance=0)})

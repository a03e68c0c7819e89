import numpy as np

from ascendlab.course import Case, Output, sample


def reference(x):
    return x - np.logaddexp.reduce(x, axis=1, keepdims=True)


def cases(rng):
    for rows, columns, blocks, spread in (
        (1, 2, 1, 1),
        (3, 37, 2, 4),
        (2, 100, 1, 300),
        (5, 4097, 8, 4),
        (2, 100_003, 2, 20),
    ):
        x = sample(rng, (rows, columns), np.float16, -spread, spread)
        x[-1].sort()  # Each tile of this row raises the maximum.
        yield Case({"x": x, "y": Output(), "rows": rows, "columns": columns}, blocks=blocks)

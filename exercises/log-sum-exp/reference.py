import numpy as np

from ascendlab.course import Case, Output, sample


def reference(x):
    return np.logaddexp.reduce(x, axis=1)


def cases(rng):
    for rows, columns, blocks, low, high in (
        (1, 1, 1, 1, 4),
        (3, 61, 2, -4, 4),
        (2, 1025, 1, -4, 4),
        (2, 100, 1, -503, -497),
        (9, 5003, 4, 200, 210),
    ):
        x = sample(rng, (rows, columns), low=low, high=high, edges=())
        x[-1].sort()  # Each tile of this row raises the maximum.
        x[-1, -1] += 3
        yield Case({"x": x, "y": Output(), "rows": rows, "columns": columns}, blocks=blocks)

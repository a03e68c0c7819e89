import numpy as np

from ascendlab.course import Case, Output, sample


def reference(x, y):
    return np.abs(x - y)


def cases(rng):
    sizes = ((1, 1, 1), (3, 8, 1), (3, 5, 2), (5, 4096, 8), (1301, 3, 2), (70, 203, 3), (4096, 32, 8))
    for rows, columns, blocks in sizes:
        arrays = {"x": sample(rng, (rows, columns)), "y": sample(rng, columns), "z": Output()}
        budget = 20 if rows == 4096 else None
        yield Case({**arrays, "rows": rows, "columns": columns}, blocks=blocks, budget_us=budget)

import numpy as np

from ascendlab.course import Case, Output


def reference(x):
    return x - x.max()


def cases(rng):
    for length, top in ((64, 5), (7, -2), (100, 5), (129, -1), (3001, -3)):
        x = rng.uniform(top - 9, top - 1, length).astype(np.float32)
        x[min(length, 64) - 1] = top
        yield Case({"x": x, "z": Output(), "length": length})

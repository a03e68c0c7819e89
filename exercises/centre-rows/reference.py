import numpy as np

from ascendlab.course import Case, Output, sample


def reference(x):
    return x - x.mean(axis=1, keepdims=True)


def cases(rng):
    for rows, blocks in ((1, 1), (3, 1), (5, 8), (37, 4)):
        x = sample(rng, (rows, 64), np.float32)
        yield Case({"x": x, "z": Output(np.float32), "rows": rows}, blocks=blocks)

import numpy as np

from ascendlab.course import Case, Output, sample


def reference(x):
    return np.roll(x, x.size // 2)


def cases(rng):
    for length in (2, 6, 1002):
        yield Case({"x": sample(rng, length), "result": Output(tolerance=0)})

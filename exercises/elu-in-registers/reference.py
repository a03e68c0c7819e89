import numpy as np

from ascendlab.course import elementwise


def reference(x):
    return np.maximum(x, 0) + np.expm1(np.minimum(x, 0))


def cases(rng):
    return elementwise(rng, "x", edges=(0, 100, 1e30, -1e30), floor=0.1)

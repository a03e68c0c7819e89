import numpy as np

from ascendlab.course import elementwise


def reference(x, y):
    return np.divide(x, y, out=np.zeros_like(x), where=y != 0)


def cases(rng):
    return elementwise(rng, "x y", edges=(0, -0.0, 1e-35, -1e-20, 1e30))

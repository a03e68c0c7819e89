import numpy as np

from ascendlab.course import elementwise


def reference(x):
    return np.clip(x, 0, 6)


def cases(rng):
    return elementwise(rng, "x", span=(-3, 9), edges=(0, 6, 1e30, -1e30), budget=(1 << 16, 4, 8))

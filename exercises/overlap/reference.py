import numpy as np

from ascendlab.course import elementwise


def reference(x):
    return np.log1p(np.exp(x))


def cases(rng):
    return elementwise(rng, "x", sizes=[(1, 1), (4099, 3), (1 << 19, 2)], budget_us=28)

import numpy as np

from ascendlab.course import elementwise


def reference(x):
    return np.log1p(np.exp(x))


def cases(rng):
    return elementwise(rng, "x", edges=(0, 30, 80), budget=(1 << 19, 2, 28))

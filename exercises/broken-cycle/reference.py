import numpy as np

from ascendlab.course import elementwise


def reference(x, y):
    return np.maximum(x, y)


def cases(rng):
    return elementwise(rng, "x y", sizes=[(128, 1), (512, 1), (2048, 8), (9216, 3)])

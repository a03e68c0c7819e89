import numpy as np

from ascendlab.course import elementwise


def reference(x, y):
    return (x - y) ** 2


def cases(rng):
    return elementwise(rng, "x y", np.float16, sizes=[(128, 1), (512, 1), (2048, 8), (9216, 3)])

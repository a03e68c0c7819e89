import numpy as np

from ascendlab.course import elementwise


def reference(x, y):
    return np.sqrt(x * y)


def cases(rng):
    return elementwise(rng, "x y", np.float16, span=(1, 400), edges=(1e-6, 1e-3, 60000), floor=1e-3)

import numpy as np

from ascendlab.course import elementwise


def reference(x):
    return (x - 32) * 5 / 9


def cases(rng):
    return elementwise(rng, "x", np.float16, span=(-40, 220), edges=(32, 212, 0))

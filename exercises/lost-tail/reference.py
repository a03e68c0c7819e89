import numpy as np

from ascendlab.course import elementwise


def reference(x):
    return np.where(x < 0, x / 8, x)


def cases(rng):
    return elementwise(rng, "x", np.float16, edges=(0, 65504, -65504))

import numpy as np

from ascendlab.course import elementwise


def reference(x):
    return x / np.sqrt(1 + x * x)


def cases(rng):
    return elementwise(rng, "x", "float16", edges=(0, 300, -60_000))

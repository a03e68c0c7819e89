import numpy as np

from ascendlab.course import Case, sample


def reference(x, y):
    return x - y


def cases(rng):
    for shape, other in ((1, np.float32), ((3, 33), np.int32), ((8, 2048), np.float32)):
        yield Case({"x": sample(rng, shape), "y": sample(rng, shape, other)})

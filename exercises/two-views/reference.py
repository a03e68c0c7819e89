import numpy as np

from ascendlab.course import Case, sample


def reference(x):
    return np.diff(x, axis=1)


def cases(rng):
    for shape in ((1, 2), (2, 3), (7, 40)):
        yield Case({"x": sample(rng, shape)}, calls=1)

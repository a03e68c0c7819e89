import numpy as np

from ascendlab.course import Case, sample


def reference(x):
    return np.tanh(np.tanh(x))


def cases(rng):
    for shape, dtype in ((1, np.float32), ((3, 50), np.float16), ((4, 70), np.float32)):
        yield Case({"x": sample(rng, shape, dtype)})

import numpy as np

from ascendlab.course import Case, Output, sample


def reference(a, b):
    return a @ b


def cases(rng):
    for k in (16, 32, 208, 1040):
        a, b = sample(rng, (16, k), np.float16), sample(rng, (k, 16), np.float16)
        yield Case({"a": a, "b": b, "c": Output(np.float32), "k": k})

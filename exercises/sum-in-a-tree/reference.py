import numpy as np

from ascendlab.course import Case, Output


def reference(x):
    return x.sum(keepdims=True)


def cases(rng):
    for length in (5, 256, 257, 3001):
        x = rng.integers(-1000, 1000, length, np.int32)
        yield Case(
            {"x": x, "total": Output(zeroed=True), "length": length}, blocks=-(-length // 256), threads=256
        )

import numpy as np

from ascendlab.course import Case, Output, sample


def reference(x):
    return x / np.abs(x).max()


def cases(rng):
    for length, blocks in ((1, 1), (33, 2), (5, 8), (1537, 48), (70_001, 3)):
        arrays = {"x": sample(rng, length), "y": Output(), "workspace": np.full(blocks, 1e9, np.float32)}
        arrays["x"][rng.integers(length)] = -9
        yield Case({**arrays, "length": length}, blocks=blocks)

import numpy as np

from ascendlab.course import Case, Output, sample


def reference(x, y):
    return np.array([x @ y])


def cases(rng):
    for length, blocks in ((1, 1), (7, 1), (300, 1), (5, 8), (4099, 8), (300_001, 3)):
        x, y = (sample(rng, length, np.float16, 0.5, 4, (0, 300)) for _ in "xy")
        yield Case({"x": x, "y": y, "z": Output(np.float32, zeroed=True), "length": length}, blocks=blocks)

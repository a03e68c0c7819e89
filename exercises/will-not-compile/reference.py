import numpy as np

from ascendlab.course import elementwise


def reference(x, length):
    return x * 2 / length


def cases(rng):
    # The last lengths are too large for an int16_t, and for a half.
    return elementwise(
        rng,
        "x",
        np.float16,
        sizes=[(128, 1), (512, 1), (2048, 8), (9216, 3), (33_792, 8), (65_536, 8)],
        span=(-400, 400),
    )

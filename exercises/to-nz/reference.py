import numpy as np

from ascendlab.course import Case, Output, sample


def reference(x):
    (rows, columns), width = x.shape, 32 // x.itemsize
    return np.array(
        [x[row, start + i] for start in range(0, columns, width) for row in range(rows) for i in range(width)]
    )


def cases(rng):
    for shape, dtype in (
        ((16, 16), np.float16),
        ((16, 32), np.float16),
        ((32, 48), np.float16),
        ((48, 24), np.float32),
    ):
        yield Case({"x": sample(rng, shape, dtype), "result": Output(tolerance=0)})

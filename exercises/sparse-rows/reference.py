import numpy as np

from ascendlab.course import Case, Output, sample


def reference(values, columns, starts, x):
    return np.array([part.sum() for part in np.split(values * x[columns], starts[1:-1])])


def cases(rng):
    for lengths, threads in (([3], 32), ([32, 0, 33], 64), (rng.integers(0, 200, 41), 256)):
        starts = np.cumsum([0, *lengths], dtype=np.int32)
        arguments = {
            "values": sample(rng, starts[-1], low=0.5, high=2, edges=()),
            "columns": rng.integers(0, 1000, starts[-1], np.int32),
            "starts": starts,
            "x": sample(rng, 1000, low=0.5, high=2, edges=()),
            "y": Output(),
            "rows": len(lengths),
        }
        yield Case(arguments, blocks=-(-32 * len(lengths) // threads), threads=threads)

import numpy as np

from ascendlab.course import Case, Output


def reference(shape, result):
    return np.array(np.broadcast_to(np.zeros(shape, np.int8), result).strides)


def cases(rng):
    pairs = [((4,), (4,)), ((4,), (3, 4)), ((3, 1), (3, 4)), ((2, 1, 4), (2, 3, 4)), ((), (2, 3))]
    for rank in (3, 4, 4, 5, 5, 6, 6):
        result = tuple(rng.integers(2, 7, rank).tolist())
        shape = tuple(size if rng.random() < 0.6 else 1 for size in result)
        pairs.append((shape[rng.integers(2) :], result))
    for shape, result in pairs:
        yield Case({"shape": shape, "result": result, "strides": Output(np.int64)})

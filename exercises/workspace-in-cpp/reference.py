import numpy as np

from ascendlab.course import Case, Output, sample
from ascendlab.language import tr


def reference(x):
    return np.tanh(x)


def judge(host, x):
    # The driver allocates the input and the output. One fixed size cannot suit both this and the largest case.
    taken = sum(host.allocations) - 2 * x.nbytes
    if x.size < 10 and taken > 1 << 16:
        return tr(
            "It allocates {taken:,} bytes for {elements:,element}. Allocate the size that the first phase gives.",
            taken=taken,
            elements=x.size,
        )


def cases(rng):
    for length, dtype in ((3, np.int32), (5, np.float32), (1000, np.int32), (100_000, np.int32)):
        x = sample(rng, length, dtype)
        yield Case({"x": x, "is_float": dtype is np.float32, "result": Output(np.float32)})

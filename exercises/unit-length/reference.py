import numpy as np

from ascendlab.course import Case, Output, sample


def reference(x):
    return x / np.sqrt((x * x).sum(axis=-1, keepdims=True) + 1e-12)


def cases(rng):
    def case(shape, largest=4, **options):
        x = sample(rng, shape, np.float16, -largest, largest)
        if x.ndim > 1:
            x[0] = 0
        return Case({"x": x, "y": Output(floor=0.01)}, **options)

    yield from map(case, ((1,), (3, 5), (2, 3, 64), (7, 65), (200, 24), (50, 4096), (3301, 7)))
    yield case((4, 100), 60_000)
    yield case((192, 4000), budget_us=12)
    yield case((8192, 48), budget_us=12)

import numpy as np

from ascendlab.course import Case, Output, sample


def reference(x):
    return np.sinh(x)


def cases(rng):
    def case(shape, low, high, **options):
        x = sample(rng, shape, np.float16, low, high, edges=(low, high))
        return Case({"x": x, "y": Output(floor=0.01)}, **options)

    yield case((8, 2048), 1, 10)  # The exam's own test comes first.
    yield from (case(shape, -10, -1) for shape in (1, 7, (3, 37)))
    yield case(769, 0, 0.02)
    yield case(1000, -11.75, 11.75)
    yield case((5, 3, 1001), -4, 4)
    yield case(48 * 32_768 + 1, -4, 4, fills_chip=True)

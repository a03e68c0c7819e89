from ascendlab.course import Case, Output, sample


def reference(x):
    return x**2


def cases(rng):
    for shape in (1, 7, (3, 37), 769, (8, 2048), (5, 3, 1001)):
        yield Case({"x": sample(rng, shape), "y": Output()})
    # One past a multiple of every usual tile, on every core.
    yield Case({"x": sample(rng, 48 * 32_768 + 1), "y": Output()}, fills_chip=True)

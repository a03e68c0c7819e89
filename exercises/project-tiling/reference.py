from ascendlab.course import Case, Output, sample


def reference(x):
    return x**2


def cases(rng):
    for shape in (1, 7, (3, 37), (8, 2048), (5, 3, 1001)):
        yield Case({"x": sample(rng, shape), "y": Output()})
    yield Case({"x": sample(rng, 1_500_007), "y": Output()}, fills_chip=True)

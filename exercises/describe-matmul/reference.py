from ascendlab.course import Case, sample


def reference(x, w):
    return x @ w.T


def cases(rng):
    for m, k, n in ((2, 2, 2), (3, 5, 4), (17, 33, 9)):
        yield Case({"x": sample(rng, (m, k)), "w": sample(rng, (n, k))})

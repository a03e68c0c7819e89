from ascendlab.course import Case, sample


def reference(a, x, b):
    return b - a @ x


def cases(rng):
    for rows, columns in ((1, 1), (3, 5), (40, 33)):
        yield Case({"a": sample(rng, (rows, columns)), "x": sample(rng, columns), "b": sample(rng, rows)})

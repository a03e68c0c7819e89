from ascendlab.course import elementwise


def reference(x):
    return x[::-1]


def cases(rng):
    return elementwise(
        rng, "x", sizes=[(1, 1), (5, 1), (3, 8), (33, 2), (64, 4), (100, 4), (129, 8), (1001, 7), (66_001, 1)]
    )

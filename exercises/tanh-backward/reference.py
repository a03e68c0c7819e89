from ascendlab.course import elementwise


def reference(y, g):
    return g * (1 - y * y)


def cases(rng):
    return elementwise(rng, "y g", span=(-1, 1), edges=(0, 1, -1))

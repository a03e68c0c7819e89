from ascendlab.course import elementwise


def reference(x, y):
    return abs(x - y)


def cases(rng):
    return elementwise(rng, "x y", edges=(0, 1e30))

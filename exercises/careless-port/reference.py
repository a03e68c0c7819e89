from ascendlab.course import elementwise


def reference(x, y):
    return (x - y) * x


def cases(rng):
    return elementwise(rng, "x y")

from ascendlab.course import elementwise


def reference(x):
    return x


def cases(rng):
    return elementwise(rng, "x", sizes=[(128, 1), (512, 1), (2048, 8), (9216, 3)])

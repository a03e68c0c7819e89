from ascendlab.course import elementwise


def reference(x, y):
    return x + (y - x) / 4


def cases(rng):
    return elementwise(rng, "x y", sizes=[(128, 1), (512, 1), (2048, 8), (9216, 3)])

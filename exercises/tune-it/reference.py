from ascendlab.course import elementwise


def reference(x, y):
    return (x + y) / 2


def cases(rng):
    return elementwise(rng, "x y", sizes=[(5, 32), (10_001, 32), (1 << 20, 32)], budget_us=13)

from ascendlab.course import elementwise


def reference(x, y):
    return (x + y) / 2


def cases(rng):
    sizes = [(length, 32) for length in (5, 257, 10_001, (1 << 20) + 257)]
    return elementwise(rng, "x y", sizes=sizes, budget=(1 << 20, 32, 13))

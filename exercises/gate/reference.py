from ascendlab.course import elementwise


def reference(g, a, b):
    return g * a + (1 - g) * b


def cases(rng):
    return elementwise(rng, "g a b", edges=(0, 1))

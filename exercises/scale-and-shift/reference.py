import numpy as np

from ascendlab.course import Case, sample


def reference(x, scale, shift):
    return np.einsum("ncl,c->ncl", x, scale) + shift[:, None]


def cases(rng):
    for shape in ((1, 1, 1), (2, 3, 3), (4, 5, 7)):
        scale, shift = sample(rng, (2, shape[1]), edges=())
        yield Case({"x": sample(rng, shape), "scale": scale, "shift": shift}, calls=1)

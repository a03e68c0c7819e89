import numpy as np

from ascendlab.course import Case, sample
from ascendlab.language import tr


def reference(x, shifts):
    return np.stack([x + shift for shift in shifts])


def judge(host):
    if host.models > 1:
        return tr("It loads {models} models, and one is enough.", models=host.models)


def cases(rng):
    for shape, count in ((4, 1), ((3, 7), 4)):
        yield Case({"x": sample(rng, shape), "shifts": sample(rng, count, edges=()).tolist()})

import numpy as np

from ascendlab.course import Case, sample
from ascendlab.language import tr


def reference(vectors):
    return np.mean([np.outer(v, v) for v in vectors], axis=0)


def judge(host, vectors):
    updates = [run for run in host.operators if run.name == "aclnnInplaceAddr"]
    if not np.isnan(updates[0].overwritten[0]).all():
        return tr("The matrix must still be full of NaN when the first vector arrives.")
    for seen, run in enumerate(updates, 1):
        if not np.allclose(run.outputs[0].values, reference(vectors[:seen]), atol=1e-3):
            return tr("After vector {seen}, the matrix is not the mean of those so far.", seen=seen)


def cases(rng):
    for size, count in ((1, 1), (3, 2), (10, 7)):
        yield Case({"vectors": list(sample(rng, (count, size)))}, calls=count)

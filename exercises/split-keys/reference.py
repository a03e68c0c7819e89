import numpy as np

from ascendlab.course import Case


def reference(outs, largest, totals):
    """Each core's own result, weighted by its share of the whole softmax."""
    logs = largest + np.log(totals)
    shares = np.exp(logs - np.logaddexp.reduce(logs, axis=0))
    return np.einsum("cq,cqd->qd", shares / totals, outs)


def cases(rng):
    for cores, queries, offset in ((1, 1, 0), (2, 1, 0), (3, 4, 0), (8, 5, 1000)):
        scores = rng.normal(offset, 3, (cores, queries, 20))
        largest = scores.max(axis=2)
        powers = np.exp(scores - largest[..., None])
        outs = powers @ rng.normal(size=(cores, 20, 64))
        yield Case({"outs": outs, "largest": largest, "totals": powers.sum(axis=2)})

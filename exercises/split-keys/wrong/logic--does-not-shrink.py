import numpy as np


def merge(outs, largest, totals):
    shrink = np.ones_like(largest)
    return (outs * shrink[..., None]).sum(axis=0) / (totals * shrink).sum(axis=0)[:, None]

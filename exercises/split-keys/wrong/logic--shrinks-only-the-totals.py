import numpy as np


def merge(outs, largest, totals):
    shrink = np.exp(largest - largest.max(axis=0))
    return (outs).sum(axis=0) / (totals * shrink).sum(axis=0)[:, None]

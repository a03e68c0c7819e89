import numpy as np


def strides_of(shape, result):
    return np.array([])

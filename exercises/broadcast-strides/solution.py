import numpy as np


def strides_of(shape, result):
    padded = [1] * (len(result) - len(shape)) + list(shape)
    strides, step = [], 1
    for size in reversed(padded):
        strides.insert(0, 0 if size == 1 else step)
        step *= size
    return np.array(strides)

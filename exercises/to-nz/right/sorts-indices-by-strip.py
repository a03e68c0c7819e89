import numpy as np

def to_nz(x):
    row, column = np.indices(x.shape).reshape(2, -1)
    order = np.lexsort((column, row, column * x.itemsize // 32))
    return x[row[order], column[order]]

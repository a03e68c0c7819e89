def to_nz(x):
    rows, columns = x.shape
    width = ...  # The elements in one row of a fractal.
    return x.reshape(-1)

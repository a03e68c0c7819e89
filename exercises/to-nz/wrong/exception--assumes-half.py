def to_nz(x):
    rows, columns = x.shape
    width = 16
    return x.reshape(rows, columns // width, width).transpose(1, 0, 2).reshape(-1)

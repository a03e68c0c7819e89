def to_nz(x):
    rows, columns = x.shape
    width = 32 // x.itemsize
    return x.reshape(rows // 16, 16, -1, width).transpose(0, 2, 1, 3).reshape(-1)

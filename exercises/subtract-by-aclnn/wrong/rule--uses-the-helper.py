from ascendlab import ops

def subtract(x, y):
    return ops.add(x, y, alpha=-1)

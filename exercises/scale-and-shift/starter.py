from ascendlab import acl

def normalise(x, scale, shift):
    out = acl.Tensor.empty(x.shape, x.dtype)
    ...
    acl.synchronize()
    return out.numpy()

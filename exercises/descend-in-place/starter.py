from ascendlab import acl

def descend(w, gradients, rate):
    weights = acl.Tensor(w)
    for gradient in gradients:
        ...
    acl.synchronize()
    return weights.numpy()

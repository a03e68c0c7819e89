from ascendlab import acl

def descend(w, gradients, rate):
    weights = acl.Tensor(w)
    for gradient in gradients:
        acl.run_aclnn("aclnnInplaceAdd", weights, acl.Tensor(gradient), acl.Scalar(-rate))
        acl.synchronize()
        w = weights.numpy()
    acl.synchronize()
    return weights.numpy()

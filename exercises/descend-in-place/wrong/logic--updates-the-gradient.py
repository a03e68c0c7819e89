from ascendlab import acl

def descend(w, gradients, rate):
    weights = acl.Tensor(w)
    for gradient in gradients:
        acl.run_aclnn("aclnnInplaceAdd", acl.Tensor(gradient), weights, acl.Scalar(-rate))
    acl.synchronize()
    return weights.numpy()

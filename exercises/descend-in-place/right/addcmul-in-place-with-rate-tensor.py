import numpy as np
from ascendlab import acl

def descend(w, gradients, rate):
    weights = acl.Tensor(w)
    step = acl.Tensor(np.array([rate], w.dtype))
    for gradient in gradients:
        acl.run_aclnn("aclnnInplaceAddcmul", weights, acl.Tensor(gradient), step, acl.Scalar(-1))
    acl.synchronize()
    return weights.numpy()

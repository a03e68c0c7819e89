import numpy as np
from ascendlab import acl

def blend(x, y):
    first, second = acl.Tensor(x), acl.Tensor(y)
    out = acl.Tensor.empty(x.shape, np.float32)
    acl.run_aclnn("aclnnAdd", first, second, acl.Scalar(1), out)
    acl.synchronize()
    return out.numpy()

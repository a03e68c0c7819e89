import numpy as np
from ascendlab import acl

def mean_outer(vectors):
    size = len(vectors[0])
    mean = acl.Tensor(np.full((size, size), 0, np.float32))
    for seen, v in enumerate(vectors, start=1):
        vector = acl.Tensor(v)
        acl.run_aclnn("aclnnInplaceAddr", mean, vector, vector, acl.Scalar(1 - 1 / seen), acl.Scalar(1 / seen))
    acl.synchronize()
    return mean.numpy()

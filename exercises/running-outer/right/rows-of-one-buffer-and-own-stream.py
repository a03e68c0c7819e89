import numpy as np
from ascendlab import acl

def mean_outer(vectors):
    size = len(vectors[0])
    mean = acl.Tensor(np.full((size, size), np.nan, np.float32))
    stream, stored = acl.Stream(), acl.DeviceArray.from_numpy(np.float32(vectors))
    for before in range(len(vectors)):
        row = acl.Tensor(stored, shape=(size,), strides=(1,), offset=before * size)
        old, new = acl.Scalar(before / (before + 1), np.float32), acl.Scalar(1 / (before + 1), np.float32)
        acl.run_aclnn("aclnnInplaceAddr", mean, row, row, old, new, stream=stream)
    stream.synchronize()
    return mean.numpy()

from ascendlab import acl

def normalise(x, scale, shift):
    out = acl.Tensor.empty(x.shape, x.dtype)
    import numpy as np
    both = acl.DeviceArray.from_numpy(np.stack([scale, shift], axis=1))
    times, plus = (acl.Tensor(both, shape=x.shape, strides=(0, 2, 0), offset=i) for i in (0, 1))
    acl.run_aclnn("aclnnAddcmul", plus, times, acl.Tensor(x), acl.Scalar(1.0), out)
    acl.synchronize()
    return out.numpy()

from ascendlab import acl

def differences(x):
    rows, columns = x.shape
    stored = acl.DeviceArray.from_numpy(x)
    right = acl.Tensor(x[:, 1:])  # strides
    left = acl.Tensor(x[:, :-1])
    out = acl.Tensor.empty((rows, columns - 1), x.dtype)
    acl.run_aclnn("aclnnAdd", right, left, acl.Scalar(-1), out)
    acl.synchronize()
    return out.numpy()

from ascendlab import acl

def differences(x):
    rows, columns = x.shape
    stored = acl.DeviceArray.from_numpy(x)
    right = acl.Tensor(stored, shape=(rows, columns - 1), strides=(columns, 1), offset=1)
    left = acl.Tensor(x, shape=(rows, columns - 1), strides=(columns, 1), offset=0)
    out = acl.Tensor.empty((rows, columns - 1), x.dtype)
    acl.run_aclnn("aclnnAdd", right, left, acl.Scalar(-1), out)
    acl.synchronize()
    return out.numpy()

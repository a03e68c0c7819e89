from ascendlab import acl

def differences(x):
    rows, columns = x.shape
    stored = acl.DeviceArray.from_numpy(x)
    right = acl.Tensor(stored, shape=(columns - 1, rows), strides=(1, columns), offset=1)
    left = acl.Tensor(stored, shape=(columns - 1, rows), strides=(1, columns), offset=0)
    result = acl.DeviceArray((rows, columns - 1), x.dtype)
    out = acl.Tensor(result, shape=(columns - 1, rows), strides=(1, columns - 1))
    acl.run_aclnn("aclnnAdd", right, left, acl.Scalar(-1), out)
    acl.synchronize()
    return result.numpy()

from ctypes import byref, c_uint64, c_void_p
import numpy as np
from ascendlab import acl

def subtract(x, y):
    first, second, out = acl.Tensor(x), acl.Tensor(y), acl.Tensor.empty(x.shape, x.dtype)
    alpha = acl.Scalar(1)
    size, executor = c_uint64(), c_void_p()
    acl.check(acl.aclnnAddGetWorkspaceSize(first, second, alpha, out, byref(size), byref(executor)))
    workspace = acl.DeviceArray(size.value, np.uint8) if size.value > 0 else None
    acl.check(acl.aclnnAdd(workspace, size, executor, None))
    acl.synchronize()
    return out.numpy()

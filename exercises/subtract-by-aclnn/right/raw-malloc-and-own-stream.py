from ctypes import byref, c_uint64, c_void_p
import numpy as np
from ascendlab import acl

def subtract(x, y):
    first, second, out = acl.Tensor(x), acl.Tensor(y), acl.Tensor.empty(x.shape, x.dtype)
    alpha = acl.Scalar(-1)
    size, executor = c_uint64(), c_void_p()
    acl.check(acl.aclnnAddGetWorkspaceSize(first, second, alpha, out, byref(size), byref(executor)))
    stream, workspace = acl.Stream(), c_void_p()
    if size.value:
        acl.check(acl.aclrtMalloc(byref(workspace), size.value, acl.ACL_MEM_MALLOC_HUGE_FIRST))
    acl.check(acl.aclnnAdd(workspace, size.value, executor, stream))
    stream.synchronize()
    if size.value:
        acl.check(acl.aclrtFree(workspace))
    return out.numpy()

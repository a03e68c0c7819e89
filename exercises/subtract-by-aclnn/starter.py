from ctypes import byref, c_uint64, c_void_p
import numpy as np
from ascendlab import acl

def subtract(x, y):
    first, second, out = acl.Tensor(x), acl.Tensor(y), acl.Tensor.empty(x.shape, x.dtype)
    alpha = ...
    size, executor = c_uint64(), c_void_p()
    # Plan, allocate, queue.
    acl.synchronize()
    return out.numpy()

from ascendlab import acl

def tanh_twice(x):
    stream = acl.Stream()
    source = acl.Tensor(x)
    middle, result = acl.Tensor.empty(x.shape, x.dtype), acl.Tensor.empty(x.shape, x.dtype)
    acl.run_aclnn("aclnnTanh", source, middle, stream=stream)
    acl.run_aclnn("aclnnTanh", middle, result, stream=stream)
    stream.synchronize()
    return middle.numpy()

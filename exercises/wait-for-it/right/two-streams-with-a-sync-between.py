from ascendlab import acl

def tanh_twice(x):
    stream = acl.Stream()
    source = acl.Tensor(x)
    middle, result = acl.Tensor.empty(x.shape, x.dtype), acl.Tensor.empty(x.shape, x.dtype)
    acl.run_aclnn("aclnnTanh", source, middle, stream=stream)
    stream.synchronize()
    other = acl.Stream()
    acl.run_aclnn("aclnnInplaceTanh", middle, stream=other)
    other.synchronize()
    return middle.numpy()

from ascendlab import acl

def linear(x, w, bias):
    outputs, inputs = w.shape
    transposed = acl.Tensor(w.T, strides=(outputs, 1))
    out, one = acl.Tensor.empty((len(x), outputs), x.dtype), acl.Scalar(1.0)
    acl.run_aclnn("aclnnAddmm", acl.Tensor(bias), acl.Tensor(x), transposed, one, one, out, 0)
    acl.synchronize()
    return out.numpy()

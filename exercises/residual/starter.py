from ascendlab import acl

KEEP_DTYPE, ALLOW_FP32_DOWN_PRECISION = 0, 1

def residual(a, x, b):
    alpha, beta = acl.Scalar(-1.0), acl.Scalar(1.0)
    out = acl.Tensor.empty(b.shape, b.dtype)
    tensors = acl.Tensor(b), acl.Tensor(a), acl.Tensor(x)
    acl.run_aclnn("aclnnAddmv", *tensors, beta, alpha, out, ALLOW_FP32_DOWN_PRECISION)
    acl.synchronize()
    return out.numpy()

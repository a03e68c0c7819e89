from ascendlab import acl

KEEP_DTYPE, ALLOW_FP32_DOWN_PRECISION = 0, 1

def residual(a, x, b):
    alpha, beta = acl.Scalar(-1.0), acl.Scalar(1.0)
    out = acl.Tensor.empty((len(b), 1), b.dtype)
    acl.run_aclnn("aclnnAddmm", acl.Tensor(b[:, None]), acl.Tensor(a), acl.Tensor(x[:, None]), beta, alpha, out, KEEP_DTYPE)
    acl.synchronize()
    return out.numpy()[:, 0]

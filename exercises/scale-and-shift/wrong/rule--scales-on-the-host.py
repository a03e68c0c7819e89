from ascendlab import acl

def normalise(x, scale, shift):
    out = acl.Tensor.empty(x.shape, x.dtype)
    acl.run_aclnn("aclnnAddcmul", acl.Tensor(shift[:, None]), acl.Tensor(x * scale[:, None]),
                  acl.Tensor(scale[:, None] ** 0), acl.Scalar(1), out)
    acl.synchronize()
    return out.numpy()

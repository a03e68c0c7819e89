from ascendlab import acl

def normalise(x, scale, shift):
    out = acl.Tensor.empty(x.shape, x.dtype)
    acl.run_aclnn("aclnnAddcmul", acl.Tensor(x), acl.Tensor(shift[:, None]),
                  acl.Tensor(scale[:, None]), acl.Scalar(1), out)
    acl.synchronize()
    return out.numpy()

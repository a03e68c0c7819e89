from ascendlab import acl

def linear(x, w, bias):
    outputs, inputs = w.shape
    batch = len(x)
    result, one = acl.DeviceArray((batch, outputs), x.dtype), acl.Scalar(1)
    out = acl.Tensor(result, shape=(outputs, batch), strides=(1, outputs))
    columns = acl.Tensor(x, shape=(inputs, batch), strides=(1, inputs))
    acl.run_aclnn("aclnnAddmm", acl.Tensor(bias[:, None]), acl.Tensor(w), columns, one, one, out, 0)
    acl.synchronize()
    return result.numpy()

"""via="aclnn": the built-in operator, in its two phases."""

from ascendlab import acl
from ascendlab.ops.call import CheckedCall
from ascendlab.spec.dtypes import Array


def run(call: CheckedCall) -> Array:
    backend = call.backend
    tensors = [acl.Tensor(array, backend=backend) for array in call.arrays.values()]
    scalars = {name: acl.Scalar(value, backend=backend) for name, value in call.scalars.items()}
    out = acl.Tensor.empty(call.shape, call.dtype.numpy, backend=backend)
    acl.run_aclnn(call.aclnn_name, *call.in_aclnn_order(tensors, scalars, out).values())
    backend.synchronize()
    return out.numpy()

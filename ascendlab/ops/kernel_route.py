"""via="kernel": ascendlab's own Ascend C kernels, by direct call."""

import math

import numpy as np

from ascendlab.acl import DeviceArray
from ascendlab.dtypes import Array
from ascendlab.errors import ArgumentError
from ascendlab.ops.call import Call
from ascendlab.ops.model_kernels import launch
from ascendlab.ops.tiling import vector_tiling


def run(call: Call) -> Array:
    arrays = call.arrays.values()
    if call.name != "add" or any((a.shape, a.dtype) != (call.shape, call.dtype.numpy) for a in arrays):
        raise ArgumentError(f'ops.{call.name} has no Ascend C kernel for this. Use via="aclnn" or via="om".')
    tiling = vector_tiling(math.prod(call.shape), call.dtype.numpy)
    if not tiling.length:
        return np.empty(call.shape, call.dtype.numpy)
    inputs = [DeviceArray.from_numpy(array, name=name) for name, array in call.arrays.items()]
    out = DeviceArray(call.shape, call.dtype.numpy, name="out")
    launch("add", [out.dtype], tiling.cores, *inputs, out, float(call.scalars["alpha"]), tiling.struct())
    return out.numpy()

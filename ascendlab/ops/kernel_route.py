"""via="kernel": ascendlab's own Ascend C kernels, by direct call."""

from collections.abc import Callable

from ascendlab.dtypes import Array
from ascendlab.errors import ArgumentError
from ascendlab.ops.call import Call

KERNELS: dict[str, Callable[[Call], Array]] = {}


def run(call: Call) -> Array:
    if call.name not in KERNELS:
        raise ArgumentError(f'ops.{call.name} has no Ascend C kernel. Use via="aclnn" or via="om".')
    return KERNELS[call.name](call)

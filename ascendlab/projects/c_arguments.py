"""The handles that one call of a custom operator passes to its first phase."""

from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any

from ascendlab import acl
from ascendlab.acl.backend import Backend
from ascendlab.emulator.custom_ops.codes import FORMATS
from ascendlab.emulator.custom_ops.definition import Attribute
from ascendlab.emulator.custom_ops.interface import Argument, arguments
from ascendlab.errors import ArgumentError
from ascendlab.language import tr
from ascendlab.projects.operands import Operands, TensorSpec
from ascendlab.spec import abi, dtypes


def _lent(tensor: acl.Tensor) -> Any:
    """A second handle for a list, which destroys its members."""
    rank, code = len(tensor.shape), dtypes.from_numpy(tensor.dtype).code
    return tensor.backend.c.aclCreateTensor(
        tensor.shape, rank, code, tensor.strides, 0, FORMATS["ND"], tensor.shape, rank, tensor.storage
    )


def _to_handle(backend: Backend, argument: Argument, operands: Operands, handles: ExitStack) -> Any:
    declared, kind, c = argument.declared, abi.pointee(argument.c_type), backend.c

    def create(members: Sequence[Any]) -> Any:
        handle = getattr(c, f"aclCreate{str(kind).removeprefix('acl')}")(list(members), len(members))
        handles.callback(getattr(c, f"aclDestroy{str(kind).removeprefix('acl')}"), handle)
        return handle

    if isinstance(declared, Attribute):
        value = operands.attributes[declared.name]
        return create(value) if isinstance(value, tuple) else value
    if declared.form == "tensor":
        tensors = operands.place(backend, declared, handles)
        return (
            create([_lent(tensor) for tensor in tensors])
            if kind == "aclTensorList"
            else next(iter(tensors), None)
        )
    group = operands.inputs[operands.runnable.operator.inputs.index(declared)]
    if not group:
        return None
    if isinstance(values := group[0], TensorSpec):
        raise ArgumentError(
            tr("`{parameter}` needs values to run; a TensorSpec has none.", parameter=declared.name)
        )
    if declared.form == "values":
        return create(values.reshape(-1).tolist())
    if kind == "aclScalar":
        return handles.enter_context(acl.Scalar(values, backend=backend))
    code = dtypes.from_numpy(values.dtype).code
    return create([c.aclCreateScalar(value, code) for value in values.reshape(-1)])


def c_arguments(backend: Backend, operands: Operands, handles: ExitStack) -> list[Any]:
    """Those before the workspace size. `handles` frees them."""
    return [_to_handle(backend, one, operands, handles) for one in arguments(operands.runnable.operator)]

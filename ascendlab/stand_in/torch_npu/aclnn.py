"""The operators of PyTorch that run as built-in aclnn operators.

Most are the `out` forms. PyTorch's own code has by then checked the call and made the output, for all three of
`add`, `add_` and `add(out=)`.
"""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from typing import Any

import torch

from ascendlab.acl.backend import AclError
from ascendlab.acl.handles import Scalar
from ascendlab.acl.operators import run_phases
from ascendlab.emulator.builtin_ops import cube
from ascendlab.spec import abi, dtypes
from ascendlab.stand_in.torch_npu import settings
from ascendlab.stand_in.torch_npu.device import Device, NpuError, current_device
from ascendlab.stand_in.torch_npu.tensors import Tensor, each_tensor, is_on_device, tensors_in

Call = tuple[Any, ...] | None
"""An operator's name and its arguments; None leaves the work to the host."""

_ND = abi.CONSTANTS["ACL_FORMAT_ND"]
_MOST_DIMS = 8


def _dtype(tensor: Tensor) -> dtypes.DType | None:
    return dtypes.BY_NAME.get(str(tensor.dtype).removeprefix("torch."))


def _describe(device: Device, tensor: Tensor) -> int:
    storage, dtype = tensor.untyped_storage(), _dtype(tensor)
    assert dtype
    device.check_owns(storage.data_ptr())
    stored = [storage.nbytes() // tensor.itemsize]
    layout = (tuple(tensor.shape), tensor.dim(), dtype.code, tensor.stride(), tensor.storage_offset())
    return int(device.backend.c.aclCreateTensor(*layout, _ND, stored, 1, storage.data_ptr()))


def _argument(device: Device, c_type: str, value: Any, made: ExitStack) -> Any:
    c, kind = device.backend.c, abi.pointee(c_type)
    if kind == "aclScalar":
        return made.enter_context(Scalar(value, backend=device.backend))
    if kind == "aclTensor":
        handle = _describe(device, value)
    elif kind == "aclTensorList":
        handle = c.aclCreateTensorList([_describe(device, one) for one in value], len(value))
    elif kind == "aclIntArray":
        handle = c.aclCreateIntArray(list(value), len(value))
    else:
        return getattr(value, "code", value)
    made.callback(getattr(c, f"aclDestroy{kind.removeprefix('acl')}"), handle)
    return handle


def _fits(c_type: str, value: Any) -> bool:
    """The vendor's adapter has code of its own for the others, such as a number in place of a tensor."""
    if abi.pointee(c_type) not in ("aclTensor", "aclTensorList"):
        return not isinstance(value, torch.Tensor)
    return all(
        is_on_device(one)
        and one.numel()
        and one.dim() <= _MOST_DIMS
        and _dtype(one)
        and not (one.is_conj() or one.is_neg())
        for one in (value if isinstance(value, list) else [value])
    )


def _run(call: Call) -> bool:
    if not call:
        return False
    name, *values = call
    first_phase = f"aclnn{name}GetWorkspaceSize"
    pairs = [
        (one.type, value)
        for one, value in zip(abi.FUNCTIONS[first_phase].parameters[:-2], values, strict=True)
    ]
    if not all(_fits(*pair) for pair in pairs):
        return False
    device = current_device()
    phases = [getattr(device.backend.c, one) for one in (first_phase, f"aclnn{name}")]
    with ExitStack() as made:
        try:
            run_phases(
                device.backend, phases, [_argument(device, *pair, made) for pair in pairs], device.stream()
            )
        except AclError as error:
            raise NpuError(str(error)) from None
    return True


def copy(target: Tensor, source: Tensor) -> bool:
    if source.dtype != target.dtype and source.shape == target.shape:
        return _run(("Cast", source, _dtype(target), target))
    return source.dim() <= target.dim() and _run(("InplaceCopy", target, source))


def _binary(name: str, scaled: bool = False) -> Callable[..., Call]:
    def route(x: Any, other: Any, *, alpha: Any = 1, out: Tensor) -> Call:
        number = other.item() if isinstance(other, torch.Tensor) and other.is_cpu else other
        return (name + "s" * (not is_on_device(other)), x, number, *[alpha] * scaled, out)

    return route


def _unary(name: str) -> Callable[..., Call]:
    return lambda x, *, out: (name, x, out)


def _cube_math_type() -> int:
    if not cube.multiplies_float32(current_device().backend.chip):
        return cube.ALLOW_FP32_DOWN_PRECISION
    return cube.USE_HF32 if settings.matmul.allow_hf32 else cube.KEEP_DTYPE


def _reduction(name: str) -> Callable[..., Call]:
    def route(
        x: Tensor, dim: Sequence[int] | None, keepdim: bool = False, *, dtype: Any = None, out: Tensor
    ) -> Call:
        return (name, x, dim or range(x.dim()), keepdim, _dtype(out), out) if x.dim() else None

    return route


_ROUTES: dict[str, Callable[..., Call]] = {
    **{f"{name.lower()}.out": _unary(name) for name in ("Exp", "Neg", "Sigmoid", "Silu", "Sqrt", "Tanh")},
    "add.out": _binary("Add", scaled=True),
    "sub.out": _binary("Sub", scaled=True),
    "mul.out": _binary("Mul"),
    "div.out": _binary("Div"),
    "addcmul.out": lambda *tensors, value=1, out: ("Addcmul", *tensors, value, out),
    "addcdiv.out": lambda *tensors, value=1, out: ("Addcdiv", *tensors, value, out),
    "addmm.out": lambda *tensors, beta=1, alpha=1, out: (
        "Addmm",
        *tensors,
        beta,
        alpha,
        out,
        _cube_math_type(),
    ),
    "addmv.out": lambda *tensors, beta=1, alpha=1, out: (
        "Addmv",
        *tensors,
        alpha,
        beta,
        out,
        _cube_math_type(),
    ),
    "mm.out": lambda left, right, *, out: ("Matmul", left, right, out, _cube_math_type()),
    "bmm.out": lambda left, right, *, out: ("Matmul", left, right, out, _cube_math_type()),
    "gelu.out": lambda x, *, approximate="none", out: ("Gelu", x, out) if approximate == "tanh" else None,
    "pow.Tensor_Scalar_out": lambda x, exponent, *, out: ("PowTensorScalar", x, exponent, out),
    "sum.IntList_out": _reduction("ReduceSum"),
    "mean.out": _reduction("Mean"),
    "argmax.out": lambda x, dim=None, keepdim=False, *, out: (
        None if dim is None else ("ArgMax", x, dim, keepdim, out)
    ),
    "_softmax.out": lambda x, dim, widens, *, out: None if widens else ("Softmax", x, dim, out),
    "cat.out": lambda tensors, dim=0, *, out: ("Cat", list(tensors), dim, out),
    # These make their own output.
    "abs": lambda x: None if x.is_complex() else ("Abs", x, torch.empty_like(x)),
    "relu": lambda x: ("Relu", x, torch.empty_like(x)),
    "relu_": lambda x: ("InplaceRelu", x),
    "addr": lambda x, left, right, *, beta=1, alpha=1: (
        *("Addr", x, left, right, beta, alpha),
        x.new_empty(
            left.numel(), right.numel(), dtype=torch.promote_types(x.dtype, torch.result_type(left, right))
        ),
    ),
}
WHOLE = ("abs", "addr")
"""PyTorch would take these apart unless they are registered by name."""


def _needs_resizing(op: Any, arguments: Sequence[Any], keywords: dict[str, Any]) -> bool:
    """An `out` that the caller gave may have any shape. This is too slow to ask before each call."""
    if "out" not in keywords:
        return False
    on_meta = each_tensor(lambda one: torch.empty_like(one, device="meta"), list(arguments))
    fresh = torch.empty(0, dtype=keywords["out"].dtype, device="meta")
    return bool(op(*on_meta, **keywords | {"out": fresh}).shape != keywords["out"].shape)


def run(op: Any, arguments: Sequence[Any], keywords: dict[str, Any]) -> Tensor | None:
    """The output, if an aclnn operator has been queued for this call."""
    if not (route := _ROUTES.get(op.name().removeprefix("aten::"))):
        return None
    call, sink = route(*arguments, **keywords), current_device().emulator.findings
    try:
        with sink.capture() as found:
            return [*tensors_in(call)][-1] if _run(call) else None
    except NpuError:
        if not _needs_resizing(op, arguments, keywords):
            raise
        found.clear()
        return None
    finally:
        for finding in found:
            sink.report(finding)

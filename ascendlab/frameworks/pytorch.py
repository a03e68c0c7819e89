"""An operator as `torch.ops.<namespace>.<name>`, on tensors of the CPU or of torch_npu."""

import json
import math
import re
from collections.abc import Callable
from typing import Any

import numpy as np

from ascendlab.errors import ArgumentError
from ascendlab.frameworks.adapter import Adapter, Operator, Setting, adapt, each, flattened, require
from ascendlab.language import tr
from ascendlab.projects.operands import TensorSpec
from ascendlab.spec import dtypes
from ascendlab.spec.dtypes import Array

__all__ = ["register"]

torch = require("torch", "torch")

_TENSORS = {"required": "Tensor", "optional": "Tensor?", "dynamic": "Tensor[]"}


def _declaration(name: str, setting: Setting) -> str:
    item = setting.kind.removeprefix("list_")
    kind = item.replace("string", "str") + ("[]" if item != setting.kind else "")
    if setting.required:
        return f"{kind} {name}"
    value = setting.default
    if isinstance(value, str) and re.fullmatch(r"[\w -]*", value, re.ASCII):
        return f"{kind} {name}={json.dumps(value)}"
    if isinstance(value, (int, float)) and math.isfinite(value):
        return f"{kind} {name}={value!r}"
    return f"{kind}? {name}=None"  # A schema cannot spell every default; None stands for it.


def _schema(adapter: Adapter) -> str:
    parts: list[str] = []
    for name, presence in reversed(adapter.inputs.items()):
        may_be_left_out = presence == "optional" and all(part.endswith("None") for part in parts)
        parts.insert(0, f"{_TENSORS[presence]} {name}" + ("=None" if may_be_left_out else ""))
    if adapter.attributes:
        parts += ["*", *(_declaration(*item) for item in adapter.attributes.items())]
    returns = ", ".join(["Tensor"] * adapter.outputs)
    return f"({', '.join(parts)}) -> {returns if adapter.outputs == 1 else f'({returns})'}"


def _numpy_dtype(tensor: Any) -> Any:
    if (name := str(tensor.dtype).removeprefix("torch.")) not in dtypes.BY_NAME:
        raise ArgumentError(tr("An operator cannot take a tensor of {dtype}.", dtype=tensor.dtype))
    return dtypes.BY_NAME[name].numpy


def _to_numpy(tensor: Any) -> Array:
    is_bfloat16 = tensor.dtype == torch.bfloat16  # NumPy does not know PyTorch's, so the bits go over.
    dtype = _numpy_dtype(tensor)
    array: Array = (
        (tensor.detach().view(torch.int16) if is_bfloat16 else tensor).numpy(force=True).view(dtype)
    )
    return array


def _to_torch(array: Array) -> Any:
    if array.dtype == dtypes.BFLOAT16.numpy:
        return torch.from_numpy(array.view(np.int16)).view(torch.bfloat16)
    return torch.from_numpy(array)


def _device_of(tensors: list[Any]) -> Any:
    first, *others = dict.fromkeys(tensor.device for tensor in flattened(tensors)[0])
    if others:
        raise ArgumentError(
            tr(
                "The tensors must be on one device, and these are on {one} and {other}.",
                one=first,
                other=others[0],
            )
        )
    return first


def register(
    name: str,
    operator: Operator,
    *,
    shape: Callable[..., Any] | None = None,
    backward: Callable[..., Any] | None = None,
) -> Any:
    """Make `operator` the PyTorch operator `name`, such as "lab::tanh", and return that. See `Adapter`.

    `backward(grad, inputs, output, **attributes)` works on tensors, and returns a gradient for each input.
    Registering a name again replaces the operator.
    """
    if not re.fullmatch(r"[A-Za-z]\w*::[A-Za-z]\w*", name, re.ASCII):
        raise ArgumentError(
            tr('A PyTorch operator\'s name has the form "namespace::name", unlike {name!r}.', name=name)
        )
    adapter = adapt(operator, shape)

    def bind(inputs: Any, named: dict[str, Any]) -> tuple[list[Any], dict[str, Any]]:
        padded = [*inputs, *[None] * (len(adapter.inputs) - len(inputs))]
        return adapter.bind(padded, {key: value for key, value in named.items() if value is not None})

    def forward(*inputs: Any, **named: Any) -> Any:
        tensors, attributes = bind(inputs, named)
        device = _device_of(tensors)
        results = adapter.run(each(_to_numpy, tensors), attributes)
        return adapter.pack([_to_torch(result).to(device) for result in results])

    def fake(*inputs: Any, **named: Any) -> Any:
        tensors, attributes = bind(inputs, named)
        device = _device_of(tensors)
        specs = each(lambda tensor: TensorSpec(tuple(tensor.shape), _numpy_dtype(tensor)), tensors)
        return adapter.pack(
            [
                torch.empty(spec.shape, dtype=getattr(torch, spec.dtype.name), device=device)
                for spec in adapter.infer(specs, attributes)
            ]
        )

    def remember(ctx: Any, inputs: Any, output: Any, keyword_only_inputs: Any = None) -> None:
        tensors, ctx.attributes = bind(inputs, keyword_only_inputs or {})
        flat, ctx.positions = flattened(tensors)
        ctx.save_for_backward(*flat, *(output if adapter.outputs > 1 else [output]))

    def differentiate(ctx: Any, *grads: Any) -> tuple[Any, ...]:
        assert backward
        saved = ctx.saved_tensors
        inputs = each(saved.__getitem__, ctx.positions)
        found = adapter.gradients(backward, grads, inputs, saved[-adapter.outputs :], ctx.attributes)
        return tuple(found[: len(ctx.needs_input_grad)])  # PyTorch drops optional inputs that were left out.

    defined = torch.library.custom_op(name, forward, mutates_args=(), schema=_schema(adapter))
    defined.register_fake(fake)
    if backward:
        defined.register_autograd(differentiate, setup_context=remember)
    namespace, short = name.split("::")
    return getattr(getattr(torch.ops, namespace), short).default

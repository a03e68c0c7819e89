"""via="om": a short sequence of single-operator models, of IR operators that CANN has.

Scalars travel as one-element tensors, so that one model serves every value.
"""

from typing import Any

import numpy as np

from ascendlab import acl
from ascendlab.acl import Backend, DeviceArray
from ascendlab.acl.npu import NpuBackend
from ascendlab.emulator.builtin_ops import cube
from ascendlab.emulator.builtin_ops.rules import CUBE_TYPES, broadcast_shapes, promote_types
from ascendlab.emulator.builtin_ops.values import Scalar, Shape
from ascendlab.emulator.runtime.models.model import to_bytes
from ascendlab.errors import ArgumentError
from ascendlab.language import tr
from ascendlab.ops.call import CheckedCall
from ascendlab.ops.converted_models import load_model
from ascendlab.projects.singleop import convert
from ascendlab.spec import dtypes as dt
from ascendlab.spec.dtypes import Array, DType


def _load(backend: Backend, entry: dict[str, Any]) -> None:
    """Load what `atc` makes of one entry of its JSON."""
    if isinstance(backend, NpuBackend):
        return load_model(backend, entry)
    model = to_bytes(convert(0, entry, backend.chip).model)
    backend.check(backend.c.aclopLoad(model, len(model)))


def _describe(array: DeviceArray) -> dict[str, Any]:
    name = dt.from_numpy(array.dtype).name
    return {"format": "ND", "shape": list(array.shape), "type": "double" if name == "float64" else name}


class _Sequence:
    def __init__(self, call: CheckedCall) -> None:
        self.call, self.backend = call, call.backend

    def execute(
        self, op: str, inputs: list[DeviceArray], shape: Shape, dtype: DType, **attributes: Any
    ) -> DeviceArray:
        out = DeviceArray(shape, dtype.numpy, backend=self.backend)
        entry = {
            "op": op,
            "input_desc": list(map(_describe, inputs)),
            "output_desc": [_describe(out)],
            "attr": [
                {"name": key, "type": type(value).__name__, "value": value}
                for key, value in attributes.items()
            ],
        }
        _load(self.backend, entry)
        acl.run_model(op, inputs, [out], attributes)
        return out

    def cast(self, array: DeviceArray, dtype: DType) -> DeviceArray:
        if array.dtype == dtype.numpy:
            return array
        return self.execute("Cast", [array], array.shape, dtype, dst_type=dtype.code)

    def upload(self, values: Array, dtype: DType) -> DeviceArray:
        return self.cast(DeviceArray.from_numpy(values, backend=self.backend), dtype)

    def scalar(self, name: str, dtype: DType) -> DeviceArray:
        with np.errstate(all="ignore"):
            return self.upload(dt.cast(self.call.scalars[name], dtype).reshape(1), dtype)

    def elementwise(self, op: str, *inputs: DeviceArray, value: DeviceArray | None = None) -> DeviceArray:
        shape: Shape = ()
        for array in inputs:
            shape = broadcast_shapes(shape, array.shape) or ()
        return self.execute(op, [*inputs, *filter(None, [value])], shape, dt.from_numpy(inputs[0].dtype))

    def scale(self, array: DeviceArray, name: str) -> DeviceArray:
        if self.call.scalars[name] == 1:
            return array
        return self.elementwise("Mul", array, self.scalar(name, dt.from_numpy(array.dtype)))

    def is_zero(self, name: str) -> bool:
        value = self.call.scalars[name]
        if self.call.name == "addr":
            return bool(value == 0)
        return Scalar.of(value, dt.from_numpy(value.dtype)).near(0)


def _elementwise(models: _Sequence) -> DeviceArray:
    call = models.call
    x, *others = (models.upload(array, call.dtype) for array in call.arrays.values())
    if call.name == "tanh":
        return models.elementwise("Tanh", x)
    if call.name in ("addcmul", "addcdiv"):
        return models.elementwise(
            call.name.capitalize(), x, *others, value=models.scalar("value", call.dtype)
        )
    y = others[0] if others else models.scalar("other", call.dtype)
    return models.elementwise("Add", x, models.scale(y, "alpha"))


def _product(models: _Sequence, left: Array, right: Array, dtype: DType) -> DeviceArray:
    """alpha times the product, with a vector as a column."""
    call = models.call
    if call.name == "addr":
        column = models.scale(models.upload(left[:, None], call.dtype), "alpha")
        return models.elementwise("Mul", column, models.upload(right, call.dtype))
    shape, mode = (len(left), *(right.shape[1:] or [1])), call.cube_math_type or 0
    types = dt.from_numpy(left.dtype), dt.from_numpy(right.dtype)
    common = promote_types(*types) or call.dtype
    if common in CUBE_TYPES:
        operands = cube.operand_type(call.backend.chip, mode, *types)
        if mode == cube.USE_HF32 and operands is dt.FLOAT32:
            raise ArgumentError(tr('cube_math_type=3 (HF32) is not emulated for via="om". Use via="aclnn".'))
        matrices = [models.upload(left, operands), models.upload(right.reshape(len(right), -1), operands)]
        product = models.execute(
            "MatMul", matrices, shape, dt.FLOAT32, transpose_x1=False, transpose_x2=False
        )
    else:
        products = models.elementwise("Mul", models.upload(left, common), models.upload(right, common))
        summed = dt.INT32 if common is dt.BOOL else common
        inputs = [models.cast(products, summed), models.upload(np.array([1]), dt.INT64)]
        product = models.cast(models.execute("ReduceSum", inputs, shape, summed, keep_dims=True), common)
    return models.scale(models.cast(product, dtype), "alpha")


def _matrix(models: _Sequence) -> DeviceArray:
    call = models.call
    x, left, right = call.arrays.values()
    # A sum of 16-bit products stays in float32 until the last step: only the result has to fit 16 bits.
    dtype = dt.FLOAT32 if call.name != "addr" and call.dtype in CUBE_TYPES else call.dtype
    skips_product = call.name != "addr" and (not left.size or models.is_zero("alpha"))
    if not skips_product and models.is_zero("beta"):
        return models.cast(_product(models, left, right, dtype), call.dtype)
    total = models.scale(models.upload(x.reshape(-1, 1) if call.name == "addmv" else x, dtype), "beta")
    if not skips_product:
        total = models.elementwise("Add", total, _product(models, left, right, dtype))
    return models.cast(total, call.dtype)


def run(call: CheckedCall) -> Array:
    if 0 in call.shape:
        return np.empty(call.shape, call.dtype.numpy)
    result = (_matrix if "beta" in call.scalars else _elementwise)(_Sequence(call))
    call.backend.synchronize()
    values = result.numpy()
    if call.name == "addmv" or not call.shape:
        values = values.reshape(-1 if call.shape else ())
    return values if values.shape == call.shape else np.broadcast_to(values, call.shape).copy()

"""`torch_npu.testing`. Its comparisons pass and fail where the vendor's do, and say more when they fail."""

import os
import random
import unittest
from collections.abc import Mapping, Sequence
from numbers import Number
from typing import Any

import numpy as np
import torch

from ascendlab.language import tr
from ascendlab.spec.dtypes import Array
from ascendlab.stand_in.torch_npu.npu import set_device
from ascendlab.stand_in.torch_npu.tensors import Tensor

_COMPARED = ("bool", "uint8", "int8", "uint16", "int16", "int32", "int64", "float16", "float32", "float64")


def run_tests() -> None:
    unittest.main()


def get_npu_device() -> str:
    return f"npu:{os.environ.get('SET_NPU_DEVICE', 0)}"


def create_common_tensor(
    item: Sequence[Any], minValue: float, maxValue: float, device: Any = None
) -> tuple[Tensor, Tensor]:
    """The same random values on the host and on the device. `item` is a NumPy type, a format and a shape."""
    dtype, _, shape = item[:3]
    on_host = torch.from_numpy(np.asarray(np.random.uniform(minValue, maxValue, shape), dtype))
    return on_host, on_host.to(device or get_npu_device())


def _wrong_elements(x: Array, y: Array, precision: float) -> Array | None:
    """A share of `precision` may be wrong, by the absolute measure or by the relative one."""
    if x.dtype == bool:
        return x != y if (x != y).any() else None
    if (lone_nan := np.isnan(x) != np.isnan(y)).any():
        return np.asarray(lone_nan)
    with np.errstate(all="ignore"):
        distance = np.abs(np.where(np.isnan(x), x.dtype.type(0), y - x))
        scale = np.maximum(np.abs(x), np.abs(y)) + (6e-8 if x.dtype == np.float16 else 1e-9)
        absolute, relative = ~(distance <= precision), ~(distance / scale <= precision)
    if min(absolute.sum(), relative.sum()) <= x.size * precision:
        return None
    return np.asarray(absolute & relative if (absolute & relative).any() else absolute)


def _summary(wrong: Array, x: Array, y: Array) -> str:
    first = tuple(np.argwhere(wrong)[0].tolist())
    return "result error: " + tr(
        "{count} of {size} elements differ. The first is at {index}: {one} and {other}",
        count=int(wrong.sum()),
        size=wrong.size,
        index=list(first),
        one=x[first],
        other=y[first],
    )


def _array(value: Any) -> Array:
    if not isinstance(value, torch.Tensor):
        return np.asarray(value)
    on_host = value.detach().cpu()
    return np.asarray((on_host.float() if on_host.dtype == torch.bfloat16 else on_host).numpy())


class TestCase(unittest.TestCase):
    precision = 1e-5
    exact_dtype = False
    maxDiff = None

    def __init__(self, method_name: str = "runTest") -> None:
        super().__init__(method_name)

    @classmethod
    def setUpClass(cls) -> None:
        cls.npu_device = get_npu_device()  # type: ignore[attr-defined]
        set_device(get_npu_device())

    def setUp(self) -> None:
        seed = int(os.environ.get("SEED", 666))
        torch.manual_seed(seed)
        random.seed(seed)

    def _check_alike(self, what: str, one: object, other: object) -> None:
        if one != other:
            self.fail(f"{what} error: " + tr("{one} and {other}", one=one, other=other))

    def assertRtolEqual(
        self,
        x: Any,
        y: Any,
        prec: float = 1e-4,
        prec16: float = 1e-3,
        auto_trans_dtype: bool = False,
        message: Any = None,
    ) -> None:
        if isinstance(x, Sequence) and isinstance(y, Sequence):
            for pair in zip(x, y, strict=False):
                self.assertRtolEqual(*pair, prec, prec16, auto_trans_dtype, message)
            return
        if isinstance(x, Sequence) or isinstance(y, Sequence):
            dtype = (y if isinstance(x, Sequence) else x).dtype
            x, y = (torch.as_tensor(one, dtype=dtype) for one in (x, y))
        if auto_trans_dtype and isinstance(x, torch.Tensor):
            x = x.to(y.dtype)
        one, other = _array(x), _array(y)
        names = [
            str(getattr(value, "dtype", array.dtype)).removeprefix("torch.")
            for value, array in ((x, one), (y, other))
        ]
        self._check_alike("shape", list(one.shape), list(other.shape))
        self._check_alike("dtype", *names)
        if names[0] == "bfloat16":
            apart = ~np.isclose(one, other, prec16, prec16)
            wrong = apart if apart.any() else None
        elif names[0] in _COMPARED:
            wrong = _wrong_elements(one, other, prec16 if names[0] == "float16" else prec)
        else:
            self.fail("dtype error: " + tr("{dtype} cannot be compared", dtype=names[0]))
        if wrong is not None:
            self.fail(self._formatMessage(message, _summary(wrong, one, other)))

    def assertEqual(
        self,
        x: Any,
        y: Any,
        prec: Any = None,
        message: str = "",
        allow_inf: bool = False,
        exact_dtype: bool | None = None,
    ) -> None:
        """Numbers may differ by `prec`, and containers are compared item by item."""
        if isinstance(prec, str):
            prec, message = None, prec
        options = (self.precision if prec is None else prec, message, allow_inf, exact_dtype)
        numeric = (torch.Tensor, np.ndarray, np.generic, Number)
        if isinstance(x, numeric) and isinstance(y, numeric):
            one, other = _array(x), _array(y)
            if isinstance(x, torch.Tensor) and isinstance(y, torch.Tensor) or one.size * other.size != 1:
                self._check_alike("shape", list(one.shape), list(other.shape))
                if self.exact_dtype if exact_dtype is None else exact_dtype:
                    self._check_alike("dtype", x.dtype, y.dtype)  # type: ignore[union-attr]
            one, other = np.broadcast_arrays(one, other)
            if (wrong := ~np.isclose(one, other, 0, options[0], equal_nan=True)).any():
                self.fail(self._formatMessage(message or None, _summary(wrong, one, other)))
        elif isinstance(x, Mapping) and isinstance(y, Mapping):
            super().assertEqual(set(x), set(y), message or None)
            self.assertEqual([x[key] for key in x], [y[key] for key in x], *options)
        elif all(isinstance(one, (list, tuple, range, torch.Tensor, np.ndarray)) for one in (x, y)):
            super().assertEqual(len(x), len(y), message or None)
            for pair in zip(x, y, strict=True):
                self.assertEqual(pair[0], pair[1], *options)
        else:
            super().assertEqual(x, y, message or None)

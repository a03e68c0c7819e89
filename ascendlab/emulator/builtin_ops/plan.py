"""What a first phase makes: a chain of kernels, its workspace, and a way to compute it in NumPy."""

import itertools
import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ascendlab.emulator.builtin_ops.rules import Invalid, broadcast_shapes
from ascendlab.emulator.builtin_ops.values import Scalar, Shape, TensorDescription
from ascendlab.language import tr
from ascendlab.spec import dtypes as dt
from ascendlab.spec.chips import Chip
from ascendlab.spec.dtypes import Array, DType, cast

_CHUNK = 1 << 15
"""Elements computed at a time: intermediates stay in the cache, and cost no memory to speak of."""
_VIEW_OUTSIDE_STORAGE = 561103


class KernelFault(Exception):
    """A kernel fails on the device because of the values that it was given."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status, self.message = status, message


@dataclass(eq=False, slots=True)
class Value:
    """A tensor that was passed in, a constant, or the result of a step."""

    dtype: DType
    shape: Shape
    kernel: str = ""
    inputs: tuple["Value", ...] = ()
    function: Callable[..., Any] | None = None
    """Takes the inputs' arrays and, if `elementwise`, an `out=` that may be None. None passes its input on."""
    computes_in: DType | None = None
    elementwise: bool = True
    source: str | Array | None = None


def _check_inside_storage(tensor: TensorDescription) -> None:
    (low, high), stored = tensor.extent, math.prod(tensor.storage_shape)
    if low < 0 or high > stored:
        raise Invalid(
            tr(
                "the view `{name}` reaches element {element} of its "
                "storage, whose shape {shape} holds only {stored}",
                name=tensor.name,
                element=low if low < 0 else high - 1,
                shape=list(tensor.storage_shape),
                stored=stored,
            ),
            tr(
                "give `aclCreateTensor` the shape of the whole buffer as `storageDims`; strides count elements"
            ),
            _VIEW_OUTSIDE_STORAGE,
        )


def _chunks(shape: Shape) -> Iterator[tuple[int | slice, ...]]:
    axis = next(axis for axis in range(len(shape)) if math.prod(shape[axis + 1 :]) <= _CHUNK)
    step = _CHUNK // math.prod(shape[axis + 1 :])
    for outer in itertools.product(*map(range, shape[:axis])):
        for start in range(0, shape[axis], step):
            yield (*outer, slice(start, start + step))


def _same_view(left: Array, right: Array) -> bool:
    return (left.ctypes.data, left.shape, left.strides, left.itemsize) == (
        right.ctypes.data,
        right.shape,
        right.strides,
        right.itemsize,
    )


def _compute(value: Value, known: Mapping[Value, Array], out: Array | None = None) -> Array:
    """`value` from those that are `known`. It may write to `out`, and then returns it."""
    if value in known:
        return known[value]
    inputs = [_compute(other, known) for other in value.inputs]
    if value.function is None:
        return cast(inputs[0], value.dtype)
    if value.computes_in:
        inputs, out = [cast(array, value.computes_in) for array in inputs], None
    result = value.function(*inputs, out=out) if value.elementwise else value.function(*inputs)
    return out if result is out and out is not None else cast(np.asarray(result), value.dtype)


class Plan:
    def __init__(self, chip: Chip) -> None:
        self.chip = chip
        self.steps: list[Value] = []
        self.reads: set[str] = set()
        self.workspace_size = 0
        self._sources: list[Value] = []
        self._scratch = 0
        self._result: Value | None = None

    @property
    def does_nothing(self) -> bool:
        return self._result is None

    def _step(self, value: Value) -> Value:
        self.steps.append(value)
        return value

    def read(self, tensor: TensorDescription, dtype: DType | None = None) -> Value:
        """`tensor`, made contiguous and cast to `dtype`."""
        value = Value(tensor.dtype, tensor.shape, source=tensor.name)
        self._sources.append(value)
        self.reads.add(tensor.name)
        if not tensor.contiguous:
            _check_inside_storage(tensor)
            value = self._step(Value(value.dtype, value.shape, "Contiguous", (value,)))
        return self.cast(value, dtype or value.dtype)

    def constant(self, scalar: Scalar, dtype: DType) -> Value:
        with np.errstate(all="ignore"):
            self._sources.append(Value(dtype, (), source=cast(scalar.value, dtype)))
        return self._sources[-1]

    def cast(self, value: Value, dtype: DType) -> Value:
        return value if value.dtype is dtype else self._step(Value(dtype, value.shape, "Cast", (value,)))

    def kernel(
        self,
        name: str,
        function: Callable[..., Any],
        *inputs: Value,
        dtype: DType | None = None,
        computes_in: DType | None = None,
    ) -> Value:
        """An elementwise kernel. Its result has the first input's type, unless `dtype` says otherwise."""
        shape, dtype = inputs[0].shape, dtype or inputs[0].dtype
        for other in inputs[1:]:
            shape = broadcast_shapes(shape, other.shape) or ()
        # No vector unit computes in these two; its kernels widen them.
        computes_in = computes_in or {dt.BFLOAT16: dt.FLOAT32, dt.COMPLEX32: dt.COMPLEX64}.get(dtype)
        return self._step(Value(dtype, shape, name, inputs, function, computes_in))

    def whole(
        self,
        name: str,
        function: Callable[..., Any],
        *inputs: Value,
        dtype: DType,
        shape: Shape,
        scratch: int = 0,
    ) -> Value:
        """A kernel that needs all of its inputs at once, and `scratch` bytes of workspace of its own."""
        self._scratch = max(self._scratch, scratch)
        return self._step(Value(dtype, shape, name, inputs, function, elementwise=False))

    def reshape(self, value: Value, shape: Shape) -> Value:
        """Costs nothing: only the description changes."""
        return self._step(
            Value(value.dtype, shape, "", (value,), lambda array: array.reshape(shape), elementwise=False)
        )

    def finish(self, result: Value, out: TensorDescription) -> None:
        """Cast `result` and put it in `out`."""
        if result.shape != out.shape:
            result = self._step(Value(result.dtype, out.shape, "BroadcastTo", (result,)))
        result = self.cast(result, out.dtype)
        if not out.contiguous:
            _check_inside_storage(out)
            result = self._step(Value(out.dtype, out.shape, "ViewCopy", (result,)))
        self._result = result
        self.workspace_size = self._scratch + self._peak_of_intermediates()

    def _peak_of_intermediates(self) -> int:
        kernels = [step for step in self.steps if step.kernel]
        if len(kernels) < 2:
            return 0
        last_use = {}
        for index, step in enumerate(kernels):
            for value in step.inputs:
                last_use[value if value.kernel or not value.inputs else value.inputs[0]] = index
        sizes = [-(-(math.prod(step.shape) * step.dtype.size + 32) // 512) * 512 for step in kernels[:-1]]
        return max(
            sum(
                size
                for step, size in zip(kernels[: now + 1], sizes, strict=False)
                if last_use.get(step, 0) >= now
            )
            for now in range(len(kernels))
        )

    def run(self, arrays: Mapping[str, Array], out: Array) -> None:
        """Compute into `out`, from the arrays of the tensors that the plan `reads`."""
        result, known = self._result, {}
        assert result is not None
        for value in self._sources:
            assert value.source is not None
            known[value] = arrays[value.source] if isinstance(value.source, str) else value.source
        with np.errstate(all="ignore"):
            if out.size <= _CHUNK:
                if (values := _compute(result, known, out)) is not out:
                    out[...] = values
                return
            for step in self.steps:
                if not step.elementwise or step.shape != out.shape:
                    known[step] = _compute(step, known)
            sliced = {}
            for value in self._needed(result, known):
                array = known[value]
                if np.may_share_memory(array, out) and not _same_view(array, out):
                    array = array.copy()
                sliced[value] = np.broadcast_to(array, out.shape) if array.ndim else array
            for index in _chunks(out.shape):
                part = out[index]
                parts = {value: array[index] if array.ndim else array for value, array in sliced.items()}
                if (values := _compute(result, parts, part)) is not part:
                    part[...] = values

    def _needed(self, value: Value, known: Mapping[Value, Array]) -> set[Value]:
        return (
            {value} if value in known else {v for other in value.inputs for v in self._needed(other, known)}
        )

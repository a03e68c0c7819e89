"""One call on the emulator and on the NPU, side by side."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ascendlab.acl.backend import Backend, EmulatedBackend
from ascendlab.acl.handles import DeviceArray, Tensor
from ascendlab.acl.switch import open_backend, use
from ascendlab.errors import ArgumentError, AscendLabError
from ascendlab.findings import first_error
from ascendlab.language import tr, translatable
from ascendlab.spec.closeness import mismatches, tolerance_for
from ascendlab.spec.dtypes import Array


@dataclass(frozen=True, repr=False, eq=False)
class Comparison:
    """`cpu` and `npu` hold the arrays that the call returned on each."""

    cpu: tuple[Array, ...]
    npu: tuple[Array, ...]
    backend: Backend
    tolerance: float | None = None

    def _verdict(self, cpu: Array, npu: Array) -> tuple[bool, str]:
        if (cpu.dtype, cpu.shape) != (npu.dtype, npu.shape):
            return False, tr(
                "{cpu} on the emulator, but {npu} on the NPU",
                cpu=f"{cpu.dtype} {cpu.shape}",
                npu=f"{npu.dtype} {npu.shape}",
            )
        what = f"{cpu.dtype} {cpu.shape}"
        if cpu.tobytes() == npu.tobytes():
            return True, tr("{what}: the same, bit for bit", what=what)
        tolerance = tolerance_for(cpu, self.tolerance)
        if not (wrong := mismatches(npu, cpu, tolerance)).any():
            return True, tr(
                "{what}: the same within {tolerance:g}, though not bit for bit",
                what=what,
                tolerance=tolerance,
            )
        first = tuple(map(int, np.unravel_index(wrong.argmax(), wrong.shape)))
        return False, (
            tr(
                "{what}: {wrong:,} of {size:,} differ by more than {tolerance:g}; the first is at "
                "{first}, {cpu} on the emulator and {npu} on the NPU",
                what=what,
                wrong=int(wrong.sum()),
                size=wrong.size,
                tolerance=tolerance,
                first=list(first),
                cpu=cpu[first],
                npu=npu[first],
            )
        )

    @property
    def agree(self) -> bool:
        return all(self._verdict(*pair)[0] for pair in zip(self.cpu, self.npu, strict=True))

    def __bool__(self) -> bool:
        return self.agree

    def __repr__(self) -> str:
        lines = [self._verdict(*pair)[1] for pair in zip(self.cpu, self.npu, strict=True)]
        verdict = (
            translatable("The emulator and {npu!r} agree.")
            if self
            else translatable("The emulator and {npu!r} disagree.")
        )
        return "\n  ".join([tr(verdict, npu=self.backend), *lines])


def _results(call: Callable[[], object], backend: Backend) -> tuple[Array, ...]:
    with use(backend):
        returned = call()
        backend.synchronize()
        values = returned if isinstance(returned, (tuple, list)) else [returned]
        # Copied, because the second run may write into the same array.
        arrays = tuple(v.numpy() if isinstance(v, (DeviceArray, Tensor)) else np.array(v) for v in values)
    if not arrays or any(array.dtype.kind in "OUS" for array in arrays):
        raise ArgumentError(
            tr(
                "The call returned a {type}. Return the array, or arrays, to compare: for a kernel, "
                "the one that it writes.",
                type=type(returned).__name__,
            )
        )
    return arrays


def compare(
    call: Callable[[], object], *, npu: Backend | None = None, tolerance: float | None = None
) -> Comparison:
    """Run `call` on an emulator of the NPU's chip, then on the NPU, and compare the arrays that it returns.

    A call in which the emulator finds an error never reaches the NPU. The default `tolerance` follows the dtype.
    """
    if not callable(call):
        raise ArgumentError(tr("`compare` takes a function, to call twice: compare(lambda: ops.add(x, y))."))
    if tolerance is not None and not tolerance >= 0:
        raise ArgumentError(tr("`tolerance` is {tolerance}, and must be 0 or more.", tolerance=tolerance))
    npu = npu or open_backend("npu", None)
    emulator = EmulatedBackend(npu.chip)
    with emulator.findings.capture(show=True) as found:
        on_cpu = _results(call, emulator)
    if error := first_error(found):
        raise AscendLabError(
            tr("The emulator found error[{kind}], so the call was not sent to the NPU.", kind=error.kind)
        )
    on_npu = _results(call, npu)
    if len(on_cpu) != len(on_npu):
        raise ArgumentError(
            tr(
                "The call returned {cpu} arrays on the emulator, and {npu} on the NPU.",
                cpu=len(on_cpu),
                npu=len(on_npu),
            )
        )
    return Comparison(on_cpu, on_npu, npu, tolerance)

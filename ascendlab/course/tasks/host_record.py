"""What an answer's host code had the device do."""

import sys
import traceback
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from ascendlab.acl.operators import run_model, run_phases
from ascendlab.emulator.builtin_ops.values import TensorDescription
from ascendlab.emulator.runtime.core import Emulator
from ascendlab.emulator.runtime.log_entry import LogEntry
from ascendlab.emulator.runtime.operator_tasks import array_of
from ascendlab.emulator.runtime.watching import Listener
from ascendlab.spec.dtypes import Array

HELPERS = {run_phases.__code__: "run_aclnn", run_model.__code__: "run_model"}
"""They count as calls, so that an exercise can ask for the C functions by hand."""


@dataclass(frozen=True, eq=False)
class Operand:
    name: str
    values: Array
    storage: object
    """The same object for all tensors in one allocation."""
    stored: bytes
    """All of that allocation."""
    from_host: bool
    """No operator has written to it."""

    def is_view_of(self, array: Array) -> bool:
        """Whether its allocation holds the elements of `array` in their own order."""
        with np.errstate(all="ignore"):
            return array.astype(self.values.dtype).tobytes() in self.stored


@dataclass(eq=False)
class OperatorRun:
    name: str
    inputs: list[Operand]
    """Those that it read."""
    overwritten: list[Array]
    """What each output held before."""
    copies_back: int
    """How many copies to the host came before it."""
    outputs: list[Operand] = field(default_factory=list)


@dataclass
class HostRecord:
    calls: Counter[str] = field(default_factory=Counter)
    """Those that succeeded."""
    allocations: list[int] = field(default_factory=list)
    """The bytes of each, on the device."""
    operators: list[OperatorRun] = field(default_factory=list)
    models: int = 0
    """How many were loaded or compiled."""


class HostListener(Listener):
    """With `marks`, it flips the lowest bit of all that an operator writes, so that those values can be told."""

    def __init__(self, emulator: Emulator, *, marks: bool) -> None:
        self.record, self._emulator, self._marks = HostRecord(), emulator, marks
        self._outputs: Sequence[TensorDescription] = ()
        self._written: set[object] = set()
        self._copies_back = 0

    def _operand(self, tensor: TensorDescription) -> Operand:
        memory = self._emulator.memory
        block = memory.find(tensor.address)
        stored = (
            memory.array(block.address, (block.size,), np.dtype(np.uint8), None).tobytes() if block else b""
        )
        values = array_of(self._emulator, tensor).copy()
        return Operand(tensor.name, values, block, stored, block not in self._written)

    def operator(
        self, name: str, inputs: Sequence[TensorDescription], outputs: Sequence[TensorDescription]
    ) -> None:
        if not self._emulator.findings.errors:  # After one, a tensor may point anywhere.
            before = [array_of(self._emulator, one).copy() for one in outputs]
            self.record.operators.append(
                OperatorRun(name, list(map(self._operand, inputs)), before, self._copies_back)
            )
            self._outputs = outputs

    def _operator_ended(self) -> None:
        for tensor in self._outputs:
            if self._marks:
                marked = (values := array_of(self._emulator, tensor)).copy()
                marked.reshape(-1).view(np.uint8)[:: marked.itemsize] ^= 1
                values[...] = marked
            self._written.add(self._emulator.memory.find(tensor.address))
            self.record.operators[-1].outputs.append(self._operand(tensor))
        self._outputs = ()

    def allocated(self, size: int) -> None:
        self.record.allocations.append(size)

    def copied_back(self, address: int, count: int) -> None:
        self._copies_back += 1

    def logged(self, entry: LogEntry) -> None:
        if entry.side == "device":
            self._operator_ended()
        elif not entry.status:
            self.record.calls[entry.called] += 1
            if entry.task is not None:
                frames = (frame.f_code for frame, _ in traceback.walk_stack(sys._getframe()))
                self.record.calls.update(HELPERS[code] for code in frames if code in HELPERS)

"""What the engines of installed operators share. Each has a `prepare(emulator, call)` that gives a `Launcher`."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass

from ascendlab.emulator.builtin_ops.values import TensorDescription
from ascendlab.emulator.custom_ops.definition import Combination
from ascendlab.emulator.custom_ops.host_calls import Request
from ascendlab.emulator.custom_ops.runnable import Runnable
from ascendlab.emulator.runtime.core import Emulator
from ascendlab.emulator.runtime.operator_tasks import array_of
from ascendlab.spec import dtypes
from ascendlab.spec.dtypes import Array


@dataclass(frozen=True)
class OperatorCall:
    runnable: Runnable
    combination: Combination
    request: Request


@dataclass(frozen=True)
class Launcher:
    workspace_size: int
    run: Callable[[list[list[TensorDescription]], int], int]
    """Takes the device tensors of each input and output, and the workspace's address. Returns a status."""


def temporary(emulator: Emulator, values: Array, name: str, cleanup: ExitStack) -> TensorDescription:
    """`values` in device memory, until `cleanup` closes."""
    block = emulator.memory.allocate(
        max(values.nbytes, 1), name=name, padding=emulator.chip.allocation_padding
    )
    cleanup.callback(emulator.memory.free, block)
    block.fill()
    tensor = TensorDescription.dense(values.shape, dtypes.from_numpy(values.dtype), block.address, name)
    array_of(emulator, tensor)[...] = values
    return tensor

"""What the engines of installed operators share. Each has a `prepare(emulator, call)` that gives a `Launcher`."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass

from ascendlab import dtypes
from ascendlab.aclnn.values import Tensor
from ascendlab.dtypes import Array
from ascendlab.emulator.core import Emulator
from ascendlab.emulator.operator_tasks import array_of
from ascendlab.packages.definition import Combination
from ascendlab.packages.host_calls import Request
from ascendlab.packages.runnable import Runnable


@dataclass(frozen=True)
class Call:
    runnable: Runnable
    combination: Combination
    request: Request


@dataclass(frozen=True)
class Launcher:
    workspace_size: int
    run: Callable[[list[list[Tensor]], int], int]
    """Takes the device tensors of each input and output, and the workspace's address. Returns a status."""


def temporary(emulator: Emulator, values: Array, name: str, cleanup: ExitStack) -> Tensor:
    """`values` in device memory, until `cleanup` closes."""
    block = emulator.memory.allocate(max(values.nbytes, 1), name=name)
    cleanup.callback(emulator.memory.free, block)
    block.written = True
    tensor = Tensor.dense(values.shape, dtypes.from_numpy(values.dtype), block.address, name)
    array_of(emulator, tensor)[...] = values
    return tensor

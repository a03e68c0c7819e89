"""The cycles of a `__simd_vf__` function.

The vector unit issues two instructions a cycle, and UB serves two loads, or a load and a store. Arithmetic and UB work
side by side, so the busier of the two sets the time. The unit runs ahead into later passes of a loop, which hides the
wait for a result, but it has to drain at a barrier.
"""

import numpy as np

from ascendlab.spec.chips import Speeds
from ascendlab.spec.instructions import OPCODES
from ascendlab.trace.events import Kind
from ascendlab.trace.timing.workload import Array, Run

FUNCTION, MORE_BUFFERS = OPCODES["VectorFunction"], OPCODES["VectorFunctionBuffers"]
_SLOTS = 2


def is_vector_function(events: Array) -> Array:
    """Also true of the events that only list more of its buffers."""
    return (events["kind"] == Kind.WORK) & np.isin(events["opcode"], (FUNCTION, MORE_BUFFERS))


def least_cycles(events: Array) -> Array:
    """With every slot of the busier unit in use."""
    return events["ranges"]["pitch"][:, :2].max(axis=1) / _SLOTS


def extra_cycles(run: Run, speeds: Speeds) -> Array:
    """For each event, what a vector function takes beyond `least_cycles`."""
    events = run.trace.events
    extra = np.zeros(len(events))
    if len(chosen := np.flatnonzero((events["opcode"] == FUNCTION) & (run.kind == Kind.WORK))):
        functions = events[chosen]
        extra[chosen] = (
            speeds.function_start_cycles + functions["ranges"]["pitch"][:, 2] * speeds.function_barrier_cycles
        )
    return extra

"""The cycles that an instruction takes inside a core, from the vendor's published throughputs."""

from dataclasses import dataclass

import numpy as np

from ascendlab.trace.events import TYPES, Flags, Kind
from ascendlab.trace.timing import banks
from ascendlab.trace.timing.workload import FIX, L0B, MTE1, MTE2, MTE3, Array, M, Run, S, V, ceil_div

VECTOR_START_CYCLES = 22
COPY_START_CYCLES = 21
"""The least that a copy holds its pipe, however few its bytes."""
_CUBE_START_CYCLES = 10
_ISSUE_CYCLES, _FLAG_CYCLES = 4, 1
_SCALAR_ACCESS_CYCLES = 34 / 3
"""A loop of two `GetValue`s, an addition and a `SetValue` takes 34 cycles."""
_REPEAT_BITS, _SLOW_LANES, _REDUCTION_CYCLES = 2048, 32, 7
_SLOW = ("Exp", "Ln", "Sqrt", "Div")
_REDUCTIONS = ("ReduceSum", "ReduceMax", "ReduceMin")
_REPEAT_REDUCTIONS = ("RepeatReduceSum", *(f"Whole{name}" for name in _REDUCTIONS))
_QUEUE_CALLS = ("AllocTensor", "EnQue", "DeQue", "FreeTensor", "InitBuffer")
_WIDTHS = {"half": 16, "float": 32, "double": 64}
_BITS = np.array([_WIDTHS.get(name) or int("".join(filter(str.isdigit, name)) or 8) for name in TYPES])


@dataclass(frozen=True, eq=False)
class Cycles:
    """Each array has an entry for each event."""

    work: Array
    """On its own pipe. For a copy to or from GM this is only the least that it takes."""
    conflicts: Array
    """The part of `work` that bank conflicts add."""
    issue: Array
    """On the scalar unit, leaving out the bookkeeping of queues."""
    queue_call: Array


def _vector(run: Run, chosen: Array) -> tuple[Array, Array]:
    events = run.trace.events[chosen]
    lanes = _REPEAT_BITS // _BITS[events["type"]]
    per_repeat = np.where(run.calls(*_SLOW)[chosen], lanes / _SLOW_LANES, 1)
    per_repeat[run.calls("MulAddDst")[chosen]] = 2
    # A high-level call of the same name has its several passes in `count` already.
    basic = run.calls(*_REDUCTIONS)[chosen] & (
        events["count"] <= ceil_div(events["size"].astype(np.int64), lanes)
    )
    per_repeat[basic | run.calls(*_REPEAT_REDUCTIONS)[chosen]] = _REDUCTION_CYCLES
    fed = np.maximum(per_repeat, banks.cycles_per_repeat(events)) if run.chip.split_cores else per_repeat
    return VECTOR_START_CYCLES + events["count"] * fed, events["count"] * (fed - per_repeat)


def _cube(events: Array) -> Array:
    # One fractal of 16 x 16 x 32 bytes a cycle, but two for floats unless they are cut down to HF32.
    full_floats = (_BITS[events["type"]] == 32) & (events["flags"] & Flags.HF32 == 0)
    return _CUBE_START_CYCLES + events["count"] * np.where(full_floats, 2, 1)


def _local_copy(events: Array) -> Array:
    rate = np.where(events["memories"][:, 0] == L0B, 128, 256)
    return COPY_START_CYCLES + ceil_div(events["count"].astype(np.int64) * events["size"], rate)


def count_cycles(run: Run, touches_gm: Array) -> Cycles:
    events, pipe, is_work = run.trace.events, run.pipe, run.kind == Kind.WORK
    work, conflicts = np.zeros(len(events)), np.zeros(len(events))
    work[is_work & (pipe == S)] = _SCALAR_ACCESS_CYCLES
    if (vector := is_work & (pipe == V)).any():
        work[vector], conflicts[vector] = _vector(run, vector)
    cube = is_work & (pipe == M)
    work[cube] = _cube(events[cube])
    copies = is_work & np.isin(pipe, (MTE1, MTE2, MTE3, FIX))
    work[copies & touches_gm] = COPY_START_CYCLES
    work[copies & ~touches_gm] = _local_copy(events[copies & ~touches_gm])
    issue = np.where(is_work, np.where(pipe == S, 0, _ISSUE_CYCLES), _FLAG_CYCLES)
    return Cycles(work, conflicts, issue, run.calls(*_QUEUE_CALLS) & ~is_work)

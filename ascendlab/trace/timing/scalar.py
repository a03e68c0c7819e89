"""What the scalar unit does for each event: plain C++, issuing calls, and its own loads and stores."""

import numpy as np

from ascendlab.spec.chips import Speeds
from ascendlab.spec.instructions import OPCODES
from ascendlab.trace.events import Flags, Kind
from ascendlab.trace.timing.instructions import cost_column
from ascendlab.trace.timing.workload import GM, UB, Array, Run, S, V

_CACHE_LINE = 64
_FLAG_CYCLES = 1
_OPERATIONS_IN_A_CALL = 12
"""The cost of each call was fitted to real kernels, so it includes the few operations that lead up to it."""
_REDUCTIONS = [OPCODES[f"Reduce{kind}"] for kind in ("Sum", "Max", "Min")]
_FIXED_CYCLES, _IS_QUEUE_CALL = cost_column("scalar_cycles"), cost_column("is_queue_call")


def _cache_misses(run: Run, in_gm: Array) -> Array:
    """The accesses to GM that are to another line than their call's last, and one that is not cached."""
    events, scalar = run.trace.events, np.flatnonzero(in_gm)
    slot = (events["memories"][scalar, 0] != GM).astype(np.intp)
    line = events["ranges"]["address"][scalar, slot] // _CACHE_LINE
    caller = run.core[scalar] << 16 | run.site[scalar]
    order = np.argsort(caller, kind="stable")
    misses = np.ones(len(scalar), bool)
    misses[1:] = (np.diff(caller[order]) != 0) | (np.diff(line[order]) != 0)
    # Tiling data arrives with the arguments, whose cost is in the start-up.
    misses &= events["opcode"][scalar[order]] != OPCODES["ReadTiling"]
    return scalar[order][misses & (events["flags"][scalar[order]] & Flags.CACHED == 0)]


def _right_after(run: Run, earlier: Array, later: Array) -> Array:
    """The events of `later` before which, among their core's events of both masks, comes one of `earlier`."""
    both, found = run.by_core(earlier | later), np.zeros(len(later), bool)
    found[both[1:]] = later[both[1:]] & earlier[both[:-1]] & (np.diff(run.core[both]) == 0)
    return found


def _extra_operations(run: Run) -> Array:
    """A loop's pass counts all of its operations at its first event. Each of its calls takes some off."""
    counted = run.trace.events["operations"].astype(float)
    firsts = np.flatnonzero(counted)
    calls = np.diff(firsts, append=len(counted))
    counted[firsts] = np.maximum(counted[firsts] - _OPERATIONS_IN_A_CALL * calls, 0)
    return counted


class ScalarWork:
    """Each array has an entry for each event. The methods give cycles."""

    def __init__(self, run: Run, instructions: Array) -> None:
        events, is_work = run.trace.events, run.kind == Kind.WORK
        opcode, memories, own = (
            np.ascontiguousarray(events["opcode"]),
            events["memories"],
            is_work & (run.pipe == S),
        )
        self._instructions, self._operations = instructions, _extra_operations(run)
        self._queue_calls = _IS_QUEUE_CALL[opcode]
        self._flags = _FLAG_CYCLES * (~is_work & ~self._queue_calls)

        def counted(name: str) -> Array:
            return np.where(own & (opcode == OPCODES[name]), events["count"], 0).astype(float)

        self._plain, self._stages = counted("ScalarCode"), counted("MatmulControl")
        self._fixed = _FIXED_CYCLES[opcode] * own
        loads = own & (memories[:, 1] == UB)
        overlaps = np.zeros(len(own), bool)  # Two loads of one expression are under way together.
        overlaps[1:] = loads[:-1] & (events["operations"][1:] == 0)
        self._slow = loads & ~overlaps
        self._quick = own & ~self._slow & (self._plain + self._stages + self._fixed == 0)
        self._waits = (run.kind == Kind.WAIT) & (run.pipe == S)
        self._reductions = self._waits & np.isin(opcode, _REDUCTIONS)
        self.misses = _cache_misses(run, own & ((memories[:, 0] == GM) | (memories[:, 1] == GM)))
        """The indices of those that wait for a line of GM."""
        self.after_vector = _right_after(run, is_work & (run.pipe == V), loads | own & (memories[:, 0] == UB))
        """An access to UB waits for all earlier vector instructions, whichever bytes they use."""

    def issue(self, speeds: Speeds) -> Array:
        return (
            self._operations * speeds.operation_cycles
            + self._instructions * speeds.issue_cycles
            + self._queue_calls * speeds.queue_call_cycles
            + self._flags
        )

    def work(self, speeds: Speeds) -> Array:
        return (
            self._plain * speeds.operation_cycles
            + self._stages * speeds.matmul_stage_cycles
            + self._slow * speeds.scalar_load_cycles
            + self._quick * speeds.scalar_store_cycles
            + self._fixed
        )

    def restart(self, speeds: Speeds) -> Array:
        """From the end of what it waited for until it goes on. It stores the result of a reduction itself."""
        storing = speeds.scalar_load_cycles + speeds.scalar_store_cycles
        return (self._waits | self.after_vector) * speeds.scalar_wait_cycles + self._reductions * storing

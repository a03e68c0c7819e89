"""The cycles that an instruction takes on its pipe, from the vendor's published throughputs."""

from dataclasses import dataclass

import numpy as np

from ascendlab.spec.core import ELEMENT_TYPES, REPEAT_BITS
from ascendlab.spec.instructions import INSTRUCTIONS, OPCODES
from ascendlab.trace.events import MEMORIES, Flags, Kind
from ascendlab.trace.timing import banks, vector_functions
from ascendlab.trace.timing.throughputs import Throughputs, throughputs
from ascendlab.trace.timing.workload import FIX, MTE1, MTE2, MTE3, Array, M, Run, S, V, ceil_div

COPY_START_CYCLES = 21
"""The least that a copy holds its pipe, however few its bytes."""
_STRIP_COLUMNS = 64
_BITS = np.array([element.bits for element in ELEMENT_TYPES])


def cost_column(name: str) -> Array:
    """A field of `Cost`, by opcode."""
    return np.array([getattr(row.cost, name) for row in INSTRUCTIONS])


_CYCLES, _HALF_CYCLES, _PASSES, _SHORT_STEPS, _STRIP_PASSES, _ROW_CYCLES = map(
    cost_column, ("repeat_cycles", "half_cycles", "passes", "short_steps", "strip_passes", "row_cycles")
)


@dataclass(frozen=True, eq=False)
class Cycles:
    """Each array has an entry for each event."""

    work: Array
    """On any pipe but S. For a copy to or from GM this is only the least that it takes."""
    conflicts: Array
    """The part of `work` that bank conflicts add."""
    instructions: Array
    """How many a device issues for it: several for a routine, and none for work of the scalar unit."""
    arithmetic: Array
    """The part of `work` that its elements need, were every repeat and every fractal full."""


def _vector(events: Array, rates: Throughputs) -> tuple[Array, Array, Array, Array]:
    opcode, bits, last = events["opcode"], _BITS[events["type"]], events["ranges"][:, 2]
    per_repeat = np.where((bits == 16) & (_HALF_CYCLES[opcode] > 0), _HALF_CYCLES[opcode], _CYCLES[opcode])
    for name, (usual, for_halves) in rates.repeat_cycles.items():
        per_repeat = np.where(opcode == OPCODES[name], np.where(bits == 16, for_halves, usual), per_repeat)
    fed = unhindered = per_repeat
    if rates.ub_banks:  # A routine's conflicts are in its row already.
        by_banks = np.maximum(per_repeat, banks.cycles_per_repeat(events, rates.ub_banks))
        fed, unhindered = np.where(_PASSES[opcode] > 1, per_repeat, by_banks)
    rows = np.where(last["extent"] == 0, last["pitch"], 0)
    strips = np.minimum(rows, events["size"] // np.maximum(rows, 1) // _STRIP_COLUMNS)
    steps = _PASSES[opcode] + _SHORT_STEPS[opcode] + _STRIP_PASSES[opcode] * (np.maximum(strips, 1) - 1)
    repeats = events["count"]  # A routine has its several passes in this.
    work = rates.vector_start_cycles * steps + repeats * fed + rows * _ROW_CYCLES[opcode]
    full = np.minimum(repeats, events["size"] * (bits / REPEAT_BITS) * _PASSES[opcode])
    return work, repeats * (fed - unhindered), steps, full * per_repeat


def _cube(events: Array, rates: Throughputs) -> tuple[Array, Array]:
    # One fractal of 16 x 16 x 32 bytes a cycle, but more for floats unless they are cut down to HF32.
    bits = _BITS[events["type"]]
    each = np.where((bits == 32) & (events["flags"] & Flags.HF32 == 0), rates.float_fractal_cycles, 1)
    full = np.minimum(events["count"], events["size"] * (bits / (16 * 16 * 256)))
    return rates.cube_start_cycles + events["count"] * each, full * each


def _local_copy(events: Array, rates: Throughputs) -> Array:
    def lies_in(slot: int, memory: str) -> Array:
        return memory == "*" or events["memories"][:, slot] == MEMORIES.index(memory)

    narrow = lies_in(0, "L0B") & np.isin(events["opcode"], [OPCODES[name] for name in rates.narrow_loads])
    for source, destination in rates.narrow_paths:
        narrow |= lies_in(1, source) & lies_in(0, destination)
    rate = np.where(narrow, 128, 256)
    return COPY_START_CYCLES + ceil_div(events["count"].astype(np.int64) * events["size"], rate)


def count_cycles(run: Run, touches_gm: Array) -> Cycles:
    events, pipe, is_work = run.trace.events, run.pipe, run.kind == Kind.WORK
    rates = throughputs(run.chip)
    work, conflicts, arithmetic = np.zeros((3, len(events)))
    instructions = (is_work & (pipe != S)).astype(float)
    if (vector := is_work & (pipe == V)).any():
        work[vector], conflicts[vector], instructions[vector], arithmetic[vector] = _vector(
            events[vector], rates
        )
    if (functions := vector_functions.is_vector_function(events)).any():
        work[functions] = arithmetic[functions] = vector_functions.least_cycles(events[functions])
        conflicts[functions] = 0
        instructions[functions] = events["opcode"][functions] == vector_functions.FUNCTION
    cube = is_work & (pipe == M)
    work[cube], arithmetic[cube] = _cube(events[cube], rates)
    copies = is_work & np.isin(pipe, (MTE1, MTE2, MTE3, FIX))
    work[copies & touches_gm] = COPY_START_CYCLES
    work[copies & ~touches_gm] = _local_copy(events[copies & ~touches_gm], rates)
    return Cycles(work, conflicts, instructions, arithmetic)

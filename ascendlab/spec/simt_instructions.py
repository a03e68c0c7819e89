"""The rows of the table of instructions for threads. Their events stand for all the threads of a block."""

from ascendlab.spec.architectures import on
from ascendlab.spec.instruction_row import ANY, LACKS, Cost, Instruction

_950 = on(LACKS, a950=ANY)
_FREE = Cost(repeat_cycles=0)
"""The time of the accesses to UB is in that of the threads."""

SIMT = (Instruction("Threads", "threadNums:threads", _950, calls="::asc_vf_call", form="with threads"),)
THREAD_ACCESSES = tuple(
    Instruction(f"Thread{kind}", types=_950, cost=_FREE) for kind in ("Load", "Store", "Atomic")
)
"""For what the threads read and wrote at one place in the source."""

"""The rows of the table of instructions for threads."""

from ascendlab.spec.architectures import on
from ascendlab.spec.instruction_row import ANY, LACKS, Instruction

SIMT = (Instruction("Threads", types=on(LACKS, a950=ANY), calls="::asc_vf_call", form="with threads"),)

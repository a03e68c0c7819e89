"""The rows of the table of instructions for `__simd_vf__` functions."""

from ascendlab.spec.architectures import on
from ascendlab.spec.instruction_row import ANY, LACKS, Instruction

REGISTERS = (Instruction("VectorFunction", types=on(LACKS, a950=ANY), calls="::asc_vf_call"),)

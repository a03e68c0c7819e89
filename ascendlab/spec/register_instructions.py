"""The rows of the table of instructions for `__simd_vf__` functions.

Only the first two make events. What the others cost is counted where they run, in `native/aicore/registers/`.
"""

from ascendlab.spec.architectures import on
from ascendlab.spec.instruction_row import ANY, LACKS, Instruction
from ascendlab.spec.type_lists import BYTE_TYPES, FLOAT_TYPES, INTEGERS, INTEGERS_16, WORDS

_LONGS, _INTEGERS_32 = "int64_t uint64_t", "int32_t uint32_t"
_ALL_INTEGERS = f"{BYTE_TYPES} {INTEGERS} {_LONGS}"
_NUMBERS = f"{BYTE_TYPES} {WORDS} {_LONGS}"
_SIGNED = f"{FLOAT_TYPES} int8_t int16_t int32_t int64_t"
_FROM_16_BITS = f"{FLOAT_TYPES} {INTEGERS} {_LONGS}"
_ONE, _TWO, _WITH_SCALAR = (
    "dstReg srcReg mask",
    "dstReg srcReg0 srcReg1 mask",
    "dstReg srcReg scalarValue mask",
)


def _row(name: str, operands: str, types: str = ANY, calls: str = "", form: str = "") -> Instruction:
    names = " ".join(f"Reg::{call}" for call in (calls or name).split())
    return Instruction(f"Reg{name}", operands, on(LACKS, a950=types), calls=names, form=form)


# fmt: off
REGISTERS = (
    Instruction("VectorFunction", types=on(LACKS, a950=ANY), calls="::asc_vf_call VF_CALL"),
    Instruction("VectorFunctionBuffers", types=on(LACKS, a950=ANY), calls="::asc_vf_call",
                form="its buffers beyond one result and two sources"),
    Instruction("RegScalarAccess", types=on(LACKS, a950=ANY), calls="::asc_vf_call",
                form="an element of UB, through a pointer"),
    _row("CreateMask", ""),
    _row("UpdateMask", "scalarValue:elements"),
    _row("MaskLogic", "dst src0 src1 mask", calls="MaskAnd MaskOr MaskXor MaskNot MaskMov MaskSel MaskInterleave "
         "MaskDeInterleave MaskPack MaskUnPack MoveMask MaskGenWithRegTensor"),
    _row("Load", "dstReg srcAddr", calls="LoadAlign DataCopy"),
    _row("Store", "dstAddr srcReg mask", calls="StoreAlign"),
    _row("LoadUnaligned", "dstReg ureg srcAddr",
         calls="LoadUnAlign LoadUnAlignPre Load DataCopyUnAlign DataCopyUnAlignPre"),
    _row("StoreUnaligned", "dstAddr srcReg ureg postUpdateStride:elements",
         calls="StoreUnAlign StoreUnAlignPost Store DataCopyUnAlignPost"),
    _row("Gather", "dstReg baseAddr index:elements mask", f"{WORDS} {_LONGS}", "Gather DataCopyGather", "from UB"),
    _row("GatherBlocks", "dstReg baseAddr index:bytes mask", calls="GatherB DataCopyGatherB"),
    _row("Scatter", "baseAddr srcReg index:elements mask", _NUMBERS, "Scatter DataCopyScatter"),
    _row("Barrier", "", calls="LocalMemBar"),
    # Those with one source stand together, from Abs to Not.
    _row("Abs", _ONE, _SIGNED),
    _row("Neg", _ONE, _SIGNED),
    _row("Relu", _ONE, f"{FLOAT_TYPES} int32_t int64_t"),
    _row("Exp", _ONE, FLOAT_TYPES),
    _row("Sqrt", _ONE, FLOAT_TYPES),
    _row("Ln", _ONE, FLOAT_TYPES, "Ln Log"),
    _row("Log2", _ONE, FLOAT_TYPES),
    _row("Log10", _ONE, FLOAT_TYPES),
    _row("Not", _ONE, f"{FLOAT_TYPES} {_ALL_INTEGERS}"),
    *(_row(name, _TWO, _NUMBERS) for name in ("Add", "Sub", "Max", "Min")),
    _row("Mul", _TWO, f"{WORDS} {_LONGS}"),
    _row("Div", _TWO, _FROM_16_BITS),
    *(_row(name, _TWO, f"bool {_ALL_INTEGERS}") for name in ("And", "Or", "Xor")),
    *(_row(name, _TWO, _ALL_INTEGERS) for name in ("ShiftLeft", "ShiftRight")),
    _row("Prelu", _TWO, FLOAT_TYPES),
    _row("AbsSub", _TWO, f"{FLOAT_TYPES} int64_t", "AbsSub FusedAbsSub"),
    _row("MulAddDst", _TWO, f"{WORDS} {_LONGS}", "MulAddDst Mula"),
    _row("MulDstAdd", _TWO, f"{FLOAT_TYPES} bfloat16_t", "MulDstAdd FusedMulDstAdd"),
    *(_row(name, _WITH_SCALAR, _NUMBERS) for name in ("Adds", "Maxs", "Mins")),
    _row("Muls", _WITH_SCALAR, _FROM_16_BITS),
    *(_row(name, _WITH_SCALAR, _ALL_INTEGERS) for name in ("ShiftLefts", "ShiftRights")),
    _row("LeakyRelu", _WITH_SCALAR, FLOAT_TYPES),
    _row("Axpy", _WITH_SCALAR, f"{FLOAT_TYPES} {_LONGS}"),
    _row("Mull", "dstReg0 dstReg1 srcReg0 srcReg1 mask", _INTEGERS_32),
    _row("AddWithCarry", "carry dstReg srcReg0 srcReg1 carrySrc mask", _INTEGERS_32,
         "AddC SubC AddCarryOut SubCarryOut AddCarryOuts SubCarryOuts"),
    _row("Compare", "dst srcReg0 srcReg1 mask", _NUMBERS, "Compare Compares CompareScalar"),
    _row("Select", _TWO),
    _row("Move", _ONE, calls="Move Copy"),
    _row("Duplicate", "dstReg scalarValue mask"),
    _row("Arange", "dstReg scalarValue", _SIGNED),
    _row("Cast", _ONE, f"{BYTE_TYPES} {WORDS} int64_t"),
    _row("Truncate", _ONE, f"{FLOAT_TYPES} bfloat16_t"),
    _row("ExpSub", _TWO, FLOAT_TYPES, "ExpSub FusedExpSub"),
    _row("MulsCast", _WITH_SCALAR, "float", "MulsCast FusedMulsCast"),
    _row("Reduce", _ONE, _FROM_16_BITS, "Reduce ReduceSum ReduceMax ReduceMin"),
    _row("ReduceBlocks", _ONE, f"{FLOAT_TYPES} {INTEGERS}",
         "ReduceDataBlock ReduceSumWithDataBlock ReduceMaxWithDataBlock ReduceMinWithDataBlock"),
    _row("ReducePairs", _ONE, FLOAT_TYPES, "PairReduceElem PairReduceSum"),
    _row("Interleave", "dstReg0 dstReg1 srcReg0 srcReg1", calls="Interleave DeInterleave"),
    _row("Pack", "dstReg srcReg", f"{INTEGERS_16} {_INTEGERS_32} {_LONGS}"),
    _row("Unpack", "dstReg srcReg", f"{BYTE_TYPES} {INTEGERS}", "UnPack"),
    _row("Squeeze", _ONE, f"{FLOAT_TYPES} {BYTE_TYPES} {INTEGERS}", "Squeeze GatherMask"),
    _row("Unsqueeze", "dstReg mask", f"{BYTE_TYPES} {INTEGERS}", "Unsqueeze PrefixSum"),
    _row("Permute", "dstReg srcReg indexReg:elements", calls="Gather", form="from a register"),
    _row("Histograms", _ONE, "uint8_t"),
)
# fmt: on

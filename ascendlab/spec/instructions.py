"""Every instruction of the emulated AI Core. Run `python -m tools.tables` after a change.

An opcode is a position in `INSTRUCTIONS`. A saved launch stores the names too, so rows may be added anywhere.
"""

from dataclasses import replace
from typing import Any

from ascendlab.spec.architectures import A950, on
from ascendlab.spec.cube_instructions import CUBE
from ascendlab.spec.instruction_row import (
    ANY,
    LACKS,
    Arithmetic,
    Cost,
    Instruction,
    Overlap,
    Signature,
    Types,
)
from ascendlab.spec.register_instructions import REGISTERS
from ascendlab.spec.simt_instructions import SIMT, THREAD_ACCESSES
from ascendlab.spec.type_lists import (
    ALL_FLOATS,
    ALL_INTEGERS,
    BYTE_TYPES,
    FLOAT_TYPES,
    INTEGERS,
    INTEGERS_16,
    LONGS,
    NUMBERS,
    SIGNED,
    WORDS,
)
from ascendlab.spec.vector950_instructions import VECTOR_950

FLOATS = on(FLOAT_TYPES)
_FLOATS_BUT_310B = on(FLOAT_TYPES, a310b=LACKS)
_ONLY_A2 = on(ANY, a310b=LACKS, a310p=LACKS)
_ONLY_950 = on(LACKS, a950=ANY)
_NOT_310B = on(ANY, a310b=LACKS)
_SHIFTED = on(INTEGERS, a310p=LACKS)
_ATOMIC = f"{SIGNED} int8_t bfloat16_t"
_ATOMIC_EXTREME = on(_ATOMIC, a310b=LACKS, a310p=LACKS)
_SHARED_WORD = on(f"{BYTE_TYPES} {INTEGERS} int64_t uint64_t", a310b=LACKS, a310p=LACKS)

_SLOW = Cost(repeat_cycles=2, half_cycles=4)
_SUM, _EXTREME, _BY_BLOCKS = Cost(repeat_cycles=3, half_cycles=7), Cost(repeat_cycles=7), Cost(half_cycles=7)
_BY_ELEMENTS = Cost(repeat_cycles=64 / 5, half_cycles=128 / 5)
_SORTED = Cost(repeat_cycles=32, half_cycles=64)
_MIXED_CYCLES = 1.5
"""About half of a routine's instructions have two sources, which lie in the same banks."""
_QUEUE = Cost(is_queue_call=True)

_ONE, _TWO = "dst src count:elements", "dst src0 src1 count:elements"
_WITH_SCALAR = "dst src scalarValue count:elements"
_BURSTS = "dst src blockCount:bursts blockLen:blocks srcStride:blocks dstStride:blocks"
_STRIDES = "dstRepStride:results_of_a_repeat srcBlkStride:blocks srcRepStride:blocks"
_GROUPS = f"dst src mask:lanes repeatTime:repeats {_STRIDES}"
_ROWS = "dst src sharedTmpBuffer srcShape:elements srcInnerPad"
_NORM = "output outputMean outputVariance inputX gamma beta sharedTmpBuffer epsilon tiling"
_STATISTICS = "outputMean outputVariance inputMean inputVariance"
_SOFTMAX = "dst sumTensor maxTensor src sharedTmpBuffer tiling"


def _on_950(types: Types, more: str, with_count: str = "") -> dict[str, Any]:
    """The fields of a row to which the Ascend 950 adds types, some of them only in the form with a count."""
    usual = {**types, A950.key: f"{A950.choose(types)} {more}".strip()}
    counted = {**usual, A950.key: f"{usual[A950.key]} {with_count}"}
    return {"types": usual, "special_types": ("With a count", counted) if with_count else None}


def elementwise(
    name: str,
    signature: Signature | None,
    formula: str,
    types: Types = FLOATS,
    *,
    reads_destination: bool = False,
    on_bits: bool = False,
    approximate: bool = False,
    **others: Any,
) -> Instruction:
    operands = {"UNARY": _ONE, "BINARY": _TWO, "WIDENING_BINARY": _TWO}.get(signature or "", _WITH_SCALAR)
    arithmetic = Arithmetic(formula, signature, reads_destination, on_bits, approximate)
    row = Instruction(name, operands, types, overlap=Overlap.LANES, arithmetic=arithmetic)
    return replace(row, **others)


def _in_float(passes: int, **others: Any) -> Cost:
    """Half is widened on the way in and narrowed on the way out, and a repeat holds half as many floats."""
    return Cost(_MIXED_CYCLES, passes=passes, half_passes=2 * (passes + 2), **others)


def _maths(
    name: str, passes: int | Cost, operands: str = _ONE, types: Types = FLOATS, *, in_place: bool = False
) -> Instruction:
    overlap = Overlap.IN_PLACE if in_place else Overlap.DISCOURAGED
    cost = passes if isinstance(passes, Cost) else _in_float(passes)
    return Instruction(name, operands, types, cost, overlap=overlap)


def _in_own_type(passes: int, cycles: int, half_cycles: int) -> Cost:
    """The cycles are those of all passes over one repeat."""
    return Cost(cycles / passes, half_cycles / passes, passes)


def _softmax(name: str, passes: int, operands: str, reductions: int = 2) -> Instruction:
    by_rows = {"short_steps": 3 * reductions, "strip_passes": 2 + reductions, "row_cycles": 4 * reductions}
    return Instruction(name, operands, FLOATS, replace(_in_float(passes, **by_rows), repeat_cycles=1.7))


def _norm(
    name: str, passes: int, operands: str = _NORM, types: Types = _FLOATS_BUT_310B, *, row_cycles: int = 100
) -> Instruction:
    """Most of them reduce and scale one row at a time, with a few short instructions for each."""
    return Instruction(name, operands, types, _in_float(passes, row_cycles=row_cycles))


def _fold(kind: str, also: str = "", types: Types = FLOATS) -> Instruction:
    cost = Cost(_MIXED_CYCLES, passes=2, short_steps=2, strip_passes=1, row_cycles=2)
    return Instruction(f"Fold{kind}", _ROWS, types, cost, f"Reduce{kind} {also}", "with a shape")


def _scalar(name: str, operands: str = "", types: Types | None = None, **others: Any) -> Instruction:
    return Instruction(name, operands, types or on(ANY), pipe="S", **others)


_UNSIGNED = "uint16_t uint32_t"
_ODD_SIZES = f"{BYTE_TYPES} {LONGS}"
_OF_TWO = _on_950(on(SIGNED), f"{_UNSIGNED} bfloat16_t", _ODD_SIZES)
_WITH_A_SCALAR = _on_950(on(SIGNED), "bfloat16_t", _ODD_SIZES)
_COMPARED_950 = f"{NUMBERS} double"
_REPEAT_TYPES = on(FLOAT_TYPES, a950=f"{FLOAT_TYPES} {INTEGERS}")
_BFLOAT_ON_950 = on(FLOAT_TYPES, a310b=LACKS, a950=ALL_FLOATS)

# fmt: off
_ELEMENTWISE = (
    elementwise("Add", "BINARY", "a + b", **_OF_TWO),
    elementwise("Sub", "BINARY", "a - b", **_OF_TWO),
    elementwise("Mul", "BINARY", "a * b", **_on_950(on(SIGNED), f"{_UNSIGNED} bfloat16_t", LONGS)),
    elementwise("Div", "BINARY", "quotient(a, b)", **_on_950(FLOATS, INTEGERS, LONGS), cost=Cost(repeat_cycles=4)),
    elementwise("Max", "BINARY", "larger(a, b)", **_OF_TWO),
    elementwise("Min", "BINARY", "smaller(a, b)", **_OF_TWO),
    elementwise("And", "BINARY", "a & b", on(INTEGERS_16, a950=INTEGERS), on_bits=True,
                special_types=("With a count", on(INTEGERS, a950=ALL_INTEGERS))),
    elementwise("Or", "BINARY", "a | b", on(INTEGERS_16, a950=INTEGERS), on_bits=True,
                special_types=("With a count", on(INTEGERS, a950=ALL_INTEGERS))),
    elementwise("AddRelu", "BINARY", "relu(a + b)", **_on_950(on(f"{FLOAT_TYPES} int16_t"), "", LONGS)),
    elementwise("SubRelu", "BINARY", "relu(a - b)", **_on_950(on(f"{FLOAT_TYPES} int16_t"), "", LONGS)),
    elementwise("FusedMulAdd", "BINARY", "a * d + b", **_on_950(FLOATS, "bfloat16_t", LONGS), reads_destination=True),
    elementwise("MulAddRelu", "BINARY", "relu(a * d + b)", **_on_950(FLOATS, "", LONGS), reads_destination=True,
                calls="MulAddRelu FusedMulAddRelu"),
    elementwise("MulAddDst", "WIDENING_BINARY", "a * b + d", **_on_950(FLOATS, "", LONGS), reads_destination=True,
                cost=Cost(repeat_cycles=2)),
    elementwise("Adds", "SCALAR", "a + b", **_WITH_A_SCALAR),
    elementwise("Muls", "SCALAR", "a * b", **_on_950(on(SIGNED), "bfloat16_t", LONGS)),
    elementwise("Maxs", "SCALAR", "larger(a, b)", **_WITH_A_SCALAR),
    elementwise("Mins", "SCALAR", "smaller(a, b)", **_WITH_A_SCALAR),
    elementwise("LeakyRelu", "SCALAR", "a < 0 ? a * b : a"),
    elementwise("Axpy", "WIDENING_SCALAR", "a * b + d", **_on_950(FLOATS, "bfloat16_t", LONGS), reads_destination=True),
    elementwise("ShiftLeft", "SCALAR", "shifted_left(a, b)", **_on_950(_SHIFTED, "", _ODD_SIZES), on_bits=True),
    elementwise("ShiftRight", "SCALAR", "shifted_right(a, b)", **_on_950(_SHIFTED, "", _ODD_SIZES), on_bits=True),
    elementwise("ShiftRightRounded", None, "shifted_right(a + shifted_left(1, b) / 2, b)", _SHIFTED, on_bits=True,
                calls="ShiftRight", form="with `roundEn`",
                operands="dst src scalarValue mask:lanes repeatTime:repeats repeatParams:blocks roundEn"),
    elementwise("Relu", "UNARY", "relu(a)", **_on_950(on(f"{FLOAT_TYPES} int32_t"), "", "int64_t")),
    elementwise("Abs", "UNARY", "absolute(a)",
                **_on_950(on(FLOAT_TYPES, a310b=f"{FLOAT_TYPES} int16_t"), "int16_t int32_t", "int8_t int64_t")),
    elementwise("Exp", "UNARY", "exponential(a)", cost=_SLOW),
    elementwise("Ln", "UNARY", "std::log(a)", cost=_SLOW),
    elementwise("Sqrt", "UNARY", "std::sqrt(a)", cost=_SLOW),
    elementwise("Rsqrt", "UNARY", "1.0F / std::sqrt(a)", approximate=True),
    elementwise("Reciprocal", "UNARY", "quotient(T(1), a)", **_on_950(FLOATS, "", LONGS), approximate=True),
    elementwise("Not", "UNARY", "~a", **_on_950(on(INTEGERS_16), f"int32_t uint32_t {FLOAT_TYPES}", _ODD_SIZES),
                on_bits=True),
)

_CONVERSION = (
    Instruction("Cast", "dst src roundMode count:elements", overlap=Overlap.LANES),
    Instruction("CastDequant", _ONE, _NOT_310B, calls="CastDequant CastDeq", overlap=Overlap.LANES),
    Instruction("AddReluCast", _TWO, overlap=Overlap.LANES),
    Instruction("SubReluCast", _TWO, overlap=Overlap.LANES),
    Instruction("MulCast", _TWO, overlap=Overlap.LANES),
    Instruction("AddDeqRelu", _TWO, _NOT_310B, overlap=Overlap.LANES),
    _scalar("SetDeqScale", "scale", _NOT_310B),
    _scalar("ControlRegister", types=_ONLY_A2,
            calls="SetCtrlSpr GetCtrlSpr ResetCtrlSpr SetSaturationFlag GetSaturationFlag"),
)

_CHOICES = (
    Instruction("Compare", "dst src0 src1 cmpMode count:elements", on(FLOAT_TYPES, a950=_COMPARED_950),
                special_types=("In mode `EQ`", on(f"{FLOAT_TYPES} int32_t", a310b=FLOAT_TYPES, a310p=FLOAT_TYPES,
                                                  a950=_COMPARED_950))),
    Instruction("Compares", "dst src0 src1Scalar cmpMode count:elements",
                on(FLOAT_TYPES, a310b=f"{FLOAT_TYPES} {INTEGERS}", a950=NUMBERS), calls="Compares CompareScalar",
                special_types=("In mode `EQ`",
                               on(f"{FLOAT_TYPES} int32_t", a310b=f"{FLOAT_TYPES} {INTEGERS}", a310p=FLOAT_TYPES,
                                  a950=_COMPARED_950))),
    Instruction("Select", "dst selMask src0 src1 selMode count:elements", form="with a bit for each lane",
                **_on_950(FLOATS, f"bfloat16_t {INTEGERS}", _ODD_SIZES), overlap=Overlap.LANES),
    Instruction("GetCmpMask", "dst", _NOT_310B),
    Instruction("SetCmpMask", "src", _NOT_310B),
)

_REDUCTIONS = (
    *(Instruction(f"Reduce{kind}", "dst src sharedTmpBuffer count:elements", form="with a count or a mask",
                  cost=_SUM if kind == "Sum" else replace(_EXTREME, short_steps=2),
                  **_on_950(FLOATS, "" if kind == "Sum" else INTEGERS, LONGS))
      for kind in ("Sum", "Max", "Min")),
    Instruction("RepeatSum", _GROUPS, _REPEAT_TYPES, _SUM, "ReduceRepeat WholeReduceSum RepeatReduceSum", "sum"),
    Instruction("RepeatMax", _GROUPS, _REPEAT_TYPES, _EXTREME, "ReduceRepeat WholeReduceMax", "maximum"),
    Instruction("RepeatMin", _GROUPS, _REPEAT_TYPES, _EXTREME, "ReduceRepeat WholeReduceMin", "minimum"),
    Instruction("BlockSum", _GROUPS, FLOATS, _BY_BLOCKS, "ReduceDataBlock BlockReduceSum", "sum"),
    Instruction("BlockMax", _GROUPS, FLOATS, _BY_BLOCKS, "ReduceDataBlock BlockReduceMax", "maximum"),
    Instruction("BlockMin", _GROUPS, FLOATS, _BY_BLOCKS, "ReduceDataBlock BlockReduceMin", "minimum"),
    Instruction("PairSum", _GROUPS, FLOATS, calls="ReducePairElem PairReduceSum"),
    _scalar("GetAccVal", types=_ONLY_A2, calls="GetAccVal GetReduceRepeatSumSpr"),
    _scalar("GetReduceMaxMinCount", types=on(ANY, a310b=LACKS, a950=LACKS),
            calls="GetReduceMaxMinCount GetReduceRepeatMaxMinSpr"),
)

_REARRANGING = (
    Instruction("Duplicate", "dst scalarValue count:elements", **_on_950(on(WORDS), "", f"{_ODD_SIZES} bool")),
    Instruction("Copy", "dst src mask:lanes repeatTime:repeats repeatParams:blocks",
                **_on_950(on(WORDS, a310p=LACKS), "", f"{_ODD_SIZES} bool"), overlap=Overlap.LANES),
    Instruction("Brcb", "dst src0 repeatTime:repeats repeatParams:blocks",
                # Its page leaves out the 310B, but the vendor's source has these.
                on(WORDS, a310b=f"{FLOAT_TYPES} uint16_t uint32_t", a950=NUMBERS)),
    Instruction("Gather", "dst src srcOffset:bytes srcBaseAddr:bytes count:elements",
                **_on_950(on(WORDS, a310b=f"{WORDS} {BYTE_TYPES}"), LONGS, BYTE_TYPES), cost=_BY_ELEMENTS),
    Instruction("Scatter", "dst src dstOffset:bytes dstBaseAddr:bytes count:elements",
                **_on_950(on(LACKS, a310b=f"{WORDS} {BYTE_TYPES}", a310p=WORDS), f"{WORDS} {LONGS}", BYTE_TYPES),
                cost=_BY_ELEMENTS),
    Instruction("Gatherb", "dst src0 offset:bytes repeatTime:repeats repeatParams:blocks",
                on(WORDS, a310b=f"{WORDS} {BYTE_TYPES}", a310p=LACKS, a950=NUMBERS), Cost(repeat_cycles=3)),
    Instruction("GatherMask", "dst src0 src1Pattern reduceMode mask:lanes gatherMaskParams rsvdCnt:elements",
                on(WORDS, a950=f"{WORDS} {BYTE_TYPES}"), Cost(repeat_cycles=2)),
    Instruction("TransposeSquare", "dst src", on(f"half {INTEGERS_16}"), calls="Transpose", form="16 by 16"),
    Instruction("TransposeChannels", "dst src sharedTmpBuffer transposeParams",
                on(f"{WORDS} {BYTE_TYPES}", a310b=LACKS), Cost(passes=3), "Transpose", "between NCHW and NHWC"),
    Instruction("TransDataTo5HD", "dstList srcList repeatTimes:repeats dstRepStride:blocks srcRepStride:blocks",
                on(f"{WORDS} {BYTE_TYPES}")),
    Instruction("CreateVecIndex", "dst firstValue count:elements", **_on_950(on(SIGNED), "", "int8_t int64_t"),
                calls="CreateVecIndex Arange ArithProgression"),
)

_SORTING = (
    Instruction("Sort32", "dst src0 src1 repeatTime:groups_of_32", FLOATS, _SORTED),
    Instruction("Sort", "dst concat index tmp repeatTime:groups_of_32", FLOATS, replace(_SORTED, passes=4)),
    Instruction("MrgSort", "dst src elementLengths:entries validBit repeatTimes", FLOATS, _SORTED),
    Instruction("Extract", "dstValue dstIndex sorted repeatTime:groups_of_32", FLOATS, Cost(passes=4)),
    Instruction("TopK", "dstValueLocal dstIndexLocal srcLocal srcIndexLocal finishLocal tmpLocal k:elements",
                _FLOATS_BUT_310B, replace(_SORTED, passes=3)),
)

MATHS = (
    _maths("Sin", 28),
    _maths("Cos", 32),
    _maths("Tan", 34),
    _maths("Asin", 60),
    _maths("Acos", 62),
    _maths("Atan", 80),
    _maths("Sinh", 6),
    _maths("Cosh", 6),
    _maths("Tanh", 7),
    _maths("Asinh", 18),
    _maths("Acosh", 5),
    _maths("Atanh", 6),
    _maths("Erf", 24),
    _maths("Erfc", 40),
    _maths("Lgamma", 120),
    _maths("Digamma", 120),
    replace(_maths("TaylorExp", 30), calls="Exp", form="with `taylorExpandLevel`"),
    _maths("Log", 1),
    _maths("Log2", 2),
    _maths("Log10", 2),
    _maths("Floor", 1),
    _maths("Ceil", 1),
    _maths("Round", 1, in_place=True),
    _maths("Trunc", 1, in_place=True),
    _maths("Frac", 2),
    _maths("Sign", 6, types=on(FLOAT_TYPES, a950=f"{FLOAT_TYPES} int64_t")),
    _maths("ClampMax", 2, "dst src scalar count:elements"),
    _maths("ClampMin", 2, "dst src scalar count:elements"),
    _maths("Power", 30, _TWO, on(f"{FLOAT_TYPES} int32_t", a950=f"{WORDS} {BYTE_TYPES}")),
    _maths("Fmod", 4, _TWO),
    _maths("Xor", 4, _TWO, on(INTEGERS_16)),
    _maths("Sigmoid", _in_own_type(5, 9, 11)),
    _maths("Silu", _in_own_type(4, 8, 10)),
    _maths("Swish", _in_own_type(4, 8, 10), "dst src dataSize:elements scalarValue"),
    _maths("Gelu", _in_own_type(13, 21, 25), in_place=True),
    _maths("FasterGelu", _in_own_type(4, 8, 10), in_place=True),
    _maths("FasterGeluV2", _in_own_type(13, 18, 18), in_place=True),
    _maths("GeGLU", 9, _TWO),
    _maths("ReGlu", 2, _TWO, on(f"{FLOAT_TYPES} bfloat16_t")),
    _maths("SwiGLU", 5, "dst src0 src1 scalarValue count:elements"),
)

_ROW_ROUTINES = (
    _softmax("SoftMax", 7, _SOFTMAX),
    _softmax("SimpleSoftMax", 3, _SOFTMAX, reductions=0),
    _softmax("LogSoftMax", 7, _SOFTMAX),
    _softmax("SoftmaxFlashV2", 6, "dst expSumTensor maxTensor src expMaxTensor inExpSumTensor inMaxTensor tiling"),
    Instruction("SoftmaxFlashV3", "dst meanTensor expSumTensor maxTensor src expMaxTensor inMeanTensor inExpSumTensor "
                "inMaxTensor tiling params", on("half", a310b=LACKS, a310p=LACKS), Cost(passes=20)),
    _softmax("SoftmaxGrad", 5, "dst gradTensor src sharedTmpBuffer tiling", reductions=1),
    _softmax("SoftmaxGradFront", 3, "dst gradTensor src sharedTmpBuffer tiling", reductions=1),
    _softmax("AdjustSoftMaxRes", 1, "softMaxRes maxTensor from to softmaxShapeInfo:elements", reductions=0),
    _norm("LayerNorm", 13, types=_BFLOAT_ON_950),
    _norm("Normalize", 6, "output outputRstd inputMean inputVariance inputX gamma beta epsilon para:elements",
          _BFLOAT_ON_950),
    _norm("RmsNorm", 5, "dst src gamma sharedTmpBuffer epsilon tiling"),
    _norm("DeepNorm", 13, "dst mean rstd src gx beta gamma sharedTmpBuffer alpha epsilon tiling"),
    _norm("GroupNorm", 10, types=on(FLOAT_TYPES, a310b=LACKS, a310p=LACKS)),
    _norm("BatchNorm", 10, row_cycles=0),
    _norm("LayerNormGrad", 24,
          "outputPdX resForGamma inputDy inputX inputVariance inputMean inputGamma epsilon tiling"),
    _norm("LayerNormGradBeta", 3, "outputPdGamma outputPdBeta resForGamma inputDy sharedTmpBuffer tiling"),
    _norm("WelfordUpdate", 6, f"{_STATISTICS} inputX para", _BFLOAT_ON_950, row_cycles=0),
    _norm("WelfordFinalize", 10, f"{_STATISTICS} para"),
    Instruction("AscendQuant", "dst src scale offset count:elements", _BFLOAT_ON_950, Cost(passes=3)),
    Instruction("AscendDequant", "dst src deqScale count:elements",
                on(f"{FLOAT_TYPES} bfloat16_t", a310b=LACKS, a310p=FLOAT_TYPES), Cost(4 / 3, passes=3, short_steps=4)),
    Instruction("AscendAntiQuant", "dst src offset scale k:elements",
                on("half bfloat16_t", a310b=LACKS, a310p="half"), Cost(passes=9, half_passes=3),
                special_types=("For the source", on("int8_t int4b_t", a310b=LACKS, a310p="int8_t"))),
    Instruction("Broadcast", "dst src dstShape:elements srcShape:elements",
                on(f"{WORDS} {BYTE_TYPES} bool", a950=f"{NUMBERS} bool"),
                Cost(short_steps=1), "Broadcast BroadCast"),
    _fold("Sum", "Sum", on(FLOAT_TYPES, a950=f"{FLOAT_TYPES} int32_t uint32_t {LONGS}")),
    _fold("Mean", "Mean"),
    _fold("Max", types=on(FLOAT_TYPES, a950=NUMBERS)),
    _fold("Min", types=on(FLOAT_TYPES, a950=NUMBERS)),
    _fold("Prod"),
    _fold("Any", types=on("float uint8_t")),
    _fold("All", types=on("float uint8_t")),
    Instruction("CumSum", "dst lastRow src cumSumInfo:elements", FLOATS),
    Instruction("PadRows", "dst src padParams:elements tiling", on(f"{FLOAT_TYPES} {INTEGERS}"), Cost(passes=4),
                "Pad UnPad"),
    Instruction("TransData", "dst src sharedTmpBuffer params:elements",
                on(f"half bfloat16_t {INTEGERS_16}", a310b=LACKS, a310p=LACKS), Cost(passes=4)),
    Instruction("TransposeAxes", "dst src sharedTmpBuffer transposeType tiling",
                on(f"{FLOAT_TYPES} {INTEGERS}", a310b=LACKS), Cost(passes=2), "Transpose ConfusionTranspose",
                "with a tiling"),
    Instruction("DropOut", "dst src mask keepProb info:elements", _BFLOAT_ON_950, Cost(passes=3)),
    Instruction("SelectByBytes", "dst src0 src1 mask sharedTmpBuffer info:elements", _FLOATS_BUT_310B,
                Cost(passes=3), "Select SelectWithBytesMask", "with a byte for each element"),
)

_COPIES = (
    Instruction("DataCopyIn", _BURSTS, calls="DataCopy", form="from GM", pipe="MTE2"),
    Instruction("DataCopyOut", _BURSTS, calls="DataCopy", form="to GM", pipe="MTE3"),
    Instruction("DataCopyInUb", _BURSTS, calls="DataCopy", form="within UB"),
    Instruction("DataCopyToL1", _BURSTS, calls="DataCopy", form="from UB to L1", pipe="MTE3"),
    Instruction("DataCopyFromL1", _BURSTS, calls="DataCopy", form="from L1", pipe="MTE1"),
    Instruction("DataCopyPadIn",
                "dst src blockCount:bursts blockLen:bytes srcStride:bytes dstStride:blocks "
                "leftPadding:elements rightPadding:elements",
                on(ANY, a310p=LACKS), calls="DataCopyPad", form="from GM", pipe="MTE2"),
    Instruction("DataCopyPadOut", "dst src blockCount:bursts blockLen:bytes srcStride:blocks dstStride:bytes",
                on(ANY, a310p=LACKS), calls="DataCopyPad", form="to GM", pipe="MTE3"),
    Instruction("FillGlobal", "gmWorkspaceAddr size:elements value", calls="Fill InitGlobalMemory InitOutput",
                form="in GM", pipe="MTE3"),
    _scalar("SetPadValue", "paddingValue", _ONLY_A2),
    _scalar("SetAtomicType", types=_ONLY_A2),
    _scalar("SetAtomicAdd", types=on(_ATOMIC, a310b=SIGNED, a310p=f"{FLOAT_TYPES} int16_t")),
    _scalar("SetAtomicMax", types=_ATOMIC_EXTREME),
    _scalar("SetAtomicMin", types=_ATOMIC_EXTREME),
    _scalar("SetAtomicNone", calls="DisableDmaAtomic SetAtomicNone"),
)

_CONTROL = (
    _scalar("InitBuffer", "que num:buffers len:bytes", cost=_QUEUE, calls="TPipe::InitBuffer"),
    _scalar("AllocTensor", cost=_QUEUE, calls="TQue::AllocTensor"),
    _scalar("EnQue", "tensor", cost=_QUEUE, calls="TQue::EnQue"),
    _scalar("DeQue", cost=_QUEUE, calls="TQue::DeQue"),
    _scalar("FreeTensor", "tensor", cost=_QUEUE, calls="TQue::FreeTensor TQue::FreeBuffer"),
    _scalar("GetValue", "index:elements", calls="LocalTensor::GetValue GlobalTensor::GetValue"),
    _scalar("SetValue", "index:elements value", calls="LocalTensor::SetValue GlobalTensor::SetValue"),
    _scalar("ReadTiling", calls="GET_TILING_DATA"),
    _scalar("Printf", "format", cost=Cost(scalar_cycles=3150), calls="printf PRINTF"),
    _scalar("DumpTensor", "tensor desc dumpSize:elements", calls="DumpTensor DumpAccChkPoint"),
    _scalar("SetFlag", "eventID", calls="SetFlag TQueSync::SetFlag ::set_flag"),
    _scalar("WaitFlag", "eventID", calls="WaitFlag TQueSync::WaitFlag ::wait_flag"),
    _scalar("MutexLock", "id", _ONLY_950, calls="Mutex::Lock"),
    _scalar("MutexUnlock", "id", _ONLY_950, calls="Mutex::Unlock"),
    _scalar("PipeBarrier", calls="PipeBarrier DataSyncBarrier ::pipe_barrier"),
    _scalar("HardwareSyncAll", types=_ONLY_A2, calls="SyncAll", form="with no workspace"),
    _scalar("SoftwareSyncAll", "gmWorkspace ubWorkspace usedCores:cores", on(ANY, a310b=LACKS), calls="SyncAll",
            form="with a workspace"),
    _scalar("CrossCoreSetFlag", "flagId", _ONLY_A2),
    _scalar("CrossCoreWaitFlag", "flagId", _ONLY_A2),
    _scalar("PassToken", "gmWorkspace ubWorkspace blockIdx eventID", on(ANY, a310b=LACKS), calls="IBSet IBWait"),
    _scalar("TakeTurn", "gmWorkspace ubWorkspace", _NOT_310B, calls="WaitPreBlock NotifyNextBlock"),
    _scalar("ReadGmByPassDCache", "addr", _SHARED_WORD),
    _scalar("WriteGmByPassDCache", "addr value", _SHARED_WORD),
)

# For the rows that do not say it themselves. Any other row with a source and a destination in UB is UNDOCUMENTED.
_OVERLAPS = {
    Overlap.APART: "Brcb Gather Gatherb TransposeChannels MrgSort",
    Overlap.IN_PLACE: "TransposeSquare SoftMax SimpleSoftMax SoftmaxGrad SoftmaxFlashV2 SoftmaxFlashV3 BatchNorm "
                      "LayerNormGrad AscendQuant DropOut SelectByBytes",
    Overlap.DISCOURAGED: "Normalize AscendDequant AscendAntiQuant Broadcast TransData Sort TopK FoldSum FoldMean "
                         "FoldMax FoldMin FoldProd FoldAny FoldAll",
    Overlap.LANES: "RepeatSum RepeatMax RepeatMin BlockSum BlockMax BlockMin PairSum",
    # The first three write one element, last. The others have no source, or operands that interleave by design.
    Overlap.UNCHECKED: "ReduceSum ReduceMax ReduceMin Duplicate CreateVecIndex GetCmpMask SetCmpMask TransDataTo5HD "
                       "AdjustSoftMaxRes DataCopyFromL0c",
}
# fmt: on


def _with_overlap(row: Instruction) -> Instruction:
    if row.pipe != "V" or row.overlap != Overlap.UNCHECKED:
        return row
    rules = (rule for rule, names in _OVERLAPS.items() if row.name in names.split())
    return replace(row, overlap=next(rules, Overlap.UNDOCUMENTED))


_BY_TITLE = {
    "Elementwise": _ELEMENTWISE,
    "Conversion": _CONVERSION,
    "Comparing and selecting": _CHOICES,
    "Reductions": _REDUCTIONS,
    "Filling and rearranging": _REARRANGING,
    "Sorting": _SORTING,
    "High-level maths and activations": MATHS,
    "High-level routines on rows": _ROW_ROUTINES,
    "Copies": _COPIES,
    "The cube unit": CUBE,
    "Queues, scalars and synchronisation": _CONTROL,
    "Only on the Ascend 950": VECTOR_950,
    "Registers": REGISTERS,
    "SIMT": SIMT,
}
GROUPS = {title: tuple(map(_with_overlap, rows)) for title, rows in _BY_TITLE.items()}
_UNLISTED = (_scalar("None"), _scalar("ScalarCode"), _scalar("MatmulControl"), Instruction("LoadScalar"))
"""For events that belong to no instruction, such as the barrier at the end of a kernel; for plain C++; for the
Matmul API's own code; and for the vector unit's load of a scalar operand that is given as a tensor."""
INSTRUCTIONS = (*_UNLISTED, *THREAD_ACCESSES, *(row for rows in GROUPS.values() for row in rows))
OPCODES = {row.name: opcode for opcode, row in enumerate(INSTRUCTIONS)}

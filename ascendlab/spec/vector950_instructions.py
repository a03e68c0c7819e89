"""The calls on tensors and scalars that only the Ascend 950's vector core has."""

from dataclasses import replace
from typing import Any

from ascendlab.spec.architectures import on
from ascendlab.spec.instruction_row import ANY, LACKS, Arithmetic, Cost, Instruction, Overlap
from ascendlab.spec.type_lists import (
    ALL_FLOATS,
    ALL_INTEGERS,
    FLOAT_TYPES,
    INTEGERS_16,
    LONGS,
    NUMBERS,
    SIGNED,
)

_ONE, _TWO = "dst src count:elements", "dst src0 src1 count:elements"
_PAIRS = "dst0 dst1 src0 src1 count:elements"
_SCALED = "dst src scale offset params:elements"
_ANY_VALUE = f"{NUMBERS} bool"
_ATOMIC_WORDS = f"float int32_t uint32_t {LONGS}"


def _row(name: str, operands: str, types: str, **others: Any) -> Instruction:
    return Instruction(name, operands, on(LACKS, a950=types), **{"overlap": Overlap.DISCOURAGED, **others})


def _routine(
    name: str, operands: str, formula: str, types: str, *, on_bits: bool = False, **others: Any
) -> Instruction:
    return _row(name, operands, types, arithmetic=Arithmetic(formula, None, on_bits=on_bits), **others)


def _basic(
    name: str, operands: str, formula: str, types: str, with_count: str = "", **others: Any
) -> Instruction:
    row = _routine(name, operands, formula, types, overlap=Overlap.LANES, **others)
    counted = on(LACKS, a950=f"{types} {with_count}")
    return replace(row, special_types=("With a count", counted)) if with_count else row


def _on_scalar_unit(name: str, operands: str, types: str = ANY, **others: Any) -> Instruction:
    return _row(name, operands, types, pipe="S", overlap=Overlap.UNCHECKED, **others)


# fmt: off
VECTOR_950 = (
    _basic("Neg", _ONE, "-a", f"{SIGNED} int8_t int64_t"),
    _basic("Subs", _TWO, "a - b", f"{SIGNED} bfloat16_t", LONGS),
    _basic("Divs", _TWO, "quotient(a, b)", FLOAT_TYPES, LONGS, cost=Cost(repeat_cycles=4)),
    _basic("Ands", _TWO, "a & b", INTEGERS_16, LONGS, on_bits=True),
    _basic("Ors", _TWO, "a | b", INTEGERS_16, LONGS, on_bits=True),
    _basic("ShiftLeftByLanes", _TWO, "shifted_left(a, b)", ALL_INTEGERS, on_bits=True, calls="ShiftLeft",
           form="by a tensor"),
    _basic("ShiftRightByLanes", _TWO, "shifted_right(a, b)", ALL_INTEGERS, on_bits=True, calls="ShiftRight",
           form="by a tensor"),
    _basic("Prelu", _TWO, "a < 0 ? a * b : a", FLOAT_TYPES),
    _basic("AbsSub", _TWO, "absolute(a - b)", FLOAT_TYPES, calls="AbsSub FusedAbsSub"),
    _basic("ExpSub", _TWO, "exponential(a - b)", FLOAT_TYPES, calls="ExpSub FusedExpSub", cost=Cost(repeat_cycles=2)),
    _basic("MulsCast", _TWO, "a * b", "float", calls="MulsCast FusedMulsCast"),
    _basic("Truncate", _ONE, "a", ALL_FLOATS),
    _row("Mull", _PAIRS, "int32_t uint32_t", overlap=Overlap.IN_PLACE, cost=Cost(passes=2)),
    _row("Interleave", _PAIRS, NUMBERS, overlap=Overlap.APART, cost=Cost(passes=2)),
    _row("DeInterleave", _PAIRS, NUMBERS, overlap=Overlap.APART, cost=Cost(passes=2)),

    _routine("Clamp", "dst src min max count:elements", "smaller(larger(a, b), d)", NUMBERS, cost=Cost(passes=2)),
    _routine("Fma", "dst src0 src1 src2 count:elements", "fused(a, b, d)", FLOAT_TYPES),
    _routine("Hypot", _TWO, "std::hypot(a, b)", ALL_FLOATS, cost=Cost(passes=16)),
    _routine("Rint", _ONE, "std::nearbyint(a)", FLOAT_TYPES),
    _routine("IsFinite", _ONE, "std::isfinite(a)", ALL_FLOATS, cost=Cost(passes=4)),
    _routine("IsInf", _ONE, "std::isinf(a)", FLOAT_TYPES, cost=Cost(passes=4)),
    _routine("IsNan", _ONE, "a != a", FLOAT_TYPES, cost=Cost(passes=2)),
    _routine("Where", "dst src0 src1 condition count:elements", "d ? a : b", _ANY_VALUE, on_bits=True,
             cost=Cost(passes=2)),
    _routine("BitwiseAnd", _TWO, "a & b", ALL_INTEGERS, on_bits=True),
    _routine("BitwiseOr", _TWO, "a | b", ALL_INTEGERS, on_bits=True),
    _routine("BitwiseXor", _TWO, "a ^ b", ALL_INTEGERS, on_bits=True),
    _routine("BitwiseNot", _ONE, "~a", ALL_INTEGERS, on_bits=True),
    _routine("LogicalAnd", _TWO, "a != 0 && b != 0", _ANY_VALUE, calls="LogicalAnd LogicalAnds", cost=Cost(passes=4)),
    _routine("LogicalOr", _TWO, "a != 0 || b != 0", _ANY_VALUE, calls="LogicalOr LogicalOrs", cost=Cost(passes=4)),
    _routine("LogicalXor", _TWO, "(a != 0) != (b != 0)", _ANY_VALUE, cost=Cost(passes=4)),
    _routine("LogicalNot", _ONE, "a == 0", _ANY_VALUE, cost=Cost(passes=2)),
    _row("SinCos", "dst0 dst1 src count:elements", FLOAT_TYPES, cost=Cost(passes=40)),
    _row("PhiloxRandom", "dst philoxKey philoxCounter count:elements", "float int32_t uint32_t",
         overlap=Overlap.UNCHECKED, cost=Cost(passes=20)),
    _row("Quantize", _SCALED, ALL_FLOATS, cost=Cost(passes=5)),
    _row("Dequantize", _SCALED, ALL_FLOATS, cost=Cost(passes=3)),
    _row("AntiQuantize", _SCALED, ALL_FLOATS, cost=Cost(passes=5)),
    _row("SortValues", "dst dstIndex src count:elements", NUMBERS, calls="Sort", form="of values, with a count",
         cost=Cost(repeat_cycles=8, passes=16)),
    _row("BroadcastAxes", "dst src dstShape:elements srcShape:elements tiling", _ANY_VALUE, calls="Broadcast",
         form="with a tiling"),

    _row("DataCopyInDims", "dst src loopSrcStride:elements loopDstStride:elements loopSize:elements", ANY,
         calls="DataCopy", form="from GM, with `NdDmaParams`", pipe="MTE2", overlap=Overlap.UNCHECKED),
    _on_scalar_unit("SetLoopModePara", "loopParams:bytes type", calls="SetLoopModePara ResetLoopModePara"),
    _on_scalar_unit("AtomicAdd", "address value", _ATOMIC_WORDS),
    _on_scalar_unit("AtomicMax", "address value", _ATOMIC_WORDS),
    _on_scalar_unit("AtomicMin", "address value", _ATOMIC_WORDS),
    _on_scalar_unit("AtomicExch", "address value", "uint32_t uint64_t"),
    _on_scalar_unit("AtomicCas", "address value1 value2", "uint32_t uint64_t"),
)
# fmt: on

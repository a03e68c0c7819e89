"""The rows of the table of instructions for the cube unit, and for the copies that feed it."""

from ascendlab.spec.architectures import on
from ascendlab.spec.instruction_row import ANY, LACKS, Instruction
from ascendlab.spec.type_lists import BYTE_TYPES, FLOAT_TYPES, INTEGERS, INTEGERS_16, WORDS

_LOADABLE = f"{WORDS} {BYTE_TYPES} int4b_t"
_WHOLE_BYTES = f"{WORDS} {BYTE_TYPES}"
_LOADED = on(_LOADABLE, a310p=f"half {INTEGERS_16} {BYTE_TYPES} int4b_t", a950=_WHOLE_BYTES)
_SPARSE = on("int8_t", a310b=LACKS, a310p=LACKS, a950=LACKS)
_ONLY_950 = on(LACKS, a950=ANY)
_NOT_950 = on(ANY, a950=LACKS)
_GRID = ("dst src mStartPosition:fractals kStartPosition:fractals mStep:fractals kStep:fractals srcStride:fractals "
         "dstStride:fractals")  # fmt: skip
_WINDOW = "dst src kExtension:elements mExtension:elements kStartPt:elements mStartPt:elements"
_SQUARES = (
    "dst src startIndex:squares repeatTimes:squares srcStride:squares dstGap:fractals dstFracGap:fractals"
)
_FILLED = on(WORDS, a310p=f"half {INTEGERS_16}")
_FRACTALS = "dst src startIndex:fractals repeatTimes:fractals srcStride:fractals dstGap:fractals"

# fmt: off
CUBE = (
    Instruction("NdToNz", "dst src ndNum:matrices nValue:rows dValue:elements srcDValue:elements "
                "dstNzC0Stride:blocks dstNzNStride:blocks", calls="DataCopy", form="from ND to NZ", pipe="MTE2"),
    Instruction("DnToNz", "dst src dnNum:matrices nValue:elements dValue:rows srcDValue:elements "
                "dstNzC0Stride:blocks dstNzNStride:blocks", _ONLY_950, calls="DataCopy",
                form="from column-major to NZ", pipe="MTE2"),
    Instruction("NzToNd", "dst src ndNum:matrices nValue:rows dValue:elements dstDStride:elements",
                on(WORDS, a310b=LACKS, a310p=f"{FLOAT_TYPES} {INTEGERS}"), calls="DataCopy", form="from NZ to ND",
                pipe="MTE3"),
    Instruction("Load2d", _FRACTALS, _LOADED, calls="LoadData", form="2D, from L1", pipe="MTE1"),
    Instruction("Load2dFromGlobal", _FRACTALS, calls="LoadData", form="2D, from GM to L1", pipe="MTE2"),
    Instruction("Load2dPastL1", _FRACTALS, _NOT_950, calls="LoadData", form="2D, from GM to L0A or L0B", pipe="MTE2"),
    Instruction("LoadGrid", _GRID, on(LACKS, a950=_WHOLE_BYTES), calls="LoadData", form="2D v2, from L1", pipe="MTE1"),
    Instruction("LoadGridFromGlobal", _GRID, on(LACKS, a950=_WHOLE_BYTES), calls="LoadData",
                form="2D v2, from GM to L1", pipe="MTE2"),
    Instruction("Load3d", _WINDOW, _LOADED, calls="LoadData", form="3D", pipe="MTE1"),
    Instruction("LoadDataWithStride", _WINDOW, on(LACKS, a950=_WHOLE_BYTES), pipe="MTE1"),
    Instruction("SetLoadDataBoundary", "boundaryValue:bytes", _NOT_950, pipe="S"),
    Instruction("LoadDataWithTranspose", _SQUARES, on(_LOADABLE, a310p=LACKS, a950=_WHOLE_BYTES), form="to L0B",
                pipe="MTE1"),
    Instruction("LoadSquaresToL0a", _SQUARES, on(_LOADABLE, a310p=LACKS, a950=LACKS), calls="LoadDataWithTranspose",
                form="to L0A", pipe="MTE1"),
    Instruction("LoadDataWithSparse", "dst src idx startIndex:fractals repeatTimes:fractals", _SPARSE, pipe="MTE1"),
    Instruction("FillL1", "dst repeatTimes blockNum:blocks dstGap:blocks initValue", _FILLED,
                calls="Fill InitConstValue", form="in L1", pipe="MTE2"),
    Instruction("FillL0", "dst repeatTimes blockNum:fractals dstGap:fractals initValue", {**_FILLED, "a950": LACKS},
                calls="Fill InitConstValue", form="in L0A or L0B", pipe="MTE1"),
    Instruction("LoadBiasTable", "dst src blockCount:bursts blockLen:64_bytes", calls="DataCopy",
                form="to the bias table, in units of 32 bytes on a 950", pipe="MTE1"),
    Instruction("LoadScaleTable", "dst src blockCount:bursts blockLen:128_bytes", calls="DataCopy",
                form="to the Fixpipe buffer", pipe="FIX"),
    Instruction("Mmad", "dst fm filter m:elements n:elements k:elements",
                on("half bfloat16_t float int8_t int4b_t", a310p="half int8_t uint8_t int4b_t",
                   a950="half bfloat16_t float int8_t"), pipe="M"),
    Instruction("MmadWithSparse", "dst fm filter m:elements n:elements k:elements", _SPARSE, pipe="M"),
    Instruction("Fixpipe", "dst src nSize:elements mSize:elements srcStride:rows", on(ANY, a310p=LACKS), pipe="FIX"),
    Instruction("DataCopyL1ToGlobal", "dst src blockCount:bursts blockLen:blocks", _NOT_950, calls="DataCopy",
                form="from L1 to GM", pipe="MTE3"),
    Instruction("DataCopyL1ToUB", "dst src blockCount:bursts blockLen:blocks", _ONLY_950, pipe="MTE1"),
    Instruction("DataCopyFromL0c", "dst src intriParams enhancedParams", on(LACKS, a310p=ANY), calls="DataCopy",
                form="from L0C to UB, with `DataCopyEnhancedParams`"),
    Instruction("SetHF32Mode", types=on(ANY, a310p=LACKS), pipe="S"),
)
# fmt: on

"""Undefined data, and instructions whose operands give wrong values."""

import math
import struct
from typing import Any

from ascendlab.emulator.aicore.phrases import elements_between
from ascendlab.emulator.aicore.wording import Wording

_ORIGINS = {
    "unwritten": "the junk is a part of this buffer that nothing wrote",
    "copy_padding": "the junk is the padding that this copy added",
    "global_unwritten": "this read global memory that nothing had written: was the input copied to the device?",
    "global_overrun": "this read past the end of an allocation",
    "scratch": "the junk is scratch space that this call left behind",
    "after_copy": "the junk lies beyond what this copy brought; its `blockLen` counts bytes, not elements",
    "unset_register": "the junk is a lane of this register that nothing had written",
    "load_overrun": "the junk is what this loaded from beyond its buffer, in lanes that no mask turned off",
    "early_load": "this load may have overtaken a write to the same bytes: "
    "put a `LocalMemBar` after a store, or a flag after a copy",
    "user": "first computed with here",
}
_HELP = "write every element before it is used, or keep the count to the elements that hold data"
_COMPARE_COUNT = "`{api}` is given {count:element}, and works in whole repeats of {lanes}"
_COMPARE_HELP = (
    "round the count up to a multiple of {lanes}, with buffers that large, and ignore the extra bits"
)
_FINITE = (
    "guard against it: add a small number to a divisor, take the maximum off before `Exp`, or work in float"
)


def _stall(facts: dict[str, Any]) -> dict[str, Any]:
    total, addend = struct.unpack("2f", struct.pack("2I", facts["sum_bits"], facts["addend_bits"]))
    return {"sum": total, "addend": addend, "spacing": 2.0 ** max(math.frexp(total)[1] - 11, -24)}


WORDINGS = {
    "undefined/stored": Wording(
        "uninitialized",
        "error",
        "undefined data reaches {buffer}",
        "{undefined_bytes} of these {bytes:byte} are junk",
        _ORIGINS,
        note="the first lands at byte {offset} of {buffer}",
        help=_HELP,
    ),
    "undefined/input": Wording(
        "uninitialized",
        "error",
        "`{kernel}` reads {buffer}, which nothing has written",
        "reads it, and the junk reaches an output",
        help="copy the input to the device, or queue the work that makes it, before this launch",
        blames_host=True,
    ),
    "output/part": Wording(
        "uninitialized",
        "note",
        "`{kernel}` wrote {written} of the {count:element} of {buffer}",
        "the nearest write",
        note="the first gap is {gap}",
        help="if it should fill {buffer}, check that the tiles and the cores' shares cover the tail",
        on_npu="the same: the rest keeps what the host put there",
        derive=lambda facts: {"gap": elements_between(facts["first"], facts["last"])},
    ),
    "output/none": Wording(
        "uninitialized",
        "note",
        "`{kernel}` wrote to none of its arguments",
        help="write the kernel's body, or check the branch and the loop counts that this call leads to",
        on_npu="the same: each keeps what it held",
    ),
    "value/non-finite": Wording(
        "non-finite",
        "warning",
        "`{api}` makes {made} in {type}, and {buffer} gets {result} at element {index}",
        "from {operands}",
        note="{inputs}",
        help=_FINITE,
    ),
    "value/scalar-non-finite": Wording(
        "non-finite",
        "warning",
        "plain C++ makes {made} in {type}, and {buffer} gets {result} at element {index}",
        "takes it from C++ that had worked on {operands}",
        note="{inputs}",
        help=_FINITE,
    ),
    "value/stalled-sum": Wording(
        "precision-loss",
        "warning",
        "a sum in half has stopped growing at {sum:g}",
        "adds {addend:.4g}, which rounding takes away again",
        note="half has 11 bits, so near {sum:g} its numbers are {spacing:g} apart",
        help="`Cast` the terms to float, add them there, and cast the result once",
        derive=_stall,
    ),
    "undefined/stored-lanes": Wording(
        "uninitialized",
        "warning",
        "some undefined lanes reach {buffer}",
        "{undefined_bytes} of these {bytes:byte} are junk",
        _ORIGINS,
        note="the first lands at byte {offset} of {buffer}; that is harmless only if nobody reads them",
        help="copy out just the elements that hold data, with `DataCopyPad`",
    ),
    "undefined/scalar-read": Wording(
        "uninitialized",
        "warning",
        "`{api}` reads an undefined value",
        "reads junk",
        _ORIGINS,
        note="the emulator cannot follow it through scalar arithmetic, so it may or may not reach the output",
        help=_HELP,
    ),
    "undefined/atomic-target": Wording(
        "uninitialized",
        "warning",
        "this copy accumulates into {buffer}, which nothing has written",
        "combines its data with what is there",
        {"atomic": "the atomic mode clears nothing"},
        help="clear the output first: with `aclrtMemset` on the host, or in the kernel followed by `SyncAll`",
    ),
    "vector/mask-range": Wording(
        "field-overflow",
        "error",
        "the mask asks for {mask} lanes, and a repeat of this type has {lanes}",
        "selects at most {lanes}",
        help="the mask counts the lanes of one repeat; for a total, use the count form",
    ),
    "vector/overlap": Wording(
        "operand-overlap",
        "error",
        "the destination of `{api}` starts {distance:byte} inside its source, {tensor}",
        "overwrites lanes before it reads them",
        help="make the two the same tensor, or keep them wholly apart",
    ),
    "vector/widen-in-place": Wording(
        "operand-overlap",
        "error",
        "`{api}` widens a tensor in place",
        "the result lies over its source",
        help="give the result a tensor of its own",
    ),
    "vector/overlap-by-strides": Wording(
        "operand-overlap",
        "error",
        "a repeat of `{api}` reads a part of {tensor} that an earlier repeat has overwritten",
        "overwrites lanes before it reads them",
        help="give the result a tensor of its own",
    ),
    "vector/overlap-partly": Wording(
        "operand-overlap",
        "warning",
        "the destination of `{api}` lies partly over its source, {tensor}",
        "in place, but shifted",
        help="make the two the same tensor, or keep them wholly apart",
        on_npu="it may work, but the vendor supports only operands that coincide or are apart",
    ),
    "vector/accumulates": Wording(
        "operand-overlap",
        "warning",
        "each repeat of `{api}` reads what the one before it wrote to {tensor}",
        "depends on the order of its repeats",
        help="only `Add`, `Sub`, `Mul`, `Max`, `Min`, `AddRelu` and `SubRelu` may, and only through their second "
        "source: swap the sources, or call it once for each repeat",
        on_npu="it may work, but a repeat can start before the last one has written its result",
    ),
    "vector/not-apart": Wording(
        "operand-overlap",
        "error",
        "the destination of `{api}` overlaps {tensor}, and this instruction cannot work in place",
        "overwrites lanes before it reads them",
        help="give the result a tensor of its own",
    ),
    "mask/left-counting": Wording(
        "unpaired-flag",
        "warning",
        "the mask is still in counter mode when the kernel ends",
        "never switched off",
        help="call `SetMaskNorm` and `ResetMask` after the last instruction that should count",
        on_npu="the next kernel on this core takes masks for counts, unless it has a `TPipe` or calls `InitSocState`",
    ),
    "vector/approximate": Wording(
        "approximate",
        "note",
        "`{api}` is exact here, and only approximate on a device",
        "",
        help="where precision matters, use `Div`, with `Sqrt` if need be",
    ),
    "vector/no-dequant-scale": Wording(
        "uninitialized",
        "warning",
        "`Cast` from int32_t to half multiplies by a scale that was never set",
        "uses the scale register",
        help="call `SetDeqScale(half(1.0))` first",
    ),
    "vector/compare-count": Wording(
        "misaligned",
        "error",
        _COMPARE_COUNT,
        "compares only {kept}",
        help=_COMPARE_HELP,
        on_npu="no error: the last bits of the result are not written",
    ),
    "vector/compare-count-doubtful": Wording(
        "misaligned",
        "warning",
        _COMPARE_COUNT,
        "the count should fill whole repeats",
        help=_COMPARE_HELP,
        on_npu="the vendor requires it; what an {chip} does with the rest is not documented",
    ),
}

"""Vector functions, their registers and their masks."""

from dataclasses import replace
from typing import Any

from ascendlab.emulator.aicore.phrases import elements_between
from ascendlab.emulator.aicore.wording import Wording


def _reach(facts: dict[str, Any]) -> dict[str, Any]:
    last = ((facts["offset"] + facts["bytes"]) * 8 - 1) // facts["element_bits"]
    return {"elements": elements_between(facts["offset_elements"], last)}


_SIZED = {"sized": "the buffer has {size:byte}"}
_BARRIER = (
    "put `LocalMemBar<MemType::{first}, MemType::{second}>()` between the two; in the C API, `asc_mem_bar`"
)
_OUT_OF_ORDER = (
    "inside a vector function, two accesses to UB keep their order only if they use the same register"
)
_MASK_WIDTH = "`{api}` stores lanes of {lane_bits} bits under a mask for lanes of {mask_bits}"
_MASK_MADE = {"made": "made for {mask_bits} bits"}
_MASK_HELP = "make the mask for the type that is stored"
_HELD_BACK = (
    "an unaligned store keeps what lies past the last 32-byte boundary in its register, until more follows"
)
_STORE_OVERRUN = Wording(
    "out-of-bounds",
    "error",
    "`{api}` writes outside its buffer, which holds {size_elements:element}",
    "writes {elements}",
    _SIZED,
    note="a store writes every lane that its mask has on, and a register has 256 bytes",
    help="make the mask inside the loop, from the count that is left, with `UpdateMask`; check the address too",
    on_npu="no error unless it leaves UB: it overwrites whatever follows the buffer",
    derive=_reach,
)

WORDINGS = {
    "register/outside-function": Wording(
        "unsupported",
        "error",
        "`{api}` works on registers, which exist only inside a vector function",
        "is outside one",
        help="move it into a `__simd_vf__` function, and call that with `asc_vf_call`",
        on_npu="it does not compile",
    ),
    "register/store-overrun": _STORE_OVERRUN,
    "register/store-into-spare": replace(
        _STORE_OVERRUN,
        severity="warning",
        on_npu="no error, and no harm until another buffer is placed after this one",
    ),
    "register/load-overrun": Wording(
        "out-of-bounds",
        "error",
        "`{api}` reads outside its buffer, which holds {size_elements:element}",
        "reads {elements}",
        _SIZED,
        help="check the address, and any index, against the size of the buffer",
        derive=_reach,
    ),
    "register/misaligned": Wording(
        "misaligned",
        "error",
        "`{api}` is given byte {address} of UB, which is not a multiple of {alignment}",
        "needs an address that is aligned to {alignment:byte}",
        note="that is {offset_elements:element} into its buffer",
        help="pad each row to whole blocks of 32 bytes, or use the unaligned loads and stores, such as `Reg::Load` "
        "and `Reg::Store`",
    ),
    "register/load-after-store": Wording(
        "race",
        "error",
        "`{api}` reads UB while {earlier_api} may still be writing the same bytes",
        "reads them",
        {"earlier": "writes them, and may not have finished"},
        note=_OUT_OF_ORDER,
        help=_BARRIER,
        on_npu="no error: the load may get what was there before",
    ),
    "register/barrier-of-other-kind": Wording(
        "race",
        "warning",
        "`{api}` reads what {earlier_api} writes, and the barrier between them is of another kind",
        "reads them",
        {"earlier": "writes them, and may not have finished"},
        note="a barrier names the earlier kind of access first, and then the kind that must wait",
        help=_BARRIER,
        on_npu="it may work, but the vendor's pages do not promise that",
    ),
    "register/store-after-access": Wording(
        "race",
        "warning",
        "`{api}` writes UB while {earlier_api} may still be at work on the same bytes",
        "writes them",
        {"earlier": "may not have finished"},
        note=_OUT_OF_ORDER,
        help=_BARRIER,
        on_npu="no error: the two may happen in either order",
    ),
    "register/barrier-pair": Wording(
        "unsupported",
        "error",
        "`{api}` has no form for these two values of `MemType`",
        "cannot order these",
        help="name one store and one load or store, not both scalar; or use `VEC_ALL` for both",
        on_npu="it does not compile",
    ),
    "register/mask-unset": Wording(
        "uninitialized",
        "error",
        "`{api}` is given a mask that nothing has set",
        "uses it",
        help="give it a value first, as `CreateMask` and `UpdateMask` do",
        on_npu="no error: it works on whichever lanes the register last had on",
    ),
    "register/mask-too-wide": Wording(
        "suspicious-code",
        "warning",
        _MASK_WIDTH,
        "skips lanes",
        _MASK_MADE,
        note="a mask has a bit for each byte, and only that of a lane's first byte is set",
        help=_MASK_HELP + "; after a cast to a narrower type, store with `DIST_PACK_B32` or its like",
        on_npu="the same: the elements between keep what they held",
    ),
    "register/mask-too-narrow": Wording(
        "suspicious-code",
        "warning",
        _MASK_WIDTH,
        "stores fewer elements than were counted",
        _MASK_MADE,
        note="each mask takes a register's worth of its own type off the count, so the count runs out too soon",
        help=_MASK_HELP,
        on_npu="the same: the last elements are never stored",
    ),
    "register/not-prepared": Wording(
        "uninitialized",
        "error",
        "`{api}` starts at byte {address} of UB, but its unaligned register does not hold that block",
        "its first {bytes:byte} would be junk",
        help="call `LoadUnAlignPre` with this address first, and again whenever the address jumps",
    ),
    "register/never-flushed": Wording(
        "uninitialized",
        "error",
        "the vector function ends before the last {bytes:byte} of `{api}` have reached UB",
        "leaves them in its unaligned register",
        note=_HELD_BACK,
        help="call `StoreUnAlignPost` after the last store",
        on_npu="no error: those bytes keep what they held",
    ),
    "register/stores-apart": Wording(
        "uninitialized",
        "error",
        "`{api}` is given byte {address} of UB, but its unaligned register holds data that ends at byte {expected}",
        "does not go on from there",
        {"earlier": "left {bytes:byte} in the register"},
        note=_HELD_BACK,
        help="call `StoreUnAlignPost` with the address where the stores ended, before storing anywhere else",
    ),
    "register/count": Wording(
        "field-overflow",
        "error",
        "`{api}` is to store {count:element}, but a register holds {lanes}",
        "at most {lanes}",
        help="store one register at a time, in a loop",
    ),
    "register/squeeze-unpaired": Wording(
        "unsupported",
        "error",
        "a `Squeeze` with `STORE_REG` and a `StoreUnAlign` without a count must take turns",
        "is out of turn",
        help="follow each such `Squeeze` with exactly one such store",
    ),
    "register/undefined-index": Wording(
        "uninitialized",
        "error",
        "lane {lane} of the indices of `{api}` is undefined",
        "uses it as an address",
        help="turn that lane off in the mask, or give it a value",
    ),
    "register/same-index": Wording(
        "race",
        "error",
        "lanes {first} and {second} of `{api}` write different values to element {index}",
        "its indices must differ",
        help="make the indices distinct, or turn the spare lanes off in the mask",
        on_npu="no error: either value may be kept",
    ),
    "register/same-results": Wording(
        "operand-overlap",
        "error",
        "`{api}` is given one register for both of its results",
        "needs two",
        help="declare another register for the half that you do not need",
    ),
    "register/no-merging": Wording(
        "unsupported",
        "error",
        "`{api}` has no `MaskMergeMode::MERGING`",
        "can only set the other lanes to 0",
        help="compute into another register, and then `Select` or `Move` under the mask",
        on_npu="it does not compile",
    ),
    "register/pair-form": Wording(
        "unsupported",
        "error",
        "`{api}` moves a register with `RegTraitNumTwo` only as `DIST_NORM`",
        "has another distribution",
        on_npu="it does not compile",
    ),
    "register/widths": Wording(
        "unsupported",
        "error",
        "the types of the operands of `{api}` do not go together",
        "their widths do not fit",
        help="`ascendlab explain Reg::{api}` says which do",
        on_npu="it does not compile",
    ),
    "register/layout": Wording(
        "unsupported",
        "error",
        "`{api}` from {source} to {target} must say which of every {places} narrow lanes it uses",
        "needs a `RegLayout` that fits",
        help="give `RegLayout::ZERO` for the first of them, or `ONE` for the second",
        on_npu="it does not compile",
    ),
    "register/rounding": Wording(
        "unsupported",
        "error",
        "`{api}` from {source} to {target} needs a mode of rounding that it has",
        "has none, or another",
        help="give `RoundMode::CAST_RINT`, `CAST_ROUND`, `CAST_FLOOR`, `CAST_CEIL` or `CAST_TRUNC`",
        on_npu="it does not compile",
    ),
}

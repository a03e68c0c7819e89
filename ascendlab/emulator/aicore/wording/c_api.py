"""The C API's own faults, and other words for the faults that it shares.

A code that ends in `@c-api` replaces the plain one when a call of the C API takes part.
"""

from dataclasses import replace
from typing import Any

from ascendlab.emulator.aicore.wording import (
    Wording,
    ascend950_forms,
    memory,
    near_misses,
    ordering,
    refusals,
    registers,
    values,
)
from ascendlab.emulator.aicore.wording.cache import WORDINGS as OF_THE_CACHE

SUFFIX = "@c-api"

_PAGES = (memory, near_misses, ordering, refusals, registers, values, ascend950_forms)
_SHARED = OF_THE_CACHE | {code: one for page in _PAGES for code, one in page.WORDINGS.items()}
_FIELDS = {
    "blockCount": "n_burst",
    "blockLen": "len_burst",
    "srcStride": "src_gap",
    "dstStride": "dst_gap",
    "leftPadding": "left_padding_num",
    "rightPadding": "right_padding_num",
    "repeatTime": "repeat",
    "repeatStride": "repeat_stride",
}
_FLAG = (
    "put `asc_sync_notify(PIPE_{other_pipe}, PIPE_{pipe}, EVENT_ID0)` after the earlier call, and `asc_sync_wait` "
    "with the same arguments before this one"
)
_BARRIER = "put `asc_sync_pipe(PIPE_{pipe})` between them, or keep them apart"
_OWN_RANGE = "give each core a range of its own, from `asc_get_block_idx()`, and do not round its length up"
_EXACT = "copy the tail with `asc_copy_gm2ub_align` and `asc_copy_ub2gm_align`, which move an exact number of bytes"
_UNITS = "a copy's `size` counts bytes, while a `count` and a pointer's offset count elements"
_TRUNCATED = {
    "message": "`{api}` moves only {kept_bytes} of the {bytes:byte} asked for",
    "label": "rounded down to {kept_bytes}",
    "note": "it moves whole 32-byte blocks, and its `size` counts bytes, not elements",
}
_IN_BLOCKS = {
    "message": "`len_burst` counts 32-byte blocks, so {block_len} makes `{api}` move {burst:byte} at a time",
    "help": "divide a number of bytes by 32; on this chip, only the `_align` copies take `len_burst` in bytes",
}
_FINISH_STORES = {"help": "call `asc_storeunalign_post` after the last store of each run"}
_MASK_THE_TAIL = {
    "help": "make the mask inside the loop with `asc_update_mask_b32` or its like, or give `asc_store` a count",
    "note": "a store writes every lane that its mask has on; "
    "`asc_update_mask_b32` itself takes those lanes off its count",
}
_AFTER_STORE = {"help": "call `asc_dcci_entire_out()` after the store"}
_BEFORE_ACCESS = {"help": "call `asc_dcci_entire_out()` before this access"}


def _field(facts: dict[str, Any]) -> dict[str, Any]:
    return {"field": _FIELDS.get(facts["field"], facts["field"])}


_CHANGES: dict[str, dict[str, Any]] = {
    "race/no-queue": {
        "note": "pipes run side by side, and in the C API nothing makes {pipe} wait for {other_pipe} unless you say so",
        "help": _FLAG,
    },
    "race/same-pipe": {"help": _BARRIER},
    "race/global-pipes": {"help": _FLAG},
    "race/global-same-pipe": {"help": _BARRIER},
    "race/global-fringe": {"help": _EXACT},
    "race/global-cores": {
        "help": "give each core bytes of its own, or put `asc_sync_inter_arrive` and "
        "`asc_sync_inter_wait` between the two"
    },
    "overlap/writes": {"help": _OWN_RANGE},
    "overlap/same-data": {"help": _OWN_RANGE},
    "overlap/same-data-and-gap": {"help": _OWN_RANGE},
    "flag/never-set": {
        "note": "each wait uses up one `asc_sync_notify` with the same pipes and id, "
        "which must not itself wait for {waiter}",
        "help": "notify first; for a wait at the top of a loop, notify once before the loop",
    },
    "flag/never-awaited": {
        "help": "give each `asc_sync_notify` its `asc_sync_wait`; after a loop, wait for the last round's"
    },
    "flag/id-range": {"help": "use `EVENT_ID0` to `EVENT_ID7`, and name one pipe on each side"},
    "deadlock/cross-core": {
        "note": "`inter` needs every core of one kind to arrive, `subblock` both vector cores of the block, and "
        "`block` the cube core or both vector cores",
        "help": "give each wait its arrivals, with the same id",
    },
    "atomic/left-on": {"help": "call `asc_set_atomic_none` after the last copy that should accumulate"},
    "mask/left-counting": {
        "help": "call `asc_set_mask_norm` after the last instruction that should count",
        "on_npu": "the next kernel on this core takes masks for counts, unless it calls `asc_init`",
    },
    "tensor/overrun": {
        "message": "`{api}` {action} outside {tensor}, whose array holds {size_elements:element}",
        "related": {"sized": "the array has {size:byte}"},
        "note": "it needs {end:byte}; " + _UNITS,
        "help": "check the length, the offset and the size of the array against each other",
    },
    "tensor/misaligned": {"help": "pad each row or slice to whole 32-byte blocks"},
    "tensor/wrong-memory": {"help": "declare the array in that memory, or copy the data there first"},
    "global/unset": {"help": "check that the host passed a real pointer"},
    "global/overrun": {"help": "check each core's offset and the length of the last tile; " + _UNITS},
    "global/padding": {"help": _EXACT},
    "copy/truncated": _TRUNCATED | {"help": _EXACT},
    "copy/truncated-within": _TRUNCATED | {"help": "round the size up, if both arrays have room"},
    "copy/part-element": {
        "message": "`{api}` is given {bytes:byte}, which is not a whole number of {element}-byte elements",
        "help": "a copy counts bytes, so multiply the count by `sizeof(T)`",
    },
    "copy/length-unit": _IN_BLOCKS | {"related": {"sized": "the array has {size:byte}"}},
    "copy/length-unit-in-global": _IN_BLOCKS,
    "field/copy": {"help": "split the copy into several", "derive": _field},
    "field/wrapped": {"derive": _field},
    "field/padding": {"help": "pad only to the next 32-byte boundary", "derive": _field},
    "undefined/stored": {
        "help": "write every element before it is used; " + _UNITS,
        "related": {
            **values.WORDINGS["undefined/stored"].related,
            "after_copy": "the junk lies beyond what this copy brought; it counts bytes, not elements",
        },
    },
    "undefined/stored-lanes": {
        "help": "if they should be results, check that the loop's passes and its masks cover the tail; if not, leave "
        "them out with `asc_copy_ub2gm_align`, which moves an exact number of bytes"
    },
    "undefined/atomic-target": {"help": "clear the output first, with `aclrtMemset` on the host"},
    "vector/approximate": {"help": "where precision matters, use `asc_div`, with `asc_sqrt` if need be"},
    "vector/no-dequant-scale": {
        "message": "`{api}` multiplies by a scale that was never set",
        "help": "call `asc_set_deq_scale(half(1.0))` first",
    },
    "unsupported/type": {
        "help": "convert the data to one of those types; for a call that only moves bits, cast the pointers",
        "on_npu": "it does not compile",
    },
    "copy/loops-left-on": {"help": "set both loop sizes back to 1 after the last copy that should loop"},
    "register/store-overrun": _MASK_THE_TAIL,
    "register/store-into-spare": _MASK_THE_TAIL,
    "register/barrier-of-other-kind": {"help": "put `asc_mem_bar(VST_VLD)` between the two"},
    "register/misaligned": {
        "help": "pad each row to whole 32-byte blocks, or use `asc_load` and `asc_store`"
    },
    "register/load-after-store": {"help": "put `asc_mem_bar(VST_VLD)` between the two"},
    "register/store-after-access": {"help": "put `asc_mem_bar(VV_ALL)` between the two"},
    "register/mask-unset": {"help": "give it a value first, such as `asc_create_mask_b32(PAT_ALL)`"},
    "register/mask-too-wide": {
        "help": "make the mask for the width that is stored, with `_b8`, `_b16` or `_b32`"
    },
    "register/not-prepared": {
        "help": "call `asc_loadunalign_pre` with this address first, and again whenever it jumps"
    },
    "register/never-flushed": _FINISH_STORES,
    "register/stores-apart": _FINISH_STORES,
    "register/squeeze-unpaired": {
        "message": "`asc_squeeze_with_status` and an unaligned store without a count must take turns",
        "help": "follow each with exactly one such store",
    },
    "register/widths": {"help": "`ascendlab explain {api}` says which do"},
    "cache/stale-read": _BEFORE_ACCESS,
    "cache/stale-line": _BEFORE_ACCESS,
    "cache/written-back-later": _AFTER_STORE,
    "cache/unseen-by-copy": _AFTER_STORE,
    "cache/unseen-by-core": _AFTER_STORE,
}

WORDINGS = {
    **{code + SUFFIX: replace(_SHARED[code], **changes) for code, changes in _CHANGES.items()},
    "race/vector-calls": replace(
        _SHARED["race/no-queue"],
        related={"earlier": "its result may not be in UB yet"},
        note="on an {chip}, a vector instruction can start before the last one has ended. The compiler adds a barrier "
        "for calls on tensors, but not for the C API",
        help="put `asc_sync_pipe(PIPE_V)` between the two",
    ),
    "race/scalar-store": Wording(
        "race",
        "warning",
        "`{api}` {action} {tensor}, and nothing makes it wait for the scalar unit's store",
        "{pipe} {action} it",
        {"earlier": "stored here"},
        help=_FLAG,
        on_npu="it may work, but the vendor requires the flag, and the compiler adds none to the C API",
    ),
    "c-api/mask-left": Wording(
        "uninitialized",
        "warning",
        "`{api}` takes its mask from the mask register, which still holds the count {count}",
        "works only on the lanes whose bits are set in {count}",
        {"counted": "a call with a count leaves it there"},
        help="call `asc_set_vector_mask(~0ULL, ~0ULL)` first, to select every lane",
    ),
    "c-api/address-in-array": Wording(
        "operand-overlap",
        "error",
        "byte {offset} of UB belongs to one of the kernel's arrays",
        "points into the first {bytes:byte}",
        help="get all of UB in one way, either from arrays or from `asc_get_phy_buf_addr`",
        on_npu="no error: the two overwrite each other",
    ),
    "c-api/part-block": Wording(
        "misaligned",
        "warning",
        "`{api}` is given {bytes:byte}, and is documented only for multiples of 32",
        "ends inside a block",
        help=_EXACT,
        on_npu="an {chip} should move exactly that many, but an Atlas A2 rounds the size down",
    ),
    "c-api/stride": Wording(
        "misaligned",
        "error",
        "`{field}` is {stride:byte}, which is not a multiple of 32",
        "starts a burst inside a block of UB",
        note="on an {chip}, a stride counts bytes, from the start of one burst to the start of the next",
        help="round it up to a multiple of 32, or make it equal to `len_burst` to pack the bursts",
    ),
    "c-api/stride-as-gap": Wording(
        "operand-overlap",
        "warning",
        "`dst_stride` is {stride:byte}, so the bursts of {bytes:byte} are written over each other",
        "less than one burst",
        note="on an {chip}, a stride counts bytes, from the start of one burst to the start of the next",
        help="for bursts with no gap, make it equal to `len_burst`; only an Atlas A2 takes the gap",
    ),
}

"""What only the Ascend 950's vector core has: its forms on other chips, and the mistakes that they allow."""

from ascendlab.emulator.aicore.wording import Wording

_IF_RESERVE_IS_UNUSED = (
    "it works, unless the compiler spills registers there or a call with a mask keeps data there"
)

WORDINGS = {
    "ascend950/tensor-for-scalar": Wording(
        "unsupported",
        "error",
        "on an {chip}, `{api}` takes a scalar here; only the Ascend 950 takes a tensor",
        "is given a tensor for its scalar",
        help="for one element of a tensor, pass `tensor.GetValue(0)`; for all of them, use the call for two tensors",
        on_npu="it does not compile for an Atlas A2, a 310B or a 310P",
    ),
    "ascend950/scalar-first": Wording(
        "unsupported",
        "error",
        "on an {chip}, `{api}` takes its scalar after the source; only the Ascend 950 takes it first",
        "has its scalar first",
        help="swap the two",
        on_npu="it does not compile for an Atlas A2, a 310B or a 310P",
    ),
    "ascend950/counted-copy": Wording(
        "unsupported",
        "error",
        "on an {chip}, `{api}` takes a mask, repeats and strides; only the Ascend 950 takes a count",
        "is given a count",
        help="use `DataCopy` for whole 32-byte blocks, or `Adds` with a scalar of 0",
        on_npu="it does not compile for an Atlas A2, a 310B or a 310P",
    ),
    "ascend950/counted-sort": Wording(
        "unsupported",
        "error",
        "only the Ascend 950 has this form of `{api}`",
        "sorts values alone",
        help="use `Concat`, then `Sort` with a tensor of indices, then `Extract`; or use `TopK`",
        on_npu="it does not compile for an Atlas A2, a 310B or a 310P",
    ),
    "memory/reserved-ub": Wording(
        "ub-overflow",
        "warning",
        "this tensor ends at byte {end}, and the UB after byte {usable} is reserved",
        help="use a smaller tile, or let tensors that are not needed together share addresses",
        on_npu=_IF_RESERVE_IS_UNUSED,
    ),
    "memory/buffer-in-reserved-ub": Wording(
        "ub-overflow",
        "error",
        "UB holds {usable:byte} for buffers, and those so far need {end}",
        "reaches into the reserved end of UB",
        help="use a smaller tile, and loop over more of them",
        on_npu=_IF_RESERVE_IS_UNUSED,
    ),
    "unsupported/type-needs-count": Wording(
        "unsupported",
        "error",
        "on an {chip}, `{api}` takes {type} only in its form with a count",
        "is given a mask",
        help="pass a count of elements in place of the mask, the repeats and the strides",
        on_npu="it does not compile",
    ),
    "unsupported/operand-type": Wording(
        "unsupported",
        "error",
        "`{api}` does not take {type} for {tensor}",
        "must be {allowed}",
        help="declare the tensor with that element type",
        on_npu="it does not compile",
    ),
    "unsupported/control-bits": Wording(
        "unsupported",
        "error",
        "`{api}` does not take the bits from {first} to {last}",
        help="a kernel can set bits 6 to 10, and one of 45, 48, 50, 53, 59 and 60; name the lower bit first",
        on_npu="it does not compile",
    ),
    "vector/atomic-bits": Wording(
        "invalid-argument",
        "error",
        "this value of bits 6 to 10 of the control register means no atomic mode",
        help="use `SetAtomicAdd`, `SetAtomicMax` or `SetAtomicMin`",
    ),
    "vector/flushed": Wording(
        "precision-loss",
        "note",
        "{tensor} holds subnormal numbers, which `{api}` takes as 0 on an {chip}",
        help="to keep them, pass a config whose `algo` is `PRECISION_1ULP_FTZ_FALSE` as the last template argument",
    ),
    "vector/results-overlap": Wording(
        "operand-overlap",
        "error",
        "the two results of `{api}` overlap",
        help="give each result a tensor of its own",
    ),
    "routine/scale-needs-tensor": Wording(
        "unsupported",
        "error",
        "with this policy, `{api}` takes a tensor of scales",
        "is a scalar",
        help="pass a tensor with a scale for each channel, token or group; or choose `PER_TENSOR`",
        on_npu="it does not compile",
    ),
    "routine/scale-needs-scalar": Wording(
        "unsupported",
        "error",
        "with `PER_TENSOR`, `{api}` takes one scalar for its scale",
        "is a tensor",
        help="pass a scalar; or choose `PER_CHANNEL`, `PER_TOKEN` or `PER_GROUP`",
        on_npu="it does not compile",
    ),
    "routine/broadcast-axis": Wording(
        "invalid-argument",
        "error",
        "axis {axis} has {given} elements in the source, and cannot be broadcast to {wanted}",
        help="each axis of the source must be 1, or as long as the result's",
    ),
    "copy/negative-gap": Wording(
        "field-overflow",
        "error",
        "`{field}` is {given}, and must be at least {least}",
        help="only a copy from global memory takes a negative `srcStride`, down to minus `blockLen`",
    ),
    "copy/loops-left-on": Wording(
        "unpaired-flag",
        "warning",
        "loop mode is still on when the kernel ends",
        "never switched off",
        help="call `ResetLoopModePara` after the last copy that should loop",
        on_npu="later copies in that direction loop too, and can fault",
    ),
    "copy/dimensions-overlap": Wording(
        "invalid-argument",
        "error",
        "the dimensions of this copy overlap in {tensor}",
        help="make each `loopDstStride` at least as long as all the dimensions inside it, with their padding",
    ),
    "copy/long-padding": Wording(
        "invalid-argument",
        "error",
        "`{api}` can pad 64-bit elements only with 0",
        help="set `constantValue` to 0, and `isNearestValueMode` to false",
    ),
    "undefined/atomic-word": Wording(
        "uninitialized",
        "warning",
        "`{api}` updates a value in {buffer}, which nothing has written",
        help="clear the output first: with `aclrtMemset` on the host, or in the kernel followed by `SyncAll`",
    ),
}

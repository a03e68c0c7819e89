"""Forms of familiar calls that are in the vendor's current manual, but only for the Ascend 950."""

from ascendlab.emulator.aicore.wording import Wording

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
}

"""Slips for which the advice of a more general fault would be wrong, and calls that mislead on the emulator."""

from ascendlab.emulator.aicore.wording import Wording

WORDINGS = {
    "copy/truncated-within": Wording(
        "copy-truncated",
        "error",
        "`DataCopy` moves only {kept} of the {count:element} asked for",
        "{bytes:byte} round down to {kept_bytes}",
        note="`DataCopy` moves whole 32-byte blocks, which is {per_block} elements at a time for this type",
        help="round the count up if both buffers have room; in UB, `Adds` with a scalar of 0 copies any count",
    ),
    "field/padding": Wording(
        "field-overflow",
        "error",
        "`{field}` is {given}, and must be from 0 to {most}",
        "pads by more than 32 bytes",
        help="pad only to the next 32-byte boundary; for more, fill the buffer with `Duplicate` first",
    ),
    "unsupported/cast-to-itself": Wording(
        "unsupported",
        "error",
        "`Cast` from {source} to {target} has no mode {mode}",
        "it only rounds to whole numbers",
        help="skip the cast for this type, with `if constexpr` in a template; `Adds` with a scalar of 0 makes a copy",
        on_npu="no error: the instruction is left out, and the result is stale",
    ),
    "unsupported/host-maths": Wording(
        "unsupported",
        "warning",
        "`{what}` belongs to the host's C library, which device code cannot call",
        "runs here only",
        help="put the value in a tensor and use the vector call, such as `Exp`; or work it out in the tiling function",
        on_npu="the vendor's compiler is reported to refuse it",
    ),
    "not-emulated/clock": Wording(
        "not-emulated",
        "note",
        "`{api}` counts calls here, and says nothing about time",
        "is not a clock",
        help="for an estimate, use the launch's `timeline()`, or `ascendlab run --report`",
    ),
}

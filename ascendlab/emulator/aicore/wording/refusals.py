"""What a chip or its compiler refuses, and kernels that do not reach their end."""

from ascendlab.emulator.aicore.wording import Wording

_COMPILER = "the device's compiler refuses it"
_BAD_ADDRESS = "check the pointers and indices on this line"

WORDINGS = {
    "unsupported/instruction": Wording(
        "unsupported",
        "error",
        "an {chip} has no `{api}`",
        "not on this chip",
        help="docs/ascend-c.md lists what each chip lacks",
    ),
    "unsupported/compare-register": Wording(
        "unsupported",
        "error",
        "an {chip} has no compare register, which this form of `{api}` needs",
        "not on this chip",
        help="use the forms that keep the bits in a tensor",
        on_npu="it compiles, and does nothing",
    ),
    "unsupported/type": Wording(
        "unsupported",
        "error",
        "on an {chip}, `{api}` does not take {type}",
        "takes only {allowed}",
        help="`Cast` to one of those types, compute, and cast back",
    ),
    "unsupported/type-doubtful": Wording(
        "unsupported",
        "warning",
        "on an {chip}, `{api}` is not documented for {type}",
        "documented for {allowed}",
        help="`Cast` to one of those types, compute, and cast back",
        on_npu="it may not compile: the vendor's sources disagree about this chip",
    ),
    "unsupported/cast-types": Wording(
        "unsupported",
        "error",
        "an {chip} has no `Cast` from {source} to {target}",
        "{source} casts to {allowed}",
        help="cast twice, by way of half or float",
    ),
    "unsupported/cast-mode": Wording(
        "unsupported",
        "error",
        "`Cast` from {source} to {target} has no mode {mode}",
        "it has {allowed}",
        help="choose one of those modes",
        on_npu="no error: the instruction is left out, and the result is stale",
    ),
    "unsupported/core-kind": Wording(
        "unsupported",
        "warning",
        "`{api}` needs a {needed} core, and this kernel runs on none",
        "is passed over",
        help="mark the kernel `__{needed}__`, or `__mix__(1, 2)` if it needs both kinds",
        on_npu="the call does nothing",
    ),
    "unsupported/scalar-barrier": Wording(
        "unsupported",
        "error",
        "there is no barrier for `PIPE_S`",
        "",
        help="remove it: the scalar unit runs in order",
    ),
    "not-emulated/form": Wording("not-emulated", "error", "ascendlab does not emulate {form}", "this form"),
    "assertion/stops": Wording("assertion", "error", "the assertion `{condition}` failed", "is false"),
    "assertion/ignored": Wording(
        "assertion",
        "warning",
        "the assertion `{condition}` failed",
        "is false",
        on_npu="nothing: `ASSERT` is compiled away, and the kernel goes on",
    ),
    "timeout": Wording(
        "timeout",
        "error",
        "a block of `{kernel}` had not ended after {seconds:g} s on the emulator, and was stopped",
        "was still running here",
        help="{time_advice}",
    ),
    "timeout/loop": Wording(
        "timeout",
        "error",
        "a block of `{kernel}` had not ended after {seconds:g} s on the emulator, and was stopped",
        "this loop was still running",
        help="{time_advice}",
    ),
    "crash/null": Wording(
        "crash", "error", "the kernel follows a null pointer", "crashes here", help=_BAD_ADDRESS
    ),
    "crash/wild": Wording(
        "crash",
        "error",
        "the kernel uses an address that is not its own",
        "crashes here",
        note="an endless recursion, or a local array of megabytes, ends this way too",
        help=_BAD_ADDRESS,
    ),
    "crash/division": Wording(
        "crash",
        "error",
        "the kernel divides an integer by zero",
        "crashes here",
        help="check the divisor; if it comes from tiling data, check that every field was set",
        on_npu="no error: the quotient is undefined",
    ),
    "crash/abort": Wording("crash", "error", "the kernel aborted, or threw an exception", "ends here"),
    "crash/trap": Wording(
        "crash",
        "error",
        "the kernel ran into code that should never be reached",
        "crashes here",
        help="check that each function with a result returns one on every path",
    ),
    "crash/vanished": Wording(
        "crash",
        "error",
        "the process that ran `{kernel}` ended without a word",
        "somewhere in this kernel",
        help="look for a call to `exit` or to a function that no file defines, and for a write past a local array",
    ),
}

"""Accesses that miss their memory: in a core's own buffers, and in global memory."""

from typing import Any

from ascendlab.emulator.aicore.phrases import elements_between
from ascendlab.emulator.aicore.wording import Wording


def _reach(facts: dict[str, Any]) -> dict[str, Any]:
    end = facts["offset"] + facts["bytes"]
    first, last = facts["offset_elements"], (end * 8 - 1) // facts["element_bits"]
    return {"elements": elements_between(first, last), "last": last, "end": end}


_ELEMENTS = "{action} {elements}"
_GM_SIZE = "{buffer} has {buffer_elements:element} ({buffer_bytes:byte})"

WORDINGS = {
    "tensor/unset": Wording(
        "unallocated",
        "error",
        "{tensor} was declared, but never given memory",
        "uses it",
        help="get it from `AllocTensor`, `DeQue` or a `TBuf`'s `Get`",
    ),
    "tensor/freed": Wording(
        "use-after-free",
        "error",
        "{tensor} is used after `FreeTensor`",
        "uses it",
        {"freed": "given back here"},
        note="from then on the queue may hand the buffer to the next tile",
        help="move `FreeTensor` after the last use",
        on_npu="no error: the next tile's data may overwrite it first, on some runs and not on others",
    ),
    "tensor/wrong-memory": Wording(
        "unsupported",
        "error",
        "`{api}` needs {tensor} in {expected}, but it is in {memory}",
        "cannot reach {memory}",
        {"made": "it came from here"},
        help="change the `TPosition` of its queue or buffer, or copy it first",
        on_npu="it does not compile, or uses the same address in {expected}, where other data is",
    ),
    "tensor/overrun": Wording(
        "out-of-bounds",
        "error",
        "`{api}` {action} outside {tensor}, whose buffer holds {size_elements:element}",
        _ELEMENTS,
        {"sized": "the buffer has {size:byte}"},
        note="it needs {end:byte}; `InitBuffer` takes bytes, while counts and `[]` take elements",
        help="check the count, the offset and the size of the buffer against each other",
        on_npu="no error unless it leaves the whole memory: it {action} whatever follows the buffer",
        derive=_reach,
    ),
    "tensor/beyond-buffer": Wording(
        "out-of-bounds",
        "error",
        "`{api}` asks for {bytes:byte} at offset {offset}, and {queue} has {size}",
        "more than the buffer holds",
        {"sized": "{size:byte}"},
        note="`Get` and `GetWithOffset` count elements, while `InitBuffer` and the offset count bytes",
        on_npu="no error: the tensor reaches into the next buffer",
    ),
    "tensor/misaligned": Wording(
        "misaligned",
        "error",
        "{tensor} starts at byte {address} of {memory}, which is not a multiple of {alignment}",
        "needs an operand that is aligned to {alignment:byte}",
        note="it is {offset_elements:element} into its buffer; for this type an offset must be a multiple of {step}",
        help="pad each row or slice to whole blocks, as `DataCopyPad` does, or select lanes with a mask",
        derive=lambda f: {"step": f["alignment"] * 8 // f["element_bits"]},
    ),
    "global/unset": Wording(
        "unallocated",
        "error",
        "{tensor} points at no memory",
        "uses a null address",
        help="call `SetGlobalBuffer` on it first, and check that the host passed a real pointer",
    ),
    "global/overrun": Wording(
        "out-of-bounds",
        "error",
        "`{api}` {action} outside {buffer}",
        _ELEMENTS,
        note=_GM_SIZE,
        help="check each core's offset and the length of the last tile; on the host, check that the size is in bytes",
        on_npu="it {action} whatever lies next to it, or stops with error 507015 if that is unmapped",
        derive=_reach,
    ),
    "global/padding": Wording(
        "out-of-bounds",
        "warning",
        "`{api}` {action} a little past the end of {buffer}",
        _ELEMENTS,
        note=_GM_SIZE + ", and the padding that `aclrtMalloc` adds covers the rest",
        help="copy the tail with `DataCopyPad`, which moves an exact number of bytes",
        on_npu="harmless in an allocation of its own, but in a slice of a larger tensor it {action} the neighbour",
        derive=_reach,
    ),
    "global/misaligned": Wording(
        "misaligned",
        "error",
        "{tensor} starts at byte {offset} of {buffer}, in the middle of an element",
        "needs an address that is a multiple of the element size",
        help="cast the `GM_ADDR` to a typed pointer before adding an offset in elements",
    ),
    "global/stray": Wording(
        "out-of-bounds",
        "error",
        "the kernel reaches byte {offset} of {buffer}, which has {buffer_bytes:byte}",
        "outside every allocation",
        help="check each core's offset, and whether it counts elements or bytes",
    ),
    "global/unseen-overrun": Wording(
        "out-of-bounds",
        "error",
        "the kernel writes {excess:byte} past the end of {buffer}",
        "somewhere in this kernel",
        note="{buffer} has {buffer_bytes:byte}; a function such as `memcpy` wrote them, so its line is unknown",
        help="go through a `GlobalTensor`, whose accesses are checked one by one",
    ),
    "global/freed": Wording(
        "use-after-free",
        "error",
        "the kernel uses {buffer} after the host has freed it",
        "uses it",
        note="a launch only queues the kernel",
        help="call `aclrtSynchronizeStream` before `aclrtFree`",
    ),
    "global/host-pointer": Wording(
        "device-reads-host",
        "error",
        "the argument `{parameter}` of `{kernel}` points at host memory",
        "the kernel follows it here",
        help="allocate with `aclrtMalloc`, copy the data there with `aclrtMemcpy`, and pass that pointer",
        blames_host=True,
    ),
    "global/wrong-type": Wording(
        "dtype-mismatch",
        "warning",
        "{buffer} holds {given}, and the kernel uses it as {used}",
        "takes it for {used}",
        help="convert the data on the host, or change the kernel's element type",
    ),
    "copy/truncated": Wording(
        "copy-truncated",
        "error",
        "`DataCopy` moves only {kept} of the {count:element} asked for",
        "{bytes:byte} round down to {kept_bytes}",
        note="`DataCopy` moves whole 32-byte blocks, which is {per_block} elements at a time for this type",
        help="copy the tail with `DataCopyPad`; rounding the count up instead overwrites whatever follows",
    ),
    "copy/part-element": Wording(
        "misaligned",
        "error",
        "`blockLen` is {bytes:byte}, which is not a whole number of {element}-byte elements",
        "cuts an element in two",
        help="`DataCopyPad` counts bytes: multiply the count by `sizeof(T)`",
        on_npu="the result is undefined",
    ),
    "copy/no-path": Wording(
        "unsupported",
        "error",
        "`{api}` has no path between {memory} and {other}",
        "cannot copy {tensor}",
        help="data enters through UB or L1; it reaches L0A and L0B by `LoadData`, and leaves L0C by `Fixpipe`",
    ),
    "field/copy": Wording(
        "field-overflow",
        "error",
        "`{field}` is {given}, and must be from 0 to {most}",
        "does not fit its field",
        help="split the copy, or use `DataCopyPad` with `DataCopyExtParams`, whose lengths and strides have 32 bits",
    ),
    "field/wrapped": Wording(
        "field-overflow",
        "error",
        "{given} does not fit in {bits} bits, so `{field}` becomes {kept}",
        "cuts it down",
        {"user": "gets {kept}"},
        help="use the count form, or split the work so that each call's numbers fit",
    ),
    "copy/length-unit": Wording(
        "out-of-bounds",
        "error",
        "`blockLen` counts 32-byte blocks, so {block_len} makes `{api}` move {burst:byte} at a time",
        "{action} {elements}, which is outside {tensor}",
        {"sized": "the buffer has {size:byte}"},
        help="divide a number of bytes by 32; only `DataCopyPad` takes `blockLen` in bytes",
        on_npu="no error unless it leaves the whole memory: it {action} whatever follows the buffer",
        derive=lambda facts: _reach(facts) | {"burst": 32 * facts["block_len"]},
    ),
    "copy/length-unit-in-global": Wording(
        "out-of-bounds",
        "error",
        "`blockLen` counts 32-byte blocks, so {block_len} makes `{api}` move {burst:byte} at a time",
        "{action} {elements}, which is outside {tensor}",
        note=_GM_SIZE,
        help="divide a number of bytes by 32; only `DataCopyPad` takes `blockLen` in bytes",
        derive=lambda facts: _reach(facts) | {"burst": 32 * facts["block_len"]},
    ),
    "field/repeats": Wording(
        "field-overflow",
        "error",
        "`{api}` is given {given} repeats, and does {kept}",
        "the repeat count has 8 bits",
        help="use the count form, or loop with at most 255 repeats at a time",
    ),
}

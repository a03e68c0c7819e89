"""The mistakes of SIMT threads."""

from typing import Any

from ascendlab.emulator.aicore.wording import Wording


def _elements(facts: dict[str, Any]) -> dict[str, Any]:
    return {"index": facts["offset"] // facts["bytes"], "length": facts["size"] // facts["bytes"]}


_RACE = (
    "{thread} {action} element {index} of {buffer}, which {other_thread} {other_action}, in no fixed order"
)
_NOW, _EARLIER = "{thread} {action} it", {"earlier": "{other_thread} {other_action} it"}
_BY_LUCK = "no error: the result depends on which thread is first, and may be right on most runs"
_ALL_THREADS = "every thread of a block must reach the same barrier, equally often"
_HANGS = "the threads at the barrier may wait for ever"
_ONLY_IF_USED = "no error: it gets whatever that lane's register holds, which does harm only if it is used"
_CHECK_THE_SIZE = "check the index against the array's size, and that size against the number of threads"
_OUTSIDE = "no error unless it leaves the whole memory: it reaches whatever lies there"

WORDINGS = {
    "threads/race": Wording(
        "race",
        "error",
        _RACE,
        _NOW,
        _EARLIER,
        note="the threads of a block run in any order until a barrier",
        help="put `asc_syncthreads()` between the two. If several threads update one element, use an atomic "
        "operation such as `asc_atomic_add`",
        on_npu=_BY_LUCK,
        derive=_elements,
    ),
    "threads/race-atomic": Wording(
        "race",
        "error",
        _RACE,
        _NOW,
        _EARLIER,
        note="an atomic or `volatile` access is safe beside another such access, but not beside a plain one",
        help="put `asc_syncthreads()` between the two",
        on_npu=_BY_LUCK,
        derive=_elements,
    ),
    "threads/race-volatile": Wording(
        "race",
        "warning",
        _RACE,
        _NOW,
        _EARLIER,
        note="`volatile` keeps the lanes of one warp in step, but these threads are in different warps",
        help="put `asc_syncthreads()` between the two, unless one thread waits in a loop for the other's value",
        on_npu=_BY_LUCK,
        derive=_elements,
    ),
    "threads/race-blocks": Wording(
        "race",
        "error",
        _RACE,
        _NOW,
        _EARLIER,
        note="blocks run in any order, and `asc_syncthreads()` does not reach from one to another",
        help="use an atomic operation, a separate output or a second launch. To hand data to another block, store it, "
        "call `asc_threadfence()`, and then set a flag atomically",
        on_npu=_BY_LUCK,
        derive=_elements,
    ),
    "threads/race-writes": Wording(
        "race",
        "error",
        "{thread} and {other_thread} both write element {index} of {buffer}, in no fixed order",
        _NOW,
        _EARLIER,
        help="give each thread elements of its own, or combine their values with an atomic operation. Within a block, "
        "`asc_syncthreads()` puts one store after another",
        on_npu="no error: either value may stay",
        derive=_elements,
    ),
    "threads/race-look": Wording(
        "race",
        "warning",
        _RACE,
        _NOW,
        _EARLIER,
        note="a plain load beside an atomic operation may see an old value. That is harmless if it only saves work",
        help="if the final value is needed, put `asc_syncthreads()` before the load, or read it in a later launch",
        on_npu=_BY_LUCK,
        derive=_elements,
    ),
    "threads/same-data": Wording(
        "core-overlap",
        "warning",
        "{thread} and {other_thread} write the same value to element {index} of {buffer}",
        "{thread} writes it",
        help="if that is not meant, take `blockIdx` into the index: `blockIdx.x * blockDim.x + threadIdx.x`",
        on_npu="no error: the blocks repeat the same work, and other elements may be left out",
        derive=_elements,
    ),
    "threads/barrier-missed": Wording(
        "deadlock",
        "error",
        "{thread} waits at `{api}`, but {other_thread} has ended without reaching it",
        "never reached by {missing} of the block's {threads} threads",
        note=_ALL_THREADS,
        help="let a thread that has nothing to do skip its loads and stores, and not the barrier: "
        "look for a `return` above it, or an `if` or a loop around it that depends on the thread",
        on_npu=_HANGS,
    ),
    "threads/other-barrier": Wording(
        "deadlock",
        "error",
        "{thread} waits at this `{api}`, while {other_thread} waits at another",
        "missed by {missing} of the block's {threads} threads",
        {"other": "{other_thread} waits here"},
        note=_ALL_THREADS,
        help="move the barrier out of the `if` or the loop that depends on the thread",
        on_npu=_HANGS,
    ),
    "threads/overrun": Wording(
        "out-of-bounds",
        "error",
        "{thread} {action} element {index} of {buffer}, which has {length:element}",
        "outside {buffer}",
        help="the last block often has more threads than there are elements, so test the index first, "
        "as in `if (i < n)`",
        on_npu=_OUTSIDE,
        derive=_elements,
    ),
    "threads/overrun-in-ub": Wording(
        "out-of-bounds",
        "error",
        "{thread} {action} element {index} of {buffer}, which has {length:element}",
        "outside {buffer}",
        note="{buffer} has {size:byte}. The size of an `extern __ubuf__` array is given in bytes: by the launch, "
        "or by `SetDynUBufSize` in a tiling function",
        help=_CHECK_THE_SIZE,
        on_npu=_OUTSIDE,
        derive=_elements,
    ),
    "threads/index": Wording(
        "out-of-bounds",
        "error",
        "{thread} reaches element {index} of `{api}`, which has {length:element}",
        "outside the array",
        help=_CHECK_THE_SIZE,
        on_npu=_OUTSIDE,
        derive=_elements,
    ),
    "threads/unwritten": Wording(
        "uninitialized",
        "warning",
        "{thread} reads element {index} of {buffer}, which nothing has written",
        "reads junk",
        note="the emulator cannot follow it through a thread's arithmetic, so it may or may not reach the output",
        help="give it a value first. A thread that has no input should still store a neutral value, such as 0",
        on_npu="no error: it holds whatever was there before",
        derive=_elements,
    ),
    "threads/unwritten-total": Wording(
        "uninitialized",
        "error",
        "`{api}` updates element {index} of {buffer}, which nothing has written",
        "starts from junk",
        help="let the threads give each element its first value, and call `asc_syncthreads()` before the updates",
        on_npu="no error: UB holds whatever the last block left there",
        derive=_elements,
    ),
    "threads/inactive-lane": Wording(
        "uninitialized",
        "warning",
        "`{api}` in {thread} asks for the value of {other_thread}, which does not make this call",
        "reads junk",
        note="that thread has ended, or has taken another branch",
        help="let all 32 lanes make the call, and give a neutral value to those that have no element",
        on_npu=_ONLY_IF_USED,
    ),
    "threads/absent-lane": Wording(
        "uninitialized",
        "warning",
        "`{api}` in {thread} asks for the value of lane {lane}, which its warp lacks",
        "reads junk",
        note="the block has {threads} threads, so its last warp has fewer than 32",
        help="launch a multiple of 32 threads",
        on_npu=_ONLY_IF_USED,
    ),
    "threads/waits-for-its-core": Wording(
        "not-emulated",
        "error",
        "the threads still wait for a word in UB after {seconds:g} s",
        "reads it again and again",
        note="here the code after `asc_vf_call` runs only once the threads have ended, so it cannot set the word",
        help="let the threads end, and start them again after the core's step",
        on_npu="the scalar unit runs beside the threads. If nothing sets the word there either, the launch hangs",
    ),
    "threads/clock": Wording(
        "not-emulated",
        "note",
        "`clock` counts a thread's operations here, and not cycles",
        "not a time",
        on_npu="it counts the core's cycles",
    ),
    "threads/width": Wording(
        "thread-count",
        "error",
        "`{api}` is given a width of {width}, and needs 1, 2, 4, 8, 16 or 32",
        "a warp cannot be cut into such groups",
        on_npu="no error: the results are wrong",
    ),
    "threads/atomic-type": Wording(
        "unsupported",
        "error",
        "`{api}` cannot update a {type} in {memory}",
        "there it takes {allowed}",
        help="keep the value in one of those types",
    ),
    "threads/misaligned": Wording(
        "misaligned",
        "error",
        "{thread} takes {bytes:byte} at once from byte {offset} of {buffer}",
        "needs an address that is a multiple of {bytes}",
        help="start a short vector such as `float4` at a multiple of its size, and take the rest element by element",
    ),
    "threads/own-variable": Wording(
        "unsupported",
        "error",
        "`{api}` is given a variable of the thread's own, and needs one in GM or in UB",
        "no other thread can see it",
        help="to share a variable within the block, declare it `__ubuf__`",
    ),
    "threads/outside": Wording(
        "unsupported",
        "error",
        "`{api}` is called where no thread is running",
        "only threads can call it",
        help="start the function with `asc_vf_call<function>(dim3(threads), ...)`",
    ),
    "threads/count": Wording(
        "thread-count",
        "error",
        "`{api}` is given {threads} threads, and needs from 1 to {most}",
        "x * y * z of the `dim3`",
        help="start fewer threads, and let each loop over several elements",
    ),
    "threads/launch-bounds": Wording(
        "thread-count",
        "error",
        "`{api}` is started with {threads} threads, and was compiled for at most {most}",
        "allows {most}",
        note="without `__launch_bounds__` the limit is 1024. More threads leave each of them fewer registers",
        help="start fewer threads, or write `__launch_bounds__({threads})` in front of it",
        on_npu="the launch fails",
    ),
    "threads/no-cache": Wording(
        "ub-overflow",
        "error",
        "the kernel takes {bytes:byte} of UB, and may have {capacity} while threads run",
        "its threads start here",
        note="threads read GM through a cache in UB, which needs at least 32 KiB",
        help="make the arrays or the dynamic size smaller",
        on_npu="the launch fails",
    ),
    "threads/data-in-cache": Wording(
        "ub-overflow",
        "error",
        "the kernel keeps data beyond byte {address} of UB, where its threads have their cache",
        "its threads start here",
        note="the launch reserves {bytes:byte}: the `__ubuf__` arrays and the dynamic size. "
        "`TPipe` and `LocalMemAllocator` must fit in the dynamic size",
        help="give the size of all buffers, at most 216 KiB, as the second value in `<<<blocks, bytes, stream>>>`, "
        "or with `SetDynUBufSize` in a tiling function",
        on_npu="no error: the data and the cache overwrite each other, so results vary",
    ),
}

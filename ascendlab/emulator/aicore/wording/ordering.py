"""Races, flags and barriers."""

from ascendlab.emulator.aicore.wording import Wording

_NOW = "{pipe} {action} it"
_EARLIER = {"earlier": "{other_pipe} {other_action} it, and may not have finished"}
_RACE = "`{api}` {action} {tensor} while {earlier_api} may still be at work on it"
_FLAG = "`SetFlag<HardEvent::{other_pipe}_{pipe}>(EVENT_ID0)` and its `WaitFlag` between the two"
_GM_RACE = "`{api}` {action} {buffer} while {earlier_api} may still be at work on the same bytes"
_WHERE = "they meet at byte {offset} of {buffer}, for {bytes:byte}"
_THE_FLAG = "the flag {setter}_{waiter} with id {id}"

WORDINGS = {
    "race/no-queue": Wording(
        "race",
        "error",
        _RACE,
        _NOW,
        _EARLIER,
        note="pipes run side by side, and nothing makes {pipe} wait for {other_pipe}: a `TBuf` or a static tensor "
        "has no flags of its own",
        help="pass the data through a queue, or put " + _FLAG,
    ),
    "race/queue-skipped": Wording(
        "race",
        "error",
        _RACE,
        _NOW,
        _EARLIER,
        note="a queue orders {producer} before {consumer} only across `EnQue` and `DeQue`, and back again only "
        "across `FreeTensor` and `AllocTensor`",
        help="keep to the cycle: allocate, fill, `EnQue`, `DeQue`, use, `FreeTensor`",
    ),
    "race/wrong-queue": Wording(
        "race",
        "error",
        _RACE,
        _NOW,
        _EARLIER,
        note="this tensor's queue orders {producer} and {consumer}, but not {other_pipe} and {pipe}",
        help="use `TPosition::VECIN` from a copy to a computation, `TPosition::VECOUT` from a computation to a copy, "
        "and `TQueBind<TPosition::VECIN, TPosition::VECOUT, 1>` from copy to copy; or put " + _FLAG,
    ),
    "race/same-pipe": Wording(
        "race",
        "error",
        "two copies write the same part of {tensor}, and may land in either order",
        "writes it",
        {"earlier": "so does this one"},
        note="copies on one pipe start in order, but need not finish in order",
        help="put `PipeBarrier<PIPE_{pipe}>()` between them, or keep them apart",
    ),
    "race/global-pipes": Wording("race", "error", _GM_RACE, _NOW, _EARLIER, note=_WHERE, help="put " + _FLAG),
    "race/global-same-pipe": Wording(
        "race",
        "error",
        "two copies write the same bytes of {buffer}, and may land in either order",
        "writes them",
        {"earlier": "so does this one"},
        note=_WHERE + "; copies on one pipe need not finish in order",
        help="check the offsets; write exact lengths with `DataCopyPad`; or put `PipeBarrier<PIPE_{pipe}>()` between",
    ),
    "race/global-cores": Wording(
        "race",
        "error",
        "this core {action} bytes of {buffer} that {other_core} {other_action}, in no fixed order",
        "{action} them",
        {"earlier": "{other_core} {other_action} them"},
        note=_WHERE,
        help="put `SyncAll` between the two, or give each core bytes of its own; "
        "with `CrossCoreSetFlag`, set the flag after the first of the two, and on its pipe",
    ),
    "race/global-fringe": Wording(
        "race",
        "warning",
        "a copy reads {bytes:byte} of {buffer} that a write may be changing",
        "{action} them",
        {"earlier": "{other_core} {other_action} them"},
        note=_WHERE,
        help="this is harmless if those lanes are thrown away; otherwise read an exact length with `DataCopyPad`",
    ),
    "overlap/writes": Wording(
        "core-overlap",
        "error",
        "this core and {other_core} write different data to the same bytes of {buffer}",
        "writes them",
        {"earlier": "{other_core} writes them too"},
        note=_WHERE,
        help="give each core a range of its own, from `GetBlockIdx`, and do not round its length up; "
        "to combine results, use `SetAtomicAdd`",
    ),
    "overlap/same-data": Wording(
        "core-overlap",
        "warning",
        "this core and {other_core} write the same data to the same bytes of {buffer}",
        "writes them",
        {"earlier": "{other_core} writes them too"},
        note=_WHERE,
        help="if that is not meant, offset each core's range by `GetBlockIdx`",
        on_npu="the result is right, and the work is done twice",
    ),
    "overlap/same-data-and-gap": Wording(
        "core-overlap",
        "error",
        "this core and {other_core} write the same bytes of {buffer}, and no core writes the rest",
        "writes them",
        {"earlier": "{other_core} writes them too"},
        note=_WHERE,
        help="offset each core's range by `GetBlockIdx`",
        on_npu="no error: the part that nobody writes keeps whatever it held",
    ),
    "overlap/cache-line": Wording(
        "core-overlap",
        "error",
        "this core and {other_core} store scalars into one 64-byte line of {buffer}",
        "stores at byte {offset}",
        {"earlier": "{other_core} stores into the same line"},
        note="a scalar store goes to the core's own cache, which later writes the whole line back",
        help="give each core whole 64-byte lines, or gather the values in UB and copy them out with `DataCopyPad`",
        on_npu="no error: one core's values overwrite the other's, differently from run to run",
    ),
    "flag/never-set": Wording(
        "deadlock",
        "error",
        "{waiter} waits for " + _THE_FLAG + ", which is not set",
        "waits for ever",
        note="each wait uses up one `SetFlag` with the same event and id, which must not itself wait for {waiter}",
        help="set the flag first; for a wait at the top of a loop, set it once before the loop",
    ),
    "flag/set-twice": Wording(
        "unpaired-flag",
        "warning",
        _THE_FLAG + " is set again before anything has waited for it",
        "sets it again",
        {"earlier": "set here"},
        help="wait between the two, or use another id",
        on_npu="a flag is one bit, so the result is undefined: a later wait may hang",
    ),
    "flag/never-awaited": Wording(
        "unpaired-flag",
        "warning",
        "this flag is still set when the kernel ends",
        "nothing waits for it",
        help="give each `SetFlag` its `WaitFlag`; after a loop, wait for the last round's",
    ),
    "flag/id-range": Wording(
        "field-overflow",
        "error",
        "the event id is {id}, and must be from 0 to 7",
        "no such flag",
        help="take an id from `FetchEventID` or `AllocEventID`",
    ),
    "flag/cross-core-range": Wording(
        "field-overflow",
        "error",
        "there is no cross-core flag with mode {mode} and id {id}",
        "no such flag",
        help="modes go from 0 to 2, and ids from 0 to 10",
    ),
    "deadlock/barrier": Wording(
        "deadlock",
        "error",
        "`SyncAll` waits for {members:core}, and some never arrive",
        "waits for ever",
        help="every core must call `SyncAll` equally often: look for an early `return`, or a call inside a condition",
    ),
    "deadlock/too-many-blocks": Wording(
        "deadlock",
        "error",
        "`SyncAll` waits for {blocks:block}, and an {chip} runs only {resident} at a time",
        "waits for ever",
        note="the others cannot start until one of these ends",
        help="launch at most {resident:block}, and let each loop over its share",
    ),
    "deadlock/workspace-not-zero": Wording(
        "deadlock",
        "warning",
        "{tensor}, the workspace of `SyncAll`, does not start as zeros",
        "counts arrivals in it",
        help="clear it on the host with `aclrtMemset` before the launch",
        on_npu="the barrier lets cores through too early, or never",
    ),
    "deadlock/workspace-not-cleared": Wording(
        "deadlock",
        "warning",
        "nothing has cleared {tensor}, the workspace of `{api}`",
        "counts arrivals in it",
        note="fresh memory holds zeros only on the emulator",
        help="clear it on the host with `aclrtMemset` before the launch",
        on_npu="the barrier lets cores through too early, or never",
    ),
    "deadlock/cross-core": Wording(
        "deadlock",
        "error",
        "the cross-core flag {id} is never set for this core",
        "waits for ever",
        note="mode 0 needs a set from every core of one kind, mode 1 from both vector cores of the block, and "
        "mode 2 from the cube core or from both vector cores",
        help="give each `CrossCoreWaitFlag` its `CrossCoreSetFlag` calls, with the same id",
    ),
    "atomic/left-on": Wording(
        "unpaired-flag",
        "warning",
        "the atomic mode is still on when the kernel ends",
        "never switched off",
        help="call `SetAtomicNone` after the last copy that should accumulate",
        on_npu="the next kernel on this core may add to its output instead of overwriting it",
    ),
}

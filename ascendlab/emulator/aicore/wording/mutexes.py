"""The Ascend 950's mutexes."""

from ascendlab.emulator.aicore.wording import Wording

_UNDEFINED = "the behaviour is undefined; expect a hang"
_LOCKED = {"earlier": "locked here, for {holder}"}
_PAIRS = "put each pipe's work between its own lock and unlock, and begin the next pair after that"

WORDINGS = {
    "mutex/id-range": Wording(
        "invalid-argument",
        "error",
        "there is no mutex {id}",
        "the ids go from 0 to 31",
        help="use the ids from 0 to 27, and use each again for later tiles",
    ),
    "mutex/all-pipes": Wording(
        "invalid-argument",
        "error",
        "`{api}` takes one pipe, and not `PIPE_ALL`",
        help="name the pipe that does the work, such as `PIPE_MTE2` for a copy in",
    ),
    "mutex/locked-twice": Wording(
        "deadlock",
        "error",
        "mutex {id} is locked again before its unlock",
        "locks it again",
        _LOCKED,
        help=_PAIRS,
        on_npu=_UNDEFINED,
    ),
    "mutex/not-locked": Wording(
        "unpaired-flag",
        "error",
        "mutex {id} is unlocked, but it was not locked",
        "unlocks it",
        help=_PAIRS,
        on_npu=_UNDEFINED,
    ),
    "mutex/other-pipe": Wording(
        "unpaired-flag",
        "error",
        "mutex {id} is locked for {holder}, but unlocked for {pipe}",
        "unlocks it",
        _LOCKED,
        help=_PAIRS,
        on_npu=_UNDEFINED,
    ),
    "mutex/other-mode": Wording(
        "unpaired-flag",
        "error",
        "mutex {id} is locked in one mode, but unlocked in the other",
        "unlocks it",
        _LOCKED,
        help="give both calls the same mode",
        on_npu=_UNDEFINED,
    ),
    "mutex/left-locked": Wording(
        "unpaired-flag",
        "error",
        "mutex {id} is still locked when the kernel ends",
        "locks it",
        help=_PAIRS,
        on_npu=_UNDEFINED,
    ),
    "mutex/reserved-id": Wording(
        "invalid-argument",
        "warning",
        "mutex {id} is reserved for the system",
        "locks it",
        help="use the ids from 0 to 27, and use each again for later tiles",
    ),
    "mutex/not-allocated": Wording(
        "invalid-argument",
        "warning",
        "mutex {id} did not come from `AllocMutexID`, so a queue may be using it too",
        "locks it",
        {"queue": "each buffer of this queue takes a mutex"},
        help="in a kernel that has queues, get each id from `AllocMutexID`",
    ),
    "mutex/exhausted": Wording(
        "queue-exhausted",
        "error",
        "all 28 mutex ids are in use",
        "asks for another",
        help="give each id back with `ReleaseMutexID` after its last use",
    ),
    "mutex/released-twice": Wording(
        "invalid-argument",
        "error",
        "mutex {id} is released, but it is not allocated",
        "releases it",
        help="release each id that `AllocMutexID` gave, once",
    ),
}

"""The scalar unit's data cache, which nothing keeps in step with global memory."""

from ascendlab.emulator.aicore.wording import Wording

_CALL = "`DataCacheCleanAndInvalid<T, CacheLine::ENTIRE_DATA_CACHE>(tensor)`"
_BYPASSED = (
    "scalars go through the core's own cache, in lines of 64 bytes, which copies and other cores do not see"
)
_SINCE = {"loaded": "the line came into the cache here", "writer": "{other_core} has written it since"}

WORDINGS = {
    "cache/stale-read": Wording(
        "stale-cache",
        "error",
        "`{api}` reads byte {offset} of {buffer} from a cache line that is out of date",
        "gets the old value",
        _SINCE,
        note=_BYPASSED,
        help="call " + _CALL + " before this read",
    ),
    "cache/stale-line": Wording(
        "stale-cache",
        "error",
        "`{api}` stores into a cache line of {buffer} that is out of date",
        "the whole line goes back, with the old value at byte {offset}",
        _SINCE,
        note=_BYPASSED,
        help="call " + _CALL + " before this store",
    ),
    "cache/written-back-later": Wording(
        "stale-cache",
        "error",
        "the cache line of this store is written back over newer data in {buffer}",
        "stays in the cache",
        {"writer": "{other_core} writes byte {offset}, in the same line"},
        note=_BYPASSED,
        help="call " + _CALL + " after this store, or keep the two 64 bytes apart",
    ),
    "cache/unseen-by-copy": Wording(
        "stale-cache",
        "error",
        "`{api}` reads byte {offset} of {buffer}, whose new value may still be in the core's cache",
        "gets the old value",
        {"store": "stored here"},
        note=_BYPASSED,
        help="call " + _CALL + " after the store",
    ),
    "cache/unseen-by-core": Wording(
        "stale-cache",
        "error",
        "`{api}` reads byte {offset} of {buffer}, whose new value may still be in the cache of {other_core}",
        "gets the old value",
        {"store": "{other_core} stored it here"},
        note=_BYPASSED,
        help="call " + _CALL + " after the store, and before the cores meet",
    ),
}

"""Remembers preprocessed text, so that running an unchanged cell again starts no compiler."""

import os
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterable

from ascendlab.compiler.preprocessed import Preprocessed

_MOST_REMEMBERED = 32

_Stamps = dict[str, tuple[int, int, int] | None]
_remembered: OrderedDict[Hashable, tuple[str, _Stamps]] = OrderedDict()
_lock = threading.Lock()


def _stamps(paths: Iterable[str]) -> _Stamps:
    def stamp(path: str) -> tuple[int, int, int] | None:
        try:
            status = os.stat(path)
        except OSError:
            return None
        return status.st_ino, status.st_size, status.st_ctime_ns

    return {path: stamp(path) for path in paths}


def remembered(key: Hashable, preprocess: Callable[[], str]) -> str:
    """What `preprocess` last gave for `key`, unless a file that it read has changed since."""
    with _lock:
        known = _remembered.pop(key, None)
    if not known or _stamps(known[1]) != known[1]:
        text = preprocess()
        known = text, _stamps(filter(os.path.isabs, Preprocessed(text).files))
    with _lock:
        _remembered[key] = known
        while len(_remembered) > _MOST_REMEMBERED:
            _remembered.popitem(last=False)
    return known[0]

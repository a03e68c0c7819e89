"""Keeps the cache within its limit, by removing the entries that were used longest ago.

Each process locks one byte of a shared file for each entry that it has used lately, and those entries stay.
The system drops such a lock with its process, however that ends.
"""

import fcntl
import os
import re
import shutil
import struct
import threading
import time
from contextlib import suppress
from pathlib import Path

from ascendlab.errors import ArgumentError
from ascendlab.language import tr

_VARIABLE = "ASCENDLAB_CACHE_MIB"

_DEFAULT_MIB = 1024
_LEDGER = "in-use.lock"
_TOTAL = struct.Struct("=2q")
"""The ledger's content: the cache's size in bytes, and when it was last measured."""
_SECONDS_BETWEEN_SURVEYS = 3600
_MOST_HELD = 64
_KEY = re.compile(r"[0-9a-f]{24}")
_LINKED_BY_LEARNERS = "core"  # What `bisheng` has built for them cannot rebuild it.

_lock = threading.Lock()
_held: dict[Path, None] = {}
"""Least recently used first."""
_ledgers: dict[Path, int] = {}


def _new_lock() -> None:
    global _lock
    _lock = threading.Lock()


os.register_at_fork(after_in_child=_new_lock)


def _most_bytes() -> int:
    text = os.environ.get(_VARIABLE, "").strip() or str(_DEFAULT_MIB)
    if not re.fullmatch(r"[1-9][0-9]{0,8}", text):
        raise ArgumentError(
            tr("{variable} is {text!r}, and must be a whole number of MiB.", variable=_VARIABLE, text=text)
        )
    return int(text) << 20


def _ledger(entry: Path) -> int:
    """It stays open, since closing any descriptor of a file drops all of this process's locks on it."""
    path = entry.parent.parent / _LEDGER
    if path in _ledgers and not os.fstat(_ledgers[path]).st_nlink:  # The cache has been deleted.
        os.close(_ledgers.pop(path))
    if path not in _ledgers:
        path.parent.mkdir(parents=True, exist_ok=True)
        _ledgers[path] = os.open(path, os.O_RDWR | os.O_CREAT, 0o666)
    return _ledgers[path]


def _set_lock(entry: Path, how: int) -> None:
    fcntl.lockf(_ledger(entry), how, 1, _TOTAL.size + int(entry.name[:12], 16))


def hold(entry: Path) -> None:
    """Count `entry` as used now, and keep it from being removed. A cache that we may only read is left as it is."""
    with _lock, suppress(OSError):
        _set_lock(entry, fcntl.LOCK_SH)
        _held.pop(entry, None)
        _held[entry] = None
        if len(_held) > _MOST_HELD:
            del _held[oldest := next(iter(_held))]
            if oldest.exists():
                _set_lock(oldest, fcntl.LOCK_UN)
        os.utime(entry)


def _size(entry: Path) -> int:
    files = (os.lstat(Path(folder, name)) for folder, _, names in os.walk(entry) for name in (".", *names))
    return sum(max(file.st_size, file.st_blocks * 512) for file in files)


def _remove(entry: Path) -> bool:
    if entry in _held or entry.parent.name == _LINKED_BY_LEARNERS:
        return False
    try:
        _set_lock(entry, fcntl.LOCK_EX | fcntl.LOCK_NB)
        try:
            shutil.rmtree(entry)
            entry.with_suffix(".lock").unlink(missing_ok=True)
        finally:
            _set_lock(entry, fcntl.LOCK_UN)
    except OSError:
        return False
    return True


def _trim(cache: Path, most: int) -> int:
    """The size that is left. It goes well below the limit, so that few builds have to measure the cache."""
    entries = []
    for entry in cache.glob("*/*"):
        with suppress(OSError):
            if _KEY.fullmatch(entry.name) and not entry.is_symlink() and entry.with_suffix(".lock").exists():
                entries.append((entry.stat().st_mtime_ns, _size(entry), entry))
    total = sum(size for _, size, _ in entries)
    for _, size, entry in sorted(entries) if total > most else ():
        if total > most * 4 // 5 and _remove(entry):
            total -= size
    return total


def make_room(entry: Path) -> None:
    """Call it when `entry` has been built."""
    most, now = _most_bytes(), int(time.time())
    with _lock, suppress(OSError):
        ledger = _ledger(entry)
        fcntl.lockf(ledger, fcntl.LOCK_EX, _TOTAL.size)
        try:
            total, surveyed = _TOTAL.unpack(os.pread(ledger, _TOTAL.size, 0).ljust(_TOTAL.size, b"\0"))
            total += _size(entry)
            if total > most or not 0 <= now - surveyed < _SECONDS_BETWEEN_SURVEYS:
                total, surveyed = _trim(entry.parent.parent, most), now
            os.pwrite(ledger, _TOTAL.pack(total, surveyed), 0)
        finally:
            fcntl.lockf(ledger, fcntl.LOCK_UN, _TOTAL.size)

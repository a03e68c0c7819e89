"""A content-keyed cache of build products that many processes can share."""

import hashlib
import json
import shutil
import zlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from filelock import FileLock, Timeout

from ascendlab.compiler.cache_limit import hold, make_room
from ascendlab.errors import MachineError
from ascendlab.files import cache_dir, write_atomically
from ascendlab.language import tr
from ascendlab.system.processes import check_interrupt

_MANIFEST = "manifest.json"
_SECONDS_BETWEEN_CHECKS = 0.2


def content_key(parts: Iterable[str | bytes]) -> str:
    digest = hashlib.sha256()
    for part in parts:
        data = part.encode(errors="surrogateescape") if isinstance(part, str) else part
        digest.update(len(data).to_bytes(8, "little"))
        digest.update(data)
    return digest.hexdigest()[:24]


@lru_cache(maxsize=1024)
def _checksum(path: Path, *stamp: int) -> int:
    return zlib.crc32(path.read_bytes())


def _facts(path: Path) -> list[int]:
    """A power cut can leave zeros of the right length, and a copy can lose the right to execute."""
    status = path.stat()
    checksum = _checksum(path, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    return [status.st_size, checksum, status.st_mode & 0o100]


def is_whole(folder: Path) -> bool:
    """Whether a folder that `cached` returned still holds what was built. Asking counts as using it."""
    hold(folder)
    try:
        listed = json.loads((folder / _MANIFEST).read_bytes())
        return bool(listed) and all(_facts(folder / name) == facts for name, facts in listed.items())
    except (OSError, ValueError, AttributeError):
        return False


def _fill(folder: Path, build: Callable[[Path], None]) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    folder.unlink(missing_ok=True)
    folder.mkdir()
    try:
        build(folder)
        listed = {str(path.relative_to(folder)): _facts(path) for path in folder.rglob("*") if path.is_file()}
        write_atomically(folder / _MANIFEST, json.dumps(listed))
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise


def is_built(group: str, key_parts: Iterable[str | bytes]) -> bool:
    return is_whole(cache_dir() / group / content_key(key_parts))


def cached(group: str, key_parts: Iterable[str | bytes], build: Callable[[Path], None]) -> Path:
    """The folder that `build` fills for this key, built by one process and rebuilt if it is damaged.

    The manifest is written last, so a build that was killed never counts.
    """
    folder = cache_dir() / group / content_key(key_parts)
    try:
        while not is_whole(folder):
            check_interrupt()
            folder.parent.mkdir(parents=True, exist_ok=True)
            with suppress(Timeout), FileLock(folder.with_suffix(".lock"), _SECONDS_BETWEEN_CHECKS):
                if not is_whole(folder):
                    _fill(folder, build)
                    make_room(folder)
                break
    except OSError as error:
        raise MachineError(
            tr(
                "Cannot build in the cache {cache}: {error}. Set ASCENDLAB_HOME to a folder you can write to.",
                cache=cache_dir(),
                error=error.strerror or error,
            )
        ) from error
    return folder

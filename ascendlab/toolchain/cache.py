"""A content-keyed cache of build products that many processes can share."""

import hashlib
import json
import shutil
from collections.abc import Callable, Iterable
from pathlib import Path

from filelock import FileLock

from ascendlab.errors import AscendLabError
from ascendlab.files import cache_dir, write_atomically
from ascendlab.language import tr

_MANIFEST = "manifest.json"


def content_key(parts: Iterable[str | bytes]) -> str:
    digest = hashlib.sha256()
    for part in parts:
        data = part.encode(errors="surrogateescape") if isinstance(part, str) else part
        digest.update(len(data).to_bytes(8, "little"))
        digest.update(data)
    return digest.hexdigest()[:24]


def _sizes(folder: Path) -> dict[str, int]:
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != _MANIFEST)
    return {str(path.relative_to(folder)): path.stat().st_size for path in files}


def _is_whole(folder: Path) -> bool:
    try:
        sizes = json.loads((folder / _MANIFEST).read_bytes())
        return all((folder / name).stat().st_size == size for name, size in sizes.items())
    except (OSError, ValueError, AttributeError):
        return False


def cached(group: str, key_parts: Iterable[str | bytes], build: Callable[[Path], None]) -> Path:
    """The folder that `build` fills for this key, built by one process and rebuilt if it is damaged.

    The manifest is written last, so an interrupted build never counts.
    """
    folder = cache_dir() / group / content_key(key_parts)
    if _is_whole(folder):
        return folder
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_suffix(".lock")):
            if not _is_whole(folder):
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir()
                build(folder)
                write_atomically(folder / _MANIFEST, json.dumps(_sizes(folder)))
    except OSError as error:
        raise AscendLabError(
            tr(
                "Cannot build in the cache {cache}: {error}. Set ASCENDLAB_HOME to a folder you can write to.",
                cache=cache_dir(),
                error=error,
            )
        ) from error
    return folder

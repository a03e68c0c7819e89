"""Where ascendlab keeps its files, and how it reads and writes them."""

import os
import uuid
from pathlib import Path

import platformdirs


def cache_dir() -> Path:
    """Compiled code. Anything here can be deleted and is rebuilt on demand."""
    if shared := os.environ.get("ASCENDLAB_CACHE"):
        return Path(shared).expanduser().absolute()
    home = os.environ.get("ASCENDLAB_HOME")
    return Path(home).expanduser().absolute() / "cache" if home else platformdirs.user_cache_path("ascendlab")


def state_dir() -> Path:
    """What a learner would miss: progress, and the emulated CANN tree with its installed packages."""
    home = os.environ.get("ASCENDLAB_HOME")
    return Path(home).expanduser().absolute() if home else platformdirs.user_data_path("ascendlab")


def read_source(path: Path) -> str:
    """A user's source file, for quoting and scanning. Bytes that are not UTF-8 show as U+FFFD."""
    return path.read_text(encoding="utf-8-sig", errors="replace")


def write_atomically(path: Path, content: str | bytes, *, executable: bool = False) -> None:
    """Replace `path` in one step, so that no reader and no interruption sees half a file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        draft.touch(mode=0o777 if executable else 0o666)
        draft.write_bytes(content.encode(errors="surrogateescape") if isinstance(content, str) else content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)

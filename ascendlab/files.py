"""Where ascendlab keeps its files, and how it reads and writes them."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import platformdirs

from ascendlab.errors import MachineError
from ascendlab.language import tr


class WriteError(MachineError, OSError):
    """A file or folder cannot be written. It has the `errno`, `strerror` and `filename` of the cause."""

    def __str__(self) -> str:
        return tr("Cannot write {path}: {reason}.", path=self.filename, reason=self.strerror)


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """An `OSError` in the block is put down to `path`, and is shown without a traceback."""
    try:
        yield
    except OSError as error:
        raise WriteError(error.errno, error.strerror, str(path)) from None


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


def working_folder() -> Path | None:
    """None if it has been deleted."""
    try:
        return Path.cwd()
    except FileNotFoundError:
        return None


def read_source(path: Path) -> str:
    """A user's source file, for quoting and scanning. Bytes that are not UTF-8 show as U+FFFD."""
    return path.read_text(encoding="utf-8-sig", errors="replace")


def write_atomically(path: Path, content: str | bytes, *, executable: bool = False) -> None:
    """Replace `path` in one step, so that no reader and no interruption sees half a file."""
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    data = content.encode(errors="surrogateescape") if isinstance(content, str) else content
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.touch(mode=0o777 if executable else 0o666)
            draft.write_bytes(data)
            draft.replace(path)
        finally:
            with suppress(OSError):
                draft.unlink()


def is_replaceable(path: Path, opening: bytes) -> bool:
    """Whether writing there loses nothing: it is absent, empty, or a file of ours, which starts with `opening`."""
    if not path.is_file():
        return not path.exists()
    with path.open("rb") as file:
        return file.read(len(opening)) in (opening, b"")

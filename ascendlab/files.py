"""Where ascendlab keeps its files, and how it reads and writes them."""

import os
import re
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from ascendlab.errors import ArgumentError, MachineError
from ascendlab.language import tr

_LONGEST_OPENING = 1 << 16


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
    """What a learner would miss: progress and installed packages. The emulated CANN tree is here too."""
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


def spreadsheet_text(value: str) -> str:
    """A spreadsheet takes a cell that starts with one of these for a formula."""
    return f"'{value}" if value.lstrip().startswith(("=", "+", "-", "@")) or value[:1].isspace() else value


def for_make(path: str | Path) -> str:
    """As a makefile or a list of dependencies names a file."""
    return re.sub(r"([ #])", r"\\\1", str(path)).replace("$", "$$")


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


@dataclass(frozen=True)
class OutputKind:
    """A kind of file that we write where the user says. It replaces only a file of the same kind."""

    name: str
    """With its article, and marked with `translatable`."""
    opening: bytes
    """A pattern that the start of such a file matches."""

    def holds(self, path: Path) -> bool:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            return bool(re.match(self.opening, file.read(_LONGEST_OPENING), re.DOTALL))

    def check(self, path: Path) -> None:
        """Raise unless writing there can work, and loses nothing."""
        with writing(path):
            if _is_stream(path):
                return
            with suppress(FileNotFoundError):
                path.stat()  # `exists` would hide a loop of links.
            if path.exists() and not (self.holds(path) or path.is_file() and not path.stat().st_size):
                raise ArgumentError(
                    tr(
                        "{path} exists and is not {kind}, so it is left alone. Choose another name.",
                        path=path,
                        kind=tr(self.name),
                    )
                )
            nearest = next(folder for folder in path.resolve().parents if folder.exists())
            tempfile.TemporaryFile(dir=nearest).close()

    def write(self, path: Path, content: str | bytes, *, executable: bool = False) -> None:
        self.check(path)
        if _is_stream(path):
            with writing(path), path.open("ab") as stream:
                stream.write(os.fsencode(content))
        else:
            write_atomically(path.resolve(), content, executable=executable)


def _is_stream(path: Path) -> bool:
    """Such as /dev/null, or /dev/stdout even when the shell has sent it to a file."""
    return path.is_char_device() or path.is_fifo() or bool(re.match(r"/dev/(std(out|err)$|fd/)", str(path)))

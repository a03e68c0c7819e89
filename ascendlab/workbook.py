"""The lessons and their data: where they are, and how a learner gets a copy."""

from collections.abc import Callable
from pathlib import Path

from ascendlab.errors import ArgumentError
from ascendlab.files import state_dir, write_atomically, writing
from ascendlab.language import tr

__all__ = ["data", "scratch"]

_PACKAGE = Path(__file__).parent
# A checkout keeps the workbook beside the package; a wheel carries it inside.
_SOURCE = _PACKAGE / "_workbook" if (_PACKAGE / "_workbook").is_dir() else _PACKAGE.parent


def data(name: str) -> Path:
    """A file or folder of the workbook's `data/`, from any working directory. Read it; do not write to it."""
    path = _SOURCE / "data" / name
    if not path.exists():
        raise ArgumentError(tr("The workbook has no data called {name!r}.", name=name))
    return path


def scratch(lesson: str) -> Path:
    """A folder under ASCENDLAB_HOME for the files that one lesson makes."""
    folder = state_dir() / "scratch" / lesson
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
    return folder


def copy_to(target: Path, edit_lesson: Callable[[bytes], bytes] | None = None) -> list[Path]:
    """Give `target` the lessons and data that it lacks, and return those that it has in another version."""
    kept = []
    for part in ("notebooks", "data"):
        for source in sorted((_SOURCE / part).rglob("*")):
            relative = source.relative_to(_SOURCE)
            if source.is_dir() or any(name.startswith((".", "__pycache__")) for name in relative.parts):
                continue
            copy, content = target / relative, source.read_bytes()
            if edit_lesson and source.suffix == ".ipynb":
                content = edit_lesson(content)
            if not copy.exists():
                write_atomically(copy, content, executable=bool(source.stat().st_mode & 0o100))
            elif copy.read_bytes() != content:
                kept.append(relative)
    return kept

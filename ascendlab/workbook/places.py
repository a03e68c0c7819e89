"""Where the lessons' data is, and where they put files that they can make again."""

from pathlib import Path

from ascendlab.errors import ArgumentError
from ascendlab.files import state_dir, writing
from ascendlab.language import tr

_PACKAGE = Path(__file__).parent.parent
# A checkout keeps the workbook beside the package; a wheel carries it inside.
SOURCE = _PACKAGE / "_workbook" if (_PACKAGE / "_workbook").is_dir() else _PACKAGE.parent


def data(name: str) -> Path:
    """A file or folder of the workbook's `data/`, from any working directory. Read it; do not write to it."""
    path = SOURCE / "data" / name
    if not path.exists():
        raise ArgumentError(tr("The workbook has no data called {name!r}.", name=name))
    return path


def scratch(lesson: str) -> Path:
    """A folder under ASCENDLAB_HOME for files that one lesson makes afresh, and that nobody edits."""
    folder = state_dir() / "scratch" / lesson
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
    return folder

"""Where the lessons' data is."""

from pathlib import Path

from ascendlab.errors import ArgumentError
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

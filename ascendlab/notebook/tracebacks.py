"""What a cell shows in place of a traceback through ascendlab's own code."""

import linecache
import traceback
from pathlib import Path
from typing import Any

from ascendlab.findings import Place
from ascendlab.findings.error import FindingsError
from ascendlab.findings.interrupted import Interrupted
from ascendlab.findings.render import show
from ascendlab.jupyter import CELL, cell_of_code, in_notebook
from ascendlab.language import tr

_PACKAGE = Path(__file__).parents[1]


def _interruption(error: KeyboardInterrupt) -> list[str]:
    """Empty if it came while none of our code was running."""
    place = None
    for frame, line in traceback.walk_tb(error.__traceback__):
        file = frame.f_code.co_filename
        if Path(file).is_relative_to(_PACKAGE):
            return Interrupted(place)._render_traceback_()
        text = linecache.getline(file, line).rstrip()
        if (cell := cell_of_code(file)) and not text.startswith("get_ipython().run_cell_magic"):
            place = Place(CELL, line, text, cell=cell)
    return []


def shorten(error: Any) -> None:
    """Gives the exception the lines that IPython will show for it."""
    lines = []
    if isinstance(error, FindingsError) and in_notebook():
        for finding in error.findings:
            show(finding)
        errors = sum(finding.severity == "error" for finding in error.findings)
        lines = [
            f"{type(error).__name__}: {tr('the cell stopped with {count:error}, shown above', count=errors)}"
        ]
    elif isinstance(error, KeyboardInterrupt) and not getattr(error, "place", None):
        lines = _interruption(error)
    if lines:
        error._render_traceback_ = lambda: lines

"""The widgets that are on the page. ipywidgets keeps each one, and so its launch, until it is closed."""

from ascendlab.jupyter import running_cell
from ascendlab.viz.frame import Frame

MOST_LIVE = 32

_shown: dict[Frame, dict[str, str]] = {}
"""Oldest first: for each frame, the cells that show it, and in which of their runs."""


def note_shown(frame: Frame) -> None:
    """Closes the frames that this run of the cell has replaced, and freezes those that are long past."""
    running = running_cell()
    cell, run = (running.id, running.run) if running and running.id else ("", "")
    _shown[frame] = _shown.pop(frame, {}) | {cell: run}
    for other, runs in list(_shown.items()):
        if runs.get(cell, run) != run:
            del runs[cell]
        if not runs:
            del _shown[other]
            other.close()
    for old in [one for one in _shown if one.is_live][:-MOST_LIVE]:
        old.freeze()

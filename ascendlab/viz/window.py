"""Zooming and panning along one axis."""

from collections.abc import Iterator
from typing import Any

from ascendlab.language import tr
from ascendlab.viz.setting import Setting
from ascendlab.viz.sketch import Changes, Scale, Sketch

ZOOM_KEYS = {"+": 1, "-": -1}
STEP_KEYS = {
    "ArrowLeft": -1,
    "ArrowRight": 1,
    "PageUp": -10,
    "PageDown": 10,
    "Home": -(1 << 62),
    "End": 1 << 62,
}
_STEPS_PER_WINDOW = 4


def settings(state: Changes, deepest: float) -> Iterator[Setting]:
    """`zoom` magnifies, and `pan` moves the window in quarters of its width."""
    zooms = [1 << power for power in range(25) if power < 3 or 1 << power <= deepest]
    yield Setting("zoom", zooms, 1, tr("Zoom"), show=lambda zoom: f"{zoom:,}×")
    yield Setting("pan", range(_STEPS_PER_WINDOW * (state["zoom"] - 1) + 1), 0, tr("Pan"))


def bounds(state: Changes, low: float, high: float) -> tuple[float, float]:
    width = (high - low) / state["zoom"]
    start = low + state["pan"] * width / _STEPS_PER_WINDOW
    return start, start + width


def follow(
    state: dict[str, Any], before: Changes, asked: Changes, focus: float | None, *, resting: float = 0
) -> None:
    """Unless a pan was asked for, keep in view the selection, which is at this fraction of the whole axis.

    With nothing selected, the first zoom goes to `resting`.
    """
    if "pan" in asked:
        return
    start, end = bounds(state, 0, 1)
    if state["zoom"] == before.get("zoom") and (focus is None or start <= focus <= end):
        return
    if focus is None:
        focus = sum(bounds(before, 0, 1)) / 2 if before.get("zoom", 1) > 1 else resting
    pan = round((focus * state["zoom"] - 0.5) * _STEPS_PER_WINDOW)
    state["pan"] = min(max(pan, 0), _STEPS_PER_WINDOW * (state["zoom"] - 1))


def draw_overview(sketch: Sketch, state: Changes, scale: Scale) -> None:
    """A scroll bar that shows which part is in view."""
    if state["zoom"] > 1:
        whole, (start, end) = Scale(0, 1, scale.left, scale.right), bounds(state, 0, 1)
        sketch.bars(scale.left, scale.right, sketch.height, 4, sketch.theme.panel)
        sketch.bars(whole(start), max(whole(end), whole(start) + 3), sketch.height, 4, sketch.theme.muted)
    sketch.height += 8

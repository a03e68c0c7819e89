"""Zooming and panning along one axis."""

from collections.abc import Iterator
from typing import Any

from ascendlab.language import tr
from ascendlab.viz.setting import Setting
from ascendlab.viz.sketch import Changes, Scale, Sketch, Window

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


def _zooms(deepest: float) -> list[int]:
    return [1 << power for power in range(25) if power < 3 or 1 << power <= deepest]


def settings(state: Changes, deepest: float) -> Iterator[Setting]:
    """`zoom` magnifies, and `pan` moves the window in quarters of its width."""
    yield Setting("zoom", _zooms(deepest), 1, tr("Zoom"), show=lambda zoom: f"{zoom:,}×")
    yield Setting("pan", range(_STEPS_PER_WINDOW * (state["zoom"] - 1) + 1), 0, tr("Pan"), is_smooth=True)


def _pan(zoom: int, start: float) -> float:
    """For a window that starts at this fraction of the whole axis, as far as it can."""
    return round(min(max(start * zoom, 0), zoom - 1) * _STEPS_PER_WINDOW, 3)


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


def draw(sketch: Sketch, state: Changes, scale: Scale, top: float, deepest: float) -> None:
    """Lets the pointer zoom and drag all below `top`, and adds a scroll bar that shows which part is in view."""
    zooms, zoom, seen = _zooms(deepest), state["zoom"], Scale(*bounds(state, 0, 1), scale.left, scale.right)

    def zoomed(steps: int, x: float) -> Changes:
        new, fixed = zooms[min(max(zooms.index(zoom) + steps, 0), len(zooms) - 1)], seen.value_at(x)
        return {"zoom": new, "pan": _pan(new, fixed - (fixed - seen.low) * zoom / new)}

    def dragged(pixels: float) -> Changes:
        return {"pan": _pan(zoom, seen.low - pixels * seen.pixel)}

    sketch.window = Window((scale.left, top, scale.right, sketch.height), zoom > 1, zoomed, dragged)
    if state["zoom"] > 1:
        whole, (start, end) = Scale(0, 1, scale.left, scale.right), bounds(state, 0, 1)
        sketch.bars(scale.left, scale.right, sketch.height, 4, sketch.theme.panel)
        sketch.bars(whole(start), max(whole(end), whole(start) + 3), sketch.height, 4, sketch.theme.muted)
    sketch.height += 8

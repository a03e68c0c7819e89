"""A view as a widget: its controls, a picture that follows the pointer and the keys, and a panel of detail."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import anywidget
import ipywidgets
import traitlets

from ascendlab.errors import AscendLabError
from ascendlab.jupyter import between_cells, sentence_html
from ascendlab.language import tr
from ascendlab.viz import markup
from ascendlab.viz.controls import Control, close
from ascendlab.viz.setting import Page
from ascendlab.viz.sketch import Changes
from ascendlab.viz.theme import DARK, LIGHT, Theme

_LIVE_SCALE = 2


class Canvas(anywidget.AnyWidget):
    _esm = Path(__file__).with_name("canvas.js").read_text(encoding="utf-8")
    _css = Path(__file__).with_name("canvas.css").read_text(encoding="utf-8")
    png = traitlets.Bytes().tag(sync=True)
    width = traitlets.Int().tag(sync=True)
    summary = traitlets.Unicode().tag(sync=True)
    detail = traitlets.Unicode().tag(sync=True)
    refusal = traitlets.Unicode().tag(sync=True)
    keys_help = traitlets.Unicode().tag(sync=True)
    beside = traitlets.Bool().tag(sync=True)
    axis: traitlets.List[float] = traitlets.List().tag(sync=True)
    is_zoomed = traitlets.Bool().tag(sync=True)
    is_changed = traitlets.Bool().tag(sync=True)
    dark = traitlets.Bool().tag(sync=True)


def _canvas_traits(page: Page) -> dict[str, Any]:
    sketch = page.sketch
    marks = [
        tr("{mark} in the picture is {words}.", mark=mark, words=words)
        for words, mark in sketch.undrawn.items()
    ]
    return {
        "png": sketch.png(_LIVE_SCALE),
        "width": sketch.width,
        "summary": page.summary,
        "detail": page.detail + markup.paragraphs(marks),
        "refusal": "",
        "keys_help": page.keys_help,
        "beside": page.detail_beside,
        "axis": list(sketch.window.area) if sketch.window else [],
        "is_zoomed": bool(sketch.window and sketch.window.is_zoomed),
    }


class Frame:
    """It knows its view only through these functions."""

    def __init__(
        self,
        draw: Callable[[Theme], Page],
        *,
        on_key: Callable[[str], object],
        on_pointer: Callable[[Changes], object],
    ) -> None:
        self._draw, self._on_key, self._on_pointer = draw, on_key, on_pointer
        self.is_live, self._page = True, draw(LIGHT)
        self.controls: dict[str, Control] = {}
        self._moves: dict[str, int | str] = {}
        """Those that wait their turn. Of several moves of one control, only the last counts."""
        # Each widget is born whole. A browser that is busy can miss an update that follows at once.
        self.canvas = Canvas(layout={"width": "100%"}, **_canvas_traits(self._page))
        self.canvas.observe(self._follow_theme, "dark")
        self.canvas.on_msg(self._receive)
        self._row = ipywidgets.HBox(self._shown_controls(), layout={"flex_flow": "row wrap"})
        self.box = ipywidgets.VBox([self._row, self.canvas], _dom_classes=["ascendlab-view"])

    def refresh(self, *, is_changed: bool = True) -> None:
        canvas = self.canvas
        self._page = self._draw(DARK if canvas.dark else LIGHT)
        self._row.children = self._shown_controls()
        with canvas.hold_sync():
            canvas.is_changed |= is_changed
            for name, value in _canvas_traits(self._page).items():
                setattr(canvas, name, value)

    def freeze(self) -> None:
        """Leave the picture on the page, and let go of the view and its launch."""
        self.is_live = False
        self.canvas.on_msg(self._receive, remove=True)
        self.canvas.unobserve(self._follow_theme, "dark")
        self._row.children = []
        for control in self.controls.values():
            control.close()
        self.controls = {}
        self.canvas.keys_help, self.canvas.axis = "", []
        self.canvas.detail = markup.paragraphs([tr("Run the cell again to use this view.")])
        del self._draw, self._on_key, self._on_pointer, self._page

    def close(self) -> None:
        if self.is_live:
            self.freeze()
        for widget in (self.box, self._row, self.canvas):
            close(widget)
        self.canvas.png = b""  # IPython's `Out` may keep the view, and so this frame.

    def _shown_controls(self) -> list[Any]:
        for key, (setting, value, _) in self._page.controls.items():
            if key not in self.controls:
                self.controls[key] = Control(setting, value, partial(self._note_move, key))
            elif key not in self._moves:  # Or else a slider would jump back under the hand that drags it.
                self.controls[key].show(setting, value)
        return [self.controls[key].widget for key in self._page.controls]

    def _in_turn(self, action: Callable[[], object]) -> None:
        def act() -> None:
            if not self.is_live:
                return
            try:
                action()
            except AscendLabError as error:  # Raised from here, it would be seen by nobody.
                self._shown_controls()
                self.canvas.refusal = sentence_html(str(error))

        between_cells(act)

    def _follow_theme(self, _: Any) -> None:
        self._in_turn(partial(self.refresh, is_changed=False))

    def _note_move(self, key: str, move: int | str) -> None:
        self._moves[key] = move
        self._in_turn(partial(self._move, key))

    def _move(self, key: str) -> None:
        move = self._moves.pop(key, None)
        if move is not None and key in self._page.controls:
            setting, _, change = self._page.controls[key]
            last = len(setting.options) - 1
            change(
                **{
                    setting.name: setting.read(move)
                    if isinstance(move, str)
                    else setting.options[min(move, last)]
                }
            )

    def _receive(self, _: Any, request: dict[str, Any], buffers: Any) -> None:
        self._in_turn(partial(self._answer, request))

    def _answer(self, request: dict[str, Any]) -> None:
        kind, sketch, tip = request["kind"], self._page.sketch, ""
        try:
            if kind == "key":
                self._on_key(request["key"])
            elif kind == "click":
                self._on_pointer(sketch.changes_at(request["x"], request["y"]))
            elif kind == "hover":
                tip = sketch.tip_at(request["x"], request["y"])
            elif sketch.window and kind == "wheel":
                self._on_pointer(sketch.window.zoomed(request["by"], request["x"]))
            elif sketch.window:
                self._on_pointer(sketch.window.dragged(request["by"]))
        finally:
            self.canvas.send({"tip": tip})

"""A view as a widget: its controls, a picture that takes clicks and keys, and a panel of detail."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import anywidget
import ipywidgets
import traitlets

from ascendlab.language import tr
from ascendlab.viz import markup
from ascendlab.viz.setting import Page, Setting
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
    keys_help = traitlets.Unicode().tag(sync=True)
    beside = traitlets.Bool().tag(sync=True)
    dark = traitlets.Bool().tag(sync=True)


def _new_control(setting: Setting) -> Any:
    common = {"description": setting.label, "style": {"description_width": "initial"}}
    if setting.look == "menu":
        return ipywidgets.Dropdown(layout={"width": "auto", "margin": "2px 18px 2px 2px"}, **common)
    if isinstance(setting.options, range):
        return ipywidgets.IntSlider(layout={"width": "310px"}, **common)
    return ipywidgets.SelectionSlider(
        options=[""], continuous_update=not setting.reruns, layout={"width": "270px"}, **common
    )


def _show(control: Any, setting: Setting, value: Any) -> None:
    options = setting.options
    with control.hold_sync():
        control.disabled = len(options) < 2
        if isinstance(control, ipywidgets.IntSlider):
            with control.hold_trait_notifications():
                control.min, control.max, control.value = options[0], options[-1], value
            return
        labelled = tuple((setting.show(option), index) for index, option in enumerate(options))
        if control.options != labelled:
            control.options = labelled
        control.index = options.index(value)


def _close(widget: Any) -> None:
    for part in (widget, widget.layout, getattr(widget, "style", None)):
        if part:
            part.close()


class Frame:
    """It knows its view only through these functions. `on_control` takes a setting as a keyword."""

    def __init__(
        self,
        draw: Callable[[Theme], Page],
        *,
        on_control: Callable[..., object],
        on_key: Callable[[str], object],
        on_click: Callable[[Changes], object],
    ) -> None:
        self._draw, self._on_control, self._on_key, self._on_click = draw, on_control, on_key, on_click
        self._refreshing, self.is_live = False, True
        self.controls: dict[str, Any] = {}
        self.canvas = Canvas(layout={"width": "100%"})
        self.canvas.observe(self._redraw, "dark")
        self.canvas.on_msg(self._receive)
        self._row = ipywidgets.HBox(layout={"flex_flow": "row wrap"})
        self.box = ipywidgets.VBox([self._row, self.canvas])
        self.box.add_class("ascendlab-view")
        self.refresh()

    def refresh(self) -> None:
        canvas = self.canvas
        page = self._page = self._draw(DARK if canvas.dark else LIGHT)
        self._show_controls(page)
        marks = [
            tr("{mark} in the picture is {words}.", mark=mark, words=words)
            for words, mark in page.sketch.undrawn.items()
        ]
        with canvas.hold_sync():
            canvas.png, canvas.width = page.sketch.png(_LIVE_SCALE), page.sketch.width
            canvas.summary, canvas.detail = page.summary, page.detail + markup.paragraphs(marks)
            canvas.keys_help, canvas.beside = page.keys_help, page.detail_beside

    def freeze(self) -> None:
        """Leave the picture on the page, and let go of the view and its launch."""
        self.is_live = False
        self.canvas.on_msg(self._receive, remove=True)
        self.canvas.unobserve(self._redraw, "dark")
        self._row.children = []
        for control in self.controls.values():
            _close(control)
        self.controls = {}
        self.canvas.keys_help = ""
        self.canvas.detail = markup.paragraphs([tr("Run the cell again to use this view.")])
        del self._draw, self._on_control, self._on_key, self._on_click, self._page

    def close(self) -> None:
        if self.is_live:
            self.freeze()
        for widget in (self.box, self._row, self.canvas):
            _close(widget)
        self.canvas.png = b""  # IPython's `Out` may keep the view, and so this frame.

    def _redraw(self, _: Any) -> None:
        self.refresh()

    def _show_controls(self, page: Page) -> None:
        self._refreshing = True
        try:
            for setting, value in page.controls:
                if setting.name not in self.controls:
                    self.controls[setting.name] = control = _new_control(setting)
                    control.observe(lambda change, name=setting.name: self._move(name, change.new), "value")
                _show(self.controls[setting.name], setting, value)
            self._row.children = [self.controls[setting.name] for setting, _ in page.controls]
        finally:
            self._refreshing = False

    def _move(self, name: str, position: int) -> None:
        if not self._refreshing:
            options = next(setting.options for setting, _ in self._page.controls if setting.name == name)
            is_number = isinstance(self.controls[name], ipywidgets.IntSlider)
            self._on_control(**{name: position if is_number else options[position]})

    def _receive(self, _: Any, message: dict[str, Any], buffers: Any) -> None:
        if "key" in message:
            self._on_key(message["key"])
        else:
            self._on_click(self._page.sketch.changes_at(message["x"], message["y"]))
        self.canvas.send("done")

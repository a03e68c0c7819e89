"""A view as a widget: its controls, a picture that takes clicks and keys, and a panel of detail."""

from pathlib import Path
from typing import Any

import anywidget
import ipywidgets
import traitlets

from ascendlab.language import tr
from ascendlab.viz import markup
from ascendlab.viz.theme import DARK, LIGHT
from ascendlab.viz.view import Setting, View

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


class Frame:
    def __init__(self, view: View) -> None:
        self._view, self._refreshing = view, False
        self.controls: dict[str, Any] = {}
        self.canvas = Canvas(width=view._width, layout={"width": "100%"})
        self.canvas.observe(lambda _: self.refresh(), "dark")
        self.canvas.on_msg(self._receive)
        self._row = ipywidgets.HBox(layout={"flex_flow": "row wrap"})
        self.box = ipywidgets.VBox([self._row, self.canvas])
        self.box.add_class("ascendlab-view")
        self.refresh()

    def refresh(self) -> None:
        view, canvas = self._view, self.canvas
        self._refreshing = True
        try:
            visible = [setting for setting in view._settings if setting.label and setting.options]
            for setting in visible:
                if setting.name not in self.controls:
                    self.controls[setting.name] = control = _new_control(setting)
                    control.observe(lambda change, name=setting.name: self._move(name, change.new), "value")
                _show(self.controls[setting.name], setting, view._state[setting.name])
            self._row.children = [self.controls[setting.name] for setting in visible]
        finally:
            self._refreshing = False
        self._sketch = view._sketch(DARK if canvas.dark else LIGHT)
        marks = [
            tr("{mark} in the picture is {words}.", mark=mark, words=words)
            for words, mark in self._sketch.undrawn.items()
        ]
        with canvas.hold_sync():
            canvas.png, canvas.summary = self._sketch.png(_LIVE_SCALE), view.summary
            canvas.detail = view._detail() + markup.paragraphs(marks)
            canvas.keys_help, canvas.beside, canvas.width = (
                tr(view._keys_help),
                view._detail_beside,
                view._width,
            )

    def _move(self, name: str, position: int) -> None:
        if not self._refreshing:
            options = next(setting.options for setting in self._view._settings if setting.name == name)
            is_number = isinstance(self.controls[name], ipywidgets.IntSlider)
            self._view.set(**{name: position if is_number else options[position]})

    def _receive(self, _: Any, message: dict[str, Any], buffers: Any) -> None:
        target = self._view._target()
        if "key" in message:
            changes = target._key(message["key"])
        else:
            changes = self._sketch.changes_at(message["x"], message["y"])
        if changes:
            target.set(**changes)
        self.canvas.send("done")

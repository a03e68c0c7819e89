"""The control for one setting: a menu, or a slider with a box in which its value can be typed."""

from collections.abc import Callable
from typing import Any

import ipywidgets

from ascendlab.viz.setting import Setting


def close(widget: Any) -> None:
    for part in (widget, widget.layout, getattr(widget, "style", None)):
        if part:
            part.close()


def _traits(setting: Setting, value: Any) -> dict[str, Any]:
    """A slider goes along the positions of the options, and so needs no list of them."""
    options = setting.options
    traits: dict[str, Any] = {"disabled": len(options) < 2}
    if setting.look == "menu":
        return traits | {"options": tuple(map(setting.show, options)), "index": options.index(value)}
    return traits | {
        "max": len(options) - 1,
        "value": options.index(round(value) if setting.is_smooth else value),
    }


class Control:
    """It calls `on_move` with the position of an option, or with the text that was typed."""

    def __init__(self, setting: Setting, value: Any, on_move: Callable[[int | str], None]) -> None:
        self._on_move, self._is_showing, self.box = on_move, False, None
        traits = _traits(setting, value) | {
            "description": setting.label,
            "style": {"description_width": "initial"},
        }
        if setting.look == "menu":
            self.chooser = ipywidgets.Dropdown(layout={"width": "auto"}, **traits)
        else:
            self.chooser = ipywidgets.IntSlider(
                readout=False, continuous_update=not setting.reruns, layout={"width": "215px"}, **traits
            )
        self.chooser.observe(self._moved, "index" if setting.look == "menu" else "value")
        if setting.look == "slider" and not setting.is_smooth:
            self.box = ipywidgets.Text(setting.show(value), continuous_update=False, layout={"width": "84px"})
            self.box.observe(self._moved, "value")
        self.widget = ipywidgets.HBox(
            [self.chooser, *filter(None, [self.box])], layout={"margin": "0 14px 0 0"}
        )

    def show(self, setting: Setting, value: Any) -> None:
        self._is_showing = True
        try:
            with self.chooser.hold_sync():
                for name, trait in _traits(setting, value).items():
                    setattr(self.chooser, name, trait)
            if self.box:
                self.box.value = setting.show(value)
        finally:
            self._is_showing = False

    def close(self) -> None:
        for widget in filter(None, (self.widget, self.chooser, self.box)):
            close(widget)

    def _moved(self, change: Any) -> None:
        if not self._is_showing:
            self._on_move(change.new)

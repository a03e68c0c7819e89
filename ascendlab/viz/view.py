"""What all views share: a state of plain data, from which a picture, a summary and a widget follow."""

import base64
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from matplotlib.figure import Figure

from ascendlab.errors import ArgumentError
from ascendlab.language import tr
from ascendlab.viz.setting import Knob, Page, Setting
from ascendlab.viz.sketch import WIDTH, Changes, Sketch
from ascendlab.viz.theme import DARK, LIGHT, Theme

if TYPE_CHECKING:
    from ascendlab.viz.frame import Frame

_STORED_SCALE = 1.5
VIEW_TYPE = "application/vnd.ascendlab.view+json"
"""Marks an output for the JupyterLab extension, which shows its widget or else its picture."""
_ViewT = TypeVar("_ViewT", bound="View")


class View:
    """In a notebook, a widget; without a running kernel, a figure; as text, a summary of what it draws."""

    _width = WIDTH
    _keys_help = ""
    _detail_beside = False

    def __init__(self, **state: Any) -> None:
        self._state: dict[str, Any] = {}
        self._settings: list[Setting] = []
        self._frame: Frame | None = None
        self._listener: Callable[[], None] | None = None
        self.set(**{name: value for name, value in state.items() if value is not None})

    @property
    def state(self) -> dict[str, Any]:
        """Plain data. Given as keyword arguments to the function that made the view, it makes it again."""
        return dict(self._state)

    def set(self: _ViewT, **changes: Any) -> _ViewT:
        """Change the state, as the controls do. A widget on display follows."""
        before, settings = self._state, []
        self._state, self._wished = {}, before | changes
        try:
            for setting in self._declare():
                settings.append(setting)
                value = changes.get(setting.name, before.get(setting.name))
                if value is not None and setting.name in changes:
                    value = setting.accept(value)
                fits = value is not None and setting.fits(value)
                self._state[setting.name] = value if fits else setting.default
            if unknown := [name for name in changes if name not in self._state]:
                known = ", ".join(self._state) or tr("none")
                raise ArgumentError(
                    tr(
                        "This view has no setting `{unknown}`. It has: {known}.",
                        unknown=unknown[0],
                        known=known,
                    )
                )
            self._update(before, changes)
        except BaseException:
            self._state = before
            raise
        self._settings = settings
        self._changed()
        return self

    @property
    def summary(self) -> str:
        """What the picture shows, in words. The same state of the same run always gives the same text."""
        return "\n".join([*self._facts(), *self._caveats()]).replace("`", "")

    def figure(self, *, dark: bool = False) -> Figure:
        """The picture as a matplotlib figure, for `savefig`."""
        return self._sketch(DARK if dark else LIGHT).figure()

    def __repr__(self) -> str:
        return self.summary

    def _repr_mimebundle_(self, **_: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        from ascendlab.viz.frame import Frame  # Scripts and tests do without ipywidgets.
        from ascendlab.viz.shown import note_shown

        if not (self._frame and self._frame.is_live):
            self._frame = Frame(self._page, on_key=self._press, on_pointer=self._apply)
        note_shown(self._frame)
        picture = self._sketch(LIGHT).png(_STORED_SCALE, small=True)
        data = {
            "text/plain": self.summary,
            "image/png": base64.b64encode(picture).decode(),
            VIEW_TYPE: {"version": 1, "without_kernel": tr("Run the cell again to use this view.")},
        }
        return self._frame.box._repr_mimebundle_() | data, {"image/png": {"width": self._width}}

    def _knobs(self) -> dict[str, Knob]:
        shown = (one for one in self._settings if one.label and one.options)
        return {one.name: Knob(one, self._state[one.name], self.set) for one in shown}

    def _page(self, theme: Theme) -> Page:
        return Page(
            self._knobs(),
            self._sketch(theme),
            self.summary,
            self._detail(),
            tr(self._keys_help),
            self._detail_beside,
        )

    def _press(self, key: str) -> None:
        self._apply(self._target()._key(key))

    def _apply(self, changes: Changes) -> None:
        if any(self._target().state.get(name) != value for name, value in changes.items()):
            self._target().set(**changes)

    def _changed(self) -> None:
        if self._frame and self._frame.is_live:
            self._frame.refresh()
        if self._listener:
            self._listener()

    def _wishes(self, name: str) -> list[int]:
        """The positive whole number, if any, that a setting is about to take, for a slider to include."""
        value = self._wished.get(name)
        return [int(value)] if isinstance(value, (int, np.integer)) and 0 < value < 1 << 31 else []

    def _target(self) -> "View":
        """The view that clicks and keys go to."""
        return self

    def _sketch(self, theme: Theme) -> Sketch:
        sketch = Sketch(theme, self._width)
        self._draw(sketch)
        for caveat in self._caveats():
            sketch.paragraph(caveat)
        return sketch

    def _declare(self) -> Iterator[Setting]:
        """The settings. Each is in `_state` before the next is asked for, so its options may depend on those."""
        return iter(())

    def _update(self, before: Changes, asked: Changes) -> None:
        """Do what a new state calls for."""

    def _draw(self, sketch: Sketch) -> None:
        raise NotImplementedError

    def _facts(self) -> Iterator[str]:
        raise NotImplementedError

    def _caveats(self) -> Iterator[str]:
        """What the picture cannot show."""
        return iter(())

    def _detail(self) -> str:
        """HTML about what is selected."""
        return ""

    def _key(self, key: str) -> Changes:
        """What a key, named as in the browser, changes."""
        return {}

    def _moved(self, name: str, steps: int) -> Changes:
        """The change that takes a setting so many options along, or as far as it goes."""
        options = next((setting.options for setting in self._settings if setting.name == name), ())
        if not options or not steps:
            return {}
        at = options.index(self._state[name]) + steps if self._state[name] in options else 0
        return {name: options[min(max(at, 0), len(options) - 1)]}

"""What passes between a view and its widget: the settings of its state, and the page to show."""

import ast
import unicodedata
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from ascendlab.errors import ArgumentError
from ascendlab.language import tr
from ascendlab.viz.sketch import Sketch


@dataclass(frozen=True)
class Setting:
    """One entry of a view's state, and the control for it."""

    name: str
    options: Sequence[Any]
    default: Any
    label: str = ""
    """Without one, it has no control and is set by clicks and keys."""
    look: Literal["slider", "menu"] = "slider"
    show: Callable[[Any], str] = str
    reruns: bool = False
    """Whether a change is slow, so that a slider waits until it is let go."""
    is_smooth: bool = False
    """Whether it may lie between the numbers of its range."""

    def fits(self, value: Any) -> bool:
        if not isinstance(self.options, range):
            return value in self.options
        if self.is_smooth and isinstance(value, float):
            return bool(self.options[0] <= value <= self.options[-1])
        return isinstance(value, int) and value in self.options

    def read(self, typed: str) -> Any:
        """The value that a learner means by this text. It may not fit."""
        text = unicodedata.normalize("NFKC", typed).strip()  # A Chinese keyboard may give wide digits.
        for option in () if isinstance(self.options, range) else self.options:
            if text == self.show(option):
                return option
        with suppress(ValueError, SyntaxError, RecursionError, MemoryError):
            return ast.literal_eval(text if "(" in text else text.replace(",", "").removesuffix("×")) or 0
        return text

    def accept(self, value: Any) -> Any:
        value = value.item() if isinstance(value, np.generic) else value
        is_range = isinstance(self.options, range)
        if self.fits(value):
            return value if is_range else self.options[self.options.index(value)]
        choices = ", ".join(map(repr, self.options[:20])) + (", ..." if len(self.options) > 20 else "")
        if is_range and self.options:
            choices = tr(
                "a whole number from {first} to {last}", first=self.options[0], last=self.options[-1]
            )
        raise ArgumentError(
            tr(
                "`{name}` cannot be {value!r} here. It can be {choices}.",
                name=self.name,
                value=value,
                choices=choices or tr("nothing"),
            )
        )


class Knob(NamedTuple):
    """A setting that has a control."""

    setting: Setting
    value: Any
    change: Callable[..., object]
    """The `set` of the view that it belongs to."""


@dataclass(frozen=True)
class Page:
    """All that the widget shows of a view in one state."""

    controls: dict[str, Knob]
    sketch: Sketch
    summary: str
    detail: str
    keys_help: str
    detail_beside: bool

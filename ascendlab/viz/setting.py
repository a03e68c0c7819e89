"""What passes between a view and its widget: the settings of its state, and the page to show."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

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

    def accept(self, value: Any) -> Any:
        value = value.item() if isinstance(value, np.generic) else value
        is_range = isinstance(self.options, range)
        if (not is_range or isinstance(value, int)) and value in self.options:
            return self.options[self.options.index(value)]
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


@dataclass(frozen=True)
class Page:
    """All that the widget shows of a view in one state."""

    controls: list[tuple[Setting, Any]]
    """Each with its value."""
    sketch: Sketch
    summary: str
    detail: str
    keys_help: str
    detail_beside: bool

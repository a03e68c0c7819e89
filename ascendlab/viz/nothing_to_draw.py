"""What stands in for a picture of a launch that has no trace."""

from collections.abc import Callable, Iterator, Mapping
from functools import wraps
from typing import ParamSpec

from ascendlab.language import tr
from ascendlab.trace.launch import Launch
from ascendlab.trace.untraced import NO_TRACE
from ascendlab.viz.sketch import Sketch
from ascendlab.viz.view import View

_P = ParamSpec("_P")


class NothingToDraw(View):
    def __init__(self, launch: Launch) -> None:
        self._title = tr("{kernel} ran on the npu backend, so there is nothing to draw", kernel=launch.kernel)
        super().__init__()

    def _draw(self, sketch: Sketch) -> None:
        sketch.heading(self._title, tr(NO_TRACE))

    def _facts(self) -> Iterator[str]:
        yield from (self._title + tr("."), tr(NO_TRACE))


def needs_trace(draw: Callable[_P, View]) -> Callable[_P, View]:
    """A notebook that moves to an NPU keeps running: the view says why it is empty."""

    @wraps(draw)
    def checked(*arguments: _P.args, **options: _P.kwargs) -> View:
        for given in (*arguments, *options.values()):
            for launch in given.values() if isinstance(given, Mapping) else [given]:
                if isinstance(launch, Launch) and not launch.traced:
                    return NothingToDraw(launch)
        return draw(*arguments, **options)

    return checked

"""Sliders over a kernel's tiling values or constants: each move runs it again and redraws."""

import inspect
import itertools
import math
import traceback
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from ascendlab.acl.switch import current, use
from ascendlab.errors import ArgumentError
from ascendlab.findings import Finding
from ascendlab.findings.render import headline
from ascendlab.kernels import Kernel
from ascendlab.language import tr
from ascendlab.trace.launch import Launch
from ascendlab.viz import markup
from ascendlab.viz.pipeline_view import pipeline
from ascendlab.viz.setting import Knob, Setting
from ascendlab.viz.sketch import Changes, Sketch
from ascendlab.viz.view import View

_MOST_VALUES, _MOST_FINDINGS = 1000, 3
_KEPT = ("buffer", "core", "zoom", "pan")
"""The settings of the view inside that say where the learner is looking, and so outlast a move."""
_Values = tuple[Any, ...]


@dataclass(frozen=True)
class _Outcome:
    result: Launch | View | None
    findings: list[Finding]
    failure: str = ""


def _plain(value: object) -> object:
    if isinstance(value, np.dtype) or (isinstance(value, type) and issubclass(value, np.generic)):
        return np.dtype(value).name
    return value.item() if isinstance(value, np.generic) else value


def _is_plain(value: object) -> bool:
    return (
        all(map(_is_plain, map(_plain, value)))
        if isinstance(value, tuple)
        else isinstance(value, (int, float, str))
    )


class Explorer(View):
    def __init__(
        self,
        run: Callable[..., object],
        view: Callable[[Launch], View] | None,
        choices: dict[str, list[Any]],
    ) -> None:
        self._run, self._view_of = run, view
        self._choices = {name: {_plain(one): one for one in given} for name, given in choices.items()}
        self._kept: dict[str, Any] = {}
        self._seen: dict[str, Any] = {}
        # A slider moves long after the `with ascendlab.use(...)` around this has ended.
        self._backend = current()
        self._outcome_of = lru_cache(8)(self._try)
        self._first = tuple(_plain(given[0]) for given in choices.values())
        findings: list[Finding] = []
        try:
            self._baseline = self._call(self._first, findings)
        except Exception:  # A mistake in the function itself raises here, in the cell.
            for finding in findings:
                self._backend.findings.report(finding)
            raise
        self._inner: View | None = None
        super().__init__()

    def _call(self, chosen: _Values, findings: list[Finding]) -> _Outcome:
        """Adds to `findings` even if the function raises."""
        values = {
            name: given.get(one, one)
            for (name, given), one in zip(self._choices.items(), chosen, strict=True)
        }
        with use(self._backend), self._backend.findings.capture() as found:
            try:
                result = self._run(**values)
            finally:
                findings += found
        if not isinstance(result, (Launch, View)):
            raise ArgumentError(
                tr(
                    "The function given to `explore` must return a launch or a view, and returned {type}.",
                    type=type(result).__name__,
                )
            )
        drawn = result.findings if isinstance(result, Launch) else ()
        return _Outcome(result, list(dict.fromkeys([*drawn, *findings])))

    def _try(self, chosen: _Values) -> _Outcome:
        findings: list[Finding] = []
        try:
            return self._baseline if chosen == self._first else self._call(chosen, findings)
        except Exception as error:  # Raised in a slider's callback, it would be seen by nobody.
            said = str(error) or traceback.extract_tb(error.__traceback__)[-1].line  # As for a bare `assert`.
            return _Outcome(None, findings, f"{type(error).__name__}: {said}".removesuffix(": "))

    def _declare(self) -> Iterator[Setting]:
        for (name, given), first in zip(self._choices.items(), self._first, strict=True):
            options: list[Any] = list(given)
            wish: Any = _plain(self._wished.get(name))
            kinds = set(map(type, options))
            if kinds <= {int, float}:  # Numbers run from low to high, and one that is typed joins them.
                is_number = type(wish) in (int, *kinds) and math.isfinite(wish)
                options = sorted({*options, *[wish] * is_number})
            yield Setting(name, options, first, name, reruns=True)

    def _label(self, chosen: _Values) -> str:
        return ", ".join(f"{name}={value}" for name, value in zip(self._choices, chosen, strict=True))

    def _knobs(self) -> dict[str, Knob]:
        inner = self._inner._knobs() if self._inner else {}
        return super()._knobs() | {f"view.{name}": knob for name, knob in inner.items() if name in _KEPT}

    def _inner_changed(self) -> None:
        state = self._target().state
        if moved := [name for name in _KEPT if state.get(name) != self._seen.get(name)]:
            self._kept |= {name: state[name] for name in (*moved, "zoom", "pan") if name in state}
        self._seen = state
        self._changed()

    def _update(self, before: Changes, asked: Changes) -> None:
        if self._state == before:
            return
        self._now = tuple(self._state[name] for name in self._choices)
        self._outcome = self._outcome_of(self._now)
        result, first = self._outcome.result, self._baseline.result
        if isinstance(result, Launch) and self._view_of:
            result = self._view_of(result)
        elif isinstance(result, Launch):
            runs = {self._label(self._first): first} if isinstance(first, Launch) else {}
            result = pipeline(runs | {self._label(self._now): result})
        if not isinstance(result, (View, type(None))):
            raise ArgumentError(tr("`view` must make a view of a launch, as viz.access_map does."))
        if self._inner:
            self._inner._listener = None
        self._inner = result
        if result:
            for name in (name for name in _KEPT if name in self._kept):
                with suppress(ArgumentError):  # This run may have fewer cores, say.
                    result.set(**{name: self._kept[name]})
            self._seen, result._listener = result.state, self._inner_changed
            self._width, self._keys_help, self._detail_beside = (
                result._width,
                result._keys_help,
                result._detail_beside,
            )

    def _target(self) -> View:
        return self._inner or self

    def _troubles(self) -> Iterator[str]:
        if self._outcome.failure:
            yield tr("It fails with {error}", error=self._outcome.failure.splitlines()[0])
        for finding in self._outcome.findings[:_MOST_FINDINGS]:
            yield headline(finding)

    def _facts(self) -> Iterator[str]:
        yield tr("With {values}:", values=self._label(self._now))
        yield from self._troubles()
        yield from self._inner._facts() if self._inner else ()

    def _caveats(self) -> Iterator[str]:
        return self._inner._caveats() if self._inner else iter(())

    def _draw(self, sketch: Sketch) -> None:
        if not (self._inner and self._view_of is None and isinstance(self._outcome.result, Launch)):
            sketch.height += 6
            sketch.paragraph(tr("With {values}", values=self._label(self._now)), size=12.5)
        for trouble in self._troubles():
            sketch.height += 4
            sketch.paragraph(trouble, sketch.theme.bad, size=13)
        if self._inner:
            self._inner._draw(sketch)

    def _detail(self) -> str:
        found = markup.findings(self._outcome.findings[:_MOST_FINDINGS])
        return found + (self._inner._detail() if self._inner else markup.verbatim(self._outcome.failure))


def _values(name: str, given: object) -> list[Any]:
    if isinstance(given, (str, bytes, Mapping)) or not isinstance(given, Iterable):
        raise ArgumentError(
            tr(
                "`{name}` needs a list of values to slide over, such as {name}=[{given!r}, ...].",
                name=name,
                given=given,
            )
        )
    values = list(itertools.islice(given, _MOST_VALUES + 1))
    if not 1 <= len(values) <= _MOST_VALUES:
        raise ArgumentError(
            tr("A slider takes from 1 to {most} values; `{name}` has more.", most=_MOST_VALUES, name=name)
            if values
            else tr(
                "A slider takes from 1 to {most} values; `{name}` has none.", most=_MOST_VALUES, name=name
            )
        )
    if not all(_is_plain(_plain(value)) for value in values):
        raise ArgumentError(
            tr("The values of `{name}` must be numbers, strings, tuples or NumPy dtypes.", name=name)
        )
    return values


def explore(
    run: Callable[..., Launch | View],
    /,
    *,
    kernel: Kernel | None = None,
    view: Callable[[Launch], View] | None = None,
    **sliders: Iterable[Any],
) -> View:
    """A slider for each keyword's list of values. Each move calls `run` with them, and draws what it returns.

    A launch is drawn by `view`, or else as a pipeline on one axis with that of the first values. With `kernel`,
    a slider that `run` has no parameter for is a constant in the kernel's source, and `run` gets the kernel,
    rebuilt with those constants, as its first argument.
    """
    if not callable(run) or isinstance(run, Kernel) or not sliders:
        raise ArgumentError(
            tr(
                "`explore` takes a function that launches a kernel, and values for its parameters, as"
                " in viz.explore(lambda tile: my_kernel[8](x, y, z, tile), tile=[128, 256, 512])."
            )
        )
    if not isinstance(kernel, (Kernel, type(None))):
        raise ArgumentError(
            tr("`kernel` is the kernel whose constants slide, not a {type}.", type=type(kernel).__name__)
        )
    choices = {name: _values(name, values) for name, values in sliders.items()}
    signature = inspect.signature(run)
    constants = [name for name in choices if kernel and name not in signature.parameters]
    leading = [kernel] if kernel else []
    try:
        signature.bind(*leading, **{name: None for name in choices if name not in constants})
    except TypeError as error:
        if kernel:
            raise ArgumentError(
                tr(
                    "The function is called with the kernel and then the sliders' values, and cannot take"
                    " them: {error}.",
                    error=error,
                )
            ) from None
        raise ArgumentError(
            tr(
                "The function is called with the sliders' values, and cannot take them: {error}. For a "
                "slider over a constant in the source, pass `kernel=` too.",
                error=error,
            )
        ) from None

    def call(**values: Any) -> object:
        if kernel is None:
            return run(**values)
        rebuilt = kernel.with_constants(**{name: values.pop(name) for name in constants})
        return run(rebuilt, **values)

    return Explorer(call, view, choices)

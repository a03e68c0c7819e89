"""How one case ended, and how that is shown."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from ascendlab.errors import ArgumentError
from ascendlab.findings import Finding, to_html, to_text
from ascendlab.jupyter import NO_MATH, sentence_html
from ascendlab.language import tr
from ascendlab.trace.history import History
from ascendlab.trace.launch import Launch

MOST_PRINTED = 2000
"""The characters that are shown of what a failing case printed."""
EXPLANATIONS = ("non-finite", "precision-loss")
"""Kinds of finding that say why a result is wrong. The reference decides whether it is."""
PASSED_COLOUR, FAILED_COLOUR = "#22a884", "#c27c0e"


class WrongElement(NamedTuple):
    """The first wrong element of an output."""

    launch: Launch
    buffer: str
    """The name of the output in `launch.buffers`."""
    flat_index: int


@dataclass(frozen=True)
class Outcome:
    reason: str
    """Empty if the answer is right. Otherwise the kind of a finding, or one of: logic, rounding, overflow,
    missing, shape, interface, exception, rule, over-budget, unsolved."""
    message: str
    case: str = ""
    findings: tuple[Finding, ...] = ()
    draw: Callable[[], object] | None = None
    """Makes a view of the failing case."""
    first_wrong: int | None = None
    """The flat index of the first wrong element, if an output is wrong."""
    element: WrongElement | None = None
    """Only where a traced launch gave a wrong output."""
    output: int = 0
    """Which output `first_wrong` is in."""

    @cached_property
    def history(self) -> History | None:
        """Of the first wrong element, if something wrote it and its launch can be run again."""
        if not self.element or not self.element.launch.replay or self.reason == "missing":
            return None
        launch, buffer, index = self.element
        with suppress(ArgumentError):  # The kernel took the buffer for elements of another size.
            return launch.history(buffer, index)
        return None

    def details_text(self) -> list[str]:
        return [*map(to_text, self.findings), *([repr(self.history)] if self.history else [])]

    def details_html(self) -> str:
        return "".join(map(to_html, self.findings)) + (self.history._repr_html_() if self.history else "")


def first_problem(findings: Iterable[Finding], case: str = "") -> Outcome | None:
    """The errors and warnings among `findings`, with an error first."""
    serious = sorted((f for f in findings if f.severity != "note"), key=lambda f: f.severity != "error")
    if not serious:
        return None
    message = tr("It does not compile.") if not case else tr("The checker objects:")
    return Outcome(serious[0].kind, message, case, tuple(serious[:2]))


def banner(heading: str, message: str, colour: str, more_html: str = "") -> str:
    """A verdict as HTML."""
    return (
        f'<div {NO_MATH} style="border-left:4px solid {colour};padding:2px 10px">'
        f'<b style="color:{colour}">{heading}{tr(".")}</b> {sentence_html(message)}{more_html}</div>'
    )


def show_in_cell(text: str, html: str, outcome: Outcome) -> None:
    """A verdict, and below it the picture of the failing case."""
    from IPython.display import display

    display({"text/plain": text, "text/html": html}, raw=True)
    if outcome.draw:
        display(outcome.draw())

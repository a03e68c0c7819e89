"""What a check found, and how that is shown."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from ascendlab.findings import Finding, to_html, to_text
from ascendlab.jupyter import NO_MATH, sentence_html
from ascendlab.language import sentences, tr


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


@dataclass(frozen=True, repr=False)
class Verdict:
    exercise: str
    outcome: Outcome

    @property
    def passed(self) -> bool:
        return not self.outcome.reason

    @property
    def reason(self) -> str:
        return self.outcome.reason

    @property
    def findings(self) -> tuple[Finding, ...]:
        return self.outcome.findings

    def _lines(self) -> tuple[str, str]:
        heading = tr("Passed") if self.passed else tr("To do") if self.reason == "unsolved" else tr("Not yet")
        case = tr("The smallest failing case is {case}.", case=self.outcome.case) if self.outcome.case else ""
        return heading, sentences(case, self.outcome.message)

    def __repr__(self) -> str:
        return "\n\n".join([tr(": ").join(self._lines()), *map(to_text, self.findings)])

    def _repr_html_(self) -> str:
        heading, message = self._lines()
        colour = "#22a884" if self.passed else "#8a94a0" if self.reason == "unsolved" else "#c27c0e"
        sentence = sentence_html(message)
        return (
            f'<div {NO_MATH} style="border-left:4px solid {colour};padding:2px 10px">'
            f'<b style="color:{colour}">{heading}{tr(".")}</b> {sentence}</div>{"".join(map(to_html, self.findings))}'
        )

    def _ipython_display_(self) -> Any:
        from IPython.display import display

        display({"text/plain": repr(self), "text/html": self._repr_html_()}, raw=True)
        if self.outcome.draw:
            display(self.outcome.draw())


def first_problem(findings: Iterable[Finding], case: str = "") -> Outcome | None:
    """An exercise is held to warnings too: each stands for a bug that another shape or chip would show."""
    serious = sorted((f for f in findings if f.severity != "note"), key=lambda f: f.severity != "error")
    if not serious:
        return None
    message = tr("It does not compile.") if not case else tr("The checker objects:")
    return Outcome(serious[0].kind, message, case, tuple(serious[:2]))

"""An interrupt, with the line of the learner's code that was running."""

from collections.abc import Iterable

from ascendlab.findings.finding import Finding, Place
from ascendlab.findings.render import location
from ascendlab.language import tr


class Interrupted(KeyboardInterrupt):
    def __init__(self, place: Place | None) -> None:
        super().__init__()
        self.place = place

    def __str__(self) -> str:
        if not (place := self.place):
            return tr("Interrupted.")
        return f"{tr('Interrupted at {location}:', location=location(place))}\n    {place.text.strip()}"

    def _render_traceback_(self) -> list[str]:
        return str(self).splitlines()


def running_place(findings: Iterable[Finding]) -> Place | None:
    """What is told to stop acts as if its time had run out, and so names its line."""
    return next((finding.place for finding in findings if finding.kind == "timeout"), None)

"""A finding and the source lines that it points at."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Literal

from ascendlab.jupyter import CELL, Cell, running_cell

Severity = Literal["error", "warning", "note"]


@dataclass(frozen=True)
class Place:
    """A line of the learner's code. It carries its own text, so it can be shown on any machine."""

    file: str
    line: int
    text: str = ""
    token: str = ""
    """The word in `text` to underline; the whole line when it is empty or absent."""
    label: str = ""
    cell: Cell | None = field(default=None, compare=False, repr=False)
    """Which one, if `file` is a cell. It means nothing outside the notebook, and is not stored."""


@dataclass(frozen=True)
class Finding:
    kind: str
    severity: Severity
    message: str
    place: Place | None = None
    related: tuple[Place, ...] = ()
    context: str = ""
    """Which cores or how often, such as "core 0; the same on 7 more cores"."""
    notes: tuple[str, ...] = ()
    on_npu: str = ""
    """What a board is expected to show; empty for what is usual for the kind."""
    help: str = ""
    facts: Mapping[str, int | str] = field(default_factory=dict, compare=False, repr=False)
    """The numbers and names behind a kernel's finding, such as "memory" and "capacity", alike in every language."""
    moments: tuple[tuple[int, int, int], ...] = field(default=(), compare=False, repr=False)
    """The first few times that a launch met it on each core: the core, its events until then, and the line."""

    @property
    def file(self) -> str | None:
        return self.place.file if self.place else None

    @property
    def line(self) -> int | None:
        return self.place.line if self.place else None

    def relocated(self, rename: Callable[[str], str | None]) -> "Finding":
        """With each place's file renamed. A place whose file gets no name is left out."""

        def moved(place: Place | None) -> Place | None:
            if not place or (name := rename(place.file)) is None:
                return None
            return replace(place, file=name, cell=place.cell or (running_cell() if name == CELL else None))

        return replace(self, place=moved(self.place), related=tuple(filter(None, map(moved, self.related))))

    def to_json(self) -> dict[str, Any]:
        fields: dict[str, Any] = {"file": self.file, "line": self.line} | asdict(self)
        for place in filter(None, [fields["place"], *fields["related"]]):
            del place["cell"]
        return {
            name: value for name, value in fields.items() if name != "moments" and (name != "facts" or value)
        }

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> "Finding":
        return cls(
            kind=fields["kind"],
            severity=fields["severity"],
            message=fields["message"],
            place=Place(**fields["place"]) if fields["place"] else None,
            related=tuple(Place(**place) for place in fields["related"]),
            context=fields["context"],
            notes=tuple(fields["notes"]),
            on_npu=fields["on_npu"],
            help=fields["help"],
            facts=fields.get("facts", {}),
        )


def first_error(findings: Iterable[Finding]) -> Finding | None:
    return next((finding for finding in findings if finding.severity == "error"), None)

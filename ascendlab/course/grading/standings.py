"""One row for each learner, across all that they handed in."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from ascendlab.course.grading.marks import UNKNOWN, Graded, Mark, best
from ascendlab.course.grading.roster import Learner, Owners
from ascendlab.language import translatable


@dataclass
class Standing:
    name: str
    files: list[Graded] = field(default_factory=list)

    @property
    def marks(self) -> dict[str, Mark]:
        """The best of each exercise."""
        names = dict.fromkeys(
            name for one in self.files for name, mark in one.marks.items() if mark.result != UNKNOWN
        )
        return {name: best(one.marks[name] for one in self.files if name in one.marks) for name in names}

    @property
    def passed(self) -> int:
        return sum(mark.result == "passed" for mark in self.marks.values())

    @property
    def state(self) -> str:
        if not self.files:
            return translatable("handed in nothing")
        return translatable("graded") if self.marks else translatable("nothing to grade")


@dataclass(frozen=True)
class Standings:
    learners: list[Standing]
    ownerless: list[tuple[Graded, str]]
    """Each with the reason."""


def standings_of(graded: Sequence[Graded], roster: Sequence[Learner]) -> Standings:
    rows, owners, ownerless = {one: Standing(one.name) for one in roster}, Owners(roster), []
    for one in graded:
        learner, why_not = owners.of(one.notebook)
        if learner:
            rows[learner].files.append(one)
        else:
            ownerless.append((one, why_not))
    return Standings(list(rows.values()), ownerless)

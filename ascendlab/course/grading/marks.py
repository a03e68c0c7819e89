"""What grading gives for an answer, and for a file."""

from collections.abc import Iterable
from dataclasses import dataclass

from ascendlab.language import translatable

NOT_GRADED = translatable("not graded")
"""The machine or ascendlab failed, so nothing is known of the answer or the rerun."""
UNKNOWN = translatable("unknown exercise")
LEFT_OUT = translatable("left out")
"""For a file that is no notebook, and does not claim to be one."""
_BEST_FIRST = ("passed", NOT_GRADED, "failed", UNKNOWN, "not attempted", "missing")


@dataclass(frozen=True)
class Mark:
    result: str
    """For an answer, one of `_BEST_FIRST`. For a rerun: ran, failed, unreadable, left out or not graded."""
    reason: str = ""
    detail: str = ""


@dataclass(frozen=True)
class Graded:
    notebook: str
    rerun: Mark
    marks: dict[str, Mark]


def best(marks: Iterable[Mark]) -> Mark:
    """Of equals, the first."""
    return min(marks, key=lambda mark: _BEST_FIRST.index(mark.result))

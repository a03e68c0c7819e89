"""Who is in the class, and whose each file is."""

import csv
import io
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ascendlab.course.grading.hand_ins import chinese_text
from ascendlab.errors import ArgumentError
from ascendlab.language import listed, tr

MOST_LEARNERS = 5000
_LARGEST = 4 << 20
_HEADINGS = re.compile(
    r"((student|learner|user|full|first|last) ?)?(name|id|number|no)|student|learner|e ?mail"
    r"|姓名|名字|学号|工号|序号|学员|学生|账号|用户名"
)
_SHORTEST_ID, _MOST_TITLE_ROWS = 4, 10


def _plain(text: str) -> str:
    """Letter case, full-width forms and the choice of separator do not matter."""
    return re.sub(r"[^\w/]+|_+", " ", unicodedata.normalize("NFKC", text).casefold()).strip()


def _pattern(cell: str) -> re.Pattern[str]:
    if cell.isdecimal() and len(cell) < _SHORTEST_ID:  # Lessons have such numbers too.
        return re.compile(rf"(?<![^/]){cell}(?=/| zip/| ipynb$)")
    # Chinese has no spaces, so only digits and Latin letters can run on into a longer word.
    before = "(?<![0-9])" if cell[0].isdecimal() else "(?<![a-z])" * cell[0].isascii()
    after = "(?![0-9])" if cell[-1].isdecimal() else "(?![a-z])" * cell[-1].isascii()
    return re.compile(before + " *".join(map(re.escape, cell.split())) + after)


@dataclass(frozen=True, eq=False)
class Learner:
    name: str
    """All of the row."""
    patterns: tuple[re.Pattern[str], ...]


def _below_headings(rows: list[list[str]]) -> list[list[str]]:
    """A title may stand above them. Further down, one word such as "No" may be a learner's name."""
    for number, row in enumerate(rows[:_MOST_TITLE_ROWS]):
        headings = sum(bool(_HEADINGS.fullmatch(_plain(cell))) for cell in row)
        if headings >= min(2 if number else 1, len(row)):
            return rows[number + 1 :]
    return rows


def read_roster(path: Path) -> list[Learner]:
    """A learner on each row. Any of a row's cells, such as a name or a student number, may name a file."""
    if path.stat().st_size > _LARGEST or b"\0" in (data := path.read_bytes()):
        raise ArgumentError(
            tr("{path} is not a roster. Save the sheet as CSV, with a learner on each row.", path=path)
        )
    lines = io.StringIO(re.sub("[\t;，]", ",", chinese_text(data)), newline=None)
    try:
        rows = [
            cells for row in csv.reader(lines) if (cells := [cell.strip() for cell in row if _plain(cell)])
        ]
    except csv.Error as error:
        raise ArgumentError(tr("{path} cannot be used: {problem}.", path=path, problem=error)) from None
    rows = _below_headings(rows)
    if not 0 < len(rows) <= MOST_LEARNERS:
        raise ArgumentError(
            tr(
                "{path} must list 1 to {most:,} learners, and lists {count:,}.",
                path=path,
                most=MOST_LEARNERS,
                count=len(rows),
            )
        )
    learners: dict[str, Learner] = {}
    for row in rows:
        row = [re.sub(r"^(\d+)\.0+$", r"\1", cell) for cell in row]
        name = " ".join(row)
        if rounded := re.search(r"\b\d(\.\d+)?[eE]\+\d+", name):
            raise ArgumentError(
                tr(
                    "In {path}, a spreadsheet has rounded a number to {number}. Format its column as text, "
                    "and save it again.",
                    path=path,
                    number=rounded[0],
                )
            )
        if name in learners:
            raise ArgumentError(
                tr("{path} lists {name!r} twice. Add a column that tells them apart.", path=path, name=name)
            )
        learners[name] = Learner(name, tuple(_pattern(_plain(cell)) for cell in row))
    return list(learners.values())


def _named_in(text: str, learners: Sequence[Learner]) -> list[Learner]:
    """A name within a longer one does not count, nor does a learner of whom less is said than of another."""
    spans = {
        one: {found.span() for each in one.patterns for found in each.finditer(text)} for one in learners
    }
    every = set().union(*spans.values())
    inner = {(a, b) for a, b in every if any(c <= a and b <= d and (a, b) != (c, d) for c, d in every)}
    named = {one: own - inner for one, own in spans.items() if own - inner}
    return [one for one, own in named.items() if not any(own < other for other in named.values())]


class Owners:
    def __init__(self, learners: Sequence[Learner]) -> None:
        self._learners, self._known = learners, dict[str, list[Learner]]()

    def of(self, file: str) -> tuple[Learner | None, str]:
        """Its learner, or why it has none. The outermost folder that names exactly one decides."""
        named: list[Learner] = []
        for end in [found.end() for found in re.finditer("/|$", file)]:
            if file[:end] not in self._known:
                self._known[file[:end]] = _named_in(_plain(file[:end]), self._learners)
            if len(named := self._known[file[:end]]) == 1:
                return named[0], ""
        if not named:
            return None, tr("Its path names nobody on the roster.")
        return None, tr(
            "Its path fits several learners, such as {names}.", names=listed(one.name for one in named[:3])
        )

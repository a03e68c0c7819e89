"""The marks as a spreadsheet and as a page. Whatever came from a learner stays text in both."""

import csv
import io
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import jinja2

from ascendlab import language
from ascendlab.course.catalogue import all_exercises
from ascendlab.course.grading.marks import LEFT_OUT, UNKNOWN, Graded, Mark
from ascendlab.course.grading.standings import Standings
from ascendlab.files import OutputKind, spreadsheet_text
from ascendlab.language import listed, sentences, tr, translatable

_COLUMNS = ("notebook", "lesson", "exercise", "result", "reason", "detail", "rerun", "rerun_detail", "format")
_FORMAT = "1"
_MOST_FINDINGS = _MOST_NAMED = 10
_SHEET = OutputKind(
    translatable("a sheet of grades as ascendlab wrote it"), '\ufeff"notebook","lesson",'.encode()
)
_LEARNERS = OutputKind(
    translatable("a sheet of learners as ascendlab wrote it"), '\ufeff"learner","state",'.encode()
)
_PAGE = OutputKind(
    translatable("a class view"), "<!doctype html>.*<title>(Class view|班级总览)</title>".encode()
)
FILES = {"grades.csv": _SHEET, "grades.html": _PAGE, "learners.csv": _LEARNERS}


def _csv(rows: Iterable[Iterable[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(
        [spreadsheet_text(str(one)) for one in row] for row in rows
    )
    # Without the BOM, Excel misreads Chinese names. A file's name need not be valid Unicode.
    return text.getvalue().replace("\0", "").encode("utf-8-sig", errors="backslashreplace")


def _grades(graded: Sequence[Graded]) -> bytes:
    lessons = {name: exercise.lesson for name, exercise in all_exercises().items()}
    rows = (
        (one.notebook, lessons.get(name, ""), name, mark.result, mark.reason, mark.detail)
        + (one.rerun.result, one.rerun.detail, _FORMAT)
        for one in graded
        for name, mark in (one.marks or {"": Mark("")}).items()
    )
    return _csv([_COLUMNS, *rows])


def _columns(graded: Sequence[Graded]) -> dict[str, list[str]]:
    """The exercises that some notebook has, by the heading of their lesson. One with no lesson stands alone."""
    present, columns = {name for one in graded for name in one.marks}, defaultdict[str, list[str]](list)
    for name, exercise in all_exercises().items():
        if name in present:
            columns[tr("Lesson {lesson}", lesson=exercise.lesson) if exercise.lesson else name].append(name)
    return columns


def _learners(standings: Standings, names: Sequence[str]) -> bytes:
    rows: list[list[object]] = [["learner", "state", "passed", "files", "format", *names]]
    for one in standings.learners:
        marks = one.marks
        results = (marks[name].result if name in marks else "missing" for name in names)
        rows.append([one.name, one.state, one.passed, len(one.files), _FORMAT, *results])
    return _csv(rows)


def _html(graded: Sequence[Graded], seed: int, standings: Standings | None) -> str:
    failures: dict[str, Counter[str]] = defaultdict(Counter)
    for one in graded:
        for exercise, mark in one.marks.items():
            if mark.result == "failed":
                failures[mark.reason][exercise] += 1
    columns = _columns(graded)
    template = Path(__file__).with_name("class_view.html.j2").read_text(encoding="utf-8")
    return (
        jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
        .from_string(template)
        .render(
            tr=tr,
            language=language.current(),
            seed=seed,
            count=sum(one.rerun.result not in (LEFT_OUT, "unreadable") for one in graded),
            standings=standings,
            missing=Mark("missing"),
            columns=columns,
            passes=Counter(
                name for one in graded for name, mark in one.marks.items() if mark.result == "passed"
            ),
            notebooks={
                title: [one for one in graded if names[0] in one.marks] for title, names in columns.items()
            },
            findings=sorted(failures.items(), key=lambda item: -item[1].total())[:_MOST_FINDINGS],
            unknown=[
                (one, name, mark)
                for one in graded
                for name, mark in one.marks.items()
                if mark.result == UNKNOWN
            ],
            others=[one for one in graded if not one.marks and one.rerun.result != LEFT_OUT],
            left_out=[one for one in graded if one.rerun.result == LEFT_OUT],
        )
    )


def _some(names: Sequence[str]) -> str:
    more = [tr("{count:,} more", count=len(names) - _MOST_NAMED)] if len(names) > _MOST_NAMED else []
    return listed([*map(repr, names[:_MOST_NAMED]), *more])


def loose_ends(graded: Sequence[Graded], standings: Standings | None) -> Iterator[str]:
    """What the instructor must hear of, since it may cost a learner marks."""
    for one in graded:
        if one.rerun.result == "unreadable":
            yield sentences(tr("{name!r} cannot be read.", name=one.notebook), one.rerun.detail)
        for mark in (mark for mark in one.marks.values() if mark.result == UNKNOWN):
            yield sentences(tr("{name!r} has an answer that was not graded.", name=one.notebook), mark.detail)
    if names := [one.notebook for one in graded if one.rerun.result == LEFT_OUT]:
        yield tr("Left out, since they are not notebooks: {names}.", names=_some(names))
    if standings and (names := [one.notebook for one, _ in standings.ownerless]):
        yield tr("These fit no one learner of the roster: {names}.", names=_some(names))
    if standings and (names := [one.name for one in standings.learners if not one.files]):
        yield tr("Nothing was handed in by {names}.", names=_some(names))


def check_reports(folder: Path, *, with_roster: bool) -> None:
    """Raises if something else is where a report goes."""
    for name, kind in FILES.items():
        if with_roster or kind is not _LEARNERS:
            kind.check(folder / name)


def write_reports(
    graded: Sequence[Graded], folder: Path, seed: int, standings: Standings | None = None
) -> tuple[Path, Path]:
    """Returns the paths of the sheet of grades and of the page."""
    check_reports(folder, with_roster=bool(standings))
    sheet, page, learners = (folder / name for name in FILES)
    _SHEET.write(sheet, _grades(graded))
    _PAGE.write(page, _html(graded, seed, standings).encode(errors="backslashreplace"))
    if standings:
        _LEARNERS.write(
            learners, _learners(standings, [name for names in _columns(graded).values() for name in names])
        )
    elif _LEARNERS.holds(learners):
        learners.unlink()  # It would pass for these marks.
    return sheet, page

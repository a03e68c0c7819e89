"""The marks as a spreadsheet and as a page. Whatever came from a learner stays text in both."""

import csv
import io
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

import jinja2

from ascendlab import language
from ascendlab.course.exercises import all_exercises
from ascendlab.course.grading.running import Graded, Mark
from ascendlab.files import OutputKind, spreadsheet_text
from ascendlab.language import translatable

_COLUMNS = ("notebook", "lesson", "exercise", "result", "reason", "detail", "rerun", "rerun_detail", "format")
_FORMAT = "1"
_MOST_FINDINGS = 10
_SHEET = OutputKind(
    translatable("a sheet of grades as ascendlab wrote it"), '\ufeff"notebook","lesson",'.encode()
)
_PAGE = OutputKind(
    translatable("a class view"), "<!doctype html>.*<title>(Class view|班级总览)</title>".encode()
)


def _csv(graded: Sequence[Graded]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_ALL)
    writer.writerow(_COLUMNS)
    for one in graded:
        for exercise, mark in (one.marks or {"": Mark("")}).items():
            lesson = all_exercises()[exercise].lesson if exercise else ""
            row = (one.notebook, lesson, exercise, mark.result, mark.reason, mark.detail)
            writer.writerow(map(spreadsheet_text, (*row, one.rerun.result, one.rerun.detail, _FORMAT)))
    return text.getvalue().replace("\0", "")


def _html(graded: Sequence[Graded], seed: int) -> str:
    lessons: dict[str, list[Graded]] = defaultdict(list)
    failures: dict[str, Counter[str]] = defaultdict(Counter)
    for one in graded:
        for lesson in {all_exercises()[exercise].lesson for exercise in one.marks}:
            lessons[lesson].append(one)
        for exercise, mark in one.marks.items():
            if mark.result == "failed":
                failures[mark.reason][exercise] += 1
    template = Path(__file__).with_name("class_view.html.j2").read_text(encoding="utf-8")
    return (
        jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
        .from_string(template)
        .render(
            tr=language.tr,
            language=language.current(),
            graded=graded,
            seed=seed,
            lessons=sorted(lessons.items()),
            exercises=all_exercises().values(),
            findings=sorted(failures.items(), key=lambda item: -item[1].total())[:_MOST_FINDINGS],
        )
    )


def check_reports(folder: Path) -> tuple[Path, Path]:
    """Where the sheet and the page go. Raises if something else is there."""
    sheet, page = folder / "grades.csv", folder / "grades.html"
    _SHEET.check(sheet)
    _PAGE.check(page)
    return sheet, page


def write_reports(graded: Sequence[Graded], folder: Path, seed: int) -> tuple[Path, Path]:
    sheet, page = check_reports(folder)
    # Without the BOM, Excel misreads Chinese names. A file's name need not be valid Unicode.
    _SHEET.write(sheet, _csv(graded).encode("utf-8-sig", errors="backslashreplace"))
    _PAGE.write(page, _html(graded, seed).encode(errors="backslashreplace"))
    return sheet, page

import os
import sys
from pathlib import Path

import click

from ascendlab.language import sentences, tr


@click.command("grade")
@click.argument("folder", metavar="DIR", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    default="grades",
    show_default=True,
    help="The folder for grades.csv and grades.html, which replace earlier ones.",
)
@click.option(
    "--timeout",
    type=click.IntRange(1, 86_400),
    default=300,
    show_default=True,
    help="Seconds for each notebook, and for each answer.",
)
@click.option(
    "--jobs", "-j", type=click.IntRange(1, 256), help="How many run at once.  [default: one a core]"
)
@click.option(
    "--seed",
    type=click.IntRange(1),
    default=1,
    show_default=True,
    help="Chooses the test data. Learners' own checks use 0.",
)
def command(folder: Path, out: Path, timeout: int, jobs: int | None, seed: int) -> None:
    """Grade and rerun every notebook in DIR and below it, and write a CSV and an HTML class view.

    This runs the learners' code with your rights. It is not a sandbox.
    """
    from ascendlab.compiler.native import build_everything
    from ascendlab.course.grading.reports import check_reports, write_reports
    from ascendlab.course.grading.running import NOT_GRADED, check_room, grade_all
    from ascendlab.course.grading.submissions import read_submissions

    submissions = read_submissions(folder)
    # Trouble on this machine should show now, and not as a class that fails or as marks that are lost.
    check_room()
    build_everything()
    check_reports(out)
    for one in submissions:
        if one.unreadable:
            click.echo(sentences(tr("{name!r} cannot be read.", name=one.name), one.unreadable))
    at_once = jobs or len(os.sched_getaffinity(0))
    graded = grade_all(submissions, seconds=timeout, at_once=at_once, seed=seed, tell=click.echo)
    sheet, page = write_reports(graded, out, seed)
    results = [mark.result for one in graded for mark in one.marks.values()]
    click.echo(
        tr(
            "{passed} of {count} exercises passed. See {page} and {sheet}.",
            passed=results.count("passed"),
            count=len(results),
            page=page,
            sheet=sheet,
        )
    )
    if lost := results.count(NOT_GRADED) + sum(one.rerun.result == NOT_GRADED for one in graded):
        click.echo(
            tr(
                "{count} could not be graded, through no fault of the learners. See why in {sheet}, and grade again.",
                count=lost,
                sheet=sheet,
            ),
            err=True,
        )
        sys.exit(1)

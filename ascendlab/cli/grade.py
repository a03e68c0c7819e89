import os
import sys
from pathlib import Path
from unittest.mock import patch

import click

from ascendlab.errors import ArgumentError
from ascendlab.language import printable, sentences, tr


@click.command("grade")
@click.argument("folder", metavar="DIR", type=click.Path(exists=True, path_type=Path))
@click.option(
    "--exercises",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    envvar="ASCENDLAB_EXERCISES",
    help="The folder of your own exercises.",
)
@click.option(
    "--roster",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A CSV file with a learner on each row. Each gets a row in the class view, and in learners.csv.",
)
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    default="grades",
    show_default=True,
    help="The folder for the reports, which replace earlier ones.",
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
def command(
    folder: Path,
    exercises: Path | None,
    roster: Path | None,
    out: Path,
    timeout: int,
    jobs: int | None,
    seed: int,
) -> None:
    """Grade and rerun every notebook in DIR, its folders and its archives, and write a CSV and an HTML class view.

    This runs the learners' code with your rights. It is not a sandbox.
    """
    from ascendlab.compiler.native import build_everything
    from ascendlab.course.catalogue import VARIABLE, exercises_in
    from ascendlab.course.grading.marks import NOT_GRADED
    from ascendlab.course.grading.reports import FILES, check_reports, loose_ends, write_reports
    from ascendlab.course.grading.roster import read_roster
    from ascendlab.course.grading.running import check_room, grade_all
    from ascendlab.course.grading.standings import standings_of
    from ascendlab.course.grading.submissions import read_submissions
    from ascendlab.course.proving import solution_fault
    from ascendlab.spec.chips import DEFAULT_CHIP

    own = exercises_in(exercises) if exercises else []
    if exercises:
        click.get_current_context().with_resource(
            patch.dict(os.environ, {VARIABLE: str(exercises.absolute())})
        )
    learners = read_roster(roster) if roster else []
    not_handed_in = [*(out / name for name in FILES), *(one.folder for one in own), *filter(None, [roster])]
    submissions = read_submissions(folder, not_handed_in)
    # Trouble on this machine should show now, and not as a class that fails or as marks that are lost.
    check_room()
    build_everything(DEFAULT_CHIP)
    check_reports(out, with_roster=bool(roster))
    for exercise in own:
        if exercise.has_solution and (fault := solution_fault(exercise)):
            raise ArgumentError(
                sentences(
                    tr("The solution of `{name}` fails, so no marks were given.", name=exercise.name), fault
                )
            )
    at_once = jobs or len(os.sched_getaffinity(0))
    graded = grade_all(submissions, seconds=timeout, at_once=at_once, seed=seed, tell=click.echo)
    standings = standings_of(graded, learners) if roster else None
    sheet, page = write_reports(graded, out, seed, standings)
    for line in loose_ends(graded, standings):
        click.echo(printable(line))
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

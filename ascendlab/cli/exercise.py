import os
import sys
from contextlib import redirect_stdout
from pathlib import Path
from textwrap import indent

import click

from ascendlab.language import tr

_FOLDER = click.argument(
    "folder", metavar="DIR", type=click.Path(exists=True, file_okay=False, path_type=Path)
)


@click.group("exercise")
def command() -> None:
    """Test and hand out exercises of your own. `ascendlab new exercise` starts one."""


@command.command("prove")
@_FOLDER
def prove(folder: Path) -> None:
    """Show that the solution passes, and that the starter and each wrong answer fail.

    DIR is an exercise, or a folder of them. The exit status is 1 if any of that does not hold.
    """
    from ascendlab.course.catalogue import exercises_in, with_built_in
    from ascendlab.course.proving import claims

    exercises, failures = exercises_in(folder), 0
    with_built_in(exercises)
    for exercise in exercises:
        for about, claim in claims(exercise).items():
            with open(os.devnull, "w") as silence, redirect_stdout(silence):
                fault = claim()
            failures += bool(fault)
            click.echo(
                f"{'✘' if fault else '✔'} {exercise.name}: {about}"
                + (f"\n{indent(fault, '    ')}" if fault else "")
            )
    if failures:
        click.echo(tr("Not proved: see each ✘ above."))
        sys.exit(1)
    click.echo(tr("Proved: every right answer passes, and the starter and every wrong answer fail."))


@command.command("handout")
@_FOLDER
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    default="handout",
    show_default=True,
    help="A new folder for the notebook and the files that its checks need.",
)
def handout(folder: Path, out: Path) -> None:
    """Write a notebook for learners, without the solution, the known answers or kept_back.py.

    DIR is an exercise, or a folder of them.
    """
    from ascendlab.course.authoring import write_handout
    from ascendlab.course.catalogue import exercises_in, with_built_in

    exercises = exercises_in(folder)
    with_built_in(exercises)
    title = exercises[0].folder.name if len(exercises) == 1 else folder.resolve().name
    notebook = write_handout(exercises, title, out)
    click.echo(
        tr(
            "Give learners the whole folder {folder}. They open {notebook}.",
            folder=out,
            notebook=notebook.name,
        )
    )

import shlex
from pathlib import Path

import click

from ascendlab.language import tr
from ascendlab.projects.ops_repo.generating import create_repository


@click.group("new")
def command() -> None:
    """Start something new."""


@command.command("ops-repo")
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path), metavar="DIR")
def ops_repo(folder: Path) -> None:
    """Make a repository for operators, with the build.sh of the vendor's ops-math and ops-cv."""
    create_repository(folder)
    click.echo(
        tr(
            "The repository is ready. In it, run: bash build.sh --genop=examples/add_example "
            "(or --genop_aicpu, for the AI CPU)"
        )
    )


@command.command("exercise")
@click.argument("folder", type=click.Path(path_type=Path), metavar="DIR/NAME")
@click.option("--like", metavar="EXERCISE", help="Start from a copy of this exercise, of any kind.")
def exercise(folder: Path, like: str | None) -> None:
    """Write a working exercise called NAME, as files for you to edit."""
    from ascendlab.course.authoring import create_exercise

    create_exercise(folder, like)
    click.echo(
        tr(
            "The exercise is in {folder}. Edit its files, and then run: ascendlab exercise prove {quoted}",
            folder=folder,
            quoted=shlex.quote(str(folder)),
        )
    )

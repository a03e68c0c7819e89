import os
import sys
from pathlib import Path

import click

from ascendlab import language, workbook
from ascendlab.language import tr

_FIRST_LESSON = {"en": "notebooks/00_start_here.ipynb", "zh": "notebooks/zh/00_start_here.ipynb"}


@click.command("lab", context_settings={"ignore_unknown_options": True})
@click.argument("arguments", nargs=-1, metavar="[DIR] [JUPYTER OPTIONS]", type=click.UNPROCESSED)
@click.option("--copy-only", is_flag=True, help="Copy the workbook and stop, without starting JupyterLab.")
@click.option("--solutions", is_flag=True, help="With every exercise solved. The default DIR is ./solutions.")
@click.option(
    "--lang",
    type=click.Choice(language.LANGUAGES, case_sensitive=False),
    help="The edition to open, and the language of findings. The default is $ASCENDLAB_LANG, or en.",
)
def command(arguments: tuple[str, ...], copy_only: bool, solutions: bool, lang: str | None) -> None:
    """Open your own copy of the workbook in JupyterLab.

    The copy lives in DIR (default: ./workbook). Lessons that it lacks are added; a file that is already
    there is never replaced. Options such as --port=8890 or --no-browser go to JupyterLab.
    """
    if lang:
        os.environ[language.VARIABLE] = lang
    names_folder = bool(arguments) and not arguments[0].startswith("-")
    folder = Path(arguments[0] if names_folder else "solutions" if solutions else "workbook").absolute()
    if solutions:
        from ascendlab.course.solutions import solved  # It loads every exercise.

        kept = workbook.copy_to(folder, solved)
    else:
        kept = workbook.copy_to(folder)
    click.echo(tr("Your workbook is in {folder}", folder=folder))
    if kept:
        click.echo(tr("Kept your version of these files; delete one to get the original again:"))
        click.echo("".join(f"  {path}\n" for path in kept), nl=False)
    if copy_only:
        return
    options = [
        f"--LabApp.default_url=/lab/tree/{_FIRST_LESSON[language.current()]}",
        *arguments[names_folder:],
    ]
    if os.geteuid() == 0:
        options.append("--allow-root")  # Containers and boards often have no other user.
    # Shell cells call `ascendlab`, so it must be on PATH even when the environment was never activated.
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", os.defpath)])
    os.chdir(folder)
    os.execve(sys.executable, [sys.executable, "-m", "jupyterlab", *options], os.environ | {"PATH": path})

import os
import sys
from pathlib import Path

import click

from ascendlab import language
from ascendlab.language import tr
from ascendlab.stand_in.lab_environment import lab_environment
from ascendlab.workbook.old_projects import carry_over, warnings
from ascendlab.workbook.updating import update

_FIRST_LESSON = {"en": "notebooks/00_start_here.ipynb", "zh": "notebooks/zh/00_start_here.ipynb"}
_CHINESE_SETTINGS = Path(__file__).parents[1] / "notebook/config/zh"


def _update(folder: Path, solutions: bool) -> None:
    if solutions:
        from ascendlab.course.solutions import solved

        changes, carried = update(folder, solved), []
    else:
        changes, carried = update(folder), carry_over(folder)
    click.echo(tr("Your workbook is in {folder}", folder=folder))
    if changes.refreshed:
        click.echo(tr("You had not changed these files, so they are now the new version:"))
        click.echo("".join(f"  {name}\n" for name in changes.refreshed), nl=False)
    if changes.beside:
        click.echo(tr("You have changed these files, so yours stay and the new version is beside each:"))
        click.echo("".join(f"  {name} -> {new.name}\n" for name, new in changes.beside.items()), nl=False)
    for message in (*carried, *warnings(folder)):
        click.echo(message)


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

    The copy lives in DIR (default: ./workbook). Lessons that it lacks are added, and those that you have
    not changed are brought up to date. A new version of one that you have changed is put beside yours.
    Options such as --port=8890 or --no-browser go to JupyterLab.
    """
    if lang:
        os.environ[language.VARIABLE] = lang
    names_folder = bool(arguments) and not arguments[0].startswith("-")
    folder = Path(arguments[0] if names_folder else "solutions" if solutions else "workbook").absolute()
    _update(folder, solutions)
    if copy_only:
        return
    options = [
        f"--LabApp.default_url=/lab/tree/{_FIRST_LESSON[language.current()]}",
        *arguments[names_folder:],
    ]
    if os.geteuid() == 0:
        options.append("--allow-root")  # Containers and boards often have no other user.
    environment = lab_environment()
    if exercises := environment.get("ASCENDLAB_EXERCISES"):  # A notebook has another working folder.
        environment["ASCENDLAB_EXERCISES"] = str(Path(exercises).expanduser().absolute())
    if language.current() == "zh":  # A default, which the learner's own choice in Settings overrides.
        folders = [environment.get("JUPYTER_CONFIG_PATH"), str(_CHINESE_SETTINGS)]
        environment["JUPYTER_CONFIG_PATH"] = os.pathsep.join(filter(None, folders))
    os.chdir(folder)
    os.execve(sys.executable, [sys.executable, "-m", "jupyterlab", *options], environment)

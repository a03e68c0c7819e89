import shlex

import click

from ascendlab.cann.toolkit import UNASKED_VARIABLE
from ascendlab.compiler.machine import ToolchainError
from ascendlab.language import sentences, tr
from ascendlab.spec.chips import find_chip
from ascendlab.stand_in.tree import ensure_tree


@click.command("env")
@click.option("--soc", metavar="CHIP", help="Also set ASCENDLAB_SOC, the chip that programs run on.")
def command(soc: str | None) -> None:
    """Print the emulated set_env.sh. Use it as: eval "$(ascendlab env)"

    It points ASCEND_HOME_PATH at a tree shaped like CANN's, and puts that tree's commands on PATH.
    It also sets install_path, for the vendor's `source ${install_path}/cann/set_env.sh`.
    """
    chosen = f"export ASCENDLAB_SOC={find_chip(soc).name}\n" if soc else ""
    try:
        tree = ensure_tree()
    except ToolchainError as error:
        click.echo(
            sentences(tr("The tree has its headers and commands, and no libraries yet."), str(error)),
            err=True,
        )
        tree = ensure_tree(libraries=False)
    install_path = f"export install_path={shlex.quote(str(tree.install_path))}\nunset {UNASKED_VARIABLE}\n"
    click.echo(tree.set_env_script() + install_path + chosen, nl=False)

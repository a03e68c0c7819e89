"""`gdb`: the machine's own, started with the script that teaches it Ascend C's tensors.

gdb loads a program's own scripts only from folders that the user has declared safe, so it is told here.
"""

import os
import signal
import sys
from collections.abc import Mapping, Sequence
from typing import NoReturn

import click

from ascendlab.errors import MachineError
from ascendlab.language import tr
from ascendlab.system.emulated_paths import machines_own
from ascendlab.system.interpreter import PACKAGE


def become_gdb(arguments: Sequence[str], environment: Mapping[str, str]) -> NoReturn:
    if not (gdb := machines_own("gdb")):
        raise MachineError(tr("gdb is not installed. On Debian, Ubuntu and WSL, run `sudo apt install gdb`."))
    for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores them, and gdb's program would too.
        signal.signal(number, signal.SIG_DFL)
    os.execve(gdb, [gdb, "-ix", str(PACKAGE / "native/gdb/ascendlab_gdb.py"), *arguments], environment)


@click.command(
    add_help_option=False, context_settings={"ignore_unknown_options": True, "allow_extra_args": True}
)
def command() -> None:
    become_gdb(sys.argv[1:], os.environ)  # click would drop a `--`.

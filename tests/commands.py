"""Runs `ascendlab`, and shell scripts that use it, as a learner would."""

import os
import subprocess
import sys
from pathlib import Path

from click.testing import CliRunner

from ascendlab.cli import main

ASCENDLAB = [sys.executable, "-m", "ascendlab"]


def invoke(*arguments):
    """`ascendlab ARGUMENTS` in this process, which is quick but cannot see what its children print."""
    return CliRunner().invoke(main, list(map(str, arguments)))


def execute(*command, cwd=None, **variables):
    """Any command, as in a shell where this Python's environment is activated."""
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = os.environ | {"PATH": path} | variables
    return subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)


def output_of(*command, cwd=None):
    """What a command that must succeed prints."""
    result = execute(*command, cwd=cwd)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout

"""The line of shell by which a package's scripts reach ascendlab.

Packages already built hold this line, so `installer.install` and `installer.uninstall` must stay.
"""

import shlex
import sys
from typing import Literal


def start_line(action: Literal["install", "uninstall"], arguments: str) -> str:
    """It prefers the Python that wrote it, and on another machine takes the one on PATH."""
    # Without the `del`, a json.py in the learner's folder would be imported in place of Python's own.
    code = (
        "import sys, importlib.util; del sys.path[0]; importlib.util.find_spec('ascendlab') or "
        "sys.exit('This package needs ascendlab. Activate the environment that has it.'); "
        f"from ascendlab.projects.installer import {action}; {action}(prog_name='{action}')"
    )
    choose = f'python={shlex.quote(sys.executable)}; [ -x "$python" ] || python=python3'
    return f'{choose}; exec "$python" -c {shlex.quote(code)} {arguments}'

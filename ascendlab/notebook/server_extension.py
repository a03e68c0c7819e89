"""Loaded by every Jupyter server of this environment, so that its terminals and shell cells find `ascendlab`."""

import os
import shutil
import sys
import sysconfig
from pathlib import Path
from typing import Any


def _terminal_command() -> list[str]:
    """A shell that keeps the server's PATH, which a login or the user's own settings may set afresh."""
    shell = os.environ.get("SHELL") or shutil.which("bash") or "sh"
    name = Path(shell).name
    command = [shell, *(["--rcfile", str(Path(__file__).with_name("terminal.bashrc"))] * (name == "bash"))]
    if sys.stdout.isatty() or name not in ("bash", "zsh"):
        return command
    # As Jupyter does for a server that a service has started, log in first.
    return [shell, "-lc", 'PATH="$1:$PATH"; shift; exec "$@"', name, os.environ["PATH"], *command]


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _link_jupyter_server_extension(server: Any) -> None:
    scripts, path = sysconfig.get_path("scripts"), os.environ.get("PATH", os.defpath)
    is_found = shutil.which("ascendlab", path=path) == os.path.join(scripts, "ascendlab")
    os.environ["PATH"] = path if is_found else os.pathsep.join([scripts, path])
    server.terminado_settings.setdefault("shell_command", _terminal_command())


def _load_jupyter_server_extension(server: Any) -> None:
    """Jupyter requires it. All is done when the extension is linked, before the terminals are set up."""

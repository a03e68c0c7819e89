"""Tells the emulated CANN tree's files from those of the machine or of a real toolkit."""

import os
import shutil
from pathlib import Path

MARKER = "ascendlab.info"
"""A file at the tree's root."""


def is_in_emulated_tree(path: str | Path) -> bool:
    real = Path(os.path.realpath(path))
    return any(os.path.exists(folder / MARKER) for folder in (real, *real.parents))


def machines_own(command: str) -> str | None:
    """Where it is installed. The tree has a `cmake` and a `gdb` even on a machine that has neither."""
    folders = (folder for folder in os.get_exec_path() if not is_in_emulated_tree(folder))
    return shutil.which(command, path=os.pathsep.join(folders))

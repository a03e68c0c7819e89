"""Finds the Python that CANN's commands need. They start `python3`, and import packages that ours may lack."""

import os
import subprocess
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path

_NEEDED = ("decorator", "numpy", "scipy", "sympy")
_PROBE = f"import importlib.util, sys; sys.exit(not all(map(importlib.util.find_spec, {_NEEDED})))"
_SECONDS = 10


@cache
def _has_canns_packages(folder: str) -> bool:
    with suppress(OSError, subprocess.TimeoutExpired):
        command, quiet = [os.path.join(folder, "python3"), "-c", _PROBE], subprocess.DEVNULL
        return not subprocess.call(command, stdin=quiet, stdout=quiet, stderr=quiet, timeout=_SECONDS)
    return False


def path_for_cann(path: str) -> str:
    """`path`, with our own environment last, and with a `python3` that has CANN's packages before any other."""
    folders = [folder for folder in path.split(os.pathsep) if folder]
    if sys.prefix != sys.base_prefix or Path(sys.prefix, "conda-meta").is_dir():
        own = Path(sys.prefix, "bin").resolve()
        folders.sort(key=lambda folder: Path(folder).resolve() == own)
    pythons = [folder for folder in folders if os.path.exists(os.path.join(folder, "python3"))]
    # `conda activate` takes the environment that was active off PATH, and on an Orange Pi that one is CANN's.
    earlier = [os.path.dirname(os.environ.get("CONDA_EXE", ""))]
    earlier += [f"{value}/bin" for name, value in os.environ.items() if name.startswith("CONDA_PREFIX_")]
    suitable = next(filter(_has_canns_packages, filter(None, [*pythons, *earlier])), None)
    return os.pathsep.join([suitable, *folders] if suitable and [suitable] != pythons[:1] else folders)

"""Python's shared library, which a C++ program loads to reach the emulator. Kernels and packages need none."""

import shlex
import sys
import sysconfig
from pathlib import Path

from ascendlab.compiler.machine import ToolchainError
from ascendlab.language import sentences, tr


def libpython() -> Path:
    """Where it is or, if it is missing, where installing it will put it."""
    folder, release = sysconfig.get_config_vars("LIBDIR", "LDVERSION")
    usual = Path(folder or sys.base_prefix, f"libpython{release}.so.1.0")
    if usual.exists():
        return usual
    from find_libpython import find_libpython  # Slow, and needed only for a Python that has been moved.

    return Path(find_libpython() or usual)


def _cure() -> str:
    release, prefix = sysconfig.get_python_version(), Path(sys.base_prefix)
    if (prefix / "conda-meta").is_dir():
        return tr(
            "Run `conda install -p {prefix} -c conda-forge libpython={release}`, "
            "or make a new environment from environment.yml.",
            prefix=shlex.quote(str(prefix)),
            release=release,
        )
    if prefix == Path("/usr"):
        return tr(
            "Install it (Debian and Ubuntu: `sudo apt install libpython{release}`; "
            "Fedora and openEuler: `sudo dnf install python3-libs`).",
            release=release,
        )
    return tr(
        "Build this Python again with `./configure --enable-shared`, or use your system's or conda's Python."
    )


def require_libpython() -> None:
    if not libpython().exists():
        missing = tr(
            "C++ programs reach the emulator through Python's shared library, and this Python has none."
        )
        raise ToolchainError(sentences(missing, _cure()))

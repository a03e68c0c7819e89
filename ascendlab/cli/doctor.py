import os
import platform
import sys
import tempfile
from collections.abc import Callable
from importlib.metadata import version
from typing import Literal

import click
import numpy as np

from ascendlab import acl, ops
from ascendlab.acl.npu import NpuBackend
from ascendlab.acl.switch import open_backend
from ascendlab.errors import AscendLabError
from ascendlab.files import cache_dir, state_dir
from ascendlab.toolchain.cann import NoNpuError, find_cann
from ascendlab.toolchain.cann_builds import find_route
from ascendlab.toolchain.compiler import find_compiler
from ascendlab.toolchain.tree import ensure_tree


def _folders() -> str:
    for folder in (state_dir(), cache_dir()):
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    return f"{state_dir()}, with the cache in {cache_dir()}"


def _source_lines() -> str:
    if tool := find_compiler().addr2line:
        return tool
    raise AscendLabError("addr2line is missing, so a crash cannot name its line. Install binutils.")


def _route(via: Literal["kernel", "aclnn", "om"]) -> Callable[[], str]:
    def add() -> str:
        x, y = np.random.default_rng(0).standard_normal((2, 1000)).astype(np.float32)
        if not np.allclose(ops.add(x, y, via=via), x + y):
            raise AscendLabError("Add gave a wrong result.")
        return "Add agrees with NumPy"

    return add


def _npu() -> str:
    """Having none is no failure, unless the npu backend was asked for."""
    backend = acl.current()
    if not isinstance(backend, NpuBackend):
        try:
            cann = find_cann()
            if cann.emulated:
                return "none: ASCEND_HOME_PATH names the emulated tree"
            return f"{open_backend('npu', None)!r} answers, and is not the one chosen"
        except NoNpuError as error:
            absent = error.step == "find CANN" and "ASCEND_HOME_PATH" not in os.environ
            return (
                "none: CANN is not installed"
                if absent
                else f'none: at the step "{error.step}", {error.reason}'
            )
    tools = ", ".join(backend.cann.tool(name).name for name in ("atc", "msopgen"))
    return (
        f"{backend.cann.root} has {tools}; direct call builds with {find_route(backend.cann, backend.chip)}"
    )


_CHECKS: dict[str, Callable[[], str]] = {
    "Python": lambda: f"{platform.python_version()} on {platform.system()} {platform.machine()}",
    "JupyterLab": lambda: version("jupyterlab"),
    "folders": _folders,
    "backend": lambda: repr(acl.current()).strip("<>"),
    "NPU": _npu,
    "compiler": lambda: find_compiler().version,
    "source lines": _source_lines,
    "direct call": _route("kernel"),
    "aclnn": _route("aclnn"),
    "OM": _route("om"),
    "C++ programs": lambda: f"the emulated CANN tree is {ensure_tree().root}",
}


@click.command("doctor")
def command() -> None:
    """Check that this machine can run the lessons, and say what to do if it cannot.

    It also does the one-time builds, so that the first lesson starts at once.
    """
    failures: dict[str, str] = {}
    for name, check in _CHECKS.items():
        try:
            click.echo(f"ok      {name:14}{check()}")
        except (AscendLabError, OSError) as error:
            earlier = failures.setdefault(str(error), name)
            click.echo(f"FAILED  {name:14}{error if earlier == name else f'see {earlier}'}")
    sys.exit(bool(failures))

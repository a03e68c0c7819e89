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
from ascendlab.cann.builds import find_route
from ascendlab.cann.toolkit import UNASKED_VARIABLE, NoNpuError, find_cann
from ascendlab.compiler.machine import find_compiler
from ascendlab.compiler.native import build_everything
from ascendlab.errors import AscendLabError
from ascendlab.files import cache_dir, state_dir
from ascendlab.language import listed, padded, tr, translatable
from ascendlab.stand_in.libpython import require_libpython
from ascendlab.stand_in.tree import ensure_tree
from ascendlab.system.emulated_paths import machines_own


def _python() -> str:
    system = f"{platform.system()} {platform.machine()}"
    return tr("{version} on {system}", version=platform.python_version(), system=system)


def _folders() -> str:
    for folder in (state_dir(), cache_dir()):
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    return tr("{folder}, with the cache in {cache}", folder=state_dir(), cache=cache_dir())


def _source_lines() -> str:
    if tool := find_compiler().addr2line:
        return tool
    raise AscendLabError(tr("addr2line is missing, so a crash cannot name its line. Install binutils."))


def _route(via: Literal["kernel", "aclnn", "om"]) -> Callable[[], str]:
    def add() -> str:
        x, y = np.random.default_rng(0).standard_normal((2, 1000)).astype(np.float32)
        if not np.allclose(ops.add(x, y, via=via), x + y):
            raise AscendLabError(tr("Add gave a wrong result."))
        return tr("Add agrees with NumPy")

    return add


def _direct_call() -> str:
    if not isinstance(acl.current(), NpuBackend):
        build_everything(acl.current().chip)
    return _route("kernel")()


def _programs() -> str:
    root = ensure_tree().root
    require_libpython()
    return tr("the emulated CANN tree is {root}", root=root)


def _build_tools() -> str:
    """Only lesson 37 and the vendor's projects need them, so a lack is no failure."""
    if missing := [name for name in ("cmake", "make", "gdb") if not machines_own(name)]:
        return tr("install {tools} for lesson 37 and the vendor's projects", tools=listed(missing, "and"))
    return "cmake, make, gdb"


def _npu() -> str:
    """Having none is no failure, unless the npu backend was asked for."""
    backend = acl.current()
    if not isinstance(backend, NpuBackend):
        try:
            cann = find_cann()
            if cann.emulated:
                return tr("none: ASCEND_HOME_PATH names the emulated tree")
            return tr("{backend!r} answers, and is not the one chosen", backend=open_backend("npu", None))
        except NoNpuError as error:
            unset = (None, os.environ.get(UNASKED_VARIABLE))
            absent = error.step == "find CANN" and os.environ.get("ASCEND_HOME_PATH") in unset
            return (
                tr("none: CANN is not installed")
                if absent
                else tr('none: at the step "{step}", {reason}', step=tr(error.step), reason=error.reason)
            )
    tools = listed((backend.cann.tool(name).name for name in ("atc", "msopgen")), "")
    return tr(
        "{root} has {tools}; direct call builds with {route}",
        root=backend.cann.root,
        tools=tools,
        route=find_route(backend.cann, backend.chip),
    )


_CHECKS: dict[str, Callable[[], str]] = {
    "Python": _python,
    "JupyterLab": lambda: version("jupyterlab"),
    translatable("folders"): _folders,
    translatable("backend"): lambda: repr(acl.current()).strip("<>"),
    "NPU": _npu,
    translatable("compiler"): lambda: find_compiler().version,
    translatable("source lines"): _source_lines,
    translatable("direct call"): _direct_call,
    "aclnn": _route("aclnn"),
    "OM": _route("om"),
    translatable("C++ programs"): _programs,
    translatable("build tools"): _build_tools,
}


@click.command("doctor")
def command() -> None:
    """Check that this machine can run the lessons, and say what to do if it cannot.

    It also does the one-time builds, so that the first lesson starts at once.
    """
    failures: dict[str, str] = {}
    for english, check in _CHECKS.items():
        name = tr(english)
        try:
            result, detail = tr("ok"), check()
        except (AscendLabError, OSError) as error:
            earlier = failures.setdefault(str(error), name)
            result, detail = tr("FAILED"), str(error) if earlier == name else tr("see {check}", check=earlier)
        click.echo(f"{padded(result, 8)}{padded(name, 14)}{detail}")
    sys.exit(bool(failures))

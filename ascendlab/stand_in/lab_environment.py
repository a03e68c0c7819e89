"""The environment of the workbook's server, and so of its notebooks and terminals."""

import os
import sys

from ascendlab.cann.toolkit import UNASKED_VARIABLE, NoNpuError, find_cann
from ascendlab.compiler.machine import ToolchainError
from ascendlab.errors import MachineError
from ascendlab.stand_in.tree import ensure_tree


def _has_no_toolkit() -> bool:
    try:
        find_cann()
    except NoNpuError as error:
        return error.step == "find CANN" and not os.environ.get("ASCEND_HOME_PATH")
    return False


def _with_emulated_tree() -> dict[str, str]:
    try:
        tree = ensure_tree()
    except ToolchainError:  # The first lesson that needs a compiler says how to get one.
        tree = ensure_tree(libraries=False)
    own = {name: os.environ[name] for name in ("ASCEND_OPP_PATH",) if os.environ.get(name)}
    return (
        tree.environment() | own | {"install_path": str(tree.install_path), UNASKED_VARIABLE: str(tree.root)}
    )


def lab_environment() -> dict[str, str]:
    """On a machine with no CANN, the vendor's commands work as they do after `ascendlab env`."""
    try:
        return _with_emulated_tree() if _has_no_toolkit() else dict(os.environ)
    except MachineError as error:
        print(error, file=sys.stderr)
        return dict(os.environ)

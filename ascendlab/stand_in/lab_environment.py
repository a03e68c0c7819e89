"""The environment of the workbook's server, and so of its notebooks and terminals."""

import os
import sys

from ascendlab.cann.toolkit import UNASKED_VARIABLE, NoNpuError, find_cann
from ascendlab.compiler.machine import ToolchainError
from ascendlab.errors import MachineError
from ascendlab.stand_in.site_packages import SITE_PACKAGES
from ascendlab.stand_in.tree import ensure_tree, tree_location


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


def set_env() -> None:
    """Do for this Python what `eval "$(ascendlab env)"` does for a shell, unless the machine has CANN.

    `import acl` and `import torch_npu` then work, and so do the vendor's commands in a `!` line.
    """
    if _has_no_toolkit():
        os.environ.update(_with_emulated_tree())
        sys.path.insert(0, str(tree_location().root / SITE_PACKAGES))


def lab_environment() -> dict[str, str]:
    """On a machine with no CANN, the vendor's commands work as they do after `ascendlab env`."""
    try:
        return _with_emulated_tree() if _has_no_toolkit() else dict(os.environ)
    except MachineError as error:
        print(error, file=sys.stderr)
        return dict(os.environ)

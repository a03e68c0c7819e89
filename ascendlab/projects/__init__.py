"""Operator projects: generate one, build and install its package, and call it on NumPy arrays.

add = projects.load("AddCustom")    # build a project's folder, and call it without installing
z = add(x, y)
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ascendlab.emulator.custom_ops.failures import OperatorError
    from ascendlab.projects.api import activate, build, generate, install, load, operator, uninstall
    from ascendlab.projects.calling import CustomOperator
    from ascendlab.projects.operands import TensorSpec

__all__ = [
    "CustomOperator",
    "OperatorError",
    "TensorSpec",
    "activate",
    "build",
    "generate",
    "install",
    "load",
    "operator",
    "uninstall",
]

_CLASSES = {
    "CustomOperator": "projects.calling",
    "OperatorError": "emulator.custom_ops.failures",
    "TensorSpec": "projects.operands",
}


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that atc, msopgen and an installer start quickly.
    if name in __all__:
        return getattr(importlib.import_module(f"ascendlab.{_CLASSES.get(name, 'projects.api')}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__

"""Real Ascend C and AscendCL on a laptop, with mistakes explained at the learner's line."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ascendlab import acl, ops
    from ascendlab.acl.switch import use

__all__ = ["acl", "ops", "use"]

# Loaded on first use, so that a command or an embedded emulator pays only for what it needs.
_MODULES = ("acl", "ops")
_NAMES = {"use": "acl.switch"}


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return importlib.import_module(f"{__name__}.{name}")
    if name in _NAMES:
        return getattr(importlib.import_module(f"{__name__}.{_NAMES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__

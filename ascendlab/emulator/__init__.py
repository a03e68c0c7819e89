"""The emulated device and its runtime, behind AscendCL's own C prototypes."""

import importlib
from typing import Any


def __getattr__(name: str) -> Any:
    """`Emulator`, which programs may import from here. It is loaded late, because its modules import this one."""
    if name == "Emulator":
        return importlib.import_module(f"{__name__}.core").Emulator
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

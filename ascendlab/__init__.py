"""Real Ascend C and AscendCL on a laptop, with mistakes explained at the learner's line."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ascendlab import acl, course, kernels, ops, projects, trace, viz, workbook
    from ascendlab.acl.switch import use
    from ascendlab.comparing import compare
    from ascendlab.stand_in.lab_environment import set_env
    from ascendlab.verifying.api import verify

__all__ = [
    "acl",
    "compare",
    "course",
    "kernels",
    "ops",
    "projects",
    "set_env",
    "trace",
    "use",
    "verify",
    "viz",
    "workbook",
]

# Loaded on first use, so that a command or an embedded emulator pays only for what it needs.
_MODULES = ("acl", "course", "kernels", "ops", "projects", "trace", "viz", "workbook")
_NAMES = {
    "compare": "comparing",
    "set_env": "stand_in.lab_environment",
    "use": "acl.switch",
    "verify": "verifying.api",
}


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return importlib.import_module(f"{__name__}.{name}")
    if name in _NAMES:
        return getattr(importlib.import_module(f"{__name__}.{_NAMES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def load_ipython_extension(shell: Any) -> None:
    """`%load_ext ascendlab` adds the cell magics, where the kernel has not loaded them by itself."""
    shell.extension_manager.load_extension(f"{__name__}.notebook.kernel_extension")
    if importlib.import_module(f"{__name__}.language").current() == "zh":
        importlib.import_module(f"{__name__}.viz.lettering").lend_to_matplotlib()


def __dir__() -> list[str]:
    return __all__

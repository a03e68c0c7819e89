"""AscendCL from Python: the C calls and constants under their C names, and handles that free themselves.

    pointer = ctypes.c_void_p()
    status = acl.aclrtMalloc(ctypes.byref(pointer), 1024, acl.ACL_MEM_MALLOC_HUGE_FIRST)

A call takes the arguments of its C prototype, returns what C returns, and goes to the current backend.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any

from ascendlab.acl.backend import AclError, Backend
from ascendlab.acl.handles import DeviceArray, Scalar, Stream, Tensor
from ascendlab.acl.operators import aclnn_function, can_be_replaced, load_models, run_aclnn, run_model
from ascendlab.acl.switch import current, new_emulator, stand_in_npu
from ascendlab.cann.toolkit import NoNpuError
from ascendlab.findings import Finding
from ascendlab.language import tr
from ascendlab.spec import abi

__all__ = [
    "AclError",
    "Backend",
    "DeviceArray",
    "NoNpuError",
    "Scalar",
    "Stream",
    "Tensor",
    "capture_findings",
    "check",
    "current",
    "load_models",
    "new_emulator",
    "run_aclnn",
    "run_model",
    "stand_in_npu",
    "synchronize",
]

_FUNCTIONS = {
    name: function for name, function in abi.FUNCTIONS.items() if function.header != abi.EMULATOR_HEADER
}


def check(status: int) -> None:
    """Raise `AclError`, with the reason, unless `status` is `ACL_SUCCESS`."""
    current().check(status)


def synchronize() -> None:
    """Wait for the default stream, and raise `AclError` if its work failed."""
    current().synchronize()


def capture_findings(*, show: bool = False) -> AbstractContextManager[list[Finding]]:
    """`with capture_findings() as found:` lists the current backend's findings, in place of showing them."""
    return current().findings.capture(show=show)


def _on_current_backend(name: str) -> Callable[..., Any]:
    replaceable = can_be_replaced(name)

    def call(*arguments: Any) -> Any:
        return (aclnn_function(name, current()) if replaceable else getattr(current().c, name))(*arguments)

    call.__name__ = call.__qualname__ = name
    call.__doc__ = _FUNCTIONS[name].prototype
    return call


def __getattr__(name: str) -> Any:
    if name in abi.CONSTANTS:
        return abi.CONSTANTS[name]
    if name in _FUNCTIONS:
        return globals().setdefault(name, _on_current_backend(name))
    if name.startswith("aclnn"):
        from ascendlab.acl.custom import installed_function  # Only a custom operator needs the package code.

        return installed_function(name)
    if name.startswith(("acl", "ACL")):
        raise AttributeError(
            tr(
                "`{name}` is not emulated: ascendlab has no AscendCL function or constant of this name",
                name=name,
            )
        )
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, *_FUNCTIONS, *abi.CONSTANTS]

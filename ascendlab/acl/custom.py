"""The generated aclnn functions of installed operators, as Python callables."""

import ctypes
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ascendlab.acl.arguments import converter
from ascendlab.acl.backend import Backend
from ascendlab.acl.npu import NpuBackend
from ascendlab.acl.npu_custom import package_function
from ascendlab.acl.switch import current
from ascendlab.emulator.builtin_ops import OPERATORS
from ascendlab.emulator.custom_ops import registry
from ascendlab.emulator.custom_ops.definition import Operator
from ascendlab.emulator.custom_ops.failures import OperatorError
from ascendlab.emulator.custom_ops.interface import Argument, arguments, signature
from ascendlab.errors import ArgumentError, AscendLabError
from ascendlab.language import listed, tr
from ascendlab.spec import abi

_FIRST_PHASE = "GetWorkspaceSize"


class MissingOperatorError(OperatorError, ArgumentError, AttributeError):
    """No built-in or installed operator has this name."""


def require_emulator(backend: Backend) -> None:
    if backend.emulator is None:
        raise AscendLabError(
            tr(
                'ascendlab\'s operator packages run only on the emulator: use `with ascendlab.use("cpu"):`. '
                "For an NPU, call the project with `projects.load`, which builds it with CANN."
            )
        )


def _address(argument: Argument, value: Any, kept: list[object]) -> Any:
    try:
        converted = converter(abi.Parameter(argument.c_type.replace(" *", "*"), argument.name))(value)
        if abi.pointee(argument.c_type) is None:
            converted = ctypes.pointer(abi.ctype(argument.c_type)(converted))
        kept.append(converted)
        return ctypes.cast(converted, ctypes.c_void_p).value
    except ArgumentError:
        raise
    except (TypeError, ValueError, ctypes.ArgumentError) as error:
        raise ArgumentError(
            tr(
                "`{declaration}` cannot take this {type}: {error}.",
                declaration=argument.declaration,
                type=type(value).__name__,
                error=error,
            )
        ) from None


def first_phase(backend: Backend, operator: Operator, folder: Path | None, *values: Any) -> int:
    """aclnnXxxGetWorkspaceSize, of the package in `folder` or else of the first on the search path."""
    require_emulator(backend)
    declared = arguments(operator)
    if len(values) != len(declared) + 2:
        names = ", ".join([*(argument.declaration for argument in declared), "workspaceSize", "executor"])
        raise ArgumentError(
            tr(
                "{function} takes ({parameters}), not {count} arguments.",
                function=f"aclnn{operator.name}{_FIRST_PHASE}",
                parameters=names,
                count=len(values),
            )
        )
    kept: list[object] = []
    addresses = [_address(argument, value, kept) for argument, value in zip(declared, values, strict=False)]
    status: int = backend.c.ascendlabPlanCustomOperator(
        None, operator.name, signature(operator), folder, addresses, *values[-2:]
    )
    return status


def second_phase(backend: Backend, name: str, *values: Any) -> int:
    require_emulator(backend)
    if len(values) != 4:
        raise ArgumentError(tr("aclnn{name} takes (workspace, workspaceSize, executor, stream).", name=name))
    status: int = backend.c.ascendlabRunCustomOperator(None, name, *values)
    return status


def installed_function(function: str, backend: Backend | None = None) -> Callable[..., int]:
    """One phase of an installed operator, by its C name. The package is looked up again at each call."""
    if isinstance(chosen := backend or current(), NpuBackend):
        return package_function(chosen, function)
    name = function.removeprefix("aclnn").removesuffix(_FIRST_PHASE)

    def find() -> Operator:
        search = registry.search()
        if found := search.find(name):
            return found[1]
        error = MissingOperatorError([search.not_found(name)])
        known = listed(sorted(OPERATORS), "")
        missing = tr(
            "`aclnn{name}` is not emulated, and not installed. The built-in operators are {known}.",
            name=name,
            known=known,
        )
        error.args = (f"{missing}\n{error}",)
        raise error

    def call(*values: Any) -> int:
        if function.endswith(_FIRST_PHASE):
            return first_phase(backend or current(), find(), None, *values)
        return second_phase(backend or current(), name, *values)

    find()
    call.__name__ = call.__qualname__ = function
    return call

"""Finds the Python function behind each C prototype, and makes a C function of it.

An entry point is a function with the C name. It takes the emulator and then the C arguments, with pointers
as integers. Returning None means success; raising `Refusal` fails the call and explains why.
"""

import ctypes
import threading
from collections.abc import Callable
from importlib import import_module
from typing import Any

from ascendlab.emulator.runtime.core import Emulator
from ascendlab.emulator.runtime.log_entry import LogEntry
from ascendlab.emulator.runtime.refusal import INTERNAL_ERROR, Refusal
from ascendlab.emulator.runtime.sites import Site, python_site
from ascendlab.errors import AscendLabError, MachineError
from ascendlab.language import tr
from ascendlab.spec import abi

# Searched in this order, and each is imported only if the ones before it lack the name.
MODULES = (
    "device_calls",
    "memory_calls",
    "stream_calls",
    "tensor_calls",
    "executors",
    "aclnn_calls",
    "program_calls",
    "kernel_launch",
    "descriptor_calls",
    "model_calls",
    "custom_calls",
    "profiler_calls",
    "callback_calls",
    "capture_calls",
    "compile_calls",
)
_ON_FAILURE = {"aclDataType": -1, "aclFormat": -1, "int64_t": -1, "void": None}


def implementation(name: str) -> Callable[..., Any]:
    for module in MODULES:
        found: Callable[..., Any] | None = getattr(import_module(f"{__package__}.{module}"), name, None)
        if found:
            return found
    raise LookupError(f"{name} is in the table of prototypes, and in none of {MODULES}")


def _escape(emulator: Emulator, error: BaseException) -> None:
    if emulator.embedded:
        emulator.report(
            "crash", "error", tr("the emulator could not finish this call: {error!r}", error=error)
        )
    else:
        if isinstance(error, Exception) and not isinstance(error, AscendLabError):
            cause, error = (
                error,
                MachineError(tr("the emulator could not finish this call: {error!r}", error=error)),
            )
            error.__cause__ = cause
        emulator.escaped[threading.get_native_id()] = error


def _guarded(emulator: Emulator, function: abi.Function, for_shim: bool) -> Callable[..., Any]:
    name, body = function.name, implementation(function.name)
    gives_status = function.returns in ("aclError", "aclnnStatus", "rtError_t")
    on_failure = _ON_FAILURE.get(function.returns, 0)

    # Such a pointer into hidden device memory would fault inside the emulator.
    host_pointers = [
        (index + for_shim, parameter.name)
        for index, parameter in enumerate(function.parameters)
        if emulator.memory.hidden and abi.pointee(parameter.type) not in (None, "void", *abi.STRUCTS)
    ]

    def call(*arguments: Any) -> Any:
        try:
            emulator.notice_fork()
            site = Site(name, return_addresses=arguments[:1]) if emulator.embedded else python_site(name)
            with emulator.lock:
                outer, emulator.site, emulator.touched = emulator.site, site, (None, None)
                try:
                    for index, parameter in host_pointers:
                        emulator.host_pointer(arguments[index], parameter)
                    result = body(emulator, *arguments[for_shim:])
                    if gives_status:
                        result = result or 0
                    status = result if gives_status else 0
                except Refusal as refusal:
                    emulator.explain(refusal, gives_status=gives_status)
                    status = refusal.status
                    result = status if gives_status else on_failure
                finally:
                    site, emulator.site = emulator.site or site, outer  # The body may know a better one.
                emulator.add_to_log(LogEntry("host", name, status, *emulator.touched, site))
                emulator.answered += 1
                return result
        except BaseException as error:  # ctypes would swallow it and return garbage.
            _escape(emulator, error)
            return INTERNAL_ERROR if gives_status else on_failure

    return call


class EntryPoints:
    """`emulator.part(EntryPoints)` keeps the callbacks alive for as long as C may call them."""

    def __init__(self, emulator: Emulator) -> None:
        self._emulator = emulator
        self._callbacks: dict[tuple[str, bool], Any] = {}

    def address_of(self, function: abi.Function, *, for_shim: bool = False) -> int:
        """A C function pointer for `function`. The shim's takes the caller's return address first."""
        key = (function.name, for_shim)
        if key not in self._callbacks:
            parameters = [abi.ctype(p.type) for p in function.parameters]
            if for_shim:
                parameters.insert(0, ctypes.c_void_p)
            # As integers, null pointers arrive as 0 and not as None.
            prototype = ctypes.CFUNCTYPE(
                abi.ctype(function.returns),
                *(ctypes.c_size_t if p is ctypes.c_void_p else p for p in parameters),
            )
            self._callbacks.setdefault(key, prototype(_guarded(self._emulator, function, for_shim)))
        return ctypes.cast(self._callbacks[key], ctypes.c_void_p).value or 0

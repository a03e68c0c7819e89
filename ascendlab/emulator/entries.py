"""Finds the Python function behind each C prototype.

An entry point is a function with the C name. It takes the emulator and then the C arguments, with pointers
as integers. Returning None means success; raising `Refusal` fails the call and explains why.
"""

from collections.abc import Callable
from importlib import import_module
from typing import Any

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
)


def implementation(name: str) -> Callable[..., Any]:
    for module in MODULES:
        found: Callable[..., Any] | None = getattr(import_module(f"{__package__}.{module}"), name, None)
        if found:
            return found
    raise LookupError(f"{name} is in the table of prototypes, and in none of {MODULES}")

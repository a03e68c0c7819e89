"""Lets a kernel have the name of a C function, such as `div` or `tanh`, as it can on a device."""

import ctypes
import re
from functools import cache

from ascendlab.compiler.kernel_scan import KernelDefinition
from ascendlab.compiler.preprocessed import Preprocessed

# The string after `extern` has been masked by now.
_DECLARATION = re.compile(
    r"(?:\bextern\s*0+\s*)?(?P<words>(?:\b\w+\s+){0,4}?__global__\b[^;{}]{0,200}?\bvoid\s+)(?P<name>\w+)\s*\("
)


@cache
def _is_a_c_function(name: str) -> bool:
    return name.isascii() and hasattr(ctypes.CDLL("libm.so.6"), name)  # This finds libc's too.


def overload_c_functions(source: Preprocessed) -> None:
    """With C++ linkage, in every file that declares it, such a kernel is one more overload of the name."""
    for mark in re.finditer(r"__global__\b", source.code):
        start = max(source.code.rfind(stop, max(0, mark.start() - 200), mark.start()) for stop in ";{}") + 1
        found = _DECLARATION.search(source.code, max(start, mark.start() - 200), mark.end() + 400)
        header = source.code[start : mark.end()]
        if found and _is_a_c_function(found["name"]) and not re.search(r"\b(?:template|static)\b", header):
            source.insert(found.start("words"), 'extern "C++" ')


def address_of(kernel: KernelDefinition) -> str:
    """C++ for a pointer to a kernel that is no template."""
    address = f"&{kernel.scope}{kernel.name}"
    if not _is_a_c_function(kernel.name):
        return address
    return f"static_cast<void (*)({', '.join(type_ for type_, _ in kernel.parameters)})>({address})"

"""Turns code addresses into source lines, with the compiler's own addr2line."""

import os
import re
import subprocess
from functools import lru_cache

from ascendlab.compiler.machine import ToolchainError, find_compiler
from ascendlab.system.debugger import popen

_LOCATION = re.compile(r"(.+):([1-9]\d*)(?: \(discriminator \d+\))?")


@lru_cache(maxsize=1024)
def source_lines(binary: str, offset: int) -> tuple[tuple[str, int], ...]:
    """The (file, line) of an address in `binary`, then of each call that it was inlined into.

    For a return address, pass the byte before it. Empty without debug information or addr2line.
    """
    try:
        tool = find_compiler().addr2line
    except ToolchainError:
        return ()
    if not tool:
        return ()
    with popen(
        [tool, "-i", "-e", binary, hex(offset)], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as process:
        output = process.communicate()[0]
    matches = map(_LOCATION.fullmatch, os.fsdecode(output).splitlines())
    return tuple((match[1], int(match[2])) for match in matches if match)

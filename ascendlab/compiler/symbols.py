"""Which names an object file, an archive or a library defines, and which it leaves to the linker."""

import os
import shutil
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from ascendlab.compiler.machine import Compiler, ToolchainError
from ascendlab.language import tr


@dataclass(frozen=True)
class Symbols:
    """The names are demangled."""

    defined: frozenset[str] = frozenset()
    undefined: frozenset[str] = frozenset()

    def __or__(self, other: "Symbols") -> "Symbols":
        defined = self.defined | other.defined
        return Symbols(defined, (self.undefined | other.undefined) - defined)

    @classmethod
    def parse(cls, listing: str) -> "Symbols":
        defined, undefined = set(), set()
        for line in listing.splitlines():
            if line.startswith(" "):  # It has no address.
                undefined.add(line.lstrip()[2:])
            elif len(fields := line.split(" ", 2)) == 3:
                defined.add(fields[2])
        return cls(frozenset(defined), frozenset(undefined - defined))


@cache
def _nm(compiler: Compiler) -> str:
    if tool := shutil.which(os.fsdecode(compiler.run(["-print-prog-name=nm"]).stdout.strip())):
        return tool
    raise ToolchainError(tr("nm is missing, so kernels cannot be linked. Install binutils."))


def listing(compiler: Compiler, files: Sequence[str | Path]) -> str:
    """For `Symbols.parse`. A file that cannot be read is passed over, since the linker will explain it."""
    command = [_nm(compiler), "--extern-only", "--demangle", "--", *files]
    result = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True)
    return result.stdout.decode(errors="replace")

"""Which names an object file, an archive or a library defines, and which it leaves to the linker."""

import os
import shutil
import subprocess
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

from ascendlab.compiler.machine import Compiler, ToolchainError
from ascendlab.language import tr
from ascendlab.system.debugger import popen


@dataclass(frozen=True)
class Symbols:
    """The names are demangled."""

    defined: frozenset[str]
    undefined: frozenset[str]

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


def listing(compiler: Compiler, file: str | Path, dynamic: bool = False) -> str:
    """For `Symbols.parse`. It is empty for a file that is not object code, which the linker will explain."""
    # With no target, nm first loads every plugin of the linker, which takes ten times as long as its work.
    options = ["--target=default", "--extern-only", "--demangle", *["-D"] * dynamic]
    command = [_nm(compiler), *options, "--", file]
    # A running program may ask, and gdb must stay with that program.
    with popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as nm:
        return nm.communicate()[0].decode(errors="replace")


@lru_cache(maxsize=64)
def _symbols_of(compiler: Compiler, file: str | Path, dynamic: bool, *stamp: int) -> Symbols:
    return Symbols.parse(listing(compiler, file, dynamic))


def symbols_of(compiler: Compiler, file: str | Path, *, dynamic: bool = False) -> Symbols:
    """Remembered while the file stays the same, so that an unchanged cell starts no tool."""
    status = os.stat(file)
    return _symbols_of(compiler, file, dynamic, status.st_ino, status.st_size, status.st_ctime_ns)

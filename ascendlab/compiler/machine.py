"""Finds the C++ compiler and runs it."""

import hashlib
import os
import platform
import re
import shlex
import shutil
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from ascendlab.errors import MachineError
from ascendlab.files import cache_dir
from ascendlab.language import sentences, tr, translatable
from ascendlab.system.processes import run_limited

COMPILE_SECONDS = 300
# With DWARF 5, some releases of addr2line give an included file's lines the name of the including one.
LINE_TABLES = ("-gdwarf-4", "-g1")
# Every aarch64 has the vector and half instructions that we use, and clang 14 refuses this option there.
THIS_CPU = ("-march=native",) if platform.machine() == "x86_64" else ()

_HOW_TO_INSTALL = translatable(
    "Install g++ 11 or later (Debian, Ubuntu and WSL: `sudo apt install g++`; Fedora and openEuler: "
    "`sudo dnf install gcc-c++`; conda: `conda install -c conda-forge cxx-compiler`). "
    "The aclnn and OM routes work from Python without one."
)

# At the end of a line, which a string in a quoted line of source never is.
_NO_ROOM = re.compile(
    rb": '?(No space left on device|Disk quota exceeded|File too large|File size limit exceeded"
    rb"|Read-only file system)(?: signal terminated program \S+|\]|')?$",
    re.MULTILINE,
)
_NO_MEMORY = re.compile(
    rb"^(?:virtual memory exhausted|\S+: out of memory allocating|LLVM ERROR: out of memory"
    rb"|\S+: (?:fatal )?error: (?:Killed signal|unable to execute command: Killed|ld terminated with signal 9))",
    re.MULTILINE,
)


class ToolchainError(MachineError):
    """The compiler is missing, has no room, or cannot build ascendlab's own code."""


@dataclass(frozen=True)
class Compiler:
    command: tuple[str, ...]
    version: str
    macros: tuple[bytes, ...]

    @cached_property
    def identity(self) -> str:
        """Changes with the compiler and with this CPU's instruction set. Part of every cache key."""
        # Not worked out sooner: a program that reports a leak as it exits has already shut OpenSSL down.
        return hashlib.sha256(repr((self.command, self.version, sorted(self.macros))).encode()).hexdigest()

    def run(
        self, arguments: Sequence[str | Path], *, stdin: bytes = b"", cwd: Path | None = None
    ) -> subprocess.CompletedProcess[bytes]:
        return _run([*self.command, *map(str, arguments)], stdin, cwd)

    def check(self, arguments: Sequence[str | Path], *, stdin: bytes = b"", cwd: Path | None = None) -> None:
        """Run it on code of our own, where a failure is the machine's fault and not the learner's."""
        result = self.run(arguments, stdin=stdin, cwd=cwd)
        if result.returncode:
            output = result.stderr.decode(errors="replace")[:3000]
            raise ToolchainError(
                tr(
                    "{version} could not build ascendlab's own code:\n{output}",
                    version=self.version,
                    output=output,
                )
            )

    @cached_property
    def is_clang(self) -> bool:
        return any(macro.startswith(b"#define __clang__ ") for macro in self.macros)

    @cached_property
    def system_folders(self) -> list[str]:
        """Where it looks for the standard headers, in order."""
        report = os.fsdecode(self.run(["-xc++", "-E", "-v", "-"]).stderr)
        folders = report.partition("#include <...> search starts here:\n")[2].partition("End of search list")[
            0
        ]
        return [os.path.normpath(line.strip()) for line in folders.splitlines()]

    @cached_property
    def addr2line(self) -> str | None:
        return shutil.which(os.fsdecode(self.run(["-print-prog-name=addr2line"]).stdout.strip()))


def rpath(folder: Path) -> list[str]:
    """The options that let a binary find the libraries in `folder`. `-Wl,` would split its name at a comma."""
    return ["-Xlinker", "-rpath", "-Xlinker", str(folder)]


def compiler_killed() -> ToolchainError:
    return ToolchainError(
        tr("The compiler was killed, or ran out of memory. Close other notebooks, and try again.")
    )


def compiler_timed_out() -> ToolchainError:
    return ToolchainError(tr("The compiler was stopped after {seconds} s.", seconds=COMPILE_SECONDS))


def _blame_machine(result: subprocess.CompletedProcess[bytes]) -> None:
    """A compiler gives these as errors at a line of the source, which is not at fault."""
    if no_room := _NO_ROOM.search(result.stderr):
        raise ToolchainError(
            tr(
                "The compiler cannot write its files: {reason}. Make room for the cache {cache} and for the "
                "temporary folder {temporary}, or set ASCENDLAB_CACHE and TMPDIR to other folders.",
                reason=no_room[1].decode(),
                cache=cache_dir(),
                temporary=os.environ.get("TMPDIR") or "/tmp",
            )
        )
    if result.returncode < 0 or _NO_MEMORY.search(result.stderr):
        raise compiler_killed()


def _run(command: list[str], stdin: bytes, cwd: Path | None) -> subprocess.CompletedProcess[bytes]:
    # Diagnostics are parsed, so they must be in English with plain quotes.
    env = os.environ | {"LC_ALL": "C"}
    try:
        result = run_limited(command, COMPILE_SECONDS, cwd=cwd, env=env, stdin=stdin)
    except subprocess.TimeoutExpired:
        raise compiler_timed_out() from None
    if result.returncode:
        _blame_machine(result)
    return result


@cache
def _probe(command: tuple[str, ...]) -> Compiler:
    macros = _run([*command, *THIS_CPU, "-xc++", "-dM", "-E", "-"], b"", None)
    if macros.returncode:
        reason = macros.stderr.decode(errors="replace").strip()[:500]
        message = tr("`{command}` does not compile C++: {reason}", command=shlex.join(command), reason=reason)
        raise ToolchainError(f"{message}\n{tr(_HOW_TO_INSTALL)}")
    version = _run([*command, "--version"], b"", None).stdout.decode(errors="replace").partition("\n")[0]
    return Compiler(command, version, tuple(macros.stdout.splitlines()))


def find_compiler() -> Compiler:
    """`$CXX` when it is set, and nothing else; otherwise the first of c++, g++ and clang++."""
    chosen = shlex.split(os.environ.get("CXX", ""))
    # CMake exports a project's compiler as CXX, and our `bisheng` cannot be built on itself.
    if chosen and Path(chosen[0]).name not in ("bisheng", "ccec"):
        if not (path := shutil.which(chosen[0])):
            message = tr("CXX names the compiler `{compiler}`, which is not there.", compiler=chosen[0])
            raise ToolchainError(sentences(message, tr(_HOW_TO_INSTALL)))
        return _probe((path, *chosen[1:]))
    for name in ("c++", "g++", "clang++"):
        if path := shutil.which(name):
            return _probe((path,))
    message = tr("Kernels and C++ programs need a C++ compiler, and none was found.")
    raise ToolchainError(sentences(message, tr(_HOW_TO_INSTALL)))

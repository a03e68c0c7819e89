"""Builds the AI Core library and its runner: once for each compiler, and then from the cache."""

import re
from functools import cache, partial
from pathlib import Path

from ascendlab.compiler.cache import cached, content_key
from ascendlab.compiler.machine import THIS_CPU, Compiler, find_compiler
from ascendlab.language import tr
from ascendlab.system.processes import in_parallel
from ascendlab.system.progress import progress

NATIVE = Path(__file__).parent.parent / "native"
INCLUDE = NATIVE / "include"
_RUNNER = NATIVE / "aicore/runner.cpp"
LIBRARY = "ascendlab_core"

# Contraction would fuse a multiply and an add that the device rounds one by one.
_FLAGS = (
    *("-std=c++17", "-O2", "-ftree-vectorize", *THIS_CPU, "-fPIC", "-fwrapv", "-ffp-contract=off"),
    *("-fno-math-errno", "-fno-trapping-math", "-fno-strict-aliasing", "-fno-semantic-interposition"),
    *("-fno-exceptions", "-fasynchronous-unwind-tables", "-U_FORTIFY_SOURCE"),
)
_STANDARD_HEADERS = (
    "algorithm",
    "cmath",
    "cstring",
    "deque",
    "functional",
    "map",
    "memory",
    "string",
    "vector",
)


@cache
def _contents(file: Path) -> str:
    """A key for one of our files and for all of ours that it includes."""
    text = file.read_text(encoding="utf-8")
    names = re.findall(r'^#include "(.+)"', text, flags=re.MULTILINE)
    included = (file.parent / name if (file.parent / name).exists() else INCLUDE / name for name in names)
    return content_key([text, *map(_contents, included)])


@cache
def _sources() -> list[Path]:
    return sorted({*(NATIVE / "aicore").rglob("*.cpp")} - {_RUNNER})


def _precompiled(compiler: Compiler, folder: Path) -> Path:
    """Parsing the standard headers again for each file would take a third of the build."""
    header = folder / "standard.h"
    header.write_text("".join(f"#include <{name}>\n" for name in _STANDARD_HEADERS))
    compiler.check([*_FLAGS, "-xc++-header", header, "-o", f"{header}.gch"])
    return header


def _object(compiler: Compiler, standard: Path, source: Path) -> Path:
    def build(folder: Path) -> None:
        compiler.check([*_FLAGS, "-include", standard, "-I", INCLUDE, "-c", source, "-o", folder / "part.o"])

    return cached("core-parts", [compiler.identity, *_FLAGS, _contents(source)], build) / "part.o"


def _build(compiler: Compiler, folder: Path) -> None:
    try:
        with progress(tr("Building the emulated AI Core, once for this machine")) as advance:
            advance(0, len(_sources()))
            standard = _precompiled(compiler, folder)
            objects = in_parallel(
                partial(_object, compiler, standard), _sources(), lambda done: advance(done, len(_sources()))
            )
    finally:
        (folder / "standard.h.gch").unlink(missing_ok=True)
    library = f"lib{LIBRARY}.so"
    # Every launch loads this library, and binding its own calls now saves doing it then.
    link = ["-shared", f"-Wl,-soname,{library}", "-Wl,-Bsymbolic-functions"]
    compiler.check([*link, *objects, "-ldl", "-o", library], cwd=folder)
    compiler.check([_RUNNER, library, "-Wl,-rpath,$ORIGIN", "-o", "runner"], cwd=folder)


def core_folder() -> Path:
    """The folder that holds the library and `runner`."""
    compiler = find_compiler()
    key = [compiler.identity, *_FLAGS, *map(_contents, [*_sources(), _RUNNER])]
    return cached("core", key, partial(_build, compiler))

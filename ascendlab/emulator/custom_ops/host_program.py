"""Compiles a package's host code into the program that `host_calls` asks."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path

from ascendlab.compiler.cache import cached, content_key
from ascendlab.compiler.diagnostics import compile_error
from ascendlab.compiler.machine import LINE_TABLES, Compiler, find_compiler
from ascendlab.compiler.native import INCLUDE, NATIVE
from ascendlab.compiler.sources import SourceLines
from ascendlab.compiler.vendor_headers import include_options
from ascendlab.emulator.custom_ops.failures import OperatorError
from ascendlab.emulator.custom_ops.vendor import Sources
from ascendlab.spec.chips import Chip, chip_defines
from ascendlab.system.processes import in_parallel

UNIT_TESTS = NATIVE / "custom_ops/unit_tests"
"""A program that links these sources too runs its unit tests."""
UNIT_TEST_FLAGS = ("-isystem", str(UNIT_TESTS / "include"))

_RUNTIME = NATIVE / "custom_ops/op_host"
# Unoptimised, each statement keeps its line; and the trace finds the `return` that failed.
_FLAGS = ("-std=gnu++17", "-O0", "-fPIE", "-fno-omit-frame-pointer", "-U_FORTIFY_SOURCE", "-w", "-c")
_LEARNERS_FLAGS = (*LINE_TABLES, "-fsanitize-coverage=trace-pc", "-fwrapv", "-Wno-narrowing")
_KERNEL_HEADERS = ("kernel_operator", "tikicpulib", "ascendlab/")


@cache
def _our_code() -> str:
    headers = (
        path
        for path in INCLUDE.rglob("*.h")
        if not str(path.relative_to(INCLUDE)).startswith(_KERNEL_HEADERS)
    )
    return content_key(
        path.read_bytes() for path in sorted([*headers, *_RUNTIME.iterdir(), NATIVE / "json.h"])
    )


def runtime_object(compiler: Compiler, sources: Path = _RUNTIME) -> Path:
    # As one unit it reads the standard headers once, and so builds several times sooner.
    unit = "".join(f'#include "{path.name}"\n' for path in sorted(sources.glob("*.cpp")))
    own = [path.read_bytes() for path in sorted(sources.rglob("*")) if path.is_file()]

    def build(folder: Path) -> None:
        arguments = [*_FLAGS, "-I", str(INCLUDE), "-I", str(sources), "-xc++", "-", "-o", "runtime.o"]
        compiler.check(arguments, stdin=unit.encode(), cwd=folder)

    return cached("op-host-runtime", [compiler.identity, *_FLAGS, _our_code(), *own], build) / "runtime.o"


def _run(compiler: Compiler, folder: Path, arguments: list[str | Path]) -> None:
    if (result := compiler.run(arguments, cwd=folder)).returncode:
        raise OperatorError(compile_error(result.stderr, SourceLines()).findings)


def _build(
    compiler: Compiler, sources: Sources, options: list[str], objects: Sequence[Path], folder: Path
) -> None:
    units = {f"{index}.o": sources.root / unit for index, unit in enumerate(sources.manifest.host_units)}
    commands: list[list[str | Path]] = [[*options, "-xc++", unit, "-o", name] for name, unit in units.items()]
    jobs: list[Callable[[], Path | None]] = [partial(_run, compiler, folder, one) for one in commands]
    jobs.append(partial(runtime_object, compiler))
    *_, runtime = in_parallel(lambda job: job(), jobs)
    _run(compiler, folder, ["-pie", str(runtime), *objects, *units, "-pthread", "-o", "op_host"])
    for name in units:
        (folder / name).unlink()


def host_program(
    sources: Sources, chip: Chip, flags: Sequence[str] = (), objects: Sequence[Path] = ()
) -> Path:
    """It is built again only when the host's own sources change, and not for an edit to a kernel."""
    compiler, manifest = find_compiler(), sources.manifest
    options = [*_FLAGS, *_LEARNERS_FLAGS, *flags, *include_options()]
    options += [f"-I{sources.root / folder}" for folder in manifest.include_dirs]
    options += [f"-D{define}" for define in (*chip_defines(chip), *manifest.host_defines)]
    contents = [f"{name} {manifest.sources.get(name)}" for name in manifest.host_sources]
    key = [compiler.identity, _our_code(), str(sources.root), *options, *manifest.host_units, *contents]
    key += map(str, objects)
    return cached("op-host", key, partial(_build, compiler, sources, options, objects)) / "op_host"

"""Compiles one unit: the front end reads and rewrites it, and the machine's compiler makes the code."""

import json
import pickle
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path

from ascendlab.compiler.cache import cached, content_key, is_built
from ascendlab.compiler.diagnostics import CompileError, compile_error, explained
from ascendlab.compiler.front_end import process
from ascendlab.compiler.front_end.facts import Build, Facts, KernelFacts, Linkage, Refusal
from ascendlab.compiler.front_end.keywords import FOR_CLANG_WITH_THREADS, FOR_COMPILING
from ascendlab.compiler.machine import ToolchainError, find_compiler
from ascendlab.compiler.preprocessed import BYTES, edited
from ascendlab.compiler.refusals import worded
from ascendlab.compiler.sources import SourceLines
from ascendlab.compiler.units import FLAGS, Unit
from ascendlab.files import cache_dir
from ascendlab.findings import Finding
from ascendlab.language import tr
from ascendlab.spec.chips import Chip
from ascendlab.system.processes import both

# The text is preprocessed already, so that no macro but Ascend C's keywords may be defined.
_FLAGS = (*FLAGS, "-w", "-pipe", "-undef", "-nostdinc", *FOR_COMPILING)
_MISREAD = "misread.json"


class NeedsThreads(CompileError):
    """The source is written for `--enable-simt`."""


@dataclass(frozen=True)
class Job:
    unit: Unit
    chip: Chip
    on_device: bool
    """Whether it may hold device code. Other code is compiled quickly, and read only if that fails."""
    cpu_debug: bool
    """The vendor's CPU debug mode is plain C++, which has none of the device's rules."""
    instances: Mapping[str, str] | None = None
    """For a library that Python calls: the template arguments, as C++, of each template kernel that is wanted."""
    linkage: Linkage = Linkage()

    @property
    def flags(self) -> tuple[str, ...]:
        return (*_FLAGS, *self.unit.settings.flags(device=self.on_device))

    @property
    def build(self) -> Build:
        settings = self.unit.settings
        mode = "cpu" if self.cpu_debug else "sim" if settings.for_simulator else "npu"
        built_for, architecture = f"{self.chip.name} {mode}", self.chip.architecture
        return Build(
            settings.debuggable,
            settings.optimised,
            built_for,
            architecture.runs_vector_functions,
            settings.simt,
        )

    @property
    def key(self) -> list[str]:
        settings = (self.build, self.instances, self.linkage, self.flags)
        return [
            _identity(),
            find_compiler().identity,
            self.unit.headers.text,
            self.unit.body.text,
            repr(settings),
        ]


@dataclass(frozen=True)
class Compiled:
    file: Path
    kernels: Sequence[KernelFacts]
    warnings: tuple[Finding, ...]
    read: frozenset[str]
    """The source and every header."""


@cache
def _identity() -> str:
    """Changes with the code that reads and rewrites a source."""
    folder = Path(__file__).parent
    files = [Path(__file__), folder / "preprocessed.py", *sorted(folder.glob("front_end/*.py"))]
    return content_key([version("libclang"), *(file.read_bytes() for file in files)])


def clang_options(unit: Unit) -> list[str]:
    folders = (option for folder in find_compiler().system_folders for option in ("-isystem", folder))
    return [
        f"-std={unit.settings.standard}",
        *folders,
        *(FOR_CLANG_WITH_THREADS if unit.settings.simt else ()),
    ]


def _clang_headers_key(unit: Unit) -> list[str]:
    return [_identity(), str(cache_dir()), *clang_options(unit), unit.headers.text]


def headers_for_clang(unit: Unit) -> Path:
    """The header, beside its precompiled form."""

    def build(folder: Path) -> None:
        text = edited(unit.headers.text, unit.headers.edits_for_clang)
        (folder / "headers.h").write_bytes(text.encode(BYTES))
        misread = process.ask("reading.precompile", str(folder / "headers.h"), clang_options(unit))
        (folder / _MISREAD).write_text(json.dumps(misread))

    return cached("clang-headers", _clang_headers_key(unit), build) / "headers.h"


def _misread(header: Path) -> list[str]:
    """The files in which clang found errors."""
    return list(json.loads(header.with_name(_MISREAD).read_bytes()))


def _check_types_were_read(header: Path) -> None:
    """Errors in our own headers mean that clang lacks basic types, and would lay the arguments out wrongly."""
    if str(header) in _misread(header):
        message = tr(
            "libclang cannot read the standard headers of {compiler}. Set CXX to another compiler.",
            compiler=find_compiler().version,
        )
        raise ToolchainError(message)


def _headers_for_machine(job: Job) -> Path:
    """The header, beside its precompiled form."""
    compiler, text = find_compiler(), job.unit.headers.text

    def build(folder: Path) -> None:
        (folder / "headers.h").write_bytes(text.encode(BYTES))
        result = compiler.run(
            [*job.flags, "-c", "-xc++-header", folder / "headers.h", "-o", folder / "headers.h.gch"]
        )
        if result.returncode:
            raise compile_error(result.stderr, SourceLines())

    return cached("headers", [compiler.identity, str(cache_dir()), *job.flags, text], build) / "headers.h"


def read(job: Job) -> Facts:
    """What the front end finds. Nothing is refused yet, and nothing compiled."""
    return _read(job)[0]


def _read(job: Job) -> tuple[Facts, Path]:
    """With the header that it was read with."""
    try:
        header = headers_for_clang(job.unit)
        request = (
            job.unit.body.parts,
            str(header),
            clang_options(job.unit),
            job.instances,
            job.linkage,
        )
        facts: Facts = process.ask("reading.read", *request, job.build)
    except process.FrontEndCrash:
        message = tr("the source is nested too deeply for the compiler")
        help = tr("split the longest expression, or the deepest template, into several")
        raise CompileError([Finding("compile-error", "error", message, help=help)]) from None
    if _misread(header) or any(not error.spot for error in facts.errors):
        facts.errors = []  # If clang cannot read the machine's headers, its errors say little of the source.
        facts.follows_pointers = True
    if job.cpu_debug:
        facts.refusals = [one for one in facts.refusals if one.code == "simt-option"]
        facts.errors = [error for error in facts.errors if not error.needs_device]
        for error in facts.errors:
            error.binding = False
    return facts, header


def _announcing_accesses(job: Job) -> list[str]:
    """Each load and store then calls native/aicore/raw_access.cpp.

    The address sanitizer would do too, but it leaves out the store of `y[i] += 1`, having checked the load.
    """
    switch = ["-mllvm", "-tsan-instrument-func-entry-exit=0"]
    if find_compiler().is_clang:
        switch += ["-mllvm", "-tsan-instrument-read-before-write", "-mllvm", "-tsan-instrument-atomics=0"]
        switch += ["-mllvm", "-tsan-instrument-memintrinsics=0"]
        switch += ["-mllvm", "-enable-tail-merge=0"]  # Calls that two branches share would have no line.
        switch += [
            "-Xclang",
            "-fno-validate-pch",
        ]  # It was precompiled without the sanitizer, and is the same.
    else:  # With the macro, the precompiled header would not be used.
        switch = ["--param=tsan-instrument-func-entry-exit=0", "-U__SANITIZE_THREAD__"]
    if job.chip.architecture.runs_vector_functions:  # Threads may wait for a volatile word.
        clangs, gccs = ["-mllvm", "-tsan-distinguish-volatile"], ["--param=tsan-distinguish-volatile=1"]
        switch += clangs if find_compiler().is_clang else gccs
    return ["-fsanitize=thread", *switch]


def _refuse(job: Job, facts: Facts) -> None:
    lines = SourceLines([job.unit.source])
    refusals = [one for one in worded(facts.refusals, lines, job.chip) if one.severity == "error"]
    if lacking := [one for one in facts.refusals if one.code == "simt-option"]:
        raise NeedsThreads(worded(lacking[:1], lines, job.chip))
    errors = facts.errors if any(error.binding for error in facts.errors) else []
    if errors or refusals:
        raise CompileError(explained(errors, lines, refusals, job.chip))


def _compile(job: Job, folder: Path) -> None:
    # A precompiled header is some 20 MB, so a program gets one only when it is built a second time.
    precompile = job.on_device and (
        job.instances is not None or is_built("clang-headers", _clang_headers_key(job.unit))
    )
    header, reading = both(
        lambda: _headers_for_machine(job) if precompile else None,
        lambda: _read(job) if job.on_device else None,
    )
    facts, clangs_header = reading or (None, None)
    text = job.unit.body.text
    if facts:
        _refuse(job, facts)
        text = facts.rewritten
    arguments = [
        *job.flags,
        *(_announcing_accesses(job) if facts and (facts.follows_pointers or job.cpu_debug) else []),
        *(["-include", str(header)] if header else []),
        "-c",
        "-xc++",
        "-",
        "-o",
        "part.o",
    ]
    stdin = (text if header else job.unit.headers.text + text).encode(BYTES)
    if (result := find_compiler().run(arguments, stdin=stdin, cwd=folder)).returncode:
        # clang's errors have their exact places, and tell which overloads were tried.
        errors, lines = (facts or read(job)).errors, SourceLines([job.unit.source])
        raise (
            CompileError(explained(errors, lines, chip=job.chip))
            if errors
            else compile_error(result.stderr, lines, job.chip)
        )
    if clangs_header and job.instances is not None:
        _check_types_were_read(clangs_header)
    kept = (facts.kernels, facts.refusals) if facts else ([], [])
    (folder / "facts.pickle").write_bytes(pickle.dumps(kept))


def compile_unit(job: Job) -> Compiled:
    folder = cached("objects", job.key, lambda folder: _compile(job, folder))
    kernels: list[KernelFacts]
    refusals: list[Refusal]
    kernels, refusals = pickle.loads((folder / "facts.pickle").read_bytes())
    warnings = worded([*job.unit.swallowed, *refusals], SourceLines([job.unit.source]), job.chip)
    return Compiled(folder / "part.o", kernels, tuple(warnings), job.unit.files)

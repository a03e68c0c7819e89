"""Compiles one unit: the front end reads and rewrites it, and the machine's compiler makes the code."""

import json
import pickle
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path

from ascendlab.compiler.cache import cached, content_key, is_built
from ascendlab.compiler.diagnostics import CompileError, compile_error, explained
from ascendlab.compiler.front_end import process
from ascendlab.compiler.front_end.facts import Facts, KernelFacts, Linkage, Refusal
from ascendlab.compiler.front_end.keywords import FOR_COMPILING
from ascendlab.compiler.machine import ToolchainError, find_compiler
from ascendlab.compiler.preprocessed import BYTES, Preprocessed, edited
from ascendlab.compiler.refusals import worded
from ascendlab.compiler.sources import SourceLines
from ascendlab.compiler.units import FLAGS, Unit
from ascendlab.files import cache_dir
from ascendlab.findings import Finding
from ascendlab.language import tr
from ascendlab.spec.chips import Chip
from ascendlab.system.processes import in_parallel

# The text is preprocessed already, so that no macro but Ascend C's keywords may be defined.
_FLAGS = (*FLAGS, "-w", "-pipe", "-undef", "-nostdinc", *FOR_COMPILING)
_MISREAD = "misread.json"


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
        return (*_FLAGS, "-O1" if self.on_device else "-O0")

    @property
    def key(self) -> list[str]:
        settings = (self.chip.name, self.cpu_debug, self.instances, self.linkage, self.flags)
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


def _clang_options() -> list[str]:
    return [option for folder in find_compiler().system_folders for option in ("-isystem", folder)]


def _clang_headers_key(headers: Preprocessed) -> list[str]:
    return [_identity(), str(cache_dir()), *_clang_options(), headers.text]


def _headers_for_clang(headers: Preprocessed) -> Path:
    """The header, beside its precompiled form."""

    def build(folder: Path) -> None:
        (folder / "headers.h").write_bytes(edited(headers.text, headers.edits_for_clang).encode(BYTES))
        misread = process.ask("precompile", str(folder / "headers.h"), _clang_options())
        (folder / _MISREAD).write_text(json.dumps(misread))

    return cached("clang-headers", _clang_headers_key(headers), build) / "headers.h"


def _misread(header: Path) -> list[str]:
    """The files in which clang found errors."""
    return list(json.loads(header.with_name(_MISREAD).read_bytes()))


def _check_types_were_read(job: Job) -> None:
    """Errors in our own headers mean that clang lacks basic types, and would lay the arguments out wrongly."""
    if str(header := _headers_for_clang(job.unit.headers)) in _misread(header):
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
    try:
        header = _headers_for_clang(job.unit.headers)
        request = (job.unit.body.parts, str(header), _clang_options(), job.instances, job.linkage)
        facts: Facts = process.ask("read", *request)
    except process.FrontEndCrash:
        message = tr("the source is nested too deeply for the compiler")
        help = tr("split the longest expression, or the deepest template, into several")
        raise CompileError([Finding("compile-error", "error", message, help=help)]) from None
    if _misread(header) or any(not error.spot for error in facts.errors):
        facts.errors = []  # If clang cannot read the machine's headers, its errors say little of the source.
    if job.cpu_debug:
        facts.refusals, facts.errors = [], [error for error in facts.errors if not error.needs_device]
        for error in facts.errors:
            error.binding = False
    return facts


def _refuse(job: Job, facts: Facts) -> None:
    lines = SourceLines([job.unit.source])
    refusals = [one for one in worded(facts.refusals, lines, job.chip) if one.severity == "error"]
    errors = facts.errors if any(error.binding for error in facts.errors) else []
    if errors or refusals:
        raise CompileError(explained(errors, lines, refusals))


def _compile(job: Job, folder: Path) -> None:
    # A precompiled header is some 20 MB, so a program gets one only when it is built a second time.
    precompile = job.on_device and (
        job.instances is not None or is_built("clang-headers", _clang_headers_key(job.unit.headers))
    )
    steps: list[Callable[[], Path | Facts | None]] = [
        lambda: _headers_for_machine(job) if precompile else None,
        lambda: read(job) if job.on_device else None,
    ]
    header, facts = in_parallel(lambda step: step(), steps)
    text = job.unit.body.text
    if isinstance(facts, Facts):
        _refuse(job, facts)
        text = facts.rewritten
    arguments = [
        *job.flags,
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
        errors, lines = (
            (facts if isinstance(facts, Facts) else read(job)).errors,
            SourceLines([job.unit.source]),
        )
        raise CompileError(explained(errors, lines)) if errors else compile_error(result.stderr, lines)
    if job.instances is not None:
        _check_types_were_read(job)
    kept = (facts.kernels, facts.refusals) if isinstance(facts, Facts) else ([], [])
    (folder / "facts.pickle").write_bytes(pickle.dumps(kept))


def compile_unit(job: Job) -> Compiled:
    folder = cached("objects", job.key, lambda folder: _compile(job, folder))
    kernels: list[KernelFacts]
    refusals: list[Refusal]
    kernels, refusals = pickle.loads((folder / "facts.pickle").read_bytes())
    warnings = worded([*job.unit.swallowed, *refusals], SourceLines([job.unit.source]), job.chip)
    return Compiled(folder / "part.o", kernels, tuple(warnings), job.unit.files)

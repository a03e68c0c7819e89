"""Builds a learner's source into a library of kernels, or into a program."""

import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from ascendlab.compiler import native
from ascendlab.compiler.cache import cached
from ascendlab.compiler.core_variants import (
    CORE_MACRO,
    FOR_CUBE,
    FOR_VECTOR,
    asks_for_its_core,
    for_both_cores,
)
from ascendlab.compiler.diagnostics import CompileError, compile_error, explained
from ascendlab.compiler.front_end.facts import KernelFacts, Linkage
from ascendlab.compiler.launch_headers import draft_headers, launch_headers
from ascendlab.compiler.machine import find_compiler
from ascendlab.compiler.objects import Compiled, Job, NeedsThreads, compile_unit, read
from ascendlab.compiler.refusals import worded
from ascendlab.compiler.settings import ENABLE_SIMT, WITHOUT_SIMT
from ascendlab.compiler.sources import Source, SourceLines
from ascendlab.compiler.units import preprocess
from ascendlab.files import working_folder, write_atomically
from ascendlab.findings import Finding
from ascendlab.language import tr
from ascendlab.spec.chips import Chip
from ascendlab.system.processes import in_parallel

FOR_AI_CPU = "-DASCENDLAB_AI_CPU"
"""`-x aicpu`. Such a source is plain C++, whatever keywords it has."""
_DEVICE_CODE = re.compile(r"__global__|__aicore__|<<<|GM_ADDR")
_LAUNCHES_BY_NAME = re.compile(r"aclrtlaunch_(\w+)\.h")
_CPU_DEBUG = re.compile(r"(?:-D)?(?:ASCENDC_CPU_DEBUG|__CCE_KT_TEST__)\b")
# The runner has the C++ library loaded already, and linking against it would take four times as long.
_LIBRARY_FLAGS = ("-Wl,-z,lazy", "-nodefaultlibs", "-lc", "-lgcc")


@dataclass(frozen=True)
class KernelLibrary:
    path: Path
    source: Source
    kernels: Mapping[str, KernelFacts]
    warnings: tuple[Finding, ...]


class Program(NamedTuple):
    path: Path
    warnings: tuple[Finding, ...]


def options_for(include_dirs: Sequence[str | Path], defines: Sequence[str]) -> list[str]:
    return [
        *(f"-I{os.path.abspath(folder)}" for folder in include_dirs),
        *(f"-D{define}" for define in defines),
    ]


def has_device_code(source: Source) -> bool:
    return source.name.lower().endswith(".asc") or bool(_DEVICE_CODE.search(source.text))


def job_for(source: Source, chip: Chip, options: Sequence[str], *, device: bool) -> Job:
    """`device` says that it is Ascend C. Any other source is, if a header that it includes shows so."""
    if FOR_AI_CPU in options or source.name.lower().endswith(".aicpu"):
        return Job(preprocess(source, chip, options, device=False), chip, on_device=False, cpu_debug=False)
    unit = preprocess(source, chip, options, device=device)
    names = {os.path.basename(file) for file in unit.files}
    if not device and ("prelude.h" in names or _DEVICE_CODE.search(unit.body.own_code)):
        return job_for(source, chip, options, device=True)
    if device and chip.split_cores and not any(map(CORE_MACRO.search, options)) and asks_for_its_core(unit):
        readings = (preprocess(source, chip, [*options, *one], device=True) for one in (FOR_VECTOR, FOR_CUBE))
        unit = for_both_cores(*readings)
    return Job(unit, chip, device, "tikicpulib.h" in names or any(map(_CPU_DEBUG.match, options)))


def _for_the_npu(source: Source, chip: Chip, options: Sequence[str]) -> list[Finding]:
    """What would be refused without the CPU debug macros, as warnings."""
    others = [option for option in options if not _CPU_DEBUG.match(option)]
    if others == list(options) or not has_device_code(source):
        return []
    with suppress(CompileError):
        facts, lines = read(job_for(source, chip, others, device=True)), SourceLines([source])
        refusals = [one for one in worded(facts.refusals, lines, chip) if one.severity == "error"]
        found = explained([error for error in facts.errors if error.needs_device], lines, refusals, chip)
        context = tr("CPU debug mode allows this, and a build for the NPU does not")
        return [replace(one, severity="warning", context=context) for one in found]
    return []


def _cannot_unite(cause: Finding) -> Finding:
    return Finding(
        "not-emulated",
        "error",
        tr(
            "outside a function, one name cannot mean one thing for the cube core and another for the vector core"
        ),
        cause.place,
        notes=(cause.message,),
        help=tr("give each its own name, or choose inside a function with `if ASCEND_IS_AIC`"),
    )


def _compile(
    source: Source,
    chip: Chip,
    options: Sequence[str],
    *,
    device: bool,
    instances: Mapping[str, str] | None = None,
    linkage: Linkage,
) -> tuple[Compiled, Job]:
    def job(*more: str) -> Job:
        plain = job_for(source, chip, [*options, *more], device=device)
        whole = linkage.whole_program and not plain.cpu_debug
        return replace(plain, instances=instances, linkage=linkage._replace(whole_program=whole))

    def compile_with(*more: str) -> tuple[Compiled, Job]:
        checking = job(*more)
        try:
            return compile_unit(checking), checking
        except CompileError:
            if checking.cpu_debug or '{"ASSERT",' not in checking.unit.body.text:
                raise
            # For a device ASSERT expands to nothing, so a kernel that builds there may not once it is checked.
            return compile_unit(job(*more, "-DASCENDLAB_EMPTY_ASSERT")), checking

    try:
        compiled, checking = compile_with()
    except NeedsThreads:
        if {WITHOUT_SIMT, ENABLE_SIMT} & set(options):
            raise
        return _compile(
            source, chip, [*options, ENABLE_SIMT], device=device, instances=instances, linkage=linkage
        )
    except CompileError as error:
        if not job().unit.is_united:
            raise
        for macros in (FOR_VECTOR, FOR_CUBE):  # A mistake of the learner's shows in one of these.
            compile_with(*macros)
        raise CompileError([_cannot_unite(error.findings[0])]) from None
    more = _for_the_npu(source, chip, options) if checking.cpu_debug else []
    return replace(compiled, warnings=tuple(dict.fromkeys([*compiled.warnings, *more]))), checking


def link(objects: Sequence[str | Path], arguments: Sequence[str | Path], output: Path) -> None:
    command = [*objects, *arguments, "-pthread", "-o", output]
    if (result := find_compiler().run(command, cwd=working_folder() or Path("/"))).returncode:
        raise compile_error(result.stderr, SourceLines())


def _linked(group: str, name: str, objects: Sequence[Path], arguments: Sequence[str | Path]) -> Path:
    key = [find_compiler().identity, *map(str, [*objects, *arguments])]
    return cached(group, key, lambda folder: link(objects, arguments, folder / name)) / name


def build_library(
    source: Source,
    chip: Chip,
    *,
    include_dirs: Sequence[str | Path] = (),
    defines: Sequence[str] = (),
    options: Sequence[str] = (),
    instances: Mapping[str, str] | None = None,
) -> KernelLibrary:
    """`instances` gives the template arguments, as C++, for each template kernel that is wanted."""
    options, wanted = [*options_for(include_dirs, defines), *options], dict(instances or {})
    compiled, _ = _compile(source, chip, options, device=True, instances=wanted, linkage=Linkage())
    path = _linked(
        "kernels",
        "kernels.so",
        [compiled.file],
        ["-shared", *native.link_args([compiled.file]), *_LIBRARY_FLAGS],
    )
    return KernelLibrary(path, source, {one.name: one for one in compiled.kernels}, compiled.warnings)


def _include_folder(headers: Mapping[str, str]) -> str:
    """The option that finds these generated headers."""

    def write(folder: Path) -> None:
        for name, text in {"README": "Generated headers.\n", **headers}.items():
            write_atomically(folder / name, text)

    return f"-I{cached('launch-headers', headers.values(), write)}"


def _workspace_position(options: Sequence[str]) -> int:
    defined = {option[2:].partition("=")[0] for option in options if option.startswith("-D")}
    return 1 + ("HAVE_TILING" in defined) if "HAVE_WORKSPACE" in defined else 0


def compile_objects(
    sources: Sequence[Source],
    chip: Chip,
    options: Sequence[str],
    *,
    device: bool = False,
    launched_by_name: bool = False,
    whole_program: bool = False,
) -> tuple[list[Compiled], bool]:
    """Each source compiled, and whether any needs the AI Core library. `device` is `-x asc`."""
    # These include headers that only compiling the others can give.
    launchers = [source for source in sources if _LAUNCHES_BY_NAME.search(source.text)]
    others = [source for source in sources if source not in launchers]
    linkage = Linkage(launched_by_name or bool(launchers), _workspace_position(options), whole_program)
    results: dict[Source, tuple[Compiled, Job]] = {}

    def compile_all(some: Sequence[Source], *more: str) -> None:
        def compile_one(source: Source) -> tuple[Compiled, Job]:
            is_device = device or has_device_code(source)
            return _compile(source, chip, [*options, *more], device=is_device, linkage=linkage)

        results.update(zip(some, in_parallel(compile_one, some), strict=True))

    compile_all(others)
    if launchers:
        names = sorted({name for one in launchers for name in _LAUNCHES_BY_NAME.findall(one.text)})
        headers = launch_headers(kernel for one, _ in results.values() for kernel in one.kernels)
        if any(f"aclrtlaunch_{name}.h" not in headers for name in names):
            drafts = _include_folder(draft_headers(names))
            compile_all([one for one in launchers if "__global__" in one.text], drafts)
            headers = launch_headers(kernel for one, _ in results.values() for kernel in one.kernels)
        compile_all(launchers, _include_folder(headers))
    return [results[source][0] for source in sources], any(job.on_device for _, job in results.values())


def warnings_of(compiled: Sequence[Compiled]) -> tuple[Finding, ...]:
    """A header that several sources include warns once."""
    return tuple(dict.fromkeys(warning for one in compiled for warning in one.warnings))


def build_program(
    sources: Sequence[Path | Source],
    chip: Chip,
    *,
    include_dirs: Sequence[str | Path] = (),
    defines: Sequence[str] = (),
    link_args: Sequence[str | Path] = (),
    options: Sequence[str] = (),
) -> Program:
    """The executable is in the cache."""
    files = [source if isinstance(source, Source) else Source.from_file(source) for source in sources]
    compiled, needs_core = compile_objects(files, chip, [*options_for(include_dirs, defines), *options])
    objects = [one.file for one in compiled]
    arguments = [*(native.link_args(objects) if needs_core else []), *link_args]
    return Program(_linked("programs", "program", objects, arguments), warnings_of(compiled))

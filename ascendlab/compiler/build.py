"""Builds a learner's source into a library of kernels, or into a program.

Each file is preprocessed, rewritten and then compiled. The preprocessed text is the cache's key, so a
change to any header that it includes is seen.
"""

import json
import os
import re
import subprocess
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from ascendlab.compiler import native
from ascendlab.compiler.cache import cached
from ascendlab.compiler.diagnostics import compile_error
from ascendlab.compiler.kernel_scan import find_kernels
from ascendlab.compiler.linkage import address_of
from ascendlab.compiler.machine import LINE_TABLES, find_compiler
from ascendlab.compiler.memo import remembered
from ascendlab.compiler.preprocessed import Preprocessed
from ascendlab.compiler.reflection import Reflection
from ascendlab.compiler.rewrite import rewrite
from ascendlab.compiler.sources import Source, SourceLines
from ascendlab.files import working_folder, write_atomically
from ascendlab.language import tr
from ascendlab.spec.chips import Chip
from ascendlab.system.processes import in_parallel

# A null dereference and an endless loop must happen as written, and every call must keep its line.
_FLAGS = (
    *("-std=gnu++17", *LINE_TABLES, "-fPIC", "-w", "-Wno-narrowing", "-fno-strict-aliasing", "-fwrapv"),
    *("-ffp-contract=off", "-fno-optimize-sibling-calls", "-fno-delete-null-pointer-checks"),
    *("-fno-finite-loops", "-U_FORTIFY_SOURCE"),
)
_DEVICE_CODE = re.compile(r"__global__|__aicore__|<<<|GM_ADDR")
_DESCRIBE_SECONDS = 10


@dataclass(frozen=True)
class KernelEntry:
    """One kernel in a library."""

    name: str
    symbol: str
    """Empty for a template that was given no arguments, and for an overloaded name."""
    parameters: Sequence[Sequence[str]]
    """The type, as written, and the name of each."""
    layout: Sequence[Mapping[str, object]]
    """The rows that `ascendlab/reflect.h` prints."""
    namespaces: Sequence[str] = ()
    template_parameters: Sequence[str] = ()


@dataclass(frozen=True)
class KernelLibrary:
    path: Path
    source: Source
    kernels: Mapping[str, KernelEntry]


def chip_defines(chip: Chip) -> list[str]:
    sizes = ("ub", "l1", "l0a", "l0b", "l0c", "l2", "memory")
    return [
        f'ASCENDLAB_SOC_NAME="{chip.name}"',
        *(
            f"ASCENDLAB_{name.upper()}={getattr(chip, name)}"
            for name in ("arch", "cube_cores", "vector_cores")
        ),
        *(f"ASCENDLAB_{name.upper()}_BYTES={getattr(chip, f'{name}_bytes')}" for name in sizes),
    ]


def _run(
    arguments: Sequence[str | Path], source: Source | None, stdin: str = "", cwd: Path = Path("/")
) -> str:
    result = find_compiler().run(arguments, stdin=os.fsencode(stdin), cwd=cwd)
    if result.returncode:
        raise compile_error(result.stderr, SourceLines([source] if source else []), stdin)
    return os.fsdecode(result.stdout)


def _preprocess(source: Source, chip: Chip, options: Sequence[str | Path], *, device: bool) -> str:
    arguments = ["-E", *_FLAGS, "-O1" if device else "-O0", *options, "-isystem", native.INCLUDE]
    arguments += [f"-D{define}" for define in chip_defines(chip)]
    if device:
        arguments += ["-include", "ascendlab/prelude.h"]
    text = "" if source.is_file else f"#line 1 {json.dumps(source.name, ensure_ascii=False)}\n{source.text}\n"
    arguments += ["-xc++", source.name] if source.is_file else ["-iquote", source.folder, "-xc++", "-"]
    return remembered((find_compiler().command, source, *arguments), partial(_run, arguments, source, text))


def _options(include_dirs: Sequence[str | Path], defines: Sequence[str]) -> list[str]:
    return [
        *(f"-I{os.path.abspath(folder)}" for folder in include_dirs),
        *(f"-D{define}" for define in defines),
    ]


def _layouts(library: Path, symbols: Sequence[str]) -> dict[str, list[object]]:
    """Asks a process of its own, because loading the library runs the learner's static constructors."""
    try:
        command = [str(native.core_folder() / "runner"), str(library), *symbols]
        result = subprocess.run(
            command, capture_output=True, timeout=_DESCRIBE_SECONDS, stdin=subprocess.DEVNULL
        )
    except subprocess.TimeoutExpired:
        reason = tr("the constructor of a global object never returns")
        raise compile_error(reason.encode(), SourceLines()) from None
    if result.returncode:
        reason = tr("the constructor of a global object crashes")
        raise compile_error(result.stderr or reason.encode(), SourceLines())
    sections = (part.splitlines() for part in result.stdout.decode(errors="replace").split("\n@")[1:])
    return {symbol: [json.loads(row) for row in rows if row] for symbol, *rows in sections}


def build_library(
    source: Source,
    chip: Chip,
    *,
    include_dirs: Sequence[str | Path] = (),
    defines: Sequence[str] = (),
    instances: Mapping[str, str] | None = None,
) -> KernelLibrary:
    """`instances` gives the template arguments, as C++, for each template kernel that is wanted."""
    wanted = dict(instances or {})
    options = [*_options(include_dirs, defines), "-include", "ascendlab/reflect.h"]
    text = _preprocess(source, chip, options, device=True)

    def build(folder: Path) -> None:
        code = Preprocessed(text)
        kernels = list(find_kernels(code))
        rewrite(code, kernels)
        reflection, uses, entries = Reflection(code), Counter(kernel.name for kernel in kernels), {}
        for index, kernel in enumerate(kernels):
            callable_ = uses[kernel.name] == 1 and kernel.is_template == (kernel.name in wanted)
            symbol = f"ascendlab_entry_{index}" * callable_
            if callable_:
                reflection.add_entry(kernel, symbol, wanted.get(kernel.name))
            entries[kernel.name] = (symbol, kernel)
        _run([*_FLAGS, "-O1", "-c", "-xc++-cpp-output", "-", "-o", "part.o"], source, code.edited(), folder)
        rows = [
            [name, symbol, k.parameters, [], k.namespaces, k.template_parameters]
            for name, (symbol, k) in entries.items()
        ]
        write_atomically(folder / "kernels.json", json.dumps(rows))

    compiled = cached("kernel-objects", [_identity(), text, repr(sorted(wanted.items()))], build)
    link = [str(compiled / "part.o"), *native.link_args([compiled / "part.o"])]

    def link_library(folder: Path) -> None:
        _run(["-shared", *link, "-Wl,-z,lazy", "-o", "kernels.so"], source, cwd=folder)
        rows = json.loads((compiled / "kernels.json").read_bytes())
        symbols = [row[1] for row in rows if row[1]]
        layouts = _layouts(folder / "kernels.so", symbols) if symbols else {}
        for row in rows:
            row[3] = layouts.get(row[1], [])
        write_atomically(folder / "kernels.json", json.dumps(rows))

    folder = cached("kernels", link, link_library)
    rows = json.loads((folder / "kernels.json").read_bytes())
    return KernelLibrary(folder / "kernels.so", source, {row[0]: KernelEntry(*row) for row in rows})


def _identity() -> str:
    """What a build depends on besides its source: the compiler, and the code that rewrites for it."""
    steps = ("build", "kernel_scan", "linkage", "preprocessed", "reflection", "rewrite")
    return find_compiler().identity + "".join(
        Path(__file__).with_name(f"{step}.py").read_text("utf-8") for step in steps
    )


def _launch_headers(sources: Sequence[Source]) -> tuple[list[str], list[str]]:
    """The kernels that `ACLRT_LAUNCH_KERNEL` is used on, and the option that finds their generated headers."""
    names = sorted({name for source in sources for name in re.findall(r"aclrtlaunch_(\w+)\.h", source.text)})

    def write(folder: Path) -> None:
        for name in names:
            header = f'#include "ascendlab/named_launch.h"\nASCENDLAB_DECLARE_LAUNCH({name});\n'
            write_atomically(
                folder / f"aclrtlaunch_{name}.h",
                f"{header}#define aclrtlaunch_{name} ACLRT_LAUNCH_KERNEL({name})\n",
            )

    return names, [
        f"-I{cached('launch-headers', names, write)}",
        "-include",
        "ascendlab/named_launch.h",
    ] if names else []


def has_device_code(source: Source) -> bool:
    return source.name.lower().endswith(".asc") or bool(_DEVICE_CODE.search(source.text))


def _object(
    chip: Chip, options: Sequence[str], launched: Sequence[str], device: bool, source: Source
) -> tuple[Path, bool]:
    """The compiled file, and whether it needs the AI Core library."""
    device = device or has_device_code(source)
    text = _preprocess(source, chip, options, device=device)
    needs_core = "record_kernel" in text

    def build(folder: Path) -> None:
        code = Preprocessed(text)
        kernels = list(find_kernels(code))
        rewrite(code, kernels)
        for kernel in kernels:
            if kernel.name in launched and not kernel.is_template:
                entry = (
                    f"ascendlab_launch_{kernel.name}(const ::ascendlab::LaunchArgument* given, size_t count)"
                )
                call = f"::ascendlab::call_with({address_of(kernel)}, given, count)"
                code.insert(kernel.body[1] + 1, f' extern "C" bool {entry} {{ return {call}; }}')
        command = [*_FLAGS, "-O1" if needs_core else "-O0", "-c", "-xc++-cpp-output", "-", "-o", "part.o"]
        _run(command, source, code.edited(), folder)

    return cached("objects", [_identity(), text, *launched], build) / "part.o", needs_core


def compile_objects(
    sources: Sequence[Source], chip: Chip, options: Sequence[str], *, device: bool = False
) -> tuple[list[Path], bool]:
    """An object file for each source, and whether any needs the AI Core library. `device` is `-x asc`."""
    launched, more = _launch_headers(sources)
    compile_one: Callable[[Source], tuple[Path, bool]] = partial(
        _object, chip, [*options, *more], launched, device
    )
    results = in_parallel(compile_one, sources)
    return [path for path, _ in results], any(needs_core for _, needs_core in results)


def link(objects: Sequence[str | Path], arguments: Sequence[str | Path], output: Path) -> None:
    _run([*objects, *arguments, "-pthread", "-o", output], None, cwd=working_folder() or Path("/"))


def build_program(
    sources: Sequence[Path | Source],
    chip: Chip,
    *,
    include_dirs: Sequence[str | Path] = (),
    defines: Sequence[str] = (),
    link_args: Sequence[str | Path] = (),
) -> Path:
    """The executable, in the cache."""
    files = [source if isinstance(source, Source) else Source.from_file(source) for source in sources]
    objects, needs_core = compile_objects(files, chip, _options(include_dirs, defines))
    arguments = [*(native.link_args(objects) if needs_core else []), *link_args]
    key = [find_compiler().identity, *map(str, [*objects, *arguments])]
    return cached("programs", key, lambda folder: link(objects, arguments, folder / "program")) / "program"

"""`bisheng`, the vendor's compiler command, for the emulated tree."""

import itertools
import os
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import click

from ascendlab.compiler.build import compile_objects, link, warnings_of
from ascendlab.compiler.diagnostics import CompileError
from ascendlab.compiler.machine import rpath
from ascendlab.compiler.native import library_folders, link_args
from ascendlab.compiler.sources import Source
from ascendlab.errors import ArgumentError
from ascendlab.files import OutputKind
from ascendlab.findings import to_text
from ascendlab.language import listed, tr, translatable
from ascendlab.spec.chips import CHIPS, Chip, chosen_chip, find_chip
from ascendlab.stand_in.tree import ensure_tree

# By ELF's type. A program may have a library's type, but it names its loader.
_LOADER = rb".{0,4096}/ld-[\w-]+\.so"
_OUTPUTS = {
    "c": OutputKind(translatable("an object file"), rb"\x7fELF.{12}\x01"),
    "shared": OutputKind(translatable("a shared library"), rb"\x7fELF.{12}\x03(?!%b)" % _LOADER),
    "": OutputKind(translatable("a compiled program"), rb"\x7fELF.{12}(?:\x02|\x03%b)" % _LOADER),
}
_DEEPEST = 40  # Folders, from the root to wherever a library is put.
_SOURCE_SUFFIXES = (".asc", ".cpp", ".cc", ".cxx", ".c", ".cce")
_WITH_VALUE = ("-o", "-x", "-I", "-D", "-U", "-L", "-l", "-isystem", "-include", "-mllvm", "-Xlinker")
# Optimisation, warnings and the device back end are ascendlab's to choose, or have no meaning here.
_IGNORED = (
    "-O",
    "-g",
    "-W",
    "-w",
    "-std=",
    "-f",
    "-m",
    "-pthread",
    "--cce-",
    "--run-mode",
    "--sanitizer",
    "-Xaicore",
)
# The host tiling API lives in headers here, and the rest is part of the emulated runtime.
_BUILT_IN_LIBRARIES = (
    *("tiling_api", "register", "platform", "graph_base", "unified_dlog", "c_sec", "ascendc_runtime"),
    *("profapi", "ascendalog", "mmpa", "error_manager", "ascend_dump"),
)


@dataclass
class _Invocation:
    output: Path | None = None
    chip: Chip | None = None
    language: str = ""
    mode: str = ""
    sources: list[Source] = field(default_factory=list)
    compile_options: list[str] = field(default_factory=list)
    link_inputs: list[str] = field(default_factory=list)


def _options(arguments: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each option with its value, whether that is attached or follows. A file has no option."""
    remaining = iter(arguments)
    for argument in remaining:
        if argument in (*_WITH_VALUE, "--npu-arch", "--npu-soc"):
            if (value := next(remaining, None)) is None:
                raise ArgumentError(tr("{argument} needs a value.", argument=argument))
            yield argument, value
        elif argument.startswith(("--npu-arch=", "--npu-soc=")):
            yield argument.partition("=")[::2]
        elif argument[:2] in _WITH_VALUE:
            yield argument[:2], argument[2:]
        else:
            yield (argument, "") if argument.startswith("-") else ("", argument)


def _chip_of_arch(arch: str) -> Chip:
    chosen = chosen_chip()
    for chip in (chosen, *CHIPS):
        if arch.lower() == f"dav-{chip.arch}":
            return chip
    known = listed(dict.fromkeys(f"dav-{chip.arch}" for chip in CHIPS), "")
    raise ArgumentError(
        tr("--npu-arch={arch} is not emulated. Choose one of {known}.", arch=arch, known=known)
    )


def _parse(arguments: Sequence[str]) -> _Invocation:
    call = _Invocation()
    for option, value in _options(arguments):
        if option == "-o":
            call.output = Path(value)
        elif option in ("--npu-arch", "--npu-soc"):
            call.chip = _chip_of_arch(value) if option == "--npu-arch" else find_chip(value)
        elif option == "-x":
            call.language = value
        elif option in ("-c", "-shared", "--shared"):
            call.mode = option.lstrip("-")
        elif option in ("-I", "-isystem", "-include"):
            call.compile_options += [option, os.path.abspath(value)]
        elif option in ("-D", "-U"):
            call.compile_options.append(option + value)
        elif option in ("-L", "-l", "-Xlinker") or option.startswith("-Wl,"):
            call.link_inputs += [] if value in _BUILT_IN_LIBRARIES else filter(None, [option, value])
        elif not option and value.lower().endswith(_SOURCE_SUFFIXES):
            call.sources.append(Source.from_file(value))
        elif not option:
            call.link_inputs.append(value)
        elif not option.startswith(_IGNORED):
            raise ArgumentError(tr("The option {option} is not emulated.", option=option))
    return call


def _linked_files(inputs: Sequence[str]) -> list[Path]:
    """The object files and archives that these linker arguments name, by a path or by `-L` and `-l`."""
    words = [word for one in inputs for word in (one.split(",")[1:] if one.startswith("-Wl,") else [one])]
    given = [*itertools.pairwise(words), *((word[:2], word[2:]) for word in words if word[2:])]
    folders = [value for option, value in given if option == "-L"]
    names = [name[1:] if name.startswith(":") else f"lib{name}.a" for option, name in given if option == "-l"]
    paths = [*map(Path, words), *(Path(folder, name) for folder in folders for name in names)]
    return [path for path in paths if os.path.isfile(path)]


def _build(call: _Invocation) -> None:
    if not call.sources and not call.link_inputs:
        raise ArgumentError(tr("There are no input files."))
    if call.mode == "c" and len(call.sources) != 1:
        raise ArgumentError(tr("-c compiles exactly one source file."))
    output = call.output or Path(f"{Path(call.sources[0].name).stem}.o" if call.mode == "c" else "a.out")
    if any(output.exists() and output.samefile(source.name) for source in call.sources):
        raise ArgumentError(tr("The output {output} is one of the source files.", output=output))
    kind = _OUTPUTS[call.mode]
    kind.check(output)
    tree, chip = ensure_tree(), call.chip or chosen_chip()
    options = [*call.compile_options, "-isystem", str(tree.include)]
    compiled, _ = compile_objects(call.sources, chip, options, device=call.language in ("asc", "cce"))
    for warning in warnings_of(compiled):
        click.echo(to_text(warning), err=True)
    objects = [one.file for one in compiled]
    if call.mode == "c":
        return kind.write(output, objects[0].read_bytes())
    with tempfile.TemporaryDirectory(prefix="ascendlab-bisheng-") as folder:
        linked = Path(folder, output.name)
        files = [*objects, *_linked_files(call.link_inputs)]
        libraries = [*call.link_inputs, *link_args(files), *tree.link_args]
        if call.mode == "shared":
            # conda's linker looks for an absolute folder only inside its own sysroot, so climb to the root.
            root = "$ORIGIN" + "/.." * _DEEPEST
            libraries = ["-shared", *libraries]
            for needed in (*library_folders(files), tree.lib):
                libraries += rpath(Path(f"{root}{needed}"))
        link(objects, libraries, linked)
        kind.write(output, linked.read_bytes(), executable=True)


@click.command(context_settings={"ignore_unknown_options": True})
@click.version_option(package_name="ascendlab", message="bisheng, as emulated by ascendlab %(version)s")
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
def command(arguments: tuple[str, ...]) -> None:
    """Compile Ascend C for ascendlab's emulator. What it builds does not run on an NPU.

    \b
    bisheng add.asc -o demo --npu-arch=dav-2201
    bisheng -shared -fPIC -x asc add.cpp -o libadd.so --npu-arch=dav-2201
    """
    try:
        _build(_parse(arguments))
    except CompileError as error:
        click.echo(error, err=True)
        sys.exit(1)

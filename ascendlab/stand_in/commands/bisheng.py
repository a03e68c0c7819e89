"""`bisheng`, the vendor's compiler command, for the emulated tree. `ccec` is its older name."""

import itertools
import os
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import click

from ascendlab.compiler.build import FOR_AI_CPU, compile_objects, link, warnings_of
from ascendlab.compiler.diagnostics import CompileError
from ascendlab.compiler.launch_headers import launch_headers
from ascendlab.compiler.machine import find_compiler, rpath
from ascendlab.compiler.native import link_args
from ascendlab.compiler.objects import Compiled
from ascendlab.compiler.settings import WITHOUT_SIMT
from ascendlab.errors import ArgumentError
from ascendlab.files import OutputKind, for_make
from ascendlab.findings import to_text
from ascendlab.language import tr, translatable
from ascendlab.stand_in.clangd import describe_cmake_sources
from ascendlab.stand_in.commands.bisheng_options import Invocation, parse
from ascendlab.stand_in.tree import Tree, ensure_tree, offer_ai_core, put
from ascendlab.system.processes import run_limited

# By ELF's type. A program may have a library's type, but it names its loader.
_LOADER = rb".{0,4096}/ld-[\w-]+\.so"
_OUTPUTS = {
    "static": OutputKind(translatable("a static library"), rb"!<arch>\n"),
    "object": OutputKind(translatable("an object file"), rb"\x7fELF.{12}\x01"),
    "shared": OutputKind(translatable("a shared library"), rb"\x7fELF.{12}\x03(?!%b)" % _LOADER),
    "program": OutputKind(translatable("a compiled program"), rb"\x7fELF.{12}(?:\x02|\x03%b)" % _LOADER),
}
_DEEPEST = 40  # Folders, from the root to wherever a library is put.
_DEPENDENCY_FILE = OutputKind(translatable("a list of dependencies"), rb"(?:[^\n]|\\\n)*?:(?: |\n|\\)")
_ARCHIVE_SECONDS = 60


def _linked_files(inputs: Sequence[str]) -> list[Path]:
    """The object files and archives that these linker arguments name, by a path or by `-L` and `-l`."""
    words = [word for one in inputs for word in (one.split(",")[1:] if one.startswith("-Wl,") else [one])]
    given = [*itertools.pairwise(words), *((word[:2], word[2:]) for word in words if word[2:])]
    folders = [value for option, value in given if option == "-L"]
    names = [name[1:] if name.startswith(":") else f"lib{name}.a" for option, name in given if option == "-l"]
    paths = [*map(Path, words), *(Path(folder, name) for folder in folders for name in names)]
    return [path for path in paths if os.path.isfile(path)]


def _write_dependencies(call: Invocation, output: Path, compiled: Sequence[Compiled]) -> None:
    target = call.dependencies.get("-MT") or for_make(call.dependencies.get("-MQ") or output)
    sources = [source.name for source in call.sources]
    headers = sorted({file for one in compiled for file in one.read if os.path.isfile(file)} - {*sources})
    text = " \\\n ".join([f"{target}:", *map(for_make, [*sources, *headers])]) + "\n"
    # A rule for each header lets make go on when one has been deleted.
    text += "".join(f"{for_make(header)}:\n" for header in headers) * ("-MP" in call.dependencies)
    _DEPENDENCY_FILE.write(Path(call.dependencies.get("-MF") or output.with_suffix(".d")), text)


def _given_objects(inputs: Sequence[str]) -> list[Path]:
    """An archive holds no libraries, so `-l` and its like add nothing to it."""
    pairs = itertools.pairwise(["", *inputs])
    files = [Path(one) for before, one in pairs if one[0] != "-" and before not in ("-L", "-l", "-Xlinker")]
    if wrong := [file for file in files if not _OUTPUTS["object"].holds(file)]:
        raise ArgumentError(
            tr("{path} is not a source or an object file, so -lib cannot take it.", path=wrong[0])
        )
    return files


def _archive(objects: Sequence[Path], folder: Path) -> Path:
    members = [folder / f"{index}.o" for index in range(len(objects))]
    for member, file in zip(members, objects, strict=True):
        member.symlink_to(file.absolute())
    tool = os.fsdecode(find_compiler().run(["-print-prog-name=ar"]).stdout.strip())
    result = run_limited(
        [tool, "rcs", "library.a", *map(str, members)], _ARCHIVE_SECONDS, cwd=folder, env=os.environ
    )
    if result.returncode:
        raise ArgumentError(result.stderr.decode(errors="replace").strip())
    return folder / "library.a"


def _link(call: Invocation, objects: Sequence[Path], tree: Tree, output: Path) -> Path:
    libraries = [*call.link_inputs, *link_args([*objects, *_linked_files(call.link_inputs)]), *tree.link_args]
    if call.makes == "shared":
        # conda's linker looks for an absolute folder only inside its own sysroot, so climb to the root.
        libraries = ["-shared", *libraries, *rpath(Path(f"$ORIGIN{'/..' * _DEEPEST}{tree.lib}"))]
    link(objects, libraries, output)
    return output


def _compile(call: Invocation, tree: Tree) -> tuple[list[Compiled], bool]:
    options, device = [*call.compile_options, "-isystem", str(tree.include)], call.language in ("asc", "cce")
    options += [FOR_AI_CPU] * (call.language == "aicpu")
    describe_cmake_sources(call.sources, call.chip, options, device=device)
    compiled, on_device = compile_objects(
        call.sources,
        call.chip,
        options,
        device=device,
        launched_by_name=bool(call.launch_headers),
        # The CCE language and `ascendc_library` link the device's code of all their sources.
        whole_program=call.language != "cce" and not call.relocatable and not call.launch_headers,
    )
    for warning in warnings_of(compiled):
        click.echo(to_text(warning), err=True)
    if call.launch_headers:
        for name, text in launch_headers(kernel for one in compiled for kernel in one.kernels).items():
            put(call.launch_headers / name, text)
    return compiled, on_device


def _compile_as_c(call: Invocation, tree: Tree, output: Path, folder: Path) -> list[Path]:
    """Host code in C, as from a CMake project that makes `bisheng` its C compiler."""
    options = [one for one in call.compile_options if one != WITHOUT_SIMT]
    if call.dependencies.keys() & {"-MD", "-MMD"}:
        rule = {"-MF": str(output.with_suffix(".d")), "-MT": str(output)} | call.dependencies
        options += filter(None, itertools.chain(*rule.items()))
    objects = [folder / f"c{index}.o" for index in range(len(call.sources))]
    for source, file in zip(call.sources, objects, strict=True):
        result = find_compiler().run(
            [*options, "-isystem", tree.include, "-fPIC", "-xc", "-c", source.name, "-o", file]
        )
        click.echo(result.stderr, err=True, nl=False)
        if result.returncode:
            sys.exit(1)
    return objects


def _build(call: Invocation) -> None:
    if not call.sources and not call.link_inputs:
        raise ArgumentError(tr("There are no input files."))
    if call.makes == "object" and len(call.sources) != 1:
        raise ArgumentError(tr("-c compiles exactly one source file."))
    output = call.output or Path(
        f"{Path(call.sources[0].name).stem}.o" if call.makes == "object" else "a.out"
    )
    if any(output.exists() and output.samefile(source.name) for source in call.sources):
        raise ArgumentError(tr("The output {output} is one of the source files.", output=output))
    for option in call.not_followed if call.sources else ():
        click.echo(f"bisheng: {tr('{option} is not emulated, and has no effect.', option=option)}", err=True)
    kind = _OUTPUTS[call.makes]
    kind.check(output)
    tree = ensure_tree()
    is_c = not (call.language or call.arch or call.soc) and {
        Path(one.name).suffix for one in call.sources
    } == {".c"}
    compiled, on_device = ([], False) if is_c else _compile(call, tree)
    objects, is_linked = [one.file for one in compiled], call.makes in ("program", "shared")
    if on_device and not is_linked:
        offer_ai_core(tree, objects)
    if call.dependencies.keys() & {"-MD", "-MMD"} and not is_c:
        _write_dependencies(call, output, compiled)
    with tempfile.TemporaryDirectory(prefix="ascendlab-bisheng-") as folder:
        objects += _compile_as_c(call, tree, output, Path(folder)) if is_c else []
        if is_linked:
            built = _link(call, objects, tree, Path(folder, output.name))
        elif call.makes == "static":
            built = _archive([*objects, *_given_objects(call.link_inputs)], Path(folder))
        else:
            built = objects[0]
        kind.write(output, built.read_bytes(), executable=is_linked)


@click.command(context_settings={"ignore_unknown_options": True, "help_option_names": ["--help", "-help"]})
@click.version_option(package_name="ascendlab", message="bisheng, as emulated by ascendlab %(version)s")
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
def command(arguments: tuple[str, ...]) -> None:
    """Compile Ascend C for ascendlab's emulator. What it builds does not run on an NPU.

    \b
    bisheng add.asc -o demo --npu-arch=dav-2201
    bisheng -shared -fPIC -x asc add.cpp -o libadd.so --npu-arch=dav-2201
    """
    try:
        _build(parse(arguments))
    except CompileError as error:
        click.echo(error, err=True)
        sys.exit(1)

"""Reads `bisheng`'s command line. CMake also passes it the lines that it wrote for g++."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from ascendlab.compiler.settings import ENABLE_SIMT, WITHOUT_SIMT, would_change_results
from ascendlab.compiler.sources import Source
from ascendlab.errors import ArgumentError
from ascendlab.language import listed, tr
from ascendlab.spec.chips import CHIPS, Chip, chosen_chip, find_chip
from ascendlab.stand_in.chip_files import BUILD_FOR

Output = Literal["program", "object", "shared", "static"]

_OUTPUTS: dict[str, Output] = {
    **{"-c": "object", "-dc": "object", "-shared": "shared", "--shared": "shared"},
    **{"-lib": "static", "--cce-build-static-lib": "static"},
}
_RUN_MODES = ("npu", "cpu", "sim")
_SOURCE_SUFFIXES = (".asc", ".cpp", ".cc", ".cxx", ".c", ".cce", ".aicpu")
_FOLDERS = ("-I", "-isystem", "-iquote", "-idirafter")
_JOINED = (*_FOLDERS, "-o", "-x", "-D", "-U", "-L", "-l", "-MF", "-MT", "-MQ")
"""The value may follow with no space."""
_WITH_VALUE = (
    *(*_JOINED, "-include", "-mllvm", "-Xlinker", "-Xclang", "-target", "--param"),
    *("--npu-arch", "--npu-soc", "--cce-aicore-arch", "--cce-soc-version", "--run-mode"),
)
_FOR_COMPILER = re.compile(r"-O|-g(?!cc)|-std=")
_FOR_LINKER = re.compile(r"-(?:rdynamic|s|pie|no-pie|static-libstdc\+\+|static-libgcc|fopenmp)$")
# Warnings and the device's back end are ascendlab's to choose, or have no meaning here.
_IGNORED = (
    *("-W", "-w", "-f", "-m", "-pthread", "-pipe", "-pedantic", "-Xaicore", "-Xhost", "-Xclang"),
    *("--cce-", "--sanitizer", "--gcc-toolchain", "-target", "--target", "--param", "--sysroot"),
)


@dataclass
class Invocation:
    output: Path | None = None
    makes: Output = "program"
    arch: int = 0
    soc: Chip | None = None
    language: str = ""
    relocatable: bool = False
    """`-dc`: device code may call that of other sources."""
    run_mode: str = "npu"
    launch_headers: Path | None = None
    """The folder for the `aclrtlaunch_` headers."""
    dependencies: dict[str, str] = field(default_factory=dict)
    """The options `-MD`, `-MF` and their like, with their values."""
    sources: list[Source] = field(default_factory=list)
    compile_options: list[str] = field(default_factory=list)
    link_inputs: list[str] = field(default_factory=list)
    not_followed: list[str] = field(default_factory=list)

    @property
    def chip(self) -> Chip:
        """The architecture wins over the chip's name, as in the vendor's compiler."""
        if self.soc and self.arch in (0, self.soc.arch):
            return self.soc
        return next(chip for chip in (chosen_chip(), *CHIPS) if self.arch in (0, chip.arch))


def _options(arguments: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each option with its value, whether that is attached or follows. A file has no option."""
    remaining = iter(arguments)
    for argument in remaining:
        if argument in _WITH_VALUE:
            if (value := next(remaining, None)) is None:
                raise ArgumentError(tr("{argument} needs a value.", argument=argument))
            yield argument, value
        elif argument.startswith("--") and argument.partition("=")[0] in _WITH_VALUE:
            yield argument.partition("=")[::2]
        elif argument != "-lib" and (joined := next(filter(argument.startswith, _JOINED), None)):
            yield joined, argument[len(joined) :]
        else:
            yield (argument, "") if argument.startswith("-") else ("", argument)


def _arch(option: str, name: str) -> int:
    """The older option names the core, as in `dav-c220-vec`."""
    for chip in CHIPS:
        if re.fullmatch(
            rf"dav-(?:{chip.arch}|[cm]{chip.architecture.core_version}(?:-vec|-cube)?)", name.lower()
        ):
            return chip.arch
    known = listed(dict.fromkeys(f"dav-{chip.arch}" for chip in CHIPS), "")
    raise ArgumentError(
        tr("{option}={arch} is not emulated. Choose one of {known}.", option=option, arch=name, known=known)
    )


def _take_macro(call: Invocation, definition: str) -> None:
    name, _, value = definition.partition("=")
    if name == BUILD_FOR:
        call.soc = find_chip(value)
    elif name == "GEN_ACLRT":
        call.launch_headers = Path(value)
    elif name != "ASCENDLAB_COMPILE_WITH_BISHENG":
        call.compile_options.append(f"-D{definition}")


def _take(call: Invocation, option: str, value: str) -> None:
    if option == "-o":
        call.output = Path(value)
    elif option in _OUTPUTS:
        call.makes, call.relocatable = _OUTPUTS[option], call.relocatable or option == "-dc"
    elif option in ("--npu-arch", "--cce-aicore-arch"):
        call.arch = _arch(option, value)
    elif option in ("--npu-soc", "--cce-soc-version"):
        call.soc = find_chip(value)
    elif option == "--run-mode":
        if value not in _RUN_MODES:
            raise ArgumentError(tr("--run-mode is npu, cpu or sim, and not {mode}.", mode=value))
        call.run_mode = value
        call.compile_options.append(f"{option}={value}")
    elif option in ("-x", "--asc-aicore-lang", "--cce-aicore-lang"):
        call.language = value or option[2:5]
    elif option in _FOLDERS or option == "-include" and os.path.exists(value):
        call.compile_options += [option, os.path.abspath(value)]
    elif option in ("-U", "-include"):
        call.compile_options += [option, value]
    elif option == "-D":
        _take_macro(call, value)
    elif option in ("-MD", "-MMD", "-MP", "-MF", "-MT", "-MQ"):
        call.dependencies[option] = value
    elif _FOR_COMPILER.match(option) or option == ENABLE_SIMT:
        call.compile_options.append(option)
    elif option.startswith("-Wl,"):
        call.link_inputs.append(
            re.sub(",+", ",", option).rstrip(",")
        )  # clang drops empty words; g++ does not.
    elif option in ("-L", "-l", "-Xlinker") or _FOR_LINKER.match(option):
        call.link_inputs += filter(None, [option, value])
    elif not option and (
        value.lower().endswith(_SOURCE_SUFFIXES) or call.language and call.makes == "object"
    ):
        call.sources.append(Source.from_file(value))
    elif not option:
        call.link_inputs.append(value)
    elif would_change_results(option):
        call.not_followed.append(option)
    elif not option.startswith(_IGNORED):
        raise ArgumentError(tr("The option {option} is not emulated.", option=option))


def parse(arguments: Sequence[str]) -> Invocation:
    call = Invocation(compile_options=[WITHOUT_SIMT])
    for option, value in _options(arguments):
        _take(call, option, value)
    if call.run_mode == "cpu":
        call.compile_options[:0] = ["-DASCENDC_CPU_DEBUG=1"]
    return call

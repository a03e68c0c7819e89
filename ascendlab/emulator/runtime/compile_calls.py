"""Entry points: compiling a kernel while the program runs, loading the result, and launching from it.

The "binary" is the source with its options. Loading it finds the library that compiling left in the cache.
"""

import ctypes
import json
import os
from ctypes import c_size_t, c_void_p
from dataclasses import asdict, dataclass, field
from pathlib import Path

from ascendlab.compiler.build import KernelLibrary, build_library
from ascendlab.compiler.cache import cached
from ascendlab.compiler.diagnostics import CompileError
from ascendlab.compiler.sources import Source
from ascendlab.emulator.aicore.request import Code
from ascendlab.emulator.runtime.core import Emulator
from ascendlab.emulator.runtime.kernel_launch import KernelRun, queue_kernel
from ascendlab.emulator.runtime.pointers import load_array, load_bytes, load_string, require, store
from ascendlab.emulator.runtime.refusal import RT_PARAM_INVALID, Refusal
from ascendlab.files import write_atomically
from ascendlab.language import listed, tr
from ascendlab.spec.abi import CONSTANTS
from ascendlab.spec.chips import CHIPS

_MAGIC = b"ASCENDLAB-EMULATED-KERNELS 1\n"
_SLOT = 16  # Each argument starts at a multiple of this; see ascendlab/entry.h.
_INVALID_PROGRAM, _INVALID_INPUT = (CONSTANTS[f"ACL_ERROR_RTC_INVALID_{what}"] for what in ("PROG", "INPUT"))


@dataclass
class Recipe:
    name: str
    text: str
    headers: dict[str, str]
    options: list[str] = field(default_factory=list)
    instances: dict[str, str] = field(default_factory=dict)

    def build(self, emulator: Emulator) -> KernelLibrary:
        def write(folder: Path) -> None:
            for name, text in {".headers": "", **self.headers}.items():
                if (path := Path(os.path.normpath(folder / name))).is_relative_to(folder):
                    write_atomically(path, text)

        source = Source(self.name, self.text, cached("rtc-headers", [json.dumps(self.headers)], write))
        options = [f"-I{source.folder}", *self.options]
        return build_library(source, emulator.chip, options=options, instances=self.instances)


@dataclass
class Program:
    recipe: Recipe
    binary: bytes = b""
    log: bytes = b"\0"


def _program(emulator: Emulator, handle: int) -> Program:
    program: Program = emulator.objects.get(handle, "aclrtcProg", "prog", _INVALID_PROGRAM, _INVALID_INPUT)
    return program


def _strings(address: int, count: int, name: str) -> list[str]:
    addresses = load_array(address, c_size_t, count, name, _INVALID_INPUT)
    return [load_string(one, name, _INVALID_INPUT) for one in addresses]


def aclrtcCreateProg(
    emulator: Emulator, result: int, text: int, name: int, count: int, headers: int, names: int
) -> None:
    require(result, 8, "prog", _INVALID_INPUT)
    files = dict(
        zip(_strings(names, count, "includeNames"), _strings(headers, count, "headers"), strict=True)
    )
    shown = os.path.basename(load_string(name, "name", _INVALID_INPUT)) if name else ""
    recipe = Recipe(f"<{shown or 'aclrtc'}>", load_string(text, "src", _INVALID_INPUT), files)
    c_void_p.from_address(result).value = emulator.add("aclrtcProg", Program(recipe))


def aclrtcDestroyProg(emulator: Emulator, address: int) -> None:
    [handle] = load_array(address, c_size_t, 1, "prog", _INVALID_INPUT)
    _program(emulator, handle)
    emulator.remove(handle)
    store(address, c_size_t, 0, "prog")


def _kernel_and_arguments(expression: int) -> tuple[str, str]:
    name, _, arguments = load_string(expression, "nameExpression", _INVALID_INPUT).partition("<")
    return name.rpartition("::")[2].strip(" &"), arguments.strip().removesuffix(">")


def aclrtcAddNameExpr(emulator: Emulator, handle: int, expression: int) -> None:
    program, (name, arguments) = _program(emulator, handle), _kernel_and_arguments(expression)
    if program.binary:
        status = CONSTANTS["ACL_ERROR_RTC_NO_NAME_EXPR_AFTER_COMPILATION"]
        raise Refusal(status, tr("`prog` is already compiled"))
    if arguments and program.recipe.instances.setdefault(name, arguments) != arguments:
        message = tr("a second instance of `{name}` in one program is not emulated", name=name)
        raise Refusal(_INVALID_INPUT, message, kind="not-emulated")


def aclrtcGetLoweredName(emulator: Emulator, handle: int, expression: int, result: int) -> None:
    program, (name, arguments) = _program(emulator, handle), _kernel_and_arguments(expression)
    if not program.binary:
        status = CONSTANTS["ACL_ERROR_RTC_NO_LOWERED_NAMES_BEFORE_COMPILATION"]
        raise Refusal(status, tr("`prog` is not compiled"))
    if program.recipe.instances.get(name, "") != arguments:
        status = CONSTANTS["ACL_ERROR_RTC_NAME_EXPR_NOT_VALID"]
        raise Refusal(status, tr("`nameExpression` was not given to `aclrtcAddNameExpr`"))
    store(result, c_void_p, emulator.c_string(name, ("kernel", name)), "loweredName", _INVALID_INPUT)


def _change_chip(emulator: Emulator, option: str) -> None:
    """A program emulates the chip that it builds for, unless one has been chosen or is already in use."""
    meant = next((chip for chip in CHIPS if option == f"--npu-arch=dav-{chip.arch}"), None)
    if meant and emulator.embedded and not (emulator.initializations or os.environ.get("ASCENDLAB_SOC")):
        return emulator.become(meant)
    raise Refusal(
        CONSTANTS["ACL_ERROR_RTC_INVALID_OPTION"],
        tr("`{option}` is not for this chip, an {chip}", option=option, chip=emulator.chip.name),
        kind="wrong-chip",
        help=tr("run it with ASCENDLAB_SOC={chip}", chip=meant.name) if meant else "",
    )


def _kept_options(emulator: Emulator, options: list[str]) -> list[str]:
    """Those that change what the source means. The others tune the device's code."""
    kept, words = [], iter(options)
    for word in words:
        if word.startswith("--npu-arch=") and word != f"--npu-arch=dav-{emulator.chip.arch}":
            _change_chip(emulator, word)
        if (flag := word[:2]) in ("-D", "-U", "-I"):
            value = word[2:].strip() or next(words, "")
            kept.append(flag + (os.path.abspath(value) if flag == "-I" else value))
        elif word.startswith("-include"):
            value = word.removeprefix("-include").strip() or next(words, "")
            kept += ["-include", os.path.abspath(value) if os.path.isfile(value) else value]
        elif word.startswith("-std="):
            kept.append(word)
    return kept


def aclrtcCompileProg(emulator: Emulator, handle: int, count: int, options: int) -> int:
    program = _program(emulator, handle)
    program.recipe.options = _kept_options(emulator, _strings(options, count, "options"))
    try:
        findings = list(program.recipe.build(emulator).warnings)
        program.binary, program.log = _MAGIC + json.dumps(asdict(program.recipe)).encode(), b"\0"
    except CompileError as error:
        findings, program.binary, program.log = error.findings, b"", os.fsencode(f"{error}\0")
    for finding in findings:
        emulator.findings.report(finding)
    return 0 if program.binary else CONSTANTS["ACL_ERROR_RTC_COMPILATION"]


def _copy_out(data: bytes, address: int, name: str) -> None:
    require(address, len(data), name, _INVALID_INPUT)
    ctypes.memmove(address, data, len(data))


def aclrtcGetBinDataSize(emulator: Emulator, handle: int, result: int) -> None:
    store(result, c_size_t, len(_program(emulator, handle).binary), "binDataSizeRet", _INVALID_INPUT)


def aclrtcGetBinData(emulator: Emulator, handle: int, address: int) -> None:
    _copy_out(_program(emulator, handle).binary, address, "binData")


def aclrtcGetCompileLogSize(emulator: Emulator, handle: int, result: int) -> None:
    store(result, c_size_t, len(_program(emulator, handle).log), "logSizeRet", _INVALID_INPUT)


def aclrtcGetCompileLog(emulator: Emulator, handle: int, address: int) -> None:
    _copy_out(_program(emulator, handle).log, address, "log")


def aclrtBinaryLoadFromData(emulator: Emulator, address: int, length: int, options: int, result: int) -> None:
    require(result, 8, "binHandle")
    emulator.contexts.current()
    data = load_bytes(emulator.host_pointer(address, "data"), length, "data")
    try:
        recipe = Recipe(**json.loads(data[len(_MAGIC) :] if data.startswith(_MAGIC) else b""))
    except (ValueError, TypeError):
        message = tr("`data` is not what `aclrtcGetBinData` gives here, and no other binary is emulated")
        raise Refusal(RT_PARAM_INVALID, message, kind="not-emulated") from None
    c_void_p.from_address(result).value = emulator.add("aclrtBinHandle", recipe.build(emulator))


def aclrtBinaryUnLoad(emulator: Emulator, handle: int) -> None:
    emulator.objects.get(handle, "aclrtBinHandle", "binHandle")
    emulator.remove(handle)


def aclrtBinaryGetFunction(emulator: Emulator, handle: int, address: int, result: int) -> None:
    library: KernelLibrary = emulator.objects.get(handle, "aclrtBinHandle", "binHandle")
    name, names = (
        load_string(address, "kernelName"),
        [one.name for one in library.kernels.values() if one.symbol],
    )
    if name not in names:
        message = tr(
            "the binary has no kernel `{name}`; it has {names}", name=name, names=listed(names) or tr("none")
        )
        raise Refusal(RT_PARAM_INVALID, message)
    require(result, 8, "funcHandle")
    c_void_p.from_address(result).value = emulator.add("aclrtFuncHandle", (handle, name))


def aclrtLaunchKernelWithArgsArray(
    emulator: Emulator, handle: int, blocks: int, stream: int, config: int, arguments: int
) -> None:
    binary, name = emulator.objects.get(handle, "aclrtFuncHandle", "func")
    library: KernelLibrary = emulator.objects.get(binary, "aclrtBinHandle", "binHandle")
    kernel, packed, pointers = library.kernels[name], b"", list[tuple[str, int]]()
    for parameter, address in zip(
        kernel.layout, load_array(arguments, c_size_t, len(kernel.layout), "args"), strict=True
    ):
        where = f"args[{len(pointers)}]"
        value = load_bytes(
            emulator.host_pointer(address, where), 8 if parameter.pointer else parameter.size, where
        )
        packed += value + bytes(-len(value) % _SLOT)
        pointers.append((parameter.name, int.from_bytes(value, "little") * parameter.pointer))
    code = Code(name, str(library.path), packed, pointers, kernel.symbol, sources=[library.source])
    queue_kernel(emulator, emulator.contexts.stream(stream), KernelRun(code, blocks), emulator.site)

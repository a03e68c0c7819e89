"""Builds the libraries that a C++ program links in place of CANN's. They forward to the emulator."""

import os
import sys
from pathlib import Path

from ascendlab.compiler.cache import cached
from ascendlab.compiler.machine import find_compiler
from ascendlab.emulator.builtin_ops import OPERATORS
from ascendlab.spec import abi
from ascendlab.stand_in.headers import generated_headers
from ascendlab.stand_in.libpython import libpython
from ascendlab.system.interpreter import FIND_PACKAGE, PACKAGE, python_command

BRIDGE = "libascendlab_bridge.so"
# As in CANN, each library exports only its own functions: a custom operator may reuse a built-in's name.
_EXPORTS = {
    library: [function for function in abi.FUNCTIONS.values() if function.library == library]
    for library in sorted({function.library for function in abi.FUNCTIONS.values()})
}
_EXPORTS |= {
    f"libopapi_{part}.so": [
        abi.FUNCTIONS[form + phase]
        for operator in OPERATORS.values()
        if operator.part == part
        for form in operator.forms
        for phase in ("GetWorkspaceSize", "")
    ]
    for part in ("math", "nn")
}
LIBRARIES = list(_EXPORTS)
# Programs call these for each element, and a trip into Python takes several microseconds.
_IN_C = {"aclFloatToFloat16": "ascendlab::narrow_bits<10>", "aclFloat16ToFloat": "ascendlab::widen_half"}
_NARROW_BITS = "ascendlab/narrow_bits.h"


def _literal(text: str) -> str:
    return '"' + "".join(f"\\{byte:03o}" for byte in os.fsencode(text)) + '"'


def _wrapper(function: abi.Function) -> str:
    if in_c := _IN_C.get(function.name):
        return f'extern "C" {function.prototype} {{ return {in_c}({function.parameters[0].name}); }}\n'
    types = ", ".join(["void*", *(parameter.type for parameter in function.parameters)])
    arguments = ", ".join(
        ["__builtin_return_address(0)", *(parameter.name for parameter in function.parameters)]
    )
    entry = f'reinterpret_cast<{function.returns} (*)({types})>(ascendlabEntry("{function.name}", &cached))'
    return f'extern "C" {function.prototype} {{ static void* cached; return {entry}({arguments}); }}\n'


def _source(library: str) -> str:
    functions = _EXPORTS[library]
    headers = {_NARROW_BITS, *(function.header for function in functions)}
    includes = "".join(f'#include "{path}"\n' for path in sorted(headers))
    entry = 'extern "C" void* ascendlabEntry(const char* name, void** cached);\n'
    return includes + entry + "".join(map(_wrapper, functions))


def _settings() -> str:
    script = str(Path(__file__).with_name("other_python.py"))
    ask = python_command("from ascendlab.spec.chips import chosen_chip; print(chosen_chip().name)")
    values = {
        "kLibpython": str(libpython()),
        "kInterpreter": sys.executable,
        "kFindPackage": FIND_PACKAGE,
        "kEnterPython": f"__import__('runpy').run_path({script!a})['connector']({ask!a})",
    }
    return "".join(f"extern const char {name}[] = {_literal(value)};\n" for name, value in values.items())


def build_shim(include: Path) -> Path:
    """The folder that holds `BRIDGE` and the `LIBRARIES`. `include` holds the generated headers."""
    compiler, bridge = find_compiler(), PACKAGE / "native/stand_in/bridge.cpp"
    sources = {library: _source(library) for library in LIBRARIES}

    def link(folder: Path, name: str, text: str, *more: str | Path) -> None:
        flags = [
            "-std=c++17",
            "-O1",
            "-fPIC",
            "-shared",
            "-fno-exceptions",
            "-Wl,--as-needed",
            f"-Wl,-soname,{name}",
        ]
        compiler.check(
            [*flags, "-I", include, "-o", folder / name, "-xc++", "-", "-xnone", *more], stdin=text.encode()
        )

    def build(folder: Path) -> None:
        link(folder, BRIDGE, _settings(), bridge, "-ldl", "-pthread")
        for library, text in sources.items():
            # As in CANN, `dlsym` finds `aclCreateTensor` through a library of operators.
            needed = ["-Wl,--no-as-needed", str(folder / "libnnopbase.so")] * library.startswith("libopapi")
            link(folder, library, text, folder / BRIDGE, *needed, "-Wl,-rpath,$ORIGIN")

    key: list[str | bytes] = [compiler.identity, sys.version, _settings(), bridge.read_bytes()]
    key += [(include / _NARROW_BITS).read_bytes(), Path(__file__).read_bytes()]
    return cached("shim", [*key, *sources.values(), *generated_headers().values()], build)

"""The host functions through which Python launches kernels on an NPU. They follow the learner's text."""

import codecs
import json
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from ascendlab.compiler.build import KernelLibrary
from ascendlab.compiler.front_end.facts import KernelFacts
from ascendlab.compiler.text import split_commas
from ascendlab.kernels.signature import parameters_of

_WITH_THREADS = "dim3(shape[0], shape[1], shape[2]), dim3(shape[3], shape[4], shape[5]), shape[6]"
"""`shape` follows the kernel's own arguments."""


def launcher_name(entry: KernelFacts) -> str:
    return f"ascendlab_launch_on_npu_{entry.name}"


def _aliases(entry: KernelFacts, arguments: str) -> Iterator[str]:
    """Gives the template's parameters their values, where the types of the kernel's parameters mention them."""
    values = [
        arguments[start:end].strip()
        for start, end in split_commas(arguments, 0, len(arguments), in_types=True)
    ]
    for index, declared in enumerate(entry.template_parameters):
        declaration, _, default = map(str.strip, declared.partition("="))
        value = values[index] if index < len(values) and values[index] else default
        named = re.fullmatch(r"(.*\S)\s+(\w+)", declaration)
        if named and value and "..." not in declaration:
            is_type = named[1] in ("typename", "class")
            yield f"using {named[2]} = {value};" if is_type else f"constexpr {named[1]} {named[2]} = {value};"


def _argument(index: int, written: str, by_address: bool) -> str:
    plain = re.sub(r"\b__restrict(?:__)?\b|&", "", written).strip()
    return f"{'*' * (not by_address)}static_cast<{plain}*>(arguments[{index}])"


def _launcher(entry: KernelFacts, instance: str | None, with_cmake: bool) -> str:
    kernel = entry.name if instance is None else f"{entry.name}<{instance}>"
    # The CMake rule's host stub takes a struct by its address, unless the kernel is a template.
    by_address = [
        with_cmake and instance is None and bool(p.fields) and not p.pointer for p in parameters_of(entry)
    ]
    arguments = ", ".join(
        _argument(index, written, by_address[index]) for index, (written, _) in enumerate(entry.parameters)
    )
    uses_aliases = any(
        re.search(rf"\b{name}\b", arguments)
        for declared in entry.template_parameters
        for name in re.findall(r"\w+", declared.partition("=")[0])[-1:]
    )
    lines = [
        *(f"namespace {name} {{" for name in entry.namespaces),
        f'extern "C" __attribute__((visibility("default"))) void {launcher_name(entry)}(',
        "    uint32_t blocks, void* stream, void** arguments) {",
        *(f"    {alias}" for alias in (_aliases(entry, instance or "") if uses_aliases else ())),
        *(
            [f"    const uint32_t* shape = static_cast<uint32_t*>(arguments[{len(entry.parameters)}]);"]
            * entry.has_threads
        ),
        f"    {kernel}<<<{_WITH_THREADS if entry.has_threads else 'blocks, nullptr'}, stream>>>({arguments});",
        "}" * (1 + len(entry.namespaces)),
    ]
    return "\n".join(lines) + "\n"


def _spelled_for_cmake(text: bytes) -> bytes:
    """The rule's scripts know a kernel only by `__aicore__`, and a template only by `template<`."""
    text = re.sub(rb"\b(?:__cube__\b|__vector__\b|__mix__[ \t]*\([^()\n]*\))", b"__aicore__ ", text)
    return re.sub(rb"\btemplate[ \t]+<", b"template<", text)


def source_with_launchers(library: KernelLibrary, instances: Mapping[str, str], *, with_cmake: bool) -> bytes:
    """Plain Ascend C. Each launcher takes the address of each argument, so all have one C signature."""
    source = library.source
    text = Path(source.name).read_bytes() if source.is_file else os.fsencode(source.text)
    if with_cmake:
        text = _spelled_for_cmake(text)
    entries = [entry for entry in library.kernels.values() if entry.symbol]
    launchers = "".join(_launcher(entry, instances.get(entry.name), with_cmake) for entry in entries)
    start = f"#line 1 {json.dumps(source.name, ensure_ascii=False)}\n"
    end = f'\n\n#line 1 "<launchers>"\n#include <cstdint>\n{launchers}'
    return os.fsencode(start) + text.removeprefix(codecs.BOM_UTF8) + os.fsencode(end)

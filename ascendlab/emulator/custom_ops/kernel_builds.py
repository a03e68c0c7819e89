"""Compiles an operator's kernel: once for each dtype combination, and where the source needs it for each key."""

import itertools
import json
import os
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ascendlab.compiler.build import build_library
from ascendlab.compiler.cache import is_whole
from ascendlab.compiler.diagnostics import CompileError
from ascendlab.compiler.front_end.facts import KernelFacts
from ascendlab.compiler.sources import Source
from ascendlab.emulator.custom_ops.definition import Combination, Operator, Template
from ascendlab.emulator.custom_ops.failures import OperatorError
from ascendlab.emulator.custom_ops.kernel_prelude import kernel_type, prelude
from ascendlab.emulator.custom_ops.source_text import place
from ascendlab.emulator.custom_ops.template_keys import option_that_omits, selected_keys, template_arguments
from ascendlab.emulator.custom_ops.vendor import Sources
from ascendlab.files import read_source
from ascendlab.findings import Finding
from ascendlab.language import listed, tr
from ascendlab.spec import dtypes
from ascendlab.spec.chips import Chip
from ascendlab.system.processes import in_parallel

MOST_BUILT_AHEAD = 32
"""Any further variants of one kernel are compiled when they are first called."""

_GENERATED = "<generated from the OpDef>"
_FIRST_INPUT, _FIRST_OUTPUT = 100_000_000, 900_000_000  # ASCENDC_TPL_INPUT(0) and ASCENDC_TPL_OUTPUT(0)
_MOST_KEYS_TRIED = 100_000
_MOST_REMEMBERED = 256
_HOST_ONLY = re.compile(
    r"^[ \t]*#[ \t]*(ifndef[ \t]+(?:__CCE_KT_TEST__|ASCENDC_CPU_DEBUG))\b((?:(?!#[ \t]*(?:if|el)).)*?)#[ \t]*endif",
    re.MULTILINE | re.DOTALL,
)
_OUR_ALIAS = re.compile(r"using AscendLabTilingData = (?:struct )?")


class CompiledKernel(NamedTuple):
    library: Path
    entry: KernelFacts
    warnings: tuple[Finding, ...]


_remembered: dict[object, CompiledKernel] = {}


def _instance(template: Template, key: int) -> str:
    kinds = {parameter.name: parameter.kind for parameter in template.parameters}
    return ", ".join(
        (kernel_type(dtype.name) if (dtype := dtypes.from_code(value)).size else "void")
        if kinds[name] == "type"
        else str(value)
        for name, value in template_arguments(template, key).items()
    )


def _variant_name(operator: Operator, combination: Combination) -> str:
    pairs = zip(operator.parameters, combination.dtypes, strict=True)
    tensors = dict.fromkeys(f"{parameter.name} {dtype}" for parameter, dtype in pairs)
    return tr("built for {tensors}", tensors=listed(tensors, ""))


def _own_text(file: Path) -> str:
    """Projects grown from a direct-call sample keep its host launcher, which CANN's build leaves out."""
    text = read_source(file)
    for block in _HOST_ONLY.finditer(text):
        if "<<<" in block[2]:
            text = text[: block.start(1)] + "if 0".ljust(len(block[1])) + text[block.end(1) :]
    return f"#line 1 {json.dumps(str(file), ensure_ascii=False)}\n{text}"


def source_of(file: Path, generated: str) -> Source:
    """The kernel's file, after the code that the build generates."""
    return Source.from_text(f"{generated}{_own_text(file)}", _GENERATED, file.parent)


def options_of(sources: Sources, operator: Operator, chip: Chip) -> tuple[str, ...]:
    """For the compiler."""
    given = operator.ai_core.options_on(chip.family)
    folders = (*given.include_dirs, *reversed(sources.manifest.include_dirs))
    return (
        *(f"-I{sources.root / folder}" for folder in folders),
        *given.flags,
        *(word for file in given.includes for word in ("-include", str(sources.root / file))),
    )


def compiled_kernel(
    sources: Sources, operator: Operator, chip: Chip, combination: Combination, key: int
) -> CompiledKernel:
    kernel, generated = operator.ai_core, prelude(operator, combination, key)
    instance = _instance(kernel.template, key) if kernel.template else None
    contents = tuple(sources.manifest.sources.items())
    options = options_of(sources, operator, chip)
    identity = (
        options,
        contents,
        kernel.file,
        kernel.function,
        generated,
        instance,
        chip,
        os.environ.get("CXX"),
    )
    if (known := _remembered.get(identity)) and is_whole(known.library.parent):
        return known
    try:
        library = build_library(
            source_of(sources.root / kernel.file, generated),
            chip,
            options=options,
            instances={} if instance is None else {kernel.function: instance},
        )
    except CompileError as error:
        context = _variant_name(operator, combination)
        raise OperatorError(
            [replace(one, message=_OUR_ALIAS.sub("", one.message), context=context) for one in error.findings]
        ) from None
    entry = library.kernels.get(kernel.function)
    if not entry or not entry.symbol or len(entry.parameters) != len(operator.parameters) + 2:
        names = ", ".join([*(parameter.name for parameter in operator.parameters), "workspace", "tiling"])
        message = tr(
            "`{operator}` needs exactly one kernel `{function}({names})`.",
            operator=operator.name,
            function=kernel.function,
            names=names,
        )
        note = tr("a template kernel needs `ASCENDC_TPL_ARGS_DECL`, in a header that the host includes too")
        at, notes = place(sources.root / kernel.file, kernel.line), (note,) * bool(entry and not entry.symbol)
        raise OperatorError([Finding("host-kernel-mismatch", "error", message, at, notes=notes)])
    if len(_remembered) >= _MOST_REMEMBERED:
        _remembered.clear()
    compiled = _remembered[identity] = CompiledKernel(library.path, entry, library.warnings)
    return compiled


def _agrees(operator: Operator, template: Template, combination: Combination, key: int) -> bool:
    """Whether a key can occur with these dtypes, as far as the template's declarations tell."""
    arguments, codes = (
        template_arguments(template, key),
        [dtypes.BY_NAME[name].code for name in combination.dtypes],
    )
    for parameter in template.parameters:
        if parameter.kind == "type" and parameter.values and (tied := parameter.values[0]) >= _FIRST_INPUT:
            position = (
                tied - _FIRST_OUTPUT + len(operator.inputs) if tied >= _FIRST_OUTPUT else tied - _FIRST_INPUT
            )
            if codes[position : position + 1] != [arguments[parameter.name]]:
                return False
    return True


def _variants(operator: Operator, chip: Chip) -> Iterator[tuple[Combination, int]]:
    kernel, combinations = operator.ai_core, operator.combinations_on(chip.family)
    if template := kernel.template:
        pairs = ((one, key) for key in selected_keys(template) for one in combinations)
        yield from (
            pair for pair in itertools.islice(pairs, _MOST_KEYS_TRIED) if _agrees(operator, template, *pair)
        )
    else:
        apart = kernel.key_is_constant or kernel.layouts_by_key
        yield from itertools.product(
            combinations, list(apart and (kernel.keys or kernel.layouts_by_key) or [0])
        )


def _is_wanted(operator: Operator, chip: Chip, key: int) -> bool:
    kernel = operator.ai_core
    one_for_all_keys = not (kernel.template or kernel.key_is_constant or kernel.layouts_by_key)
    return one_for_all_keys or not option_that_omits(kernel, chip.family, key)


def compile_kernels(sources: Sources, operator: Operator, chip: Chip) -> list[CompiledKernel]:
    """Compile an operator's variants now, so that the build shows their errors. Returns those that differ."""
    wanted = (pair for pair in _variants(operator, chip) if _is_wanted(operator, chip, pair[1]))
    variants = itertools.islice(wanted, MOST_BUILT_AHEAD)
    compiled = in_parallel(lambda variant: compiled_kernel(sources, operator, chip, *variant), variants)
    return list({one.library: one for one in compiled}.values())


def first_prelude(operator: Operator, chip: Chip) -> str:
    fallback = (operator.combinations_on(chip.family)[0], 0)
    return prelude(operator, *next(_variants(operator, chip), fallback))

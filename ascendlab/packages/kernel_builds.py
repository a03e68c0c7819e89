"""Compiles an operator's kernel: once for each dtype combination, and where the source needs it for each key."""

import itertools
import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from ascendlab import dtypes
from ascendlab.chips import Chip
from ascendlab.findings import Finding
from ascendlab.packages.definition import Combination, Operator, Template
from ascendlab.packages.failures import OperatorError
from ascendlab.packages.kernel_prelude import kernel_type, prelude
from ascendlab.packages.sources import place
from ascendlab.packages.templates import selected_keys, template_arguments
from ascendlab.packages.vendor import Sources
from ascendlab.toolchain.build import KernelLibrary, build_library
from ascendlab.toolchain.diagnostics import CompileError
from ascendlab.toolchain.sources import Source

MOST_BUILT_AHEAD = 32
"""Any further variants of one kernel are compiled when they are first called."""

_GENERATED = "<generated from the OpDef>"
_FIRST_INPUT, _FIRST_OUTPUT = 100_000_000, 900_000_000  # ASCENDC_TPL_INPUT(0) and ASCENDC_TPL_OUTPUT(0)
_MOST_KEYS_TRIED = 100_000
_MOST_REMEMBERED = 256
_remembered: dict[object, KernelLibrary] = {}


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
    return "built for " + ", ".join(dict.fromkeys(f"{parameter.name} {dtype}" for parameter, dtype in pairs))


def kernel_library(
    sources: Sources, operator: Operator, chip: Chip, combination: Combination, key: int
) -> KernelLibrary:
    kernel = operator.kernel
    file = sources.root / kernel.file
    text = f'{prelude(operator, combination, key)}#include "{file.name}"'
    instance = _instance(kernel.template, key) if kernel.template else None
    identity = (file, text, instance, chip, os.environ.get("CXX"), *sources.manifest.sources.values())
    if (library := _remembered.get(identity)) and library.path.exists():
        return library
    try:
        library = build_library(
            Source.from_text(text, _GENERATED, file.parent),
            chip,
            include_dirs=[sources.root / folder for folder in reversed(sources.manifest.include_dirs)],
            instances=None if instance is None else {kernel.function: instance},
        )
    except CompileError as error:
        context = _variant_name(operator, combination)
        raise OperatorError([replace(finding, context=context) for finding in error.findings]) from None
    entry = library.kernels.get(kernel.function)
    if not entry or not entry.symbol or len(entry.parameters) != len(operator.parameters) + 2:
        names = ", ".join([*(parameter.name for parameter in operator.parameters), "workspace", "tiling"])
        message = f"`{operator.name}` needs exactly one kernel `{kernel.function}({names})`, and {file.name} lacks it."
        notes = ("a template kernel needs `ASCENDC_TPL_ARGS_DECL`, in a header that the host includes too",)
        at = place(sources.root / operator.where.file, operator.where.line)
        raise OperatorError(
            [
                Finding(
                    "host-kernel-mismatch",
                    "error",
                    message,
                    at,
                    notes=notes * bool(entry and not entry.symbol),
                )
            ]
        )
    if len(_remembered) >= _MOST_REMEMBERED:
        _remembered.clear()
    _remembered[identity] = library
    return library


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
    kernel, combinations = operator.kernel, operator.combinations_on(chip.family)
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


def compile_kernels(sources: Sources, operator: Operator, chip: Chip) -> int:
    """Compile an operator's variants now, so that the build shows their errors. Returns how many differ."""
    variants = itertools.islice(_variants(operator, chip), MOST_BUILT_AHEAD)
    pool = ThreadPoolExecutor(os.cpu_count())
    try:
        return len(
            set(pool.map(lambda variant: kernel_library(sources, operator, chip, *variant).path, variants))
        )
    finally:
        pool.shutdown(cancel_futures=True)

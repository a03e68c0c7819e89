"""Asks the front end which kernels each file of a project defines, before any is built."""

import itertools
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ascendlab.compiler.build import job_for
from ascendlab.compiler.diagnostics import CompileError
from ascendlab.compiler.front_end.facts import KernelFacts
from ascendlab.compiler.objects import Job, read
from ascendlab.emulator.custom_ops.definition import Operator
from ascendlab.emulator.custom_ops.kernel_builds import MOST_BUILT_AHEAD, options_of, source_of
from ascendlab.emulator.custom_ops.kernel_prelude import prelude
from ascendlab.emulator.custom_ops.vendor import Sources
from ascendlab.projects.kernel_source import KernelSource, compiled_lines
from ascendlab.spec.chips import Chip


@dataclass(frozen=True)
class KernelFile:
    kernels: list[KernelFacts]
    source: KernelSource
    """The file and all that it includes."""
    key_is_constant: bool
    is_read: bool
    """False if it has errors, which may hide a kernel. Building it will show them."""


def read_kernel_file(
    file: Path, included: list[Path], draft: Operator, sources: Sources, chip: Chip
) -> KernelFile:
    """`draft` is the operator with what its host code says of the kernel."""
    typed = KernelSource(included)
    key_is_constant = bool(typed.first(r"\bTILING_KEY_VAR\b|#\s*(el)?if.*\bTILING_KEY_IS\b"))
    kernel = draft.ai_core.model_copy(update={"key_is_constant": key_is_constant})
    operator = draft.model_copy(update={"kernel": kernel})
    combinations = operator.combinations_on(chip.family) or next(iter(operator.combinations.values()))
    # Each type and each key has its own macros, so an `#if` may choose other code for it.
    varies = typed.first(r"#\s*(el)?if.*(DTYPE|FORMAT)_")
    variants = itertools.product(
        combinations[: None if varies else 1], key_is_constant and typed.keys() or [0]
    )
    jobs: list[Job] = []
    for variant in itertools.islice(variants, MOST_BUILT_AHEAD):
        with suppress(CompileError):
            source = source_of(file, prelude(operator, *variant))
            jobs.append(job_for(source, chip, options_of(sources, operator, chip), device=True))
    kernels, is_read = list[KernelFacts](), bool(jobs)
    for facts in map(read, jobs):
        kernels, is_read = facts.kernels, is_read and not facts.errors
        if any(one.name == kernel.function for one in kernels):
            break
    # Where not every key is known, a branch that was dropped here may still be built.
    is_whole = (
        jobs and not typed.first(r"#\s*(el)?if.*TILING_KEY_VAR") and (not key_is_constant or typed.keys())
    )
    source_text = KernelSource(included, compiled_lines(job.unit for job in jobs)) if is_whole else typed
    return KernelFile(kernels, source_text, key_is_constant, is_read)

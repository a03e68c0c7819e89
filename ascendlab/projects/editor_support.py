"""Describes an operator project's sources to clangd, with the code that the build puts in front of a kernel."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ascendlab.compiler.sources import Source
from ascendlab.emulator.custom_ops.definition import Operator
from ascendlab.emulator.custom_ops.kernel_builds import first_prelude, options_of
from ascendlab.emulator.custom_ops.matching import chip_for
from ascendlab.emulator.custom_ops.vendor import Sources
from ascendlab.spec.chips import Chip
from ascendlab.stand_in.clangd import options_for, private_folder, tell_clangd
from ascendlab.stand_in.tree import put


def describe_project(
    project: Path, build: Path, sources: Sources, operators: Iterable[Operator], chip: Chip
) -> None:
    """A kernel is described as it is built for its first dtypes and tiling key."""
    manifest, root = sources.manifest, sources.root
    for_host = [f"-I{root / folder}" for folder in manifest.include_dirs]
    for_host += [f"-D{define}" for define in manifest.host_defines]
    commands = {
        root / unit: options_for(Source.from_file(root / unit), chip, for_host, device=False)
        for unit in manifest.host_units
    }
    for operator in operators:
        target = chip_for(list(operator.combinations), chip) or chip
        file, generated = root / operator.ai_core.file, private_folder(build) / f"{operator.name}.h"
        with suppress(OSError):
            put(generated, first_prelude(operator, target))
        options = ["-include", str(generated), *options_of(sources, operator, target)]
        commands[file] = options_for(Source.from_file(file), target, options, device=True)
    tell_clangd(project, build, commands)

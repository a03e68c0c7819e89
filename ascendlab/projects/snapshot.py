"""The sources of a build, read once and listed in a manifest, for either engine."""

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from ascendlab.emulator.custom_ops.definition import Line, Operator
from ascendlab.emulator.custom_ops.failures import raise_on_errors
from ascendlab.emulator.custom_ops.host_calls import ask
from ascendlab.emulator.custom_ops.host_findings import HostRun
from ascendlab.emulator.custom_ops.host_program import host_program
from ascendlab.emulator.custom_ops.source_text import place, with_includes
from ascendlab.emulator.custom_ops.vendor import Manifest, Sources, digest
from ascendlab.language import tr
from ascendlab.projects.op_def import refuse_twice
from ascendlab.spec.chips import Chip


@dataclass(frozen=True)
class Built:
    manifest: Manifest
    sources: dict[str, bytes]


class Snapshot:
    """The files that some translation units need, named from the folder that holds them all."""

    def __init__(
        self,
        vendor: str,
        folders: Sequence[Path],
        *,
        host_units: Sequence[Path],
        kernel_units: Sequence[Path],
        include_dirs: Sequence[Path],
        other_files: Sequence[Path] = (),
        host_defines: Sequence[str] = (),
    ) -> None:
        self.include_dirs = include_dirs
        files = [*with_includes([*host_units, *kernel_units], include_dirs), *other_files]
        self.root = Path(os.path.commonpath([*folders, *include_dirs, *files]))
        self._contents = {self.name(file): file.read_bytes() for file in files}
        manifest = Manifest(
            vendor=vendor,
            built_from=str(self.root),
            sources={name: digest(content) for name, content in self._contents.items()},
            host_units=self.names(host_units),
            host_sources=self.names(with_includes(host_units, include_dirs)),
            include_dirs=self.names(include_dirs),
            host_defines=tuple(host_defines),
            operators=(),
        )
        self.sources = Sources(self.root, manifest)

    def name(self, path: Path | str) -> str:
        return Path(os.path.normpath(path)).relative_to(self.root).as_posix()

    def names(self, paths: Iterable[Path]) -> tuple[str, ...]:
        return tuple(map(self.name, paths))

    def line(self, path: Path | str, line: int) -> Line:
        return Line(file=self.name(path), line=line)

    def describe(self, chip: Chip) -> HostRun:
        """Build the host code, and ask it what it registers."""
        program = host_program(self.sources, chip)
        run = HostRun(program, self.root, ask(program, "describe"))
        raise_on_errors(run.findings())
        callbacks = defaultdict(list)
        for one in run.all("callback"):
            callbacks[one["type"], one["setter"]].append(place(Path(one["file"]), one["line"]))
        for (name, setter), places in callbacks.items():
            refuse_twice(tr("The `{setter}` function of `{name}`", setter=setter, name=name), places)
        return run

    def with_operators(self, operators: Iterable[Operator]) -> Built:
        return Built(self.sources.manifest.model_copy(update={"operators": tuple(operators)}), self._contents)

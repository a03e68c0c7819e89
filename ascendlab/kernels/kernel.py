"""A compiled source, and the kernels in it."""

import ctypes
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from ascendlab.acl.backend import Backend
from ascendlab.acl.handles import Stream
from ascendlab.acl.npu import NpuBackend
from ascendlab.acl.switch import current
from ascendlab.cann.builds import Options
from ascendlab.compiler.build import KernelLibrary, build_library
from ascendlab.compiler.cache import is_whole
from ascendlab.compiler.sources import Source
from ascendlab.errors import ArgumentError, AscendLabError
from ascendlab.kernels import emulated, hardware
from ascendlab.kernels.arguments import Arguments, bind
from ascendlab.kernels.configuration import Blocks, configuration
from ascendlab.kernels.constants import with_constants
from ascendlab.kernels.signature import parameters_of
from ascendlab.language import listed, tr
from ascendlab.spec import dtypes
from ascendlab.spec.chips import Chip
from ascendlab.stand_in.tree import ensure_tree
from ascendlab.system.time_limit import TimeLimit
from ascendlab.trace.launch import Launch


@dataclass(frozen=True)
class Recipe:
    """All that is needed to build a source again, for whichever chip a launch finds itself on."""

    source: Source
    include_dirs: tuple[Path, ...] = ()
    defines: tuple[str, ...] = ()
    instances: Mapping[str, str] = field(default_factory=dict)
    backend: Backend | None = None
    """Where its kernels always run; by default, on the backend that is current at each launch."""
    limit: TimeLimit = TimeLimit()
    refusals: Mapping[str, str] = field(default_factory=dict, repr=False, compare=False)
    """Why a kernel may not be launched, by name. Its cell keeps this up to date, and derived kernels share it."""
    _built: dict[Chip, KernelLibrary] = field(default_factory=dict, init=False, repr=False, compare=False)
    _on_npu: list[ctypes.CDLL] = field(default_factory=list, init=False, repr=False, compare=False)

    def target(self) -> Backend:
        return self.backend or current()

    def emulated_include_dirs(self) -> list[Path]:
        """A source may keep the host's headers after its `main` has been taken out."""
        has_host_headers = re.search(r'#\s*include\s*["<]acl', self.source.text)
        return [*self.include_dirs, *([ensure_tree(libraries=False).include] if has_host_headers else [])]

    def library(self, chip: Chip) -> KernelLibrary:
        if chip not in self._built or not is_whole(self._built[chip].path.parent):
            self._built[chip] = build_library(
                self.source,
                chip,
                include_dirs=self.emulated_include_dirs(),
                defines=self.defines,
                instances=self.instances,
            )
        return self._built[chip]

    def npu_library(self, backend: NpuBackend) -> ctypes.CDLL:
        if not self._on_npu:
            options = Options([self.source.folder, *self.include_dirs], self.defines)
            self._on_npu.append(hardware.load(backend, self.library(backend.chip), options, self.instances))
        return self._on_npu[0]


def _template_argument(value: object) -> str:
    if isinstance(value, (bool, np.bool_)):
        return str(value).lower()
    if isinstance(value, (int, float, np.integer, np.floating, str)):
        return str(value)
    return dtypes.from_numpy(value).cpp  # type: ignore[arg-type]


class Kernel:
    """A `__global__` function. `kernel[8](x, y, z)` is `kernel<<<8, nullptr, stream>>>(x, y, z)`, and then a wait.

    A pointer takes a NumPy array, which is copied to the device and updated if the kernel writes to it, or an
    `acl.DeviceArray`. A struct takes a dict, a dataclass or a named tuple. A SIMT kernel takes its threads too, as in
    `kernel[8, 256](...)` or `kernel[(4, 2), (16, 16), dynamic_ub_bytes](...)`.
    """

    def __init__(self, recipe: Recipe, name: str) -> None:
        self.name, self._recipe = name, recipe
        self._instances: dict[str, Kernel] = {}

    def __repr__(self) -> str:
        parameters = self._recipe.library(self._recipe.target().chip).kernels[self.name].parameters
        arguments = self._recipe.instances.get(self.name)
        name = self.name if arguments is None else f"{self.name}<{arguments}>"
        return f"<Kernel {name}({', '.join(parameter[1] or parameter[0] for parameter in parameters)})>"

    @property
    def parameters(self) -> tuple[str, ...]:
        """Their names, in order. One that has no name in the source has an empty one."""
        return tuple(
            name for _, name in self._recipe.library(self._recipe.target().chip).kernels[self.name].parameters
        )

    def specialize(self, *arguments: object) -> "Kernel":
        """The instance of a template kernel. Each argument is a NumPy dtype, a number, or C++ as a string."""
        text = ", ".join(map(_template_argument, arguments))
        if text not in self._instances:
            recipe = replace(self._recipe, instances={self.name: text})
            chip = recipe.target().chip
            for warning in recipe.library(chip).warnings:
                if warning not in self._recipe.library(chip).warnings:
                    recipe.target().findings.report(warning)
            if not recipe.library(chip).kernels[self.name].symbol:
                raise ArgumentError(
                    tr(
                        "`{name}` is not a template with one definition, so it cannot be specialized.",
                        name=self.name,
                    )
                )
            self._instances[text] = Kernel(recipe, self.name)
        return self._instances[text]

    def with_constants(self, **values: object) -> "Kernel":
        """The kernel with other values for `constexpr`, `const` or `#define` names in its source."""
        texts = {name: _template_argument(value) for name, value in values.items()}
        key = repr(texts)
        if key not in self._instances:
            source, defines = with_constants(self._recipe.source, self._recipe.defines, texts)
            recipe = replace(self._recipe, source=source, defines=defines)
            self._instances[key] = Kernel(recipe, self.name)
        return self._instances[key]

    def __call__(self, *arguments: object, **named: object) -> None:
        raise ArgumentError(
            tr("A launch needs a number of blocks: write {name}[8](...) for 8.", name=self.name)
        )

    def __getitem__(self, blocks: Blocks) -> Callable[..., Launch]:
        return lambda *arguments, **named: self.launch(blocks, *arguments, **named)

    def launch(self, blocks: Blocks, /, *arguments: Any, **named: Any) -> Launch:
        """Run it and wait. Findings are shown as they arise; a kernel's mistake raises nothing."""
        launch = self._start(blocks, None, arguments, named)
        assert launch
        return launch

    def enqueue(self, blocks: Blocks, stream: Stream, /, *arguments: Any, **named: Any) -> None:
        """Queue it and return at once, as `<<<>>>` does. Its pointers must be `acl.DeviceArray`s."""
        if not isinstance(stream, Stream):
            raise ArgumentError(
                tr(
                    "`enqueue` takes the number of blocks and then an acl.Stream, not a {type}.",
                    type=type(stream).__name__,
                )
            )
        self._start(blocks, stream, arguments, named)

    def _start(
        self, blocks: Blocks, stream: Stream | None, given: Sequence[Any], named: Mapping[str, Any]
    ) -> Launch | None:
        if refusal := self._recipe.refusals.get(self.name):
            raise AscendLabError(refusal)
        backend = stream.backend if stream else self._recipe.target()
        if self._recipe.backend not in (None, backend):
            raise ArgumentError(
                tr(
                    "`{name}` runs only on {own!r}, and the stream is on {backend!r}.",
                    name=self.name,
                    own=self._recipe.backend,
                    backend=backend,
                )
            )
        library = self._recipe.library(backend.chip)
        entry = library.kernels.get(self.name)
        if entry is None:
            raise ArgumentError(
                tr(
                    "The source has no kernel `{name}` when it is built for an {chip}.",
                    name=self.name,
                    chip=backend.chip.name,
                )
            )
        if not entry.symbol:
            raise ArgumentError(
                tr(
                    "`{name}` is a template, or is defined more than once. Choose a "
                    "template's arguments first, as in {name}.specialize(np.float16).",
                    name=self.name,
                )
            )
        parameters, configured = parameters_of(entry), configuration(entry, blocks)
        arguments = Arguments(backend, parameters, bind(self.name, parameters, given, named))
        try:
            if stream and arguments.host.copies:
                raise ArgumentError(
                    tr("Nothing would copy a NumPy array back after `enqueue`. Pass an acl.DeviceArray.")
                )
            if isinstance(backend, NpuBackend):
                loaded = self._recipe.npu_library(backend)
                return hardware.start(
                    backend, loaded, entry, arguments, configured, stream, self._recipe.limit
                )
            return emulated.start(
                backend,
                library,
                entry,
                parameters,
                arguments,
                configured,
                stream,
                self._recipe.limit,
            )
        finally:
            arguments.host.close()


class Module(Mapping[str, Kernel]):
    """The kernels of one source, by name or as attributes."""

    def __init__(self, recipe: Recipe) -> None:
        library = recipe.library(recipe.target().chip)
        self._kernels = {name: Kernel(recipe, name) for name in library.kernels}
        for warning in library.warnings:
            recipe.target().findings.report(warning)

    def __getitem__(self, name: str) -> Kernel:
        return self._kernels[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._kernels)

    def __len__(self) -> int:
        return len(self._kernels)

    def __getattr__(self, name: str) -> Kernel:
        if name.startswith("_") or name not in self._kernels:
            known = listed(vars(self).get("_kernels", ()), "") or tr("none")
            raise AttributeError(
                tr("The source has no kernel `{name}`. It has: {known}.", name=name, known=known)
            )
        return self._kernels[name]

    def __repr__(self) -> str:
        return (
            tr("<Module with {kernels}>", kernels=listed(self, ""))
            if self
            else tr("<Module with no kernels>")
        )


def _module(
    source: Source,
    include_dirs: Sequence[str | Path],
    defines: Mapping[str, object] | None,
    timeout: float | None,
) -> Module:
    if isinstance(include_dirs, (str, Path)):
        include_dirs = [include_dirs]
    if not isinstance(defines or {}, Mapping):
        raise ArgumentError(tr("`defines` maps each macro to its value, as in defines=dict(TILE=128)."))
    macros = tuple(f"{name}={value}" for name, value in (defines or {}).items())
    limit = TimeLimit(timeout, f"kernels.{'load' if source.is_file else 'compile'}(..., timeout={{seconds}})")
    return Module(Recipe(source, tuple(Path(one).absolute() for one in include_dirs), macros, limit=limit))


def compile(
    source: str,
    *,
    name: str = "<source>",
    include_dirs: Sequence[str | Path] = (),
    defines: Mapping[str, object] | None = None,
    timeout: float | None = None,
) -> Module:
    """Compile Ascend C text. Findings call it `name`, and `timeout` limits each block, in seconds."""
    return _module(Source.from_text(source, name), include_dirs, defines, timeout)


def load(
    path: str | Path,
    *,
    include_dirs: Sequence[str | Path] = (),
    defines: Mapping[str, object] | None = None,
    timeout: float | None = None,
) -> Module:
    """Compile an Ascend C file."""
    return _module(Source.from_file(path), include_dirs, defines, timeout)

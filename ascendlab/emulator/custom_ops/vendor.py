"""A package's contents, as they lie in `vendors/<name>/`.

A package carries its operators' sources. They are compiled into the cache for the chip that runs them, so
it outlives a change of compiler, of chip within a family, or of ascendlab.
"""

import hashlib
import json
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Literal

from pydantic import StringConstraints, ValidationError

from ascendlab.emulator.custom_ops.definition import InnerPath, Operator, Record
from ascendlab.emulator.custom_ops.names import VENDOR
from ascendlab.emulator.custom_ops.places import MANIFEST
from ascendlab.errors import AscendLabError
from ascendlab.language import tr

SOURCES = "op_impl/sources"
FORMAT_VERSION = 2


class PackageError(AscendLabError):
    """A package that cannot be read, installed or removed."""


class Manifest(Record):
    format: Literal["ascendlab-package"] = "ascendlab-package"
    version: int = FORMAT_VERSION
    vendor: Annotated[str, StringConstraints(pattern=VENDOR)]
    built_from: str
    """The folder that the sources' paths start at, on the machine that built the package."""
    sources: dict[InnerPath, str]
    """Each source with its SHA-256."""
    host_units: tuple[InnerPath, ...]
    """The files that make up the host program: prototypes, inference and tiling."""
    host_sources: tuple[InnerPath, ...]
    """Those, and all that they include."""
    include_dirs: tuple[InnerPath | Literal["."], ...]
    host_defines: tuple[str, ...] = ()
    operators: tuple[Operator, ...]

    def to_bytes(self) -> bytes:
        return json.dumps(self.model_dump(), indent=1).encode()


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


@lru_cache(maxsize=32)
def parse_manifest(content: bytes) -> Manifest:
    """Raises ValueError, with a reason that completes "the package ..."."""
    try:
        fields = json.loads(content)
        if fields["version"] > FORMAT_VERSION:
            raise PackageError(tr("was made by a newer ascendlab; upgrade ascendlab, or build it again"))
        return Manifest.model_validate(fields)
    except PackageError as error:
        raise ValueError(error) from None
    except (ValidationError, ValueError, TypeError, KeyError, RecursionError):
        raise ValueError(tr("has a damaged list of operators")) from None


def _differing(root: Path, sources: dict[str, str]) -> list[str]:
    def differs(name: str) -> bool:
        return not (root / name).is_file() or digest((root / name).read_bytes()) != sources[name]

    return [name for name in sources if differs(name)]


@dataclass(frozen=True)
class Sources:
    """Where a package's sources are compiled from, and so which files its findings name."""

    root: Path
    manifest: Manifest
    edited: tuple[Path, ...] = ()
    """The project's files that have changed since the package was built."""


@dataclass(frozen=True)
class Vendor:
    folder: Path
    manifest: Manifest

    @classmethod
    def read(cls, folder: Path) -> "Vendor":
        try:
            return cls(folder, parse_manifest((folder / MANIFEST).read_bytes()))
        except FileNotFoundError:
            real = (folder / "op_impl").exists() and not (folder / SOURCES).exists()
            message = (
                tr("{folder} holds a package built by CANN, which only an NPU can run", folder=folder)
                if real
                else tr("{folder} holds no package", folder=folder)
            )
        except OSError as error:
            message = tr("{folder} cannot be read ({reason})", folder=folder, reason=error.strerror)
        except ValueError as error:
            message = tr("{folder} holds a package that {fault}", folder=folder, fault=error)
        raise PackageError(message)

    def operator(self, name: str) -> Operator | None:
        return next((operator for operator in self.manifest.operators if operator.name == name), None)

    def sources(self) -> Sources:
        """The learner's own project while it still matches the package; otherwise the installed copy."""
        project = Path(self.manifest.built_from)
        try:
            differing = _differing(project, self.manifest.sources)
            edited = tuple(project / name for name in differing if (project / name).is_file())
        except OSError:
            differing, edited = list(self.manifest.sources), ()
        if not differing:
            return Sources(project, self.manifest)
        if damaged := _differing(self.folder / SOURCES, self.manifest.sources):
            raise PackageError(
                tr(
                    "{file} was changed or lost after it was installed. Edit the project instead, "
                    "then build and install it again.",
                    file=self.folder / SOURCES / damaged[0],
                )
            )
        return Sources(self.folder / SOURCES, self.manifest, edited)

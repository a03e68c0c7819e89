"""The public functions of `ascendlab.projects`."""

import os
import sys
from pathlib import Path

from ascendlab import acl
from ascendlab.acl.backend import Backend
from ascendlab.acl.npu import NpuBackend
from ascendlab.acl.switch import open_backend
from ascendlab.compiler.cache import cached
from ascendlab.emulator.custom_ops import registry
from ascendlab.emulator.custom_ops.definition import Operator
from ascendlab.emulator.custom_ops.failures import OperatorError
from ascendlab.emulator.custom_ops.matching import chip_for
from ascendlab.emulator.custom_ops.places import custom_folders, opp_folder
from ascendlab.emulator.custom_ops.vendor import Vendor
from ascendlab.errors import ArgumentError
from ascendlab.files import write_atomically
from ascendlab.language import listed, tr
from ascendlab.projects import with_cann
from ascendlab.projects.ai_cpu.building import build_operators, is_ai_cpu_operator
from ascendlab.projects.building import build_package, build_project
from ascendlab.projects.calling import CustomOperator
from ascendlab.projects.generating import write_project
from ascendlab.projects.installing import install_package, uninstall_package
from ascendlab.projects.packaging import described_files
from ascendlab.projects.prototype import parse, read_entries
from ascendlab.spec.chips import Chip, find_chip

Location = str | os.PathLike[str]


def _path(location: Location) -> Path:
    return Path(location).expanduser().absolute()


def _warn(message: str) -> None:
    print(tr("warning: {message}", message=message), file=sys.stderr)


def _one_of(names: list[str], wanted: str | None, holder: object) -> str:
    if wanted in names or (wanted is None and len(names) == 1):
        return wanted or names[0]
    raise ArgumentError(
        tr("{holder} has {names}. Choose one of them with name=.", holder=holder, names=listed(names, ""))
    )


def generate(
    prototype: Location, folder: Location, *, soc: str | None = None, name: str | None = None
) -> Path:
    """Write a project from a prototype JSON, as `msopgen gen -lan cpp` does. It never replaces an edited file."""
    entries = read_entries(_path(prototype))
    name = _one_of(list(entries), name, prototype)
    socs = [soc or acl.current().chip.name]
    write_project(
        parse(name, entries[name], _warn), _path(folder), socs, framework="aclnn", add=False, warn=_warn
    )
    return _path(folder)


def build(
    project: Location, *, soc: str | None = None, vendor: str | None = None, out: Location | None = None
) -> Path:
    """Build a project's `.run` package from its op_host/ and op_kernel/ alone, and return its path.

    It is for every chip that the OpDefs name, or with `soc` for that chip's family alone. On the npu
    backend, CANN's msopgen and build.sh make it, for the device's chip.
    """
    if isinstance(backend := acl.current(), NpuBackend):
        return with_cann.build_project_for(backend, _path(project), soc, vendor, _path(out) if out else None)
    return build_package(_path(project), soc=soc, vendor=vendor, out=_path(out) if out else None)


def install(package: Location, path: Location | None = None) -> Path:
    """Install a `.run` package, make this process find it first, and return its vendor folder.

    `path` is the installer's --install-path. Without it, the package goes where every program finds it.
    """

    def log(level: str, message: str) -> None:
        if level != "INFO":
            _warn(message)

    if isinstance(backend := acl.current(), NpuBackend):
        folder = with_cann.install_package(backend, _path(package), _path(path) if path else None)
        activate(folder)
        return folder
    root = _path(path) if path else opp_folder()
    folder = install_package(_path(package), root, list_in_config=not path, log=log).folder
    if path or custom_folders():
        activate(folder)
    return folder


def _put_first(variable: str, folder: Path, *, listed: bool = True) -> None:
    others = [entry for entry in os.environ.pop(variable, "").split(":") if entry and Path(entry) != folder]
    if entries := ([str(folder)] if listed else []) + others:
        os.environ[variable] = ":".join(entries)


def activate(vendor: Location) -> None:
    """Do for this process, and those that it starts, what sourcing the vendor folder's `bin/set_env.bash` does."""
    is_canns = acl.current().hardware and (_path(vendor) / "op_api").is_dir()
    folder = _path(vendor) if is_canns else Vendor.read(_path(vendor)).folder
    _put_first("ASCEND_CUSTOM_OPP_PATH", folder)
    _put_first("LD_LIBRARY_PATH", folder / "op_api/lib")


def uninstall(vendor: Location) -> None:
    """Remove the package in a vendor folder, as its `scripts/uninstall.sh` does."""
    folder = _path(vendor)
    uninstall_package(folder)
    _put_first("ASCEND_CUSTOM_OPP_PATH", folder, listed=False)
    _put_first("LD_LIBRARY_PATH", folder / "op_api/lib", listed=False)


class _Installed(CustomOperator):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._find()  # A wrong name is refused now, and not at the first call.

    def _find(self) -> tuple[Vendor, Operator, Backend]:
        if acl.current().hardware:
            raise ArgumentError(
                tr(
                    "A package that CANN built does not describe its operators to Python. On an NPU, "
                    "call the project with `projects.load(folder)`, "
                    'or the package with `acl.run_aclnn("aclnn{name}", ...)`.',
                    name=self.name,
                )
            )
        search = registry.search()
        if not (found := search.find(self.name)):
            raise OperatorError([search.not_found(self.name)])
        return *found, acl.current()


def operator(name: str) -> CustomOperator:
    """An installed operator, on the current chip. Each call takes the package as it is then."""
    return _Installed(name)


class _Loaded(CustomOperator):
    def __init__(self, name: str, files: dict[str, bytes], chip: Chip | None) -> None:
        super().__init__(name)
        self._files, self._chip = files, chip

    def _unpack(self, folder: Path) -> None:
        for name, content in self._files.items():
            write_atomically(folder / name, content)

    def _find(self) -> tuple[Vendor, Operator, Backend]:
        key = [part for item in self._files.items() for part in item]
        vendor, backend = Vendor.read(cached("projects", key, self._unpack)), acl.current()
        definition = vendor.operator(self.name)
        assert definition
        if isinstance(backend, NpuBackend):
            backend.require(self._chip)
            return vendor, definition, backend
        chip = self._chip or chip_for(list(definition.combinations), backend.chip) or backend.chip
        return vendor, definition, backend if chip == backend.chip else open_backend("cpu", chip.name)


def load(project: Location, name: str | None = None, *, soc: str | None = None) -> CustomOperator:
    """Build a project and return its operator, ready for NumPy arrays. Nothing is installed or written there.

    It runs on `soc`; by default on the current chip if the OpDef names it, or else on one that the OpDef names.
    `name` chooses among several operators. After editing the project, load it again.
    """
    chip = find_chip(soc) if soc else None
    if is_ai_cpu_operator(_path(project)):
        built = build_operators([_path(project)], chip or acl.current().chip)
    else:
        families = (chip.family,) if chip else ()
        built = build_project(_path(project), chip or acl.current().chip, families=families, only=name)
    name = _one_of([one.name for one in built.manifest.operators], name, project)
    return _Loaded(name, described_files(built.manifest, built.sources), chip)

"""Installs and removes packages. Nothing there is touched but `vendors/<name>/` and `vendors/config.ini`.

A version is unpacked into `<name>/.versions/`. The folders that users see are links through `.current`,
so one rename switches all of them at once, and an install that is cut short leaves the earlier one whole.
"""

import os
import shutil
import uuid
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from ascendlab.compiler.package_headers import remember_package
from ascendlab.emulator.custom_ops.archive import Archive, unpack
from ascendlab.emulator.custom_ops.vendor import PackageError, Vendor
from ascendlab.language import listed, tr
from ascendlab.projects.rendering import render
from ascendlab.projects.start_line import start_line
from ascendlab.stand_in.vendor_list import list_vendors, listed_vendors, locked

Log = Callable[[str, str], None]

_VERSIONS, _CURRENT = ".versions", ".current"


def _silent(level: str, message: str) -> None:
    pass


def _is_our_link(path: Path) -> bool:
    return path.is_symlink() and os.readlink(path) == f"{_CURRENT}/{path.name}"


def _check_free(folder: Path, names: set[str]) -> None:
    for path in (folder / name for name in sorted(names)):
        if os.path.lexists(path) and not _is_our_link(path):
            raise PackageError(
                tr(
                    "{path} was not put there by ascendlab, and was left as it is. Move {folder} away, "
                    "or choose another --install-path or vendor_name.",
                    path=path,
                    folder=folder,
                )
            )
    if (folder / _VERSIONS).is_symlink():
        raise PackageError(
            tr(
                "{path} is a link to another place. Remove the link and install again.",
                path=folder / _VERSIONS,
            )
        )


def _others(folder: Path) -> list[str]:
    return [name for name in listed_vendors(folder.parent) if name != folder.name]


def _write_version(version: Path, files: dict[str, bytes]) -> None:
    for name, content in files.items():
        path = version / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(0o777 if name.endswith((".sh", ".bash", ".so")) else 0o666)
        with path.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())


def _tidy(folder: Path) -> None:
    """Remove the versions that are not in use, and the links that lead nowhere."""
    current = (folder / _CURRENT).resolve()
    for entry in list((folder / _VERSIONS).glob("*")):
        if entry.is_symlink():
            entry.unlink()
        elif entry.resolve() != current:
            shutil.rmtree(entry)
    for entry in list(folder.iterdir()):
        if _is_our_link(entry) and not entry.exists():
            entry.unlink()
    for empty in (folder / _VERSIONS, folder):
        with suppress(OSError):
            empty.rmdir()


def _switch(folder: Path, files: dict[str, bytes]) -> None:
    names = {Path(name).parts[0] for name in files}
    _check_free(folder, names)
    version = f"{_VERSIONS}/{uuid.uuid4().hex[:12]}"
    try:
        _write_version(folder / version, files)
        for name in names:
            if not (folder / name).is_symlink():
                (folder / name).symlink_to(f"{_CURRENT}/{name}")
        (folder / f"{version}.link").symlink_to(version)
        (folder / f"{version}.link").replace(folder / _CURRENT)
    finally:
        with suppress(OSError):  # The next install tidies what this one could not.
            _tidy(folder)


def _dropped_operators(folder: Path, archive: Archive) -> list[str]:
    kept = {operator.name for operator in archive.manifest.operators}
    try:
        return [
            operator.name for operator in Vendor.read(folder).manifest.operators if operator.name not in kept
        ]
    except PackageError:
        return []


def install_package(package: Path, root: Path, *, list_in_config: bool, log: Log = _silent) -> Vendor:
    """Install below `root`, a folder like CANN's `opp`, in place of any package of the same vendor."""
    archive = unpack(package)
    if ":" in str(root):
        raise PackageError(
            tr("Cannot install into {root}: search paths are split at the colon in its name.", root=root)
        )
    name = archive.manifest.vendor
    folder = root / "vendors" / name
    uninstall = start_line("uninstall", '"$(CDPATH= cd "$(dirname "$0")/.." && pwd)" "$@"')
    files = archive.files | {
        "bin/set_env.bash": os.fsencode(render("package/set_env.bash", folder=folder)),
        "scripts/uninstall.sh": os.fsencode(render("package/uninstall.sh", start=uninstall)),
    }
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with locked(folder.parent):
            if dropped := _dropped_operators(folder, archive):
                log(
                    "WARNING",
                    tr(
                        "this replaces the package of vendor {name}, so these are gone: {operators}. "
                        "To keep both, give each its own vendor_name: in CMakePresets.json, or with --vendor_name",
                        name=name,
                        operators=listed(dropped, ""),
                    ),
                )
            for part in ("framework", "op proto", "op impl", "op api"):
                log("INFO", f"upgrade {part}")
            _switch(folder, files)
            if list_in_config:
                list_vendors(folder.parent, [name, *_others(folder)])
    except OSError as error:
        raise PackageError(tr("Cannot install into {folder}: {error}.", folder=folder, error=error)) from None
    remember_package(folder)
    return Vendor(folder, archive.manifest)


def uninstall_package(folder: Path) -> None:
    """Remove what was installed into a vendor's folder. Files that the user put there stay."""
    if not (folder / _VERSIONS).is_dir() or (folder / _VERSIONS).is_symlink():
        raise PackageError(tr("{folder} holds no package that ascendlab installed.", folder=folder))
    with locked(folder.parent):
        if folder.name in listed_vendors(folder.parent):
            list_vendors(folder.parent, _others(folder))
        (folder / _CURRENT).unlink(missing_ok=True)
        _tidy(folder)

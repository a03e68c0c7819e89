"""The `.run` file: a few lines of shell that start the installer, a checksum, and a ZIP of the vendor folder.

It is ascendlab's own format. CANN's `.run` files hold device code, and neither side can use the other's.
"""

import io
import re
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path

from ascendlab.emulator.custom_ops.definition import check_inside
from ascendlab.emulator.custom_ops.places import MANIFEST
from ascendlab.emulator.custom_ops.vendor import (
    FORMAT_VERSION,
    Manifest,
    PackageError,
    digest,
    parse_manifest,
)
from ascendlab.language import tr

MOST_BYTES = 256 << 20
MOST_FILES = 20_000

_NOTICE = "# A custom operator package for ascendlab's emulator. For an NPU, build the project with CANN.\n"
_MARK = re.compile(rb"\n# ascendlab-package (\d{1,6}) sha256=([0-9a-f]{64})\n")
_LONGEST_HEAD = 1 << 14


@dataclass(frozen=True)
class Archive:
    manifest: Manifest
    files: dict[str, bytes]
    """By path below the vendor folder."""


def pack(files: dict[str, bytes], start_installer: str) -> bytes:
    """The same files always give the same bytes. `start_installer` is shell that does not return."""
    payload = io.BytesIO()
    with zipfile.ZipFile(payload, "w") as archive:
        for name in sorted(files):
            archive.writestr(zipfile.ZipInfo(name), files[name], zipfile.ZIP_DEFLATED)
    # The installer starts on the second line, so that even a file cut short is refused with a reason.
    head = f"#!/bin/sh\n{start_installer}\n{_NOTICE}# ascendlab-package {FORMAT_VERSION} "
    return (
        f"{head}sha256={digest(payload.getvalue())}\n".encode(errors="surrogateescape") + payload.getvalue()
    )


def is_made_by_cann(path: Path) -> bool:
    with path.open("rb") as file:
        return b"makeself" in file.read(200).lower() and not _MARK.search(file.read(_LONGEST_HEAD))


def _extract(path: Path, payload: bytes) -> dict[str, bytes]:
    try:
        with zipfile.ZipFile(io.BytesIO(payload)) as archive:
            members = archive.infolist()
            if len(members) > MOST_FILES or sum(member.file_size for member in members) > MOST_BYTES:
                raise PackageError(
                    tr(
                        "The package {path} holds more than {files} files or {size} MiB.",
                        path=path,
                        files=MOST_FILES,
                        size=MOST_BYTES >> 20,
                    )
                )
            return {check_inside(member.filename): archive.read(member) for member in members}
    except (zipfile.BadZipFile, zlib.error, ValueError, RuntimeError, EOFError) as error:
        raise PackageError(tr("The package {path} is damaged ({error}).", path=path, error=error)) from None


def _unpack(path: Path) -> Archive:
    if path.stat().st_size > MOST_BYTES:
        raise PackageError(
            tr("The package {path} is larger than {most} MiB.", path=path, most=MOST_BYTES >> 20)
        )
    if is_made_by_cann(path):
        raise PackageError(
            tr(
                "The package {path} was built by CANN for an NPU. "
                "Build its project here with `ascendlab build`.",
                path=path,
            )
        )
    content = path.read_bytes()
    mark = _MARK.search(content, 0, _LONGEST_HEAD)
    if not mark:
        raise PackageError(
            tr("The package {path} is damaged, or is not one of ascendlab's. Build it again.", path=path)
        )
    if int(mark[1]) > FORMAT_VERSION:
        raise PackageError(
            tr(
                "The package {path} was made by a newer ascendlab. Upgrade ascendlab, or build it again.",
                path=path,
            )
        )
    payload = content[mark.end() :]
    if digest(payload) != mark[2].decode():
        raise PackageError(
            tr("The package {path} is damaged: its checksum is wrong. Copy or build it again.", path=path)
        )
    files = _extract(path, payload)
    if hidden := [name for name in files if name.startswith(".")]:
        raise PackageError(
            tr(
                "The package {path} is damaged: it holds the reserved name {name!r}.",
                path=path,
                name=hidden[0],
            )
        )
    try:
        return Archive(parse_manifest(files.get(MANIFEST, b"")), files)
    except ValueError as error:
        raise PackageError(tr("The package {path} {fault}.", path=path, fault=error)) from None


def unpack(path: Path) -> Archive:
    """The checked contents of a `.run` file."""
    try:
        return _unpack(path)
    except OSError as error:
        raise PackageError(
            tr("Cannot read the package {path}: {reason}.", path=path, reason=error.strerror)
        ) from None

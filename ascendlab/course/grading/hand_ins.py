"""Goes through what a class handed in: folders, links and archives. An archive is read, and never unpacked."""

import io
import lzma
import os
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple

from ascendlab.errors import ArgumentError
from ascendlab.language import sentences, tr

MOST_FILES = 200_000
MOST_FOLDER_DEPTH = 40
MOST_BYTES = 100 << 20
"""Of a notebook, and of an archive within an archive."""
MOST_ARCHIVE_BYTES, MOST_ARCHIVE_FILES, MOST_ARCHIVE_DEPTH = 4 << 30, 50_000, 3
_TARS = (".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz")
_OTHER_ARCHIVES = (".rar", ".7z")
_MAY_BE_NOTEBOOKS = (".json", ".txt", "")
_DAMAGE = (
    zipfile.BadZipFile,
    tarfile.TarError,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    OSError,
    ValueError,
    NotImplementedError,
)
_ENCRYPTED, _UTF_8 = 0x1, 0x800


class HandIn(NamedTuple):
    name: str
    """Its path below the folder that is graded. An archive counts as a folder."""
    data: bytes | None = None
    """Only of a file that may be a notebook."""
    trouble: str = ""
    """Why it cannot be read, although it may hold answers."""


@dataclass
class _Room:
    """What is left of the limits of one archive, with all those inside it."""

    size: int
    files: int

    def take(self, size: int) -> None:
        self.size, self.files = self.size - size, self.files - 1
        if self.size < 0 or self.files < 0:
            raise _TooLarge


class _TooLarge(Exception):
    pass


def chinese_text(data: bytes) -> str:
    """Windows in Chinese writes GBK where other systems write UTF-8, and does not say so."""
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        return data.decode("gb18030", errors="backslashreplace")


def is_named_as_notebook(name: str) -> bool:
    return ".ipynb" in name.rpartition("/")[2].lower()


def _is_hidden(name: str) -> bool:
    """Jupyter's checkpoints, and what macOS and Python leave about."""
    parts = (part for part in name.split("/") if part not in (".", ".."))
    return any(part.startswith(".") or part in ("__MACOSX", "__pycache__") for part in parts)


def _member_of_zip(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    if member.flag_bits & _ENCRYPTED:
        raise ValueError(tr("it has a password"))
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError(
            tr("it is not compressed in the usual way")
        )  # Nothing would limit how far it expands.
    return archive.open(member)


def _members(stream: IO[bytes], is_zip: bool) -> Iterator[tuple[str, int, Callable[[], IO[bytes] | None]]]:
    if is_zip:
        with zipfile.ZipFile(stream) as zipped:
            for one in zipped.infolist():
                name = (
                    one.orig_filename
                    if one.flag_bits & _UTF_8
                    else chinese_text(one.orig_filename.encode("cp437"))
                )
                yield name.replace("\\", "/"), one.file_size, partial(_member_of_zip, zipped, one)
        return
    with tarfile.open(fileobj=stream, encoding="latin-1") as tarred:
        for member in tarred:
            is_unicode = "path" in member.pax_headers and "hdrcharset" not in member.pax_headers
            name = member.name if is_unicode else chinese_text(member.name.encode("latin-1", "replace"))
            opened = partial(tarred.extractfile, member) if member.isfile() else lambda: None
            yield name + "/" * member.isdir(), member.size, opened


def _archive(name: str, stream: IO[bytes], depth: int, room: _Room) -> Iterator[HandIn]:
    is_empty = True
    for inner, size, opened in _members(stream, name.lower().endswith(".zip")):
        room.take(size)
        if not inner.endswith("/") and not _is_hidden(inner):
            is_empty = False
            yield from _file(f"{name}/{inner.removeprefix('./').lstrip('/')}", size, opened, depth + 1, room)
    if is_empty:
        yield HandIn(name, trouble=tr("It is empty."))


def _file(
    name: str, size: int, opened: Callable[[], IO[bytes] | None], depth: int, room: _Room
) -> Iterator[HandIn]:
    """`depth` counts the archives around it."""
    is_archive, is_notebook = name.lower().endswith((".zip", *_TARS)), is_named_as_notebook(name)
    if name.lower().endswith(_OTHER_ARCHIVES):
        yield HandIn(name, trouble=tr("Only zip and tar archives can be opened. Unpack it, and grade again."))
    elif not (
        is_archive
        or is_notebook
        or os.path.splitext(name)[1].lower() in _MAY_BE_NOTEBOOKS
        and size <= MOST_BYTES
    ):
        yield HandIn(name)
    elif is_archive and depth >= MOST_ARCHIVE_DEPTH:
        yield HandIn(
            name,
            trouble=tr("It is an archive within {depth} others. Unpack it, and grade again.", depth=depth),
        )
    elif size > MOST_BYTES and (depth or not is_archive):
        advice = tr("Unpack it, and grade again.") if is_archive else tr("Clear its outputs.")
        yield HandIn(name, trouble=sentences(tr("It is over {mib} MiB.", mib=MOST_BYTES >> 20), advice))
    else:
        try:
            if not (stream := opened()):
                yield HandIn(name, trouble=tr("It is not an ordinary file."))
                return
            with stream:
                if not is_archive:
                    yield HandIn(name, stream.read(size))
                else:
                    yield from _archive(name, io.BytesIO(stream.read(size)) if depth else stream, depth, room)
        except _DAMAGE as error:
            reason = getattr(error, "strerror", None) or str(error).partition("\n")[0].rstrip(":.")
            yield HandIn(name, trouble=tr("It cannot be opened: {reason}.", reason=reason))


def _on_disk(path: Path, name: str) -> Iterator[HandIn]:
    if not path.is_file():
        is_broken = path.is_symlink() and not os.path.exists(path)
        yield HandIn(
            name,
            trouble=tr("It is a link that leads nowhere.")
            if is_broken
            else tr("It is not an ordinary file."),
        )
        return
    try:
        yield from _file(
            name,
            path.stat().st_size,
            lambda: path.open("rb"),
            0,
            _Room(MOST_ARCHIVE_BYTES, MOST_ARCHIVE_FILES),
        )
    except _TooLarge:
        yield HandIn(
            name,
            trouble=tr(
                "It holds over {gib} GiB or {files:,} files, so the rest of it was not read.",
                gib=MOST_ARCHIVE_BYTES >> 30,
                files=MOST_ARCHIVE_FILES,
            ),
        )


def _walk(
    path: Path, name: str, around: tuple[Path, ...], skipped: Collection[Path]
) -> Iterator[HandIn | None]:
    """None stands for a folder, which counts against the limit too."""
    real = Path(os.path.realpath(path))
    try:
        if around and real in skipped:
            return
        if not os.path.isdir(path):
            yield from _on_disk(path, name or path.name)
        elif any(folder.is_relative_to(real) for folder in around):
            yield HandIn(name, trouble=tr("It is a link to a folder that holds it."))
        elif len(around) > MOST_FOLDER_DEPTH:
            yield HandIn(name, trouble=tr("It is more than {depth} folders deep.", depth=MOST_FOLDER_DEPTH))
        else:
            yield None
            for entry in sorted(filter(lambda one: not _is_hidden(one), os.listdir(path))):
                shown = chinese_text(os.fsencode(entry))  # `unzip` keeps the bytes of a name.
                yield from _walk(path / entry, f"{name}/{shown}".lstrip("/"), (*around, real), skipped)
    except OSError as error:
        yield HandIn(name or path.name, trouble=tr("It cannot be opened: {reason}.", reason=error.strerror))


def hand_ins(top: Path, skipped: Collection[Path] = ()) -> Iterator[HandIn]:
    """Every file in `top`, which may be one file itself, except hidden ones and those in `skipped`."""
    for count, one in enumerate(_walk(top, "", (), {Path(os.path.realpath(path)) for path in skipped})):
        if count >= MOST_FILES:
            raise ArgumentError(
                tr(
                    "{folder} holds over {most:,} files. Grade one class at a time.",
                    folder=top,
                    most=MOST_FILES,
                )
            )
        if one:
            yield one

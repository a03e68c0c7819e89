"""A learner's source, in a file or a cell, and its lines as findings quote them."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from ascendlab.errors import ArgumentError
from ascendlab.files import cache_dir, read_source, state_dir, working_folder
from ascendlab.findings import Place
from ascendlab.jupyter import CELL, Cell, running_cell
from ascendlab.language import tr

LARGEST_SOURCE = 8 << 20
TILE_HEADERS = ("tiles.h", "float_tiles.h")
"""The helpers that the example kernels, the lessons and the exercises share."""
_NATIVE = str(Path(__file__).parent.parent / "native")


@dataclass(frozen=True)
class Source:
    """`name` is what findings call it. For a file it is the absolute path, and the compiler reads the file."""

    name: str
    text: str
    folder: Path
    """Where its `#include "..."` files are looked for first."""
    is_file: bool = False
    cell: Cell | None = field(default=None, compare=False)

    @classmethod
    def from_file(cls, path: str | Path) -> "Source":
        file = Path(os.path.abspath(path))
        if not file.is_file():
            raise ArgumentError(tr("There is no source file {path}.", path=path))
        if file.stat().st_size > LARGEST_SOURCE:
            raise ArgumentError(
                tr(
                    "{path} is larger than the {most} MiB that a source may be.",
                    path=path,
                    most=LARGEST_SOURCE >> 20,
                )
            )
        text = read_source(file)
        if "\0" in text:
            raise ArgumentError(
                tr("{path} is not text that a compiler reads; if it is UTF-16, save it as UTF-8.", path=path)
            )
        return cls(str(file), text, file.parent, is_file=True)

    @classmethod
    def from_text(cls, text: str, name: str = "<source>", folder: Path | None = None) -> "Source":
        if len(text) > LARGEST_SOURCE:
            raise ArgumentError(
                tr("The source is larger than the {most} MiB that it may be.", most=LARGEST_SOURCE >> 20)
            )
        text, folder = (
            text.removeprefix("\ufeff").replace("\r\n", "\n"),
            folder or working_folder() or Path("/"),
        )
        return cls(name, text, folder, cell=running_cell() if name == CELL else None)


class SourceLines:
    """The lines of any file that a compiler or a kernel names."""

    def __init__(self, sources: Iterable[Source] = ()) -> None:
        self._sources = {source.name: source for source in sources}
        self._lines: dict[str, list[str]] = {}

    def resolve(self, file: str) -> str:
        """Debug information puts a folder in front of a name such as `<cell>`."""
        return next((name for name in self._sources if file.endswith(f"/{name}")), file)

    def lines(self, file: str) -> list[str]:
        if file not in self._lines:
            if source := self._sources.get(file):
                text = source.text
            else:
                text = read_source(Path(file)) if os.path.isfile(file) else ""
            self._lines[file] = text.split("\n")
        return self._lines[file]

    def place(self, file: str, line: int, token: str = "", label: str = "") -> Place:
        text, source = "".join(self.lines(file)[line - 1 : line]), self._sources.get(file)
        return Place(shown_name(file), line, text, token, label, source.cell if source else None)


def shown_name(file: str) -> str:
    """A path below the working folder is shown from there, and a tile header elsewhere by its name."""
    if not os.path.isabs(file):
        return file
    path = Path(os.path.normpath(file).removeprefix(os.path.join(working_folder() or "", "")))
    return path.name if path.is_absolute() and path.name in TILE_HEADERS else str(path)


def is_ours(file: str) -> bool:
    """Whether it is one of ascendlab's headers. The example kernels that ship with it count as a learner's."""
    return file.startswith((_NATIVE, str(state_dir() / "cann"), str(cache_dir() / "headers")))


def is_library(file: str) -> bool:
    """Whether it is a header of ours, or one that an extension of PyTorch includes, by `-I` or otherwise."""
    return is_ours(file) or bool(
        re.search(r"/(?:torch/include|include/pybind11|include/python3\.\d+)/", file)
    )


def is_learners(file: str) -> bool:
    """False for the system's headers and a library's."""
    if is_library(file) or file.startswith(("/usr/include/", "/usr/lib/", "<command", "<built-in>")):
        return False
    return not re.search(r"/(?:include/c\+\+|sysroot|lib/gcc|lib/clang)/", file)

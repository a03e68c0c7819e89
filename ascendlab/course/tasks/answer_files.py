"""Puts an answer on disk for the tools that build it."""

from collections.abc import Mapping
from pathlib import Path

from ascendlab.compiler.cache import cached
from ascendlab.files import write_atomically


def folder_with(files: Mapping[str, str]) -> Path:
    """The same texts under the same names get the same folder, so their builds are found again."""

    def write(folder: Path) -> None:
        for name, text in files.items():
            write_atomically(folder / name, text)

    return cached("answers", [part for item in files.items() for part in item], write)

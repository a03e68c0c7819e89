"""A package as a string, which a SHARED or STATIC library passes in place of a vendor's folder."""

import base64
from functools import partial
from pathlib import Path

from ascendlab.compiler.cache import cached
from ascendlab.emulator.custom_ops import archive
from ascendlab.files import write_atomically

MARK = "ascendlab-embedded-1:"


def encode(files: dict[str, bytes]) -> str:
    return MARK + base64.b64encode(archive.pack(files, "exit 1")).decode()


def _unpack(text: str, folder: Path) -> None:
    package = folder / "library.run"
    package.write_bytes(base64.b64decode(text.removeprefix(MARK)))
    for name, content in archive.unpack(package).files.items():
        write_atomically(folder / name, content)


def folder_of(text: str) -> Path:
    """The vendor folder that `text` names, or else holds."""
    return cached("projects", [text], partial(_unpack, text)) if text.startswith(MARK) else Path(text)

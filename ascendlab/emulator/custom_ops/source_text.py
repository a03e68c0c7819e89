"""Reads a project's C++ as text: to quote a line, and to follow its includes."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from ascendlab.compiler.sources import SourceLines
from ascendlab.compiler.text import without_comments
from ascendlab.files import read_source
from ascendlab.findings import Place

_INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*["<]([^">\n\0]+)[">]', re.MULTILINE)


def code_of(path: Path) -> str:
    return without_comments(read_source(path))


def place(path: Path, line: int, token: str = "", label: str = "") -> Place:
    return SourceLines().place(str(path), line, token, label)


def with_includes(files: Iterable[Path], include_dirs: Iterable[Path]) -> list[Path]:
    """These files, and all of the project's own that they include."""
    found, folders = list(files), list(include_dirs)
    seen = {os.path.realpath(file) for file in found}
    for file in found:  # It grows as it is read.
        for name in _INCLUDE.findall(code_of(file)):
            candidates = (Path(os.path.normpath(folder / name)) for folder in (file.parent, *folders))
            header = None if os.path.isabs(name) else next(filter(os.path.isfile, candidates), None)
            if header and os.path.realpath(header) not in seen:
                seen.add(os.path.realpath(header))
                found.append(header)
    return found

"""A `vendors` folder's config.ini, which lists the packages that programs find, highest priority first."""

import fcntl
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from ascendlab.files import read_source, write_atomically

CONFIG = "config.ini"

_LINE = re.compile(r"^[ \t]*load_priority[ \t]*=((?:(?!/[/*])[^#;\n])*)(.*)\n?", re.MULTILINE | re.IGNORECASE)
_QUOTES = re.compile("[\"'“”‘’]")


def _text(vendors: Path) -> str:
    return read_source(vendors / CONFIG) if (vendors / CONFIG).exists() else ""


def listed_vendors(vendors: Path) -> list[str]:
    """As the file's writer meant them: without quotes or a comment."""
    line = _LINE.search(_text(vendors))
    names = re.split("[,，]", _QUOTES.sub("", line[1])) if line else []
    return [name.strip() for name in names if name.strip()]


def line_that_cann_misreads(vendors: Path) -> int | None:
    """CANN takes the first line, and splits it at = and at commas, and at nothing else."""
    text = _text(vendors)
    if (line := _LINE.search(text)) and (
        line.start() or line[2] or _QUOTES.search(line[1]) or "，" in line[1]
    ):
        return text.count("\n", 0, line.start()) + 1
    return None


def list_vendors(vendors: Path, names: Sequence[str]) -> None:
    """Write the list as CANN reads it. Comments and other lines stay, below it."""
    text = _text(vendors)
    rest = _LINE.sub(lambda line: line[2] and f"{line[2]}\n", text, count=1)
    updated = f"load_priority={','.join(names)}\n{rest}" if names else rest
    if not updated.strip():
        (vendors / CONFIG).unlink(missing_ok=True)
    elif updated != text:
        write_atomically(vendors / CONFIG, updated)


@contextmanager
def locked(vendors: Path) -> Iterator[None]:
    """Locks the folder itself, since a lock file would be one more thing outside the vendor's folder."""
    descriptor = os.open(vendors, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)

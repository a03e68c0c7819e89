"""Whether a kernel in one of this process's libraries can run in a fresh process, or needs a fork."""

import ctypes
import os
from contextlib import suppress
from pathlib import Path

from ascendlab.compiler.machine import ToolchainError, find_compiler
from ascendlab.compiler.symbols import symbols_of
from ascendlab.emulator.runtime.core import Emulator
from ascendlab.language import tr

_OF_THE_HOST = ("Py", "_Py", "at::", "c10::", "torch::")
"""A fresh process has no Python, and would take a second to load PyTorch."""


def _load_address(name: str) -> int:
    handle = ctypes.CDLL(
        name, os.RTLD_NOLOAD
    )._handle  # It leads to a `link_map`, which starts with the address.
    return ctypes.c_size_t.from_address(handle).value


def _mapped_file(address: int) -> str:
    for line in Path("/proc/self/maps").read_bytes().splitlines():
        span, *_, file = line.split(None, 5)
        first, end = (int(one, 16) for one in span.split(b"-"))
        if first <= address < end:
            return os.fsdecode(file)
    return ""


class LoadedLibraries:
    def __init__(self, emulator: Emulator) -> None:
        self._emulator = emulator
        self._known: dict[str, tuple[str, tuple[int, int] | None, bool]] = {}
        """By the name that it was loaded under: its file, that file's stamp, and whether it needs a fork."""

    def locate(self, name: str, body: int, kernel: str) -> tuple[str, int]:
        """The `library` and `body` of a launch."""
        if not name:
            return name, body
        file, stamp, forks = self._known.get(name, ("", None, False))
        if not stamp or stamp != _stamp(file):
            file, stamp, forks = self._known[name] = self._look_at(_load_address(name) + body, kernel)
        return ("", _load_address(name) + body) if forks else (file, body)

    def _look_at(self, address: int, kernel: str) -> tuple[str, tuple[int, int] | None, bool]:
        mapped = _mapped_file(address)
        file = mapped.removesuffix(" (deleted)")
        if stamp := _stamp(mapped):
            with suppress(ToolchainError):
                needed = symbols_of(find_compiler(), file, dynamic=True).undefined
                return file, stamp, any(one.startswith(_OF_THE_HOST) for one in needed)
            return file, stamp, False
        if os.path.exists(file):
            self._emulator.report(
                "stale-package",
                "warning",
                tr(
                    "{library} was built again after this process loaded it, so the old `{kernel}` runs",
                    library=os.path.basename(file),
                    kernel=kernel,
                ),
                on_npu=tr("the same: a process loads a library only once"),
                help=tr("restart Python, or the notebook's kernel"),
            )
        return file, None, True


def _stamp(file: str) -> tuple[int, int] | None:
    try:
        status = os.stat(file)
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns

"""Where a call was made. Noting it is cheap; the source line is looked up only for a finding."""

import ctypes
import linecache
import os
import sys
from pathlib import Path
from types import FrameType
from typing import NamedTuple

from ascendlab.compiler.sources import shown_name
from ascendlab.files import read_source, state_dir
from ascendlab.findings import Place
from ascendlab.jupyter import CELL, cell_of_code
from ascendlab.system import libc

_PACKAGE = str(Path(__file__).parents[2]) + os.sep
_NOT_THE_LEARNERS = (_PACKAGE, "/usr/include/", "/usr/lib/gcc/")


class _LinkMap(ctypes.Structure):
    _fields_ = [("bias", ctypes.c_size_t), ("name", ctypes.c_char_p)]


def _lines_at(return_address: int) -> tuple[tuple[str, int], ...]:
    from ascendlab.compiler.addresses import source_lines  # Most programs never need it.

    symbol, link = (ctypes.c_void_p * 4)(), ctypes.POINTER(_LinkMap)()
    if not libc.dladdr1(return_address, symbol, ctypes.byref(link), libc.RTLD_DL_LINKMAP) or not link:
        return ()
    binary = os.fsdecode(link.contents.name) or f"/proc/{os.getpid()}/exe"
    return source_lines(binary, return_address - 1 - link.contents.bias)


class Site(NamedTuple):
    function: str
    """The C function that was called."""
    file: str = ""
    line: int = 0
    return_addresses: tuple[int, ...] = ()
    """In a compiled program, in place of a file and line; innermost first."""

    def place(self, label: str = "") -> Place | None:
        """The learner's line; None in a program without debug information."""
        if self.file:
            text, cell = linecache.getline(self.file, self.line).rstrip(), cell_of_code(self.file)
            return Place(CELL if cell else shown_name(self.file), self.line, text, self.function, label, cell)
        ours = (*_NOT_THE_LEARNERS, str(state_dir() / "cann"))
        for address in self.return_addresses:
            for file, line in _lines_at(address):
                if os.path.isabs(file) and os.path.normpath(file).startswith(ours):
                    continue
                if os.path.isfile(file):
                    text = "".join(read_source(Path(file)).split("\n")[line - 1 : line])
                    return Place(shown_name(file), line, text, self.function, label)
                if len(self.return_addresses) == 1:  # In a backtrace, a missing file is the C library's.
                    return Place(file, line, "", self.function, label)
        return None


def _is_a_librarys(frame: FrameType) -> bool:
    return str(frame.f_globals.get("__name__")).partition(".")[0] in ("torch", "contextlib")


def python_site(function: str) -> Site:
    """The innermost line of Python that is neither ascendlab's own, nor PyTorch's, nor a `with` block's."""
    frame: FrameType | None = sys._getframe(1)
    while frame and (frame.f_code.co_filename.startswith(_PACKAGE) or _is_a_librarys(frame)):
        frame = frame.f_back
    return Site(function, frame.f_code.co_filename, frame.f_lineno) if frame else Site(function)

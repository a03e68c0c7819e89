"""Where the shim enters Python, in a compiled program."""

import ctypes
import os
import sys
from collections.abc import Callable
from pathlib import Path

from ascendlab.emulator.runtime.core import Emulator
from ascendlab.emulator.runtime.entries import EntryPoints
from ascendlab.errors import AscendLabError
from ascendlab.findings.report import JOURNAL_VARIABLE
from ascendlab.findings.sink import Sink
from ascendlab.language import tr
from ascendlab.spec import abi
from ascendlab.spec.chips import chosen_chip


def serve(slot: int, emulator: Callable[[], Emulator]) -> None:
    """Store at `slot` the function through which the shim finds each entry point."""

    def resolve(name: bytes) -> int:
        try:
            return emulator().part(EntryPoints).address_of(abi.FUNCTIONS[name.decode()], for_shim=True)
        except Exception as error:
            print(f"ascendlab: {error}", file=sys.stderr, flush=True)
            return 0

    callback = ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_char_p)(resolve)
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(callback))  # The shim holds it for the life of the process.
    ctypes.c_void_p.from_address(slot).value = ctypes.cast(callback, ctypes.c_void_p).value


def _was_asked_for() -> bool:
    """The npu backend takes whichever tree ASCEND_HOME_PATH names, even the emulated one."""
    from ascendlab.cann.toolkit import UNASKED_VARIABLE, Cann

    home = os.environ.get("ASCEND_HOME_PATH")
    return bool(home and home != os.environ.get(UNASKED_VARIABLE) and Cann(Path(home)).emulated)


def connect(slot: int) -> None:
    journal = os.environ.get(JOURNAL_VARIABLE)
    try:
        if os.environ.get("ASCENDLAB_BACKEND", "").strip().lower() == "npu" and not _was_asked_for():
            raise AscendLabError(
                tr("ASCENDLAB_BACKEND is npu, and this program is linked against the emulator.")
            )
        chip = chosen_chip()
        emulator = Emulator(chip, findings=Sink(Path(journal) if journal else None), embedded=True)
    except AscendLabError as error:
        print(f"ascendlab: {error}", file=sys.stderr, flush=True)
    else:
        serve(slot, lambda: emulator)

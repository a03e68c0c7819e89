"""Where the shim enters a process that is already Python: its calls go to the current backend."""

from ascendlab.acl.backend import Backend
from ascendlab.acl.stand_in import CALLED, StandInBackend
from ascendlab.acl.switch import current
from ascendlab.emulator.runtime.core import Emulator
from ascendlab.emulator.runtime.embedded import serve
from ascendlab.errors import AscendLabError
from ascendlab.language import tr


def emulator_behind(backend: Backend) -> Emulator:
    if emulator := backend.behind if isinstance(backend, StandInBackend) else backend.emulator:
        return emulator
    raise AscendLabError(
        tr("This library is linked against the emulator, and the current backend is a real NPU.")
    )


def connect(slot: int) -> None:
    serve(slot, lambda: CALLED.get() or emulator_behind(current()))

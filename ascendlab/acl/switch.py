"""Which backend the calls that name none go to."""

import os
import threading
from contextlib import suppress

from ascendlab.acl.backend import Backend, EmulatedBackend
from ascendlab.acl.npu import NoNpuError, open_npu
from ascendlab.chips import DEFAULT_CHIP, find_chip
from ascendlab.errors import ArgumentError

_NAMES = ("auto", "cpu", "npu")


class _Switch:
    def __init__(self) -> None:
        self.default: Backend | None = None
        self._opened: dict[str, Backend] = {}
        self._lock = threading.Lock()

    def open(self, backend: str, soc: str | None) -> Backend:
        """Each device is opened once, so that its handles stay valid from cell to cell."""
        name = str(backend).strip().lower()
        if name not in _NAMES:
            raise ArgumentError(f"{backend!r} is not a backend. Choose one of {', '.join(_NAMES)}.")
        soc = soc or os.environ.get("ASCENDLAB_SOC")
        chip = find_chip(soc) if soc else None
        with self._lock:
            if name != "cpu":
                with suppress(*[NoNpuError] * (name == "auto")):
                    key = f"npu {chip and chip.name}"
                    self._opened[key] = self._opened.get(key) or open_npu(chip)
                    return self._opened[key]
            chip = chip or DEFAULT_CHIP
            self._opened[chip.name] = self._opened.get(chip.name) or EmulatedBackend(chip)
            return self._opened[chip.name]


_SWITCH = _Switch()


def current() -> Backend:
    """The default backend: the last one chosen with `use`, or else the one that ASCENDLAB_BACKEND names."""
    if _SWITCH.default is None:
        _SWITCH.default = _SWITCH.open(os.environ.get("ASCENDLAB_BACKEND") or "auto", None)
    return _SWITCH.default


def open_backend(backend: str, soc: str | None) -> Backend:
    """The device that `use` would choose, without making it the default."""
    return _SWITCH.open(backend, soc)


def new_emulator(soc: str | None = None) -> Backend:
    """An emulated device that nothing has used, as a new process would have. Pass it to `ascendlab.use`."""
    return EmulatedBackend(find_chip(soc or os.environ.get("ASCENDLAB_SOC") or DEFAULT_CHIP.name))


class Choice:
    """What `use` returns. In a `with` statement it gives the backend, and puts the previous one back."""

    def __init__(self, backend: Backend) -> None:
        self.backend, self._previous = backend, _SWITCH.default
        _SWITCH.default = backend

    def __enter__(self) -> Backend:
        _SWITCH.default = self.backend
        return self.backend

    def __exit__(self, *exception: object) -> None:
        _SWITCH.default = self._previous

    def __repr__(self) -> str:
        return repr(self.backend)


def use(backend: str | Backend = "auto", soc: str | None = None) -> Choice:
    """Choose where work runs: "cpu" (the emulator), "npu" (never emulated) or "auto" (an NPU if one answers).

    `soc` names the chip; by default ASCENDLAB_SOC, or else Ascend910B1. The choice lasts until the next one,
    or, as `with ascendlab.use("cpu"):`, until the block ends.
    """
    if not isinstance(backend, Backend):
        return Choice(_SWITCH.open(backend, soc))
    if soc and find_chip(soc) != backend.chip:
        raise ArgumentError(f"This backend is an {backend.chip.name}, not an {soc}.")
    return Choice(backend)

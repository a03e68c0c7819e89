"""Which backend the calls that name none go to."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from ascendlab.acl.backend import Backend, EmulatedBackend
from ascendlab.acl.npu import NpuBackend
from ascendlab.acl.stand_in import StandInBackend
from ascendlab.cann.libraries import MissingFunctionError
from ascendlab.cann.toolkit import Cann, NoNpuError, find_cann
from ascendlab.errors import ArgumentError
from ascendlab.language import listed, tr, translatable
from ascendlab.spec.chips import Chip, chosen_chip, find_chip
from ascendlab.stand_in.tree import ensure_tree

_NAMES = ("auto", "cpu", "npu")


class _Switch:
    """Each device is opened once, so that its handles stay valid from cell to cell."""

    def __init__(self) -> None:
        self.default: Backend | None = None
        self.only: Backend | None = None
        self._emulators: dict[Chip, Backend] = {}
        self._npu: NpuBackend | None = None
        self._lock = threading.RLock()

    def npu_over(self, cann: Cann) -> NpuBackend:
        with self._lock:
            self._npu = self._npu or (StandInBackend if cann.emulated else NpuBackend)(cann)
        if self._npu.cann.root.resolve() != cann.root.resolve():
            raise NoNpuError(
                translatable("load the runtime"),
                tr(
                    "this process has already loaded the one in {loaded}, and cannot also "
                    "load the one in {other}. Restart Python, or the notebook's kernel.",
                    loaded=self._npu.cann.root,
                    other=cann.root,
                ),
            )
        return self._npu

    def npu(self, backend: str, soc: str | None) -> NpuBackend | None:
        name = str(backend).strip().lower()
        if name not in _NAMES:
            raise ArgumentError(
                tr(
                    "{backend!r} is not a backend. Choose one of {names}.",
                    backend=backend,
                    names=listed(_NAMES, ""),
                )
            )
        if name == "cpu":
            return None
        tolerated = (NoNpuError, MissingFunctionError) if name == "auto" else ()
        with suppress(*tolerated):
            cann = find_cann()
            if name == "npu" or not cann.emulated:
                npu = self.npu_over(cann)
                soc = soc or os.environ.get("ASCENDLAB_SOC")
                npu.require(find_chip(soc) if soc and soc.lower() != npu.chip.name.lower() else None)
                return npu
        return None

    def emulator(self, chip: Chip) -> Backend:
        with self._lock:
            self._emulators[chip] = self._emulators.get(chip) or EmulatedBackend(chip)
            return self._emulators[chip]

    def open(self, backend: str, soc: str | None) -> Backend:
        return self.only or self.npu(backend, soc) or self.emulator(chosen_chip(soc))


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
    return EmulatedBackend(chosen_chip(soc))


def open_npu(backend: str, soc: str | None) -> NpuBackend | None:
    """The NPU that this choice of backend leads to; None if it leads to the emulator."""
    return _SWITCH.npu(backend, soc)


def stand_in_npu() -> Backend:
    """The npu backend over the emulated CANN tree, to rehearse with. It is not hardware, and says so."""
    return _SWITCH.npu_over(Cann(ensure_tree().root))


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
        raise ArgumentError(tr("This backend is an {chip}, not an {soc}.", chip=backend.chip.name, soc=soc))
    return Choice(backend)


@contextmanager
def only(backend: Backend) -> Iterator[Backend]:
    """Within the block, every choice by name leads to this one. It is for running someone's answer."""
    earlier, _SWITCH.only = _SWITCH.only, backend
    try:
        with Choice(backend):
            yield backend
    finally:
        _SWITCH.only = earlier

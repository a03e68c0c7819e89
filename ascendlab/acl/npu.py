"""The backend for real hardware."""

from ascendlab.acl.backend import Backend
from ascendlab.chips import Chip
from ascendlab.errors import AscendLabError


class NoNpuError(AscendLabError):
    """No NPU answered. `auto` then takes the emulator; `npu` never does."""


def open_npu(chip: Chip | None) -> Backend:
    """A `Backend` over CANN's own libraries. `chip` is the one that the user asked for, if any."""
    raise NoNpuError(
        "The npu backend is not available: this version of ascendlab does not load CANN's libraries. "
        'Use ascendlab.use("cpu") or ASCENDLAB_BACKEND=cpu for the emulator.'
    )

"""The emulated device and its runtime, behind AscendCL's own C prototypes."""

from ascendlab.emulator.core import Emulator

__all__ = ["Emulator"]

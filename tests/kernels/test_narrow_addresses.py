"""The layout of device memory for a machine with 39-bit addresses."""

import numpy as np

from ascendlab import ops
from ascendlab.acl.backend import EmulatedBackend
from ascendlab.acl.switch import use
from ascendlab.emulator.runtime import mapping, memory
from ascendlab.spec.chips import DEFAULT_CHIP


def test_device_memory_fits_below_the_executable_and_a_kernel_runs_there(monkeypatch):
    monkeypatch.setattr(mapping, "_SLOTS", mapping._NARROW_SLOTS)
    other = memory.DeviceMemory(DEFAULT_CHIP.memory_bytes)
    assert other.base + other.size < 340 << 30
    x = np.arange(1000, dtype=np.float32)
    with use(EmulatedBackend(DEFAULT_CHIP)):
        assert np.array_equal(ops.add(x, x, via="kernel"), 2 * x)

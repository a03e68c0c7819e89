"""`torch.npu`: the device, its memory and its random numbers. There is one device, so few need its index."""

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager
from types import SimpleNamespace
from typing import Any

import torch

from ascendlab.language import tr
from ascendlab.stand_in.torch_npu import requests
from ascendlab.stand_in.torch_npu.device import current_device as _emulated
from ascendlab.stand_in.torch_npu.on_host import GENERATOR
from ascendlab.stand_in.torch_npu.tensors import NPU, Tensor


def set_device(device: Any) -> None:
    """Takes an index, a name such as "npu:0", or a `torch.device`."""
    if device is not None and not isinstance(device, int):
        device = torch.device(device)
        if device.type != NPU.type:
            raise ValueError(tr("Expected an npu device, and this is {device}.", device=device))
        device = device.index
    requests.set_device(device or 0)


def is_available() -> bool:
    return True


def is_initialized() -> bool:
    return True


def init() -> None:
    _emulated()


def device_count() -> int:
    return 1


def current_device() -> int:
    return 0


@contextmanager
def device(device: Any) -> Iterator[None]:
    set_device(device)
    yield


def synchronize(device: Any = None) -> None:
    set_device(device)
    requests.synchronize()


def get_device_name(device_name: Any = None) -> str:
    set_device(device_name)
    return _emulated().backend.chip.name


def get_device_properties(device_name: Any = None) -> SimpleNamespace:
    name, chip = get_device_name(device_name), _emulated().backend.chip
    return SimpleNamespace(
        name=name,
        total_memory=chip.memory_bytes,
        cube_core_num=chip.cube_cores,
        vector_core_num=chip.vector_cores,
        L2_cache_size=chip.l2_bytes,
    )


def is_bf16_supported() -> bool:
    return _emulated().backend.chip.split_cores


def get_amp_supported_dtype() -> list[Any]:
    """None, so that `torch.autocast` says that it is off."""
    return []


def set_compile_mode(jit_compile: bool = False) -> None:
    """No operator is compiled in either mode."""


def mem_get_info(device: Any = None) -> tuple[int, int]:
    set_device(device)
    emulated, free, total = _emulated(), ctypes.c_size_t(), ctypes.c_size_t()
    emulated.collect()
    emulated.check(emulated.backend.c.aclrtGetMemInfo(0, free, total))
    return free.value, total.value


def empty_cache() -> None:
    _emulated().collect()


def memory_allocated(device: Any = None) -> int:
    set_device(device)
    empty_cache()
    return _emulated().allocated


def max_memory_allocated(device: Any = None) -> int:
    set_device(device)
    return _emulated().most_allocated


def reset_peak_memory_stats(device: Any = None) -> None:
    _emulated().most_allocated = memory_allocated(device)


def manual_seed(seed: int) -> None:
    GENERATOR.manual_seed(int(seed))


def initial_seed() -> int:
    return int(GENERATOR.initial_seed())


def get_rng_state(device: Any = "npu") -> Tensor:
    return GENERATOR.get_state()


def set_rng_state(new_state: Tensor, device: Any = "npu") -> None:
    GENERATOR.set_state(new_state)


OTHER_NAMES = {
    "manual_seed_all": manual_seed,
    "memory_reserved": memory_allocated,  # Nothing is cached.
    "max_memory_reserved": max_memory_allocated,
    "reset_max_memory_allocated": reset_peak_memory_stats,
    "_is_in_bad_fork": bool,
    "_initialized": True,
}

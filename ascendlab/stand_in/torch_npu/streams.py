"""The streams and events of `torch.npu`, over PyTorch's own classes."""

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch

from ascendlab.language import tr
from ascendlab.stand_in.torch_npu import requests
from ascendlab.stand_in.torch_npu.device import NpuError
from ascendlab.stand_in.torch_npu.library import library
from ascendlab.stand_in.torch_npu.npu import set_device
from ascendlab.stand_in.torch_npu.tensors import NPU

_DEVICE_TYPE = int(torch._C._autograd.DeviceType.PrivateUse1)


class Stream(torch.Stream):
    def __new__(cls, device: Any = None, priority: int = 0, **existing: Any) -> Any:
        set_device(device)
        number = existing["stream_id"] if existing else requests.new_stream()
        return super().__new__(cls, stream_id=number, device_index=0, device_type=_DEVICE_TYPE)

    @property
    def npu_stream(self) -> int:
        """The `aclrtStream`."""
        return requests.stream_handle(self.stream_id)

    @property
    def _as_parameter_(self) -> ctypes.c_void_p:
        return ctypes.c_void_p(self.npu_stream)

    def synchronize(self) -> None:
        requests.synchronize_stream(
            self.stream_id
        )  # From Python, an interrupt and a failure keep their types.

    def wait_event(self, event: Any) -> None:
        event.wait(self)

    def record_event(self, event: Any = None) -> Any:
        event = event or Event()
        event.record(self)
        return event

    def __repr__(self) -> str:
        return f"<torch_npu.npu.Stream device={self.device} npu_stream={self.npu_stream:#x}>"


class Event(torch.Event):
    def __new__(cls, enable_timing: bool = False, blocking: bool = False, interprocess: bool = False) -> Any:
        event = super().__new__(cls, NPU, enable_timing=enable_timing)
        event.enable_timing = enable_timing
        return event

    def elapsed_time(self, end_event: Any) -> float:
        """In milliseconds. PyTorch's own takes no subclass."""
        if not all(one.enable_timing and one.event_id for one in (self, end_event)):
            raise NpuError(tr("Both events must be made with `enable_timing=True`, and recorded."))
        return requests.elapsed_nanoseconds(self.event_id, end_event.event_id) / 1e6

    def record(self, stream: Stream | None = None) -> None:
        super().record(stream or current_stream())

    def wait(self, stream: Stream | None = None) -> None:
        super().wait(stream or current_stream())

    def synchronize(self) -> None:
        if self.event_id:
            requests.synchronize_event(self.event_id)


def current_stream(device: Any = None) -> Any:
    return Stream(device, stream_id=library().ascendlab_current_stream())


def default_stream(device: Any = None) -> Any:
    return Stream(device, stream_id=0)


def set_stream(stream: Stream | None) -> None:
    if stream is not None:
        library().ascendlab_set_stream(stream.stream_id)


@contextmanager
def stream(stream: Stream | None) -> Iterator[None]:
    earlier = current_stream()
    set_stream(stream)
    try:
        yield
    finally:
        set_stream(earlier)


def is_current_stream_capturing() -> bool:
    return False

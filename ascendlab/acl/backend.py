"""A backend: one device, reached through the C functions of AscendCL."""

import ctypes
from collections import deque
from collections.abc import Callable
from typing import Any

from ascendlab.acl.binding import Binding, bind
from ascendlab.emulator.runtime.core import Emulator
from ascendlab.emulator.runtime.entries import EntryPoints
from ascendlab.errors import AscendLabError
from ascendlab.findings.sink import Sink
from ascendlab.language import sentences, tr, translatable
from ascendlab.spec import abi
from ascendlab.spec.chips import Chip

_LONG_QUEUE = 16
_ALREADY_INITIALIZED = abi.CONSTANTS["ACL_ERROR_REPEAT_INITIALIZE"]


class AclError(AscendLabError):
    """An AscendCL call returned a `status` other than success."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


class Backend:
    """What all backends share. A subclass says where its C functions are, through `address_of`."""

    name: str
    hardware = False
    """True only when a real device is behind it."""
    emulator: Emulator | None = None
    """The emulated device's own state, for what only it can do; None on hardware."""

    def __init__(self, chip: Chip, findings: Sink) -> None:
        self.chip, self.findings = chip, findings
        self.c = Binding(self._bind)
        """The C functions, as in `backend.c.aclrtMalloc`."""
        self._dropped: deque[tuple[Callable[[], object], int]] = deque()
        self._batch = 0

    def __repr__(self) -> str:
        form = (
            translatable("<{name} backend: emulated {chip}>")
            if self.emulator
            else translatable("<{name} backend: {chip}>")
        )
        return tr(form, name=self.name, chip=self.chip.name)

    @property
    def description(self) -> dict[str, object]:
        """What a report says of it."""
        return {"backend": self.name, "chip": self.chip.name, "hardware": self.hardware}

    def address_of(self, function: abi.Function) -> int:
        raise NotImplementedError

    def _bind(self, function: abi.Function) -> Callable[..., Any]:
        return bind(function, self)

    def perform(self, pointer: Callable[..., Any], values: list[Any]) -> Any:
        return pointer(*values)

    def check(self, status: int, about: str = "") -> None:
        """Raise `AclError`, with the runtime's own message, unless `status` is success."""
        if status:
            recent = (self.c.aclGetRecentErrMsg() or "").strip()
            reason = recent.partition("\n")[0] if self.emulator else recent
            if str(status) not in reason:
                returned = tr("The call returned {status}.", status=abi.describe_status(status))
                reason = returned if self.emulator else sentences(returned, reason)
            raise AclError(status, (f"{about}: " if about else "") + reason.strip())

    def ready(self) -> None:
        """Make sure that this thread can use the device, whatever earlier cells have set up or torn down."""
        if self.c.aclrtGetCurrentContext(ctypes.c_void_p()):
            if (status := self.c.aclInit(None)) != _ALREADY_INITIALIZED:
                self.check(status)
            self.check(self.c.aclrtSetDevice(0))
            self.c.aclGetRecentErrMsg()
        self.collect()

    def synchronize(self, stream: object = None) -> None:
        """Wait for `stream`, or the default one, and raise if its work failed."""
        self.ready()
        self.check(self.c.aclrtSynchronizeStream(stream))
        self.collect()

    def adopt(self, address: int, name: str) -> None:
        """A handle now owns the device memory at `address`."""

    def drop(self, release: Callable[[], object], address: int = 0) -> None:
        """Call `release` as soon as it is safe: no queued work may still use the memory at `address`."""
        self._dropped.append((release, address))
        self.collect()

    def collect(self) -> None:
        # Finding out what is in use costs as much as the queue is long, so behind a long one, wait for a batch.
        if not self._dropped or len(self._dropped) < self._batch and self._has_long_queue():
            return
        if (in_use := self._in_use()) is None:
            return
        dropped, self._dropped = self._dropped, deque()
        for release, address in dropped:
            if address in in_use:
                self._dropped.append((release, address))
            else:
                release()
        self._batch = 2 * len(self._dropped) + _LONG_QUEUE

    def _has_long_queue(self) -> bool:
        return False

    def _in_use(self) -> set[int] | None:
        """The allocations that queued work still needs; None if nothing can be released at this moment."""
        raise NotImplementedError


class EmulatedBackend(Backend):
    name = "cpu"
    emulator: Emulator

    def __init__(self, chip: Chip) -> None:
        self.emulator = Emulator(chip)
        super().__init__(chip, self.emulator.findings)

    def address_of(self, function: abi.Function) -> int:
        return self.emulator.part(EntryPoints).address_of(function)

    def perform(self, pointer: Callable[..., Any], values: list[Any]) -> Any:
        answered = self.emulator.answered
        result = pointer(*values)
        self.emulator.raise_escaped()
        if self.emulator.answered == answered:
            raise KeyboardInterrupt  # It came as the callback began, and ctypes swallowed it.
        return result

    def adopt(self, address: int, name: str) -> None:
        self.emulator.adopt(address, name)

    def _has_long_queue(self) -> bool:
        return self.emulator.streams.backlog() + len(self.emulator.planned) > _LONG_QUEUE

    def _in_use(self) -> set[int] | None:
        # The garbage collector can drop a handle in the middle of another call.
        return None if self.emulator.site else self.emulator.addresses_in_use()

"""The npu backend over the emulated CANN tree: the code that hardware takes, with the emulator behind it."""

from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

from ascendlab.acl.npu import NpuBackend
from ascendlab.cann.toolkit import Cann
from ascendlab.emulator.runtime.core import Emulator
from ascendlab.language import tr
from ascendlab.spec.chips import chosen_chip

CALLED: ContextVar[Emulator | None] = ContextVar("called", default=None)
"""The device that the tree's libraries must forward to during a call, whichever backend is the default."""


class StandInBackend(NpuBackend):
    hardware = False

    def __init__(self, cann: Cann) -> None:
        # As for any program linked against the tree, the environment says which chip is fitted.
        self.behind = Emulator(chosen_chip())
        super().__init__(cann, self.behind.findings)

    @property
    def device(self) -> str:
        return tr("{chip}, emulated behind ascendlab's own CANN tree; not hardware", chip=self.chip.name)

    def enter(self, call: Callable[..., Any], *arguments: Any) -> Any:
        token = CALLED.set(self.behind)
        try:
            result = call(*arguments)
        finally:
            CALLED.reset(token)
        self.behind.raise_escaped()
        return result

    def adopt(self, address: int, name: str) -> None:
        self.behind.adopt(address, name)

    def _in_use(self) -> set[int] | None:
        # The garbage collector can drop a handle in the middle of another call.
        return None if self.behind.site else super()._in_use()

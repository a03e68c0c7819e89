"""A launch on the npu backend, where nothing records what the cores did."""

import os
from dataclasses import dataclass
from typing import Any, ClassVar, NoReturn

import numpy as np

from ascendlab.chips import Chip
from ascendlab.errors import AscendLabError
from ascendlab.findings import Finding
from ascendlab.trace.events import EVENT, Trace
from ascendlab.trace.launch import CoreLayout, Launch

NO_TRACE = (
    'An NPU records no trace. Use the emulator (`with ascendlab.use("cpu"):`) for checks, pictures and an '
    "estimated time, and `msprof` for a measured one."
)


@dataclass(frozen=True, eq=False, repr=False)
class UntracedLaunch(Launch):
    traced: ClassVar[bool] = False
    hardware: bool = True

    @classmethod
    def of(
        cls,
        kernel: str,
        chip: Chip,
        blocks: int,
        finished: bool,
        findings: tuple[Finding, ...],
        *,
        hardware: bool,
    ) -> "UntracedLaunch":
        nothing = Trace(np.empty(0, EVENT), (), 0)
        return cls(kernel, chip, blocks, CoreLayout(0, 1), finished, findings, "", (), nothing, {}, hardware)

    def timeline(self, *, clock_mhz: float | None = None, cores: int | None = None) -> NoReturn:
        raise AscendLabError(f"This launch of `{self.kernel}` has no timeline. {NO_TRACE}")

    def save(self, path: str | os.PathLike[str]) -> NoReturn:
        raise AscendLabError(f"This launch of `{self.kernel}` has nothing to save. {NO_TRACE}")

    def report_entry(self, *, timed: bool = True) -> dict[str, Any]:
        return super().report_entry(timed=False)

    def _outcome(self) -> str:
        device = (
            f"an {self.chip.name}" if self.hardware else f"a stand-in for an {self.chip.name} (not hardware)"
        )
        ending = "finished" if self.finished else "stopped"
        return f"{self.blocks} block{'s' * (self.blocks != 1)} on {device}: {ending}"

    def __repr__(self) -> str:
        return f"<Launch of {self.kernel}: {self._outcome()}>"

    def __str__(self) -> str:
        return f"{self.kernel}, {self._outcome()}\n  {NO_TRACE}"

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        return {"text/plain": str(self)}

"""The record of one finished launch."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ascendlab.chips import Chip
from ascendlab.findings import Finding
from ascendlab.trace.events import Trace


@dataclass(frozen=True)
class Buffer:
    """An allocation in global memory that the kernel touched."""

    name: str
    address: int
    size: int
    written: bool
    """Whether the kernel wrote to it, or could have through a raw pointer."""
    type: str
    """The element type that the kernel first used it as; empty if only raw pointers did."""


@dataclass(frozen=True)
class CoreLayout:
    """How a launch's cores are numbered: block by block, each block's cube core before its vector cores."""

    cubes_per_block: int
    vectors_per_block: int

    @property
    def per_block(self) -> int:
        return self.cubes_per_block + self.vectors_per_block

    def name(self, core: int) -> str:
        """A core as the learner counts it, by `GetBlockIdx`."""
        block, within = divmod(core, self.per_block)
        if self.per_block == 1:
            return f"core {block}"
        if within < self.cubes_per_block:
            return f"cube core {block}"
        return f"vector core {block * self.vectors_per_block + within - self.cubes_per_block}"


@dataclass(frozen=True, eq=False, repr=False)
class Launch:
    kernel: str
    chip: Chip
    blocks: int
    cores: CoreLayout
    finished: bool
    """False if a core crashed, hung or was stopped by a fault."""
    findings: tuple[Finding, ...]
    output: str
    """What the kernel printed."""
    buffers: tuple[Buffer, ...]
    trace: Trace
    sources: Mapping[str, str]
    """The text of each file that the trace names."""

    @property
    def ok(self) -> bool:
        """True if it ran to its end and no finding is an error."""
        return self.finished and all(finding.severity != "error" for finding in self.findings)

    def report_entry(self) -> dict[str, Any]:
        """Its entry in the `launches` of a report."""
        return {"kernel": self.kernel, "blocks": self.blocks}

    def __repr__(self) -> str:
        kinds = ", ".join(f"{finding.severity}[{finding.kind}]" for finding in self.findings) or "no findings"
        blocks = f"{self.blocks} block{'s' * (self.blocks != 1)}"
        return f"<Launch of {self.kernel}: {blocks} on an emulated {self.chip.name}; {kinds}>"

"""What a profiled program says of each operator that its device has run."""

from dataclasses import dataclass, field
from typing import Literal

from ascendlab.language import clauses, tr
from ascendlab.trace.launch import Launch

Tensor = tuple[list[int], str, str]
"""Its shape, element type and format."""


@dataclass
class ProfiledTask:
    name: str
    """A kernel's, an installed operator's type, or a built-in operator's aclnn call."""
    chip: str
    pid: int
    stream: int = 0
    number: int = 0
    cores: Literal["vector", "cube", "mix", ""] = ""
    """Empty if it ran no kernel: a built-in or AI CPU operator."""
    blocks: int | None = None
    mix_blocks: int | None = None
    failed: bool = False
    inputs: list[Tensor] = field(default_factory=list)
    outputs: list[Tensor] = field(default_factory=list)
    duration_us: float | None = None
    counters: dict[str, dict[str, float]] = field(default_factory=dict)
    caveat: str = ""
    saved: str = ""
    """The file that holds its launch. Then the estimates are left to whoever opens it."""


def caveat(launch: Launch) -> str:
    printing = [tr("its printing can take much longer on an NPU")] if launch.output else []
    return clauses([launch.timeline().caveat, *printing])

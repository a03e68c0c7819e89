"""The record of one finished launch."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar

from ascendlab.errors import AscendLabError
from ascendlab.findings import Finding
from ascendlab.language import current, listed, tr
from ascendlab.spec.chips import Chip
from ascendlab.trace import chrome, summary
from ascendlab.trace.elements import Replay
from ascendlab.trace.events import Trace
from ascendlab.trace.history import History
from ascendlab.trace.history_steps import Record, history_of
from ascendlab.trace.layout import Buffer, CoreLayout
from ascendlab.trace.timeline import Timeline
from ascendlab.trace.timing.workload import Run, overridden


@dataclass(frozen=True, eq=False, repr=False)
class Launch:
    traced: ClassVar[bool] = True
    """False for a launch on the npu backend, which has no trace and so no timeline."""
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
    replay: Replay | None = None
    """What can run it again; None if its inputs were not kept."""
    _timelines: dict[tuple[Chip, str], Timeline] = field(default_factory=dict, init=False)

    @property
    def ok(self) -> bool:
        """True if it ran to its end and no finding is an error."""
        return self.finished and all(finding.severity != "error" for finding in self.findings)

    def timeline(self, *, clock_mhz: float | None = None, cores: int | None = None) -> Timeline:
        """When each event would happen on the chip, by the model of docs/timing.md. These are estimates.

        `clock_mhz` replaces the chip's clock, and `cores` the number of blocks that it can run at once.
        """
        chip, language = overridden(self.chip, clock_mhz, cores), current()  # Its advice is in a language.
        if (chip, language) not in self._timelines:
            # Only the plain one and the latest are kept, since a slider may ask for hundreds.
            for other in self._timelines.keys() - {(self.chip, language)}:
                del self._timelines[other]
            run = Run(self.kernel, chip, self.blocks, self.cores, self.buffers, self.trace, self.finished)
            self._timelines[chip, language] = Timeline(run)
        return self._timelines[chip, language]

    def history(self, buffer: str, index: int) -> History:
        """How an element got its value: each line, core and operand, back to the inputs. It runs the kernel again.

        `buffer` is the name of the kernel's parameter, and `index` counts its elements in row-major order.
        """
        if not self.replay:
            raise AscendLabError(
                tr(
                    "This launch of `{kernel}` cannot be run again, so its elements have no history. A launch keeps "
                    "up to 1 MiB of inputs; for more, launch it inside `with ascendlab.kernels.keep_inputs():`. One "
                    "that was loaded from a file, ran out of time or ran in a debugger keeps none.",
                    kernel=self.kernel,
                )
            )
        return history_of(
            Record(self.replay, self.buffers, self.trace, self.cores, self.sources), buffer, index
        )

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write it to one file, with its source, findings and trace, but none of its arrays' values."""
        from ascendlab.trace import saved  # A C++ program's start-up should not pay for pydantic.

        saved.save(vars(self), Path(path).expanduser())

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Launch":
        """A launch that `save` wrote. It needs neither the source nor a compiler."""
        from ascendlab.trace import saved

        return cls(**saved.load(Path(path).expanduser()))

    def export_chrome_trace(self, path: str | os.PathLike[str]) -> None:
        """Write the timeline as JSON that Perfetto and chrome://tracing open."""
        chrome.export(self.timeline(), Path(path).expanduser())

    def report_entry(self, *, timed: bool = True) -> dict[str, Any]:
        """Its entry in the `launches` of a report."""
        entry = {"kernel": self.kernel, "blocks": self.blocks, "finished": self.finished}
        if errors := sum(finding.severity == "error" for finding in self.findings):
            entry["errors"] = errors  # A report lists a repeated finding only once.
        if not timed:
            return entry
        timeline = self.timeline()
        return entry | {
            "estimated_us": round(timeline.estimated_us, 4),
            "pipes_us": {pipe: round(busy, 4) for pipe, busy in timeline.pipes_us.items()},
            "core_us": round(timeline.core_us, 4),
            "bottleneck": timeline.bottleneck.name,
            "advice": timeline.bottleneck.advice,
            "roofline_us": round(timeline.roofline.us, 4),
            "calibrated": timeline.calibrated,
            "partial": timeline.partial,
        }

    def _summary(self) -> summary.Summary:
        return summary.Summary(self.timeline(), self.findings)

    def __repr__(self) -> str:
        kinds = listed((f"{finding.severity}[{finding.kind}]" for finding in self.findings), "")
        return tr(
            "<Launch of {kernel}: {blocks:block} on an emulated {chip}; {findings}>",
            kernel=self.kernel,
            blocks=self.blocks,
            chip=self.chip.name,
            findings=kinds or tr("no findings"),
        )

    def __str__(self) -> str:
        return self._summary().text()

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        return {"text/plain": self._summary().text(), "text/html": self._summary().html()}

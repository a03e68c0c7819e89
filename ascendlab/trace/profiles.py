"""Times that came from the vendor's tools, in the terms of our own summary."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from html import escape
from typing import Literal, NamedTuple

from ascendlab.errors import ArgumentError
from ascendlab.jupyter import NO_MATH
from ascendlab.language import listed, sentences, tr, translatable, width
from ascendlab.trace.launch import Launch
from ascendlab.trace.pipes import PIPE_ORDER
from ascendlab.trace.summary import labelled

_ORIGINS = {
    "msprof": translatable("from an msprof table"),
    "simulator": translatable("from the vendor's simulator"),
    "estimate": translatable("an estimate from ascendlab's emulated msprof, not a measurement"),
}
_WHOLES = {"task": translatable("task"), "core": translatable("core")}


class Instruction(NamedTuple):
    core: str
    pipe: str
    name: str
    start_us: float
    end_us: float


def _cell(time: float | None) -> str:
    return "-" if time is None else f"{time:,.2f} µs"


@dataclass(frozen=True, repr=False)
class Profile:
    """One run of one kernel. `read_profiles` makes them."""

    kernel: str
    origin: Literal["msprof", "simulator", "estimate"]
    """It is "estimate" for a file that the emulated `msprof` wrote, in any of its modes."""
    duration_us: float
    """msprof's Task Duration. The simulator gives only the time from the first instruction to the last."""
    pipes_us: Mapping[str, float]
    """The busy time of each pipe that was used, as a mean over the cores that used it."""
    blocks: int | None = None
    instructions: tuple[Instruction, ...] = field(default=())
    """Only the simulator's trace has these."""

    @property
    def label(self) -> str:
        return tr(_ORIGINS[self.origin])

    def beside(self, launch: Launch) -> "SideBySide":
        """Its times next to the estimate for an emulated launch of the same kernel on the same shapes."""
        if not isinstance(launch, Launch):
            raise ArgumentError(
                tr(
                    "`beside` takes the launch that a kernel returns, not a {type}.",
                    type=type(launch).__name__,
                )
            )
        return SideBySide(self, launch)

    def __repr__(self) -> str:
        heading = (
            translatable("{kernel}, {blocks:block}: {origin}")
            if self.blocks
            else translatable("{kernel}: {origin}")
        )
        lines = [
            tr(heading, kernel=self.kernel, blocks=self.blocks, origin=self.label),
            labelled(tr("time"), _cell(self.duration_us)),
        ]
        if pipes := [pipe for pipe in PIPE_ORDER if pipe in self.pipes_us]:
            busy = listed((f"{pipe} {_cell(self.pipes_us[pipe])}" for pipe in pipes), "")
            lines += [
                labelled(tr("busy"), busy),
                labelled(tr("busiest"), max(pipes, key=self.pipes_us.__getitem__)),
            ]
        return "\n".join(lines)


class SideBySide:
    def __init__(self, profile: Profile, launch: Launch) -> None:
        self._profile, self._launch, self._timeline = profile, launch, launch.timeline()

    @property
    def times_us(self) -> dict[str, tuple[float | None, float | None]]:
        """For the whole and for each pipe, the profile's time and then the estimate."""
        profile, timeline = self._profile, self._timeline
        whole = ("core", timeline.core_us) if profile.instructions else ("task", timeline.estimated_us)
        rows: dict[str, tuple[float | None, float | None]] = {whole[0]: (profile.duration_us, whole[1])}
        for pipe in PIPE_ORDER if profile.pipes_us else ():
            if pipe in profile.pipes_us or pipe in timeline.pipes_us:
                rows[pipe] = (profile.pipes_us.get(pipe), timeline.pipes_us.get(pipe))
        return rows

    def _rows(self) -> Iterator[tuple[str, ...]]:
        yield self._profile.kernel, self._profile.label, tr("ascendlab's estimate"), tr("estimate / profile")
        for name, (theirs, ours) in self.times_us.items():
            label = tr(_WHOLES[name]) if name in _WHOLES else name
            yield label, _cell(theirs), _cell(ours), f"{ours / theirs:.2f}" if ours and theirs else "-"

    def _notes(self) -> Iterator[str]:
        yield tr(
            "The figure for an {chip} is {caveat}.", chip=self._launch.chip.name, caveat=self._timeline.caveat
        )
        if self._profile.blocks not in (None, self._launch.blocks):
            yield tr(
                "These are different runs: {profiled} blocks against {launched}.",
                profiled=self._profile.blocks,
                launched=self._launch.blocks,
            )

    def __repr__(self) -> str:
        rows = list(self._rows())
        widths = [max(map(width, column)) for column in zip(*rows, strict=True)]
        lines = []
        for row in rows:
            gaps = [" " * (room - width(cell)) for cell, room in zip(row, widths, strict=True)]
            lines.append("  ".join([row[0] + gaps[0], *map(str.__add__, gaps[1:], row[1:])]))
        return "\n".join([*lines, *self._notes()])

    def _repr_html_(self) -> str:
        rows = (
            "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in row)
            for index, row in enumerate(self._rows())
            for tag in ["td" if index else "th"]
        )
        table = "".join(f"<tr>{row}</tr>" for row in rows)
        notes = escape(sentences(*self._notes()))
        return f"<div {NO_MATH}><table>{table}</table>{notes}</div>"

"""Times that came from the vendor's tools, in the terms of our own summary."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from html import escape
from typing import Literal, NamedTuple

from ascendlab.errors import ArgumentError
from ascendlab.trace.launch import Launch

PIPE_ORDER = ("S", "MTE2", "MTE1", "V", "M", "FIX", "MTE3")
_ORIGINS = {"msprof": "from an msprof table", "simulator": "from the vendor's simulator"}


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
    origin: Literal["msprof", "simulator"]
    duration_us: float
    """msprof's Task Duration. The simulator gives only the time from the first instruction to the last."""
    pipes_us: Mapping[str, float]
    """The busy time of each pipe that was used, as a mean over the cores that used it."""
    blocks: int | None = None
    instructions: tuple[Instruction, ...] = field(default=())
    """Only the simulator's trace has these."""

    @property
    def label(self) -> str:
        return _ORIGINS[self.origin]

    def beside(self, launch: Launch) -> "SideBySide":
        """Its times next to the estimate for an emulated launch of the same kernel on the same shapes."""
        if not isinstance(launch, Launch):
            raise ArgumentError(
                f"`beside` takes the launch that a kernel returns, not a {type(launch).__name__}."
            )
        return SideBySide(self, launch)

    def __repr__(self) -> str:
        blocks = f", {self.blocks} block{'s' * (self.blocks != 1)}" if self.blocks else ""
        lines = [f"{self.kernel}{blocks}: {self.label}", f"  time        {_cell(self.duration_us)}"]
        if pipes := [pipe for pipe in PIPE_ORDER if pipe in self.pipes_us]:
            lines.append(
                f"  busy        {', '.join(f'{pipe} {_cell(self.pipes_us[pipe])}' for pipe in pipes)}"
            )
            lines.append(f"  busiest     {max(pipes, key=self.pipes_us.__getitem__)}")
        return "\n".join(lines)


class SideBySide:
    def __init__(self, profile: Profile, launch: Launch) -> None:
        self._profile, self._launch, self._timeline = profile, launch, launch.timeline()

    @property
    def times_us(self) -> dict[str, tuple[float | None, float | None]]:
        """For the whole and for each pipe, the profile's time and then the estimate."""
        profile, timeline = self._profile, self._timeline
        whole = ("task", timeline.estimated_us) if profile.origin == "msprof" else ("core", timeline.core_us)
        rows: dict[str, tuple[float | None, float | None]] = {whole[0]: (profile.duration_us, whole[1])}
        for pipe in PIPE_ORDER if profile.pipes_us else ():
            if pipe in profile.pipes_us or pipe in timeline.pipes_us:
                rows[pipe] = (profile.pipes_us.get(pipe), timeline.pipes_us.get(pipe))
        return rows

    def _rows(self) -> Iterator[tuple[str, ...]]:
        yield self._profile.kernel, self._profile.label, "ascendlab's estimate", "estimate / profile"
        for name, (theirs, ours) in self.times_us.items():
            yield name, _cell(theirs), _cell(ours), f"{ours / theirs:.2f}" if ours and theirs else "-"

    def _notes(self) -> Iterator[str]:
        yield f"The figure for an {self._launch.chip.name} is {self._timeline.caveat}."
        if self._profile.blocks not in (None, self._launch.blocks):
            yield f"These are different runs: {self._profile.blocks} blocks against {self._launch.blocks}."

    def __repr__(self) -> str:
        rows = list(self._rows())
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = ["  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in rows]
        return "\n".join([*lines, *self._notes()])

    def _repr_html_(self) -> str:
        rows = (
            "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in row)
            for index, row in enumerate(self._rows())
            for tag in ["td" if index else "th"]
        )
        table = "".join(f"<tr>{row}</tr>" for row in rows)
        notes = escape(" ".join(self._notes()))
        return f'<div class="tex2jax_ignore mathjax_ignore"><table>{table}</table>{notes}</div>'

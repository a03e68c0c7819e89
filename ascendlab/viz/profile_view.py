"""A profile from the vendor's tools, on one axis with ascendlab's estimate."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ascendlab.errors import ArgumentError
from ascendlab.language import tr
from ascendlab.trace.events import PIPES, Kind
from ascendlab.trace.launch import Launch
from ascendlab.trace.pipes import PIPE_ORDER
from ascendlab.trace.profiles import Profile
from ascendlab.viz import reading, window
from ascendlab.viz.setting import Setting
from ascendlab.viz.sketch import MARGIN, Changes, Scale, Sketch
from ascendlab.viz.spans import Array
from ascendlab.viz.theme import PIPE_COLOURS, PIPE_JOBS
from ascendlab.viz.view import View

_LEFT, _RIGHT, _LANE, _BAR = 132, 80, 24, 18

_Lanes = dict[str, Array]
"""For each pipe, the start and end of its bars."""


class ProfileView(View):
    def __init__(self, profile: Profile, launch: Launch | None, **state: Any) -> None:
        self._profile, self._launch = profile, launch
        self._cores = sorted({one.core for one in profile.instructions}, key=lambda name: (len(name), name))
        super().__init__(**state)

    def _declare(self) -> Iterator[Setting]:
        if self._cores:
            yield Setting("core", self._cores, self._cores[0], tr("Core"), "menu")
            yield from window.settings(self._state, self._profile.duration_us / 0.02)

    def _update(self, before: Changes, asked: Changes) -> None:
        if self._cores:
            window.follow(self._state, before, asked, None, resting=0.5)

    def _theirs(self) -> _Lanes:
        if not self._cores:
            return {pipe: np.array([[0, time]]) for pipe, time in self._profile.pipes_us.items()}
        mine = [one for one in self._profile.instructions if one.core == self._state["core"]]
        pipes = {one.pipe for one in mine}
        return {pipe: np.array([(i.start_us, i.end_us) for i in mine if i.pipe == pipe]) for pipe in pipes}

    def _ours(self, launch: Launch) -> _Lanes:
        timeline, events = launch.timeline(), launch.trace.events
        if not self._cores:
            return {pipe: np.array([[0, time]]) for pipe, time in timeline.pipes_us.items()}
        core = self._our_core(launch)
        work = (events["core"] == core) & (events["kind"] == Kind.WORK)
        bars = np.stack([timeline.start, timeline.end], axis=1) - timeline.core_start[core]
        lanes = {pipe: bars[work & (events["pipe"] == index)] for index, pipe in enumerate(PIPES)}
        return {pipe: lane for pipe, lane in lanes.items() if len(lane)}

    def _our_core(self, launch: Launch) -> int:
        return min(self._cores.index(self._state["core"]), reading.core_numbers(launch)[-1])

    def _parts(self) -> Iterator[tuple[str, float, _Lanes]]:
        profile, launch = self._profile, self._launch
        yield f"{profile.label[0].upper()}{profile.label[1:]}", profile.duration_us, self._theirs()
        if launch:
            timeline = launch.timeline()
            total = timeline.core_us if self._cores else timeline.estimated_us
            title = (
                tr("ascendlab's estimate for {core}", core=launch.cores.name(self._our_core(launch)))
                if self._cores
                else tr("ascendlab's estimate")
            )
            yield title, total, self._ours(launch)

    def _draw(self, sketch: Sketch) -> None:
        parts = list(self._parts())
        span = max(max([total, *(lane.max() for lane in lanes.values())]) for _, total, lanes in parts)
        low, high = window.bounds(self._state, 0, span) if self._cores else (0, span)
        scale = Scale(low, high, _LEFT, sketch.width - _RIGHT)
        what = (
            tr("The instructions of {core}.", core=self._state["core"])
            if self._cores
            else tr("How long each pipe was busy.")
        )
        sketch.heading(self._profile.kernel, what)
        for index, (title, total, lanes) in enumerate(parts):
            sketch.text(MARGIN, sketch.height + 14, f"{title}: {total:,.2f} µs", bold=True)
            sketch.height += 28
            top = sketch.height
            for pipe in (pipe for pipe in PIPE_ORDER if pipe in lanes):
                y, bars = sketch.height, lanes[pipe]
                sketch.text(MARGIN, y + _BAR / 2, f"{pipe}  {tr(PIPE_JOBS[pipe])}")
                sketch.bars(scale.left, scale.right, y, _BAR, sketch.theme.panel)
                seen = bars[(bars[:, 1] >= low) & (bars[:, 0] <= high)]
                left, right = np.unique(
                    np.round(scale(seen)), axis=0
                ).T  # One bar for each place on the screen.
                edge = sketch.theme.paper if len(left) < 200 else None
                sketch.bars(
                    left, right, y, _BAR, PIPE_COLOURS[pipe], edge, hatch="//" if index and edge else None
                )
                if not self._cores:
                    sketch.text(scale.right + 8, y + _BAR / 2, f"{bars[0, 1]:,.2f} µs")
                sketch.height += _LANE
            if low <= total <= high:
                sketch.lines(
                    [scale(total), top - 4, scale(total), sketch.height], sketch.theme.ink, dashed=True
                )
        sketch.axis(scale, "µs", whole=False)

    def _facts(self) -> Iterator[str]:
        yield repr(self._profile.beside(self._launch) if self._launch else self._profile)
        if self._cores:
            drawn = sum(map(len, self._theirs().values()))
            yield tr(
                "Drawn: {instructions:,instruction} of {core}.", instructions=drawn, core=self._state["core"]
            )

    def _caveats(self) -> Iterator[str]:
        if not self._cores:
            yield tr(
                "msprof's tables hold totals, not the order of the instructions. The dashed line is "
                "the task's end."
            )


def profile(
    profile: Profile,
    launch: Launch | None = None,
    *,
    core: str | None = None,
    zoom: int | None = None,
    pan: int | None = None,
) -> View:
    """Draw one of the profiles that `trace.read_profiles` gives; with `launch`, above that launch's estimate."""
    if not isinstance(profile, Profile):
        raise ArgumentError(
            tr(
                "`profile` draws one profile, and was given a {type}. Take one from the list, as in "
                "trace.read_profiles(path)[0].",
                type=type(profile).__name__,
            )
        )
    if launch is not None:
        reading.require_launch(launch, "profile")
    return ProfileView(profile, launch, core=core, zoom=zoom, pan=pan)

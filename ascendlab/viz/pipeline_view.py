"""The timing model's estimate of a launch: a lane for each pipe, and a bar for each instruction."""

from collections.abc import Iterator, Mapping
from functools import lru_cache, partial
from typing import Any

import numpy as np

from ascendlab.errors import ArgumentError
from ascendlab.language import tr, translatable
from ascendlab.trace.events import PIPES, Kind
from ascendlab.trace.launch import Launch
from ascendlab.viz import markup, reading, spans, window
from ascendlab.viz.nothing_to_draw import needs_trace
from ascendlab.viz.pipeline_lanes import (
    Lane,
    cause_of,
    draw_lane,
    draw_load,
    draw_scalar_phases,
    is_crowded,
    lanes_of,
    starved_look,
)
from ascendlab.viz.pipeline_words import about_instruction, duration, tip_of_core, tip_of_lane
from ascendlab.viz.setting import Setting
from ascendlab.viz.sketch import MARGIN, Changes, Scale, Sketch, text_width
from ascendlab.viz.spans import Array
from ascendlab.viz.theme import PIPE_COLOURS, PIPE_JOBS, SERIES
from ascendlab.viz.view import View

_LEFT, _RIGHT, _LANE, _BAR = 132, 66, 28, 22
_MOST_RUNS, _MOST_CORES_LISTED, _MOST_CORE_LANES = 4, 256, 48
_ALL = "all"
_NARROWEST_US = 0.05


class Pipeline(View):
    _keys_help = translatable(
        "Point for details, scroll to zoom, drag to pan. Click a bar, then: ← → ↑ ↓ move, w to what it waited for."
    )

    def __init__(self, runs: dict[str, Launch], **state: Any) -> None:
        self._runs = runs
        self._span = max(launch.timeline().estimated_us for launch in runs.values())
        self._lanes_of = lru_cache(16)(lambda run, core: lanes_of(runs[run], core))
        super().__init__(**state)

    @property
    def _launch(self) -> Launch:
        """The one that the selection is in."""
        return self._runs[self._state["run"]]

    def _core(self, run: str) -> int:
        """A run with fewer cores than the others shows its last."""
        return int(min(self._state["core"], reading.core_numbers(self._runs[run])[-1]))

    def _lanes(self, run: str) -> list[Lane]:
        return [] if self._state["core"] == _ALL else self._lanes_of(run, self._core(run))

    def _bars(self, run: str) -> Array:
        """The events of the instructions on show, in the order of the program. `bar` counts these from 1."""
        return np.sort(np.concatenate([np.empty(0, int), *(lane.bars for lane in self._lanes(run))]))

    def _selected(self) -> int | None:
        return int(self._bars(self._state["run"])[self._state["bar"] - 1]) if self._state["bar"] else None

    def _select(self, run: str, event: int) -> Changes:
        return {"run": run, "bar": int(np.searchsorted(self._bars(run), event)) + 1}

    def _declare(self) -> Iterator[Setting]:
        widest = max(self._runs.values(), key=lambda launch: len(reading.core_numbers(launch)))
        cores = reading.core_numbers(widest)
        offered = sorted({*cores[:_MOST_CORES_LISTED], *(c for c in self._wishes("core") if c in cores)})

        def name(core: Any) -> str:
            return tr("all cores") if core == _ALL else widest.cores.name(core)

        yield Setting("core", [*offered, _ALL] if len(cores) > 1 else offered, 0, tr("Core"), "menu", name)
        yield from window.settings(self._state, self._span / _NARROWEST_US)
        yield Setting("run", list(self._runs), list(self._runs)[-1])
        yield Setting("bar", range(1, len(self._bars(self._state["run"])) + 1), None)

    def _update(self, before: Changes, asked: Changes) -> None:
        event, timeline = self._selected(), self._launch.timeline()
        focus = None if event is None else float(timeline.start[event] + timeline.end[event]) / 2 / self._span
        window.follow(self._state, before, asked, focus, resting=0.5)

    def _nearest(self, run: str, lane: Lane, time: float) -> Changes:
        timeline = self._runs[run].timeline()
        distances = np.maximum(timeline.start[lane.bars] - time, time - timeline.end[lane.bars])
        return self._select(run, lane.bars[np.argmin(distances)]) if len(lane.bars) else {}

    def _key(self, key: str) -> Changes:
        if key in window.ZOOM_KEYS:
            return self._moved("zoom", window.ZOOM_KEYS[key])
        lanes = [(run, lane) for run in self._runs for lane in self._lanes(run) if len(lane.bars)]
        if not lanes:
            return {}
        event, timeline = self._selected(), self._launch.timeline()
        if event is None:
            return self._nearest(*lanes[0], window.bounds(self._state, 0, self._span)[0])
        at = next(
            n for n, (run, lane) in enumerate(lanes) if run == self._state["run"] and event in lane.bars
        )
        run, lane = lanes[at]
        if key == "w":
            if (cause := cause_of(self._launch, event)) < 0:
                return {}
            core = int(self._launch.trace.events["core"][cause])
            bars = np.sort(np.concatenate([lane.bars for lane in self._lanes_of(run, core)]))
            return {"core": core, "bar": int(np.searchsorted(bars, cause)) + 1}
        if key in ("ArrowUp", "ArrowDown"):
            beside = lanes[min(max(at + (1 if key == "ArrowDown" else -1), 0), len(lanes) - 1)]
            return self._nearest(*beside, float(timeline.start[event] + timeline.end[event]) / 2)
        place = int(np.searchsorted(lane.bars, event)) + window.STEP_KEYS.get(key, 0)
        return self._select(run, lane.bars[min(max(place, 0), len(lane.bars) - 1)])

    def _title(self, run: str) -> str:
        launch = self._runs[run]
        title = (
            translatable("{name}: about {time}")
            if launch.finished
            else translatable("{name}: stopped after about {time}")
        )
        return tr(title, name=run or launch.kernel, time=duration(launch.timeline().estimated_us))

    def _setting_of(self, run: str) -> str:
        launch = self._runs[run]
        cores = len(reading.core_numbers(launch))
        if cores == 1:
            where = tr("one core")
        elif self._state["core"] == _ALL:
            where = tr("all {cores:,} cores", cores=cores)
        else:
            where = tr("{core} of {cores:,} cores", core=launch.cores.name(self._core(run)), cores=cores)
        return tr(
            "{where}, {chip}; limit: {limit}",
            where=where,
            chip=launch.chip.name,
            limit=tr(launch.timeline().bottleneck.name),
        )

    def _busy(self, run: str, lane: Lane) -> float:
        timeline = self._runs[run].timeline()
        return float(timeline.busy_us[lane.core, PIPES.index(lane.pipe)] / timeline.estimated_us)

    def _facts(self) -> Iterator[str]:
        for run, launch in self._runs.items():
            yield f"{self._title(run)} ({self._setting_of(run)})"
            for lane in self._lanes(run):
                whose = f"{launch.cores.name(lane.core)}, " if launch.cores.per_block > 1 else ""
                work = (
                    translatable("{count:,instruction}, busy {share:.0%}")
                    if len(lane.bars)
                    else translatable("busy {share:.0%}")
                )
                yield f"  {whose}{lane.pipe}: {tr(work, count=len(lane.bars), share=self._busy(run, lane))}"
            if self._state["core"] == _ALL:
                ends = launch.timeline().core_end
                yield "  " + tr(
                    "the cores finish between {first} and {last}",
                    first=duration(ends.min()),
                    last=duration(ends.max()),
                )
        yield from self._about_selection()

    def _caveats(self) -> Iterator[str]:
        caveats = dict.fromkeys(launch.timeline().caveat for launch in self._runs.values())
        yield from (
            tr("Times are {caveat}.", caveat=c)
            for c in caveats
            if not any(o != c and c in o for o in caveats)
        )
        counts = [len(reading.core_numbers(launch)) for launch in self._runs.values()]
        if self._state["core"] == _ALL and max(counts) > _MOST_CORE_LANES:
            yield tr(
                "At most {most_core_lanes} cores are drawn, at even steps from the first to the last.",
                most_core_lanes=_MOST_CORE_LANES,
            )

    def _about_selection(self) -> list[str]:
        number = self._selected()
        return [] if number is None else about_instruction(self._launch, number)

    def _advice(self) -> Iterator[str]:
        for run, launch in self._runs.items():
            advice = launch.timeline().bottleneck.advice if launch.finished else ""
            yield tr("Advice for `{run}`. {advice}", run=run, advice=advice) if run and advice else advice

    def _detail(self) -> str:
        if (number := self._selected()) is None:
            return markup.paragraphs(self._advice())
        event = self._launch.trace.events[number]
        return markup.paragraphs(self._about_selection()) + reading.source_of(self._launch, event)

    def _draw(self, sketch: Sketch) -> None:
        theme, crowded = sketch.theme, False
        scale = Scale(*window.bounds(self._state, 0, self._span), _LEFT, sketch.width - _RIGHT)
        bands = []
        for run, launch in self._runs.items():
            y, setting = sketch.height + 18, self._setting_of(run)
            room = sketch.width - 3 * MARGIN - text_width(setting)
            sketch.text(MARGIN, y, self._title(run), size=15, bold=True, room=room)
            sketch.text(sketch.width - MARGIN, y + 1, setting, theme.muted, align="right")
            sketch.height = top = y + 18
            draw = self._draw_cores if self._state["core"] == _ALL else self._draw_pipes
            crowded |= draw(sketch, run, scale)
            bands.append((top, sketch.height))
            if launch.trace.partial:  # Left blank, it would look like idle time.
                left, right = (
                    scale(launch.timeline().end.max(initial=0)),
                    scale(launch.timeline().estimated_us),
                )
                if right - left > 2:
                    sketch.box(
                        left, top, right - left, sketch.height - top - 4, theme.panel, theme.rule, dashed=True
                    )
                    middle = (left + right) / 2, (top + sketch.height) / 2 - 2
                    if text_width(missing := tr("not in the trace")) < right - left:
                        sketch.text(*middle, missing, theme.muted, align="center")
            if scale.low < (end := launch.timeline().estimated_us) <= scale.high:
                sketch.lines([scale(end), top - 3, scale(end), sketch.height], theme.ink, weight=1.5)
        sketch.axis(scale, tr("modelled µs"), grid=bands, whole=False)
        window.draw(sketch, self._state, scale, bands[0][0], self._span / _NARROWEST_US)
        legend: list[tuple[str, dict[str, Any]]]
        if self._state["core"] == _ALL:
            used = {pipe for launch in self._runs.values() for pipe in launch.timeline().pipes_us} - {"S"}
            legend = [(pipe, {"fill": colour}) for pipe, colour in PIPE_COLOURS.items() if pipe in used]
            legend.append(
                (tr("the core runs; its pipes lie in that order from the top"), {"edge": theme.muted})
            )
        else:
            legend = [
                (tr("an instruction, with its tile's number"), {"fill": SERIES[0]}),
                (tr("waiting"), {"dash": theme.muted}),
            ]
            if any(lane.is_starved for run in self._runs for lane in self._lanes(run)):
                legend.append((tr("waiting for a free buffer"), starved_look(theme)))
            if crowded:
                legend.append(
                    (tr("too many to tell apart: height shows how busy"), {"fill": PIPE_COLOURS["MTE2"]})
                )
        sketch.legend(legend)

    def _draw_pipes(self, sketch: Sketch, run: str, scale: Scale) -> bool:
        theme, launch, crowded = sketch.theme, self._runs[run], False
        tops, core = {}, -1
        for lane in self._lanes(run):
            if launch.cores.per_block > 1 and lane.core != core:
                sketch.text(MARGIN, sketch.height + 8, launch.cores.name(core := lane.core), theme.muted)
                sketch.height += 18
            y = tops[lane.core, lane.pipe] = sketch.height
            sketch.bars(MARGIN, MARGIN + 5, y, _BAR, PIPE_COLOURS[lane.pipe])
            sketch.text(MARGIN + 11, y + _BAR / 2, lane.pipe, bold=True)
            sketch.text(MARGIN + 54, y + _BAR / 2, tr(PIPE_JOBS[lane.pipe]), theme.muted)
            busy = tr("{share:.0%} busy", share=self._busy(run, lane))
            sketch.text(sketch.width - 3, y + _BAR / 2, busy, theme.muted, size=11, align="right")
            if lane.pipe == "S":
                draw_scalar_phases(sketch, launch, lane, scale, y, _BAR)
            crowded |= draw_lane(sketch, launch, lane, scale, y, _BAR)
            click, tip = partial(self._click, run, lane, scale), partial(tip_of_lane, launch, lane, scale)
            sketch.region(scale.left, y - 3, scale.right - scale.left, _LANE, click, tip)
            sketch.height += _LANE
        if run == self._state["run"] and (chosen := self._selected()) is not None:
            self._draw_selection(sketch, scale, chosen, tops)
        return crowded

    def _click(self, run: str, lane: Lane, scale: Scale, x: float, _: float) -> Changes:
        return self._nearest(run, lane, scale.value_at(x))

    def _draw_selection(
        self, sketch: Sketch, scale: Scale, chosen: int, tops: dict[tuple[int, str], float]
    ) -> None:
        timeline, events, ink = self._launch.timeline(), self._launch.trace.events, sketch.theme.ink

        def outline(event: int, **look: Any) -> tuple[float, float, float] | None:
            y = tops.get((int(events["core"][event]), PIPES[events["pipe"][event]]))
            if y is None or timeline.end[event] < scale.low or timeline.start[event] > scale.high:
                return None
            left, right = scale(timeline.start[event]), scale(timeline.end[event])
            sketch.box(left - 1, y - 2, right - left + 2, _BAR + 4, None, ink, radius=1, **look)
            return left, right, y + _BAR / 2

        bar, cause = outline(chosen, weight=2.5), cause_of(self._launch, chosen)
        before = outline(cause, weight=1.5, dashed=True) if cause >= 0 else None
        if bar and before and bar[2] != before[2]:
            sketch.arrow(
                (before[1], before[2]), (bar[0], bar[2] - np.sign(bar[2] - before[2]) * 8), ink, weight=1.8
            )

    def _draw_cores(self, sketch: Sketch, run: str, scale: Scale) -> bool:
        launch, top = self._runs[run], sketch.height
        timeline, events = launch.timeline(), launch.trace.events
        last = reading.core_numbers(launch)[-1]
        cores = np.unique(np.linspace(0, last, _MOST_CORE_LANES).round().astype(int))
        pipes = [pipe for pipe in PIPE_COLOURS if pipe in timeline.pipes_us and pipe != "S"] or ["S"]
        pitch = min(_LANE, max(len(pipes) * 2 + 2, 360 // len(self._runs) // len(cores)))
        tops, tall = top + pitch * np.arange(len(cores)), (pitch - 2) / len(pipes)
        for core, y in zip(cores.tolist(), tops, strict=True):
            sketch.region(0, y, sketch.width, pitch, {"core": core}, partial(tip_of_core, launch, core))
        for core, y in list(zip(cores.tolist(), tops, strict=True))[:: -(-16 // pitch)]:
            sketch.text(MARGIN, y + pitch / 2, launch.cores.name(core))
        for row, pipe in enumerate(pipes):
            work = np.flatnonzero((events["pipe"] == PIPES.index(pipe)) & (events["kind"] == Kind.WORK))
            work = work[np.argsort(events["core"][work], kind="stable")]
            firsts, afters = (
                np.searchsorted(events["core"][work], cores, side) for side in ("left", "right")
            )
            bars = [np.empty((3, 0))]
            for first, after, y in zip(firsts, afters, tops + row * tall, strict=True):
                mine = work[first:after]
                busy = spans.clipped(timeline.start[mine], timeline.end[mine], scale.low, scale.high)
                if is_crowded(scale, len(busy[0])):
                    draw_load(sketch, scale, busy, y, tall, PIPE_COLOURS[pipe])
                else:
                    bars.append(np.stack([scale(busy[0]), scale(busy[1]), np.full(len(busy[0]), y)]))
            left, right, y = np.concatenate(bars, axis=1)
            sketch.bars(left, right, y, tall, PIPE_COLOURS[pipe])
        left, right = scale(timeline.core_start[cores]), scale(timeline.core_end[cores])
        sketch.bars(
            left[left < right], right[left < right], tops[left < right], pitch - 2, None, sketch.theme.rule
        )
        sketch.height = top + pitch * len(cores) + 4
        return False


@needs_trace
def pipeline(
    launches: Launch | Mapping[str, Launch],
    *,
    core: int | str | None = None,
    zoom: int | None = None,
    pan: int | None = None,
    run: str | None = None,
    bar: int | None = None,
) -> View:
    """When each instruction of a core would run, by the timing model. `core="all"` shows every core.

    A dict of launches, such as {"before": first, "after": second}, puts them on one axis.
    """
    runs = {str(k): v for k, v in launches.items()} if isinstance(launches, Mapping) else {"": launches}
    if not 1 <= len(runs) <= _MOST_RUNS:
        raise ArgumentError(
            tr(
                "From 1 to {most_runs} launches can share an axis, not {count}.",
                most_runs=_MOST_RUNS,
                count=len(runs),
            )
        )
    for launch in runs.values():
        reading.require_launch(launch, "pipeline")
    return Pipeline(runs, core=core, zoom=zoom, pan=pan, run=run, bar=bar)

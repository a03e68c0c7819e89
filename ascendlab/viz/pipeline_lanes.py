"""The bars of a timeline: one lane for each pipe of a core, and how a lane is drawn at any density."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ascendlab.language import tr, translatable
from ascendlab.spec.instructions import OPCODES
from ascendlab.trace.events import PIPES, Kind
from ascendlab.trace.launch import Launch
from ascendlab.viz import spans
from ascendlab.viz.reading import GM, ONLY_ACCESSES
from ascendlab.viz.sketch import Scale, Sketch, text_width
from ascendlab.viz.spans import Array, Spans
from ascendlab.viz.theme import ON_COLOUR, PIPE_COLOURS, SERIES, Theme

_NARROW = 3  # Pixels.
_LABELS = {OPCODES["ThreadLoad"]: translatable("loads"), OPCODES["ThreadStore"]: translatable("stores")}
"""For work that has no call's name."""


@dataclass(frozen=True)
class Lane:
    core: int
    pipe: str
    bars: Array
    """The events of its instructions, in order."""
    waits: Spans
    wait_events: Array
    for_buffer: Array
    """Whether each wait is for a queue's buffer to come free."""

    @property
    def is_starved(self) -> bool:
        return bool((self.for_buffer & (self.waits[1] > self.waits[0])).any())


def starved_look(theme: Theme) -> dict[str, Any]:
    return {"edge": theme.doubtful, "hatch": "////", "weight": 0}


def is_for_buffer(waits: Any) -> Any:
    return waits["opcode"] == OPCODES["AllocTensor"]


def lanes_of(launch: Launch, core: int) -> list[Lane]:
    """The lanes of a core, and of the others of its block if the kernel mixes cube and vector cores."""
    events, timeline, lanes = launch.trace.events, launch.timeline(), []
    first = core - core % launch.cores.per_block
    for member in range(first, first + launch.cores.per_block):
        mine = np.flatnonzero(events["core"] == member)
        is_timeless = np.isin(events["opcode"][mine], ONLY_ACCESSES) & (events["kind"][mine] == Kind.WORK)
        mine = mine[~is_timeless | (events["memories"][mine] == GM).any(axis=1)]
        pipes, kinds = events["pipe"][mine], events["kind"][mine]
        for pipe in PIPE_COLOURS:
            bars, waits = (mine[(pipes == PIPES.index(pipe)) & (kinds == k)] for k in (Kind.WORK, Kind.WAIT))
            if len(bars) or (pipe == "S" and member == core):
                times = timeline.start[waits], timeline.end[waits]
                lanes.append(Lane(member, pipe, bars, times, waits, is_for_buffer(events[waits])))
    return lanes


def cause_of(launch: Launch, number: int) -> int:
    """The instruction that this one waited for, itself or through a wait that held up its whole core; or -1."""
    timeline, events = launch.timeline(), launch.trace.events
    if timeline.waited_for[number] >= 0:
        return int(timeline.waited_for[number])
    for earlier in np.flatnonzero(events["core"][:number] == events["core"][number])[::-1]:
        if events["kind"][earlier] == Kind.WORK:
            break
        if PIPES[events["pipe"][earlier]] == "S" and timeline.end[earlier] > timeline.start[earlier]:
            return int(timeline.waited_for[earlier])
    return -1


def draw_load(sketch: Sketch, scale: Scale, busy: Spans, y: float, height: float, colour: str) -> None:
    """Columns as tall as the pipe is busy. Merely joining narrow bars would hide the time between them."""
    starts, ends = busy
    edges = np.append(np.arange(scale.left, scale.right, _NARROW), scale.right)
    times = scale.low + (edges - scale.left) * scale.pixel
    done = np.cumsum(ends - starts)
    worked = np.interp(times, np.c_[starts, ends].ravel(), np.c_[done - (ends - starts), done].ravel())
    share = np.minimum(np.diff(worked) / np.diff(times), 1)
    tall = np.maximum(share * height, 1)[share > 0]
    sketch.bars(edges[:-1][share > 0], edges[1:][share > 0], y + height - tall, tall, colour)


def is_crowded(scale: Scale, bars: int) -> bool:
    return bars * _NARROW > scale.right - scale.left


def draw_scalar_phases(
    sketch: Sketch, launch: Launch, lane: Lane, scale: Scale, y: float, height: float
) -> None:
    """What the scalar unit does that is no instruction in the trace."""
    timeline, events, theme = launch.timeline(), launch.trace.events, sketch.theme
    mine, began = events["core"] == lane.core, timeline.core_start[lane.core]
    ready = timeline.start[mine].min(initial=timeline.core_end[lane.core])
    issued = timeline.start[mine & (events["pipe"] == PIPES.index("S"))].max(initial=ready)
    if (
        launch.trace.partial
    ):  # The last of its own events is missing, but it cannot have been quicker than this.
        at_least = began + timeline.busy_us[lane.core, PIPES.index("S")]
        issued = max(issued, min(at_least, timeline.start[mine].max(initial=ready)))
    issuing = zip(*spans.gaps(*spans.merged(*lane.waits, scale.pixel), ready, issued), strict=True)
    for name, start, end in [
        (tr("launch"), 0, began),
        (tr("set-up"), began, ready),
        *((tr("issues calls"), *s) for s in issuing),
    ]:
        if (left := scale(start)) < (right := scale(end)):
            sketch.bars(left, right, y, height, theme.panel, theme.rule)
            if right - left > text_width(name, 11) + 4 and not (len(lane.bars) and start >= ready):
                sketch.text((left + right) / 2, y + height / 2, name, theme.muted, size=11, align="center")


def _draw_waits(sketch: Sketch, lane: Lane, scale: Scale, middle: float) -> None:
    def pixels(chosen: Array) -> Spans:
        starts, ends = (side[chosen] for side in lane.waits)
        left, right = map(scale, spans.merged(*spans.clipped(starts, ends, scale.low, scale.high)))
        return left[right - left > 2], right[right - left > 2]

    dashes = [(a, middle, b, middle) for a, b in zip(*pixels(~lane.for_buffer), strict=True)]
    sketch.lines(dashes, sketch.theme.muted, dashed=True)
    sketch.bars(*pixels(lane.for_buffer), middle - 4, 8, **starved_look(sketch.theme))


def draw_lane(sketch: Sketch, launch: Launch, lane: Lane, scale: Scale, y: float, height: float) -> bool:
    """Returns whether the lane was too crowded for single bars."""
    timeline = launch.timeline()
    bars = lane.bars[(timeline.end[lane.bars] >= scale.low) & (timeline.start[lane.bars] <= scale.high)]
    starts, ends = timeline.start[bars], timeline.end[bars]
    if crowded := is_crowded(scale, len(bars)):
        draw_load(sketch, scale, (starts, ends), y, height, PIPE_COLOURS[lane.pipe])
        bars = bars[ends - starts >= 2 * _NARROW * scale.pixel]
    else:
        _draw_waits(sketch, lane, scale, y + height / 2)
    left, right, tiles = scale(timeline.start[bars]), scale(timeline.end[bars]), timeline.tile[bars]
    for shade, colour in enumerate(SERIES):
        mine = tiles % len(SERIES) == shade
        sketch.bars(left[mine], right[mine], y, height, colour, f"{ON_COLOUR}50", weight=0.6)

    # One label for each run of bars that touch and belong to one tile.
    firsts = np.flatnonzero(np.r_[True, (tiles[1:] != tiles[:-1]) | (left[1:] - right[:-1] > 4)][: len(bars)])
    labels = []
    for first, after in zip(firsts, [*firsts[1:], len(bars)], strict=False):
        widest = first + int(np.argmax(right[first:after] - left[first:after]))
        room, number = right[widest] - left[widest], str(tiles[first])
        event = launch.trace.events[bars[widest]]
        label = _LABELS.get(int(event["opcode"]))
        name = tr(label) if label else launch.trace.sites[event["site"]].name
        fitting = [text for text in (f"{name} {number}", number) if text_width(text, 11.5) + 2 <= room]
        if fitting:
            labels.append(((left[widest] + right[widest]) / 2, fitting[0], 11.5))
        elif (size := min(11.5, (right[after - 1] - left[first] - 1) / text_width(number, 1))) >= 8:
            labels.append(((left[first] + right[after - 1]) / 2, number, size))
    taken = 0.0
    for x, text, size in labels:
        if x - text_width(text, size) / 2 >= taken:  # Numbers that nearly touch read as one.
            taken = x + sketch.text(x, y + height / 2, text, ON_COLOUR, size=size, align="center") / 2 + 4
    return crowded

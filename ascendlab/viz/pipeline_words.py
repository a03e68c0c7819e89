"""What the pipeline view says about an instruction, a wait or a core."""

import numpy as np

from ascendlab.language import sentences, tr
from ascendlab.trace.events import PIPES, Kind
from ascendlab.trace.launch import Launch
from ascendlab.viz import markup, reading
from ascendlab.viz.pipeline_lanes import Lane, cause_of, is_for_buffer
from ascendlab.viz.sketch import Scale

_NEAR = 2  # Pixels.


def duration(time: float) -> str:
    return f"{time:,.{3 if time < 1 else 2 if time < 100 else 0}f} µs"


def _named(launch: Launch, number: int) -> str:
    site, tile = reading.site_of(launch, launch.trace.events[number]), launch.timeline().tile[number]
    return tr("`{call}` of tile {tile} (line {line})", call=site.name, tile=tile, line=site.line)


def _wait_before(launch: Launch, number: int) -> int:
    """The wait that was the last to hold an instruction up; or -1."""
    events, timeline = launch.trace.events[:number], launch.timeline()
    event = launch.trace.events[number]
    for earlier in np.flatnonzero((events["core"] == event["core"]) & (events["pipe"] == event["pipe"]))[
        ::-1
    ]:
        if events["kind"][earlier] == Kind.WORK:
            break
        if events["kind"][earlier] == Kind.WAIT and timeline.end[earlier] > timeline.start[earlier]:
            return int(earlier)
    return -1


def _about_cause(launch: Launch, number: int, wait: int, cause: int) -> str:
    if cause < 0:
        return tr("It waited only for the scalar unit to issue it.")
    events, what = launch.trace.events, _named(launch, cause)
    event, other = events[number], events[cause]
    if wait >= 0 and is_for_buffer(events[wait]) and launch.timeline().waited_for[wait] == cause:
        site = reading.site_of(launch, events[wait])
        return tr(
            "It waited for a free buffer of `{queue}` (`AllocTensor`, line {line}), which {what} was still using.",
            queue=site.subject or "TQue",
            line=site.line,
            what=what,
        )
    if other["core"] == event["core"] and other["pipe"] == event["pipe"]:
        return tr("It waited for its own pipe, which was busy with {what}.", what=what)
    where = PIPES[other["pipe"]] if other["core"] == event["core"] else launch.cores.name(int(other["core"]))
    return tr("It waited for {what} on {where}.", what=what, where=where)


def about_instruction(launch: Launch, number: int) -> list[str]:
    timeline, event = launch.timeline(), launch.trace.events[number]
    start, end, conflicts = timeline.start[number], timeline.end[number], timeline.conflict_us[number]
    work = reading.work_sentence(launch, event)
    slowed = (
        tr(", of which bank conflicts cost {time}", time=duration(conflicts)) if conflicts >= 0.0005 else ""
    )
    took = tr(
        "It starts at {start} and takes {time}{slowed}.",
        start=duration(start),
        time=duration(end - start),
        slowed=slowed,
    )
    return [
        tr("Tile {tile} on {pipe}: {work}", tile=timeline.tile[number], pipe=PIPES[event["pipe"]], work=work),
        sentences(took, _about_cause(launch, number, _wait_before(launch, number), cause_of(launch, number))),
    ]


def _about_wait(launch: Launch, number: int) -> list[str]:
    timeline, event = launch.timeline(), launch.trace.events[number]
    time, cause = duration(timeline.end[number] - timeline.start[number]), int(timeline.waited_for[number])
    idle = tr("{pipe} stands idle for {time}.", pipe=PIPES[event["pipe"]], time=time)
    return [sentences(idle, _about_cause(launch, number, number, cause) if cause >= 0 else "")]


def tip_of_lane(launch: Launch, lane: Lane, scale: Scale, x: float, _: float) -> str:
    timeline, time = launch.timeline(), scale.value_at(x)
    for numbers, about, near in ((lane.bars, about_instruction, _NEAR), (lane.wait_events, _about_wait, 0)):
        distances = np.maximum(timeline.start[numbers] - time, time - timeline.end[numbers])
        if len(numbers) and distances.min() < near * scale.pixel:
            number = int(numbers[distances.argmin()])
            return markup.paragraphs(about(launch, number)) + reading.source_of(
                launch, launch.trace.events[number], 0
            )
    return ""


def tip_of_core(launch: Launch, core: int, *_: float) -> str:
    timeline = launch.timeline()
    start, end = duration(timeline.core_start[core]), duration(timeline.core_end[core])
    told = tr(
        "{core} runs from {start} to {end}. Click to see its pipes.",
        core=launch.cores.name(core).capitalize(),
        start=start,
        end=end,
    )
    return markup.paragraphs([told])

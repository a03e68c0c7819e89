"""A timeline in Chrome's trace format, which Perfetto opens: a process for each core, a thread for each pipe."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from ascendlab.files import OutputKind
from ascendlab.language import translatable
from ascendlab.trace.events import PIPES, Kind
from ascendlab.trace.timeline import Timeline
from ascendlab.trace.timing.workload import M, V

_FILE = OutputKind(
    translatable("an exported trace"), rb'\{"displayTimeUnit":"ns","otherData":\{"generator":"ascendlab"'
)


def _lane_names(timeline: Timeline) -> Iterator[dict[str, Any]]:
    for core, busy in enumerate(timeline.busy_us):
        yield {
            "ph": "M",
            "name": "process_name",
            "pid": core + 1,
            "args": {"name": timeline.run.layout.name(core)},
        }
        for pipe in np.flatnonzero(busy).tolist():
            lane = {"pid": core + 1, "tid": _thread(core, pipe)}
            yield {"ph": "M", "name": "thread_name", **lane, "args": {"name": PIPES[pipe]}}


def _thread(core: int, pipe: int) -> int:
    """Perfetto keeps 0 for itself, and wants no two processes to share a thread."""
    return (core + 1) * 10 + pipe


def _slices(timeline: Timeline) -> Iterator[dict[str, Any]]:
    run, sites = timeline.run, timeline.run.trace.sites
    work = np.flatnonzero(run.kind == Kind.WORK)
    events, cause = run.trace.events[work], timeline.waited_for[work]
    # Whole nanoseconds, or rounding in the viewer would make neighbours overlap.
    start, end = np.round(timeline.start[work] * 1000), np.round(timeline.end[work] * 1000)
    columns = (
        events["core"],
        events["pipe"],
        events["site"],
        events["count"],
        events["size"],
        timeline.tile[work],
    )
    times = (start / 1000, (end - start) / 1000, np.where(cause < 0, -1, run.site[cause].astype(int)))
    rows = zip(*(column.tolist() for column in (*columns, *times)), strict=True)
    for core, pipe, site, count, size, tile, begin, length, awaited in rows:
        facts = {"source": f"{sites[site].file}:{sites[site].line}", "tile": tile}
        facts |= (
            {"elements": size}
            if pipe == V
            else {"multiplications": size}
            if pipe == M
            else {"bytes": count * size}
        )
        if awaited >= 0:
            facts["waited for"] = f"{sites[awaited].name}, line {sites[awaited].line}"
        lane = {"pid": core + 1, "tid": _thread(core, pipe)}
        yield {"ph": "X", "name": sites[site].name, "ts": begin, "dur": length, **lane, "args": facts}


def export(timeline: Timeline, path: Path) -> None:
    run, encode = timeline.run, json.JSONEncoder(separators=(",", ":")).encode
    about = {"generator": "ascendlab", "kernel": run.kernel, "chip": run.chip.name, "times": timeline.caveat}
    entries = ",\n".join(encode(entry) for part in (_lane_names, _slices) for entry in part(timeline))
    _FILE.write(
        path, f'{{"displayTimeUnit":"ns","otherData":{encode(about)},"traceEvents":[\n{entries}\n]}}\n'
    )

"""Where one core's time goes, by line of source."""

from dataclasses import dataclass

import numpy as np

from ascendlab.trace.events import PIPES, Kind
from ascendlab.trace.timing.costs import Costs
from ascendlab.trace.timing.schedule import Schedule
from ascendlab.trace.timing.workload import Run, S


@dataclass(frozen=True)
class LineTime:
    file: str
    line: int
    call: str
    """The one that takes most, if the line has several."""
    pipe: str
    us: float


def time_by_line(run: Run, costs: Costs, schedule: Schedule, core: int) -> list[LineTime]:
    """How long each line keeps each pipe busy, the longest first. Issuing a call is time on S."""
    mine, sites = run.core == core, run.trace.sites
    site, pipe = run.site[mine].astype(np.intp), run.pipe[mine]
    working = (schedule.end - schedule.start)[mine] * (run.kind[mine] == Kind.WORK)
    spent = (
        np.bincount(site * len(PIPES) + pipe, working, len(sites) * len(PIPES)).reshape(-1, len(PIPES)) * 1.0
    )
    spent[:, S] += np.bincount(site, costs.issue[mine] + schedule.stalled[mine], len(sites))
    spent[0] = 0  # It stands for no call.
    merged: dict[tuple[str, int, str], tuple[str, float]] = {}
    for number, lane in sorted(np.argwhere(spent > 0).tolist(), key=lambda at: -spent[at[0], at[1]]):
        key = (sites[number].file, sites[number].line, PIPES[lane])
        call, earlier = merged.get(key, (sites[number].name, 0.0))
        merged[key] = call, earlier + float(spent[number, lane] * run.scale[core]) / 1000
    lines = (LineTime(file, line, call, name, us) for (file, line, name), (call, us) in merged.items())
    return sorted(lines, key=lambda one: -one.us)

"""The published rows, each ready to be timed with any speeds."""

import json

import numpy as np

from ascendlab import workbook
from ascendlab.spec.chips import Speeds, find_chip
from ascendlab.trace.events import PIPES
from ascendlab.trace.timing.costs import Demand
from ascendlab.trace.timing.schedule import schedule
from benchmarks.timing.launches import Row, mean_core_share, parts_of


def published_rows() -> list[Row]:
    return list(json.loads(workbook.data("published_timings.json").read_text())["rows"])


class Case:
    def __init__(self, row: Row) -> None:
        parts = parts_of(row)
        chip = find_chip(row["chip"])
        self.row, self.stored, self.architecture = row, chip.speeds, chip.architecture
        self.is_whole, self._share = len(parts) == 1, mean_core_share(row, parts)
        timelines = [(weight, launch.timeline(clock_mhz=row["clock_mhz"])) for weight, launch in parts]
        self._parts = [(weight, Demand(timeline.run)) for weight, timeline in timelines]
        self.caveat = timelines[0][1].caveat
        times = {"task": row["task_us"], "core": row["core_us"]} | row["pipe_us"]
        times |= {pipe: share * row["task_us"] for pipe, share in row.get("pipe_share", {}).items()}
        if row["params"].get("medians"):  # Of cores with unequal shares, so they are not the model's means.
            times = {"task": row["task_us"]}
        elif "vector_pipe_us" in row:  # The model's means are over both kinds of core.
            times = {"task": row["task_us"], "M": row["pipe_us"]["M"], "V": row["vector_pipe_us"]["V"]}
        self.published = {name: time for name, time in times.items() if time}
        self.headline = next(iter(self.published))
        """The task's time, or where that is not published, the core's or the vector pipe's."""

    def estimate(self, speeds: Speeds | None = None) -> dict[str, float]:
        speeds, total = speeds or self.stored, np.zeros(2 + len(PIPES))
        for weight, demand in self._parts:
            times = schedule(demand.run, demand.costs(speeds), speeds)
            busy = times.busy.sum(axis=0) / np.maximum(np.count_nonzero(times.busy, axis=0), 1)
            total += weight * np.array(
                [times.core_end.max(), (times.core_end - times.core_start).mean(), *busy]
            )
        total[1:] *= self._share
        return dict(zip(("task", "core", *PIPES), (total / 1000).tolist(), strict=True))

    def error(self, speeds: Speeds | None = None) -> float:
        return float(self.estimate(speeds)[self.headline] / self.published[self.headline] - 1)

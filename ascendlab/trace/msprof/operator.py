"""The tables of `msprof op`, for one operator."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from ascendlab.spec.chips import find_chip
from ascendlab.trace.msprof import metrics
from ascendlab.trace.msprof.counters import count, unit_of
from ascendlab.trace.msprof.marks import Row, write_table
from ascendlab.trace.msprof.tasks import ProfiledTask
from ascendlab.trace.timeline import Timeline


def basic_information(task: ProfiledTask, timeline: Timeline | None) -> Row:
    clock = find_chip(task.chip).clock_mhz
    return {
        "Op Name": task.name,
        "Op Type": task.cores or None,
        "Task Duration(us)": timeline.estimated_us if timeline else None,
        "Block Dim": task.blocks,
        "Mix Block Dim": task.mix_blocks,
        "Device Id": 0,
        "Pid": task.pid,
        "Current Freq": clock,
        "Rated Freq": clock,
    }


def _core_rows(timeline: Timeline) -> Iterator[Row]:
    layout = timeline.run.layout
    for core, counters in enumerate(count(timeline)):
        block, within = divmod(core, layout.per_block)
        name = "cube0" if within < layout.cubes_per_block else f"vector{within - layout.cubes_per_block}"
        figures = metrics.figures(counters, unit_of(timeline, core), timeline.run.chip)
        yield {"block_id": block, "sub_block_id": name, **figures}


def write_tables(
    folder: Path, task: ProfiledTask, timeline: Timeline | None, wanted: Iterable[str], suffix: str = ""
) -> None:
    """Without a timeline there is only the basic information."""
    basic = basic_information(task, timeline)
    write_table(folder / f"OpBasicInfo{suffix}.csv", list(basic), [basic])
    if timeline:
        rows = list(_core_rows(timeline))
        for metric in wanted:
            columns = ["block_id", "sub_block_id", *metrics.columns(metric, timeline.run.chip)]
            write_table(folder / f"{metric}{suffix}.csv", columns, rows)

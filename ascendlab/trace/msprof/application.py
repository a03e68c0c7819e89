"""The tables of `msprof APPLICATION`. The host takes no time here, so tasks follow one another from time 0."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate
from pathlib import Path

from ascendlab.spec.chips import Chip, find_chip
from ascendlab.trace.msprof import metrics
from ascendlab.trace.msprof.marks import Cell, Row, process_label, write_table
from ascendlab.trace.msprof.tasks import ProfiledTask, Tensor

_NO_MODEL = 2**32 - 1
_TASK_TYPES = {"vector": "AI_VECTOR_CORE", "cube": "AI_CORE", "mix": "MIX_AIC", "": None}
_SUMMARY = (
    "Device_id,Model ID,Task ID,Stream ID,Op Name,OP Type,OP State,Task Type,Task Start Time(us),Task Duration(us),"
    "Task Wait Time(us),Block Dim,Mix Block Dim,HF32 Eligible,Input Shapes,Input Data Types,Input Formats,"
    "Output Shapes,Output Data Types,Output Formats,Context ID"
)
_STATISTIC = (
    "Device_id,OP Type,Core Type,Count,Total Time(us),Min Time(us),Avg Time(us),Max Time(us),Ratio(%)"
)
_TASK_TIME = "Device_id,kernel_name,kernel_type,stream_id,task_id,task_time(us),task_start(us),task_stop(us)"
_API = "Device_id,Level,API Name,Time(us),Count,Avg(us),Min(us),Max(us),Variance"


def _spelling(column: str) -> str:
    """This mode has its own words for the cube unit."""
    return (
        column.replace("aic_time", "aicore_time")
        .replace("aic_cube_", "aic_mac_")
        .replace("mac_fops", "cube_fops")
    )


def _metric_columns(metric: str, chip: Chip) -> list[str]:
    return [
        _spelling(one) for one in metrics.columns(metric, chip) if "_active_bw" not in one and one[:2] == "ai"
    ]


def _task_type(task: ProfiledTask) -> str | None:
    return _TASK_TYPES[task.cores if find_chip(task.chip).split_cores or not task.cores else "cube"]


def _tensors(side: str, tensors: list[Tensor]) -> dict[str, Cell]:
    if not tensors:
        return {}
    shapes, types, formats = zip(*tensors, strict=True)
    return {
        f"{side} Shapes": '"' + ";".join(",".join(map(str, shape)) for shape in shapes) + '"',
        f"{side} Data Types": ";".join(types),
        f"{side} Formats": ";".join(formats),
    }


def _summary(task: ProfiledTask, start: float, metric_columns: Sequence[str]) -> Row:
    # As in the vendor's table, the columns of a unit that the task does not use are 0.
    row: dict[str, Cell] = {
        column: 0 for column in metric_columns if column[:3] not in task.counters and "icache" not in column
    }
    for unit, counters in task.counters.items():
        figures = metrics.figures(counters, unit, find_chip(task.chip))
        row |= {_spelling(column): value for column, value in figures.items()}
    row |= {"Device_id": 0, "Model ID": _NO_MODEL, "Task ID": task.number, "Stream ID": task.stream}
    row |= {"Op Name": task.name, "OP Type": task.name, "Task Type": _task_type(task)}
    row |= {"Task Start Time(us)": start, "Task Duration(us)": task.duration_us}
    row |= {"Block Dim": task.blocks, "Mix Block Dim": task.mix_blocks or 0}
    return row | _tensors("Input", task.inputs) | _tensors("Output", task.outputs)


def _statistics(tasks: Sequence[ProfiledTask]) -> Iterator[Row]:
    groups = defaultdict[tuple[str, str | None], list[float | None]](list)
    for task in tasks:
        groups[task.name, _task_type(task)].append(task.duration_us)
    whole = sum(task.duration_us or 0 for task in tasks)
    for (name, kind), runs in sorted(groups.items(), key=lambda item: -sum(filter(None, item[1]))):
        row: dict[str, Cell] = {"Device_id": 0, "OP Type": name, "Core Type": kind, "Count": len(runs)}
        if times := list(filter(None, runs)):
            row |= {"Total Time(us)": sum(times), "Min Time(us)": min(times), "Max Time(us)": max(times)}
            row |= {"Avg Time(us)": sum(times) / len(times), "Ratio(%)": 100 * sum(times) / whole}
        yield row


def _task_time(task: ProfiledTask, start: float) -> Row:
    row: dict[str, Cell] = {"Device_id": 0, "kernel_name": task.name, "kernel_type": _task_type(task)}
    row |= {"stream_id": task.stream, "task_id": task.number}
    if time := task.duration_us:
        row |= {"task_time(us)": time, "task_start(us)": start, "task_stop(us)": start + time}
    return row


def _timeline(timed: Sequence[tuple[ProfiledTask, float]]) -> Iterator[dict[str, object]]:
    yield {"ph": "M", "name": "process_name", "pid": 1, "args": {"name": "Ascend Hardware"}}
    yield process_label(1)
    for stream in sorted({task.stream for task, _ in timed}):
        yield {
            "ph": "M",
            "name": "thread_name",
            "pid": 1,
            "tid": stream,
            "args": {"name": f"Stream {stream}"},
        }
    for task, start in timed:
        facts = {"Task Type": _task_type(task), "Task Id": task.number}
        times = {"ts": start, "dur": task.duration_us}
        yield {"ph": "X", "name": task.name, "pid": 1, "tid": task.stream, **times, "args": facts}


def write_application(
    folder: Path, tasks: Sequence[ProfiledTask], calls: Mapping[str, int], metric: str | None, stamp: str
) -> None:
    """Scripts take each duration in op_summary for a number, so a task with no estimate is left out of that."""

    def write(name: str, columns: str, rows: Iterator[Row], more: Sequence[str] = ()) -> None:
        write_table(folder / f"{name}_{stamp}.csv", [*columns.split(","), *more], rows, "N/A")

    folder.mkdir()
    counted: list[Row] = [
        {"Device_id": 0, "Level": "acl", "API Name": name, "Count": calls[name]} for name in sorted(calls)
    ]
    write("api_statistic", _API, iter(counted))
    if not tasks:
        return
    starts = accumulate((task.duration_us or 0.0 for task in tasks), initial=0.0)
    placed = list(zip(tasks, starts, strict=False))
    timed = [(task, start) for task, start in placed if task.duration_us]
    more = _metric_columns(metric, find_chip(tasks[0].chip)) if metric else []
    write("op_summary", _SUMMARY, (_summary(task, start, more) for task, start in timed), more)
    write("op_statistic", _STATISTIC, _statistics(tasks))
    write("task_time", _TASK_TIME, (_task_time(task, start) for task, start in placed))
    (folder / f"msprof_{stamp}.json").write_text(json.dumps(list(_timeline(timed))), "utf-8")

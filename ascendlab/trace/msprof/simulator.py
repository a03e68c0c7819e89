"""The files of `msprof op simulator`. An instruction here is an Ascend C call, since we make no machine code."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple, TextIO

import numpy as np

from ascendlab.trace.events import PIPES, Kind
from ascendlab.trace.msprof.marks import Row, process_label, write_table
from ascendlab.trace.timeline import Timeline
from ascendlab.trace.timing.workload import Array, M, Run, S, V

_LANES = [{"S": "SCALAR", "V": "VECTOR", "M": "CUBE", "FIX": "FIXP"}.get(pipe, pipe) for pipe in PIPES]
_WAIT, _START_UP = "WAIT_FLAG", "START_UP"


class _Slice(NamedTuple):
    """Times are in whole nanoseconds, or rounding in a viewer would make neighbours overlap."""

    name: str
    code: str
    pipe: int
    start: int
    end: int
    detail: str = ""


class CoreTimes(NamedTuple):
    name: str
    duration_us: float
    running_us: float
    """The time in which some pipe was at work."""


def _place(run: Run, core: int) -> tuple[int, str]:
    """The number of the AI Core that ran this core's block, and the name of the part that did."""
    block, within = divmod(core, run.layout.per_block)
    block %= run.resident_blocks
    if not run.chip.split_cores:
        return block, f"core{block}"
    if within < run.layout.cubes_per_block:
        return block, f"core{block}.cubecore0"
    if run.layout.cubes_per_block:
        return block, f"core{block}.veccore{within - 1}"
    number, half = divmod(block * run.layout.per_block + within, run.chip.vector_cores // run.chip.cube_cores)
    return number, f"core{number}.veccore{half}"


def core_numbers(timeline: Timeline) -> set[int]:
    return {_place(timeline.run, core)[0] for core in range(timeline.run.cores)}


def _nanoseconds(microseconds: Array) -> Array:
    return np.round(microseconds * 1000).astype(np.int64).tolist()


def _slices(timeline: Timeline, core: int, index: Array, *, waits: bool) -> Iterator[_Slice]:
    """`index` is the core's events. The scalar unit has a slice for each call that it issues."""
    run, ready = timeline.run, timeline.core_ready[core]
    yield _Slice(_START_UP, "", S, _nanoseconds(timeline.core_start[core]), _nanoseconds(ready))
    spent = np.cumsum(timeline.issue_us[index])
    # Whatever happens on the scalar pipe itself holds up all later issues.
    held = np.where(run.pipe[index] == S, timeline.end[index] - spent, ready)
    issued = spent + np.maximum.accumulate(np.append(ready, held))[:-1]
    times = (issued - timeline.issue_us[index], issued, timeline.start[index], timeline.end[index])
    events, names = run.trace.events[index], [(one.name, f"{one.file}:{one.line}") for one in run.trace.sites]
    columns = [events[name].tolist() for name in ("site", "kind", "pipe", "count", "size")]
    issuing: _Slice | None = None
    for site, kind, pipe, count, size, begun, done, start, end in zip(
        *columns, *map(_nanoseconds, times), strict=True
    ):
        name, code = names[site] if site else ("ISSUE", "")
        if issuing and (issuing.name, issuing.code, issuing.end) == (name, code, begun):
            issuing = issuing._replace(end=done)
        elif done > begun:
            yield from filter(None, [issuing])
            issuing = _Slice(name, code, S, begun, done, "issue")
        if kind == Kind.WORK:
            unit = "elements" if pipe == V else "multiplications" if pipe == M else "bytes"
            yield _Slice(name, code, pipe, start, end, f"{unit}:{size if pipe in (V, M) else count * size}")
        elif waits and kind == Kind.WAIT and end > start:
            yield _Slice(_WAIT, code, pipe, start, end, f"in:{name}")
    yield from filter(None, [issuing])


@contextmanager
def _trace_file(path: Path, timeline: Timeline, schema: int, opening: Iterable[object]) -> Iterator[TextIO]:
    """Events are streamed into it, since a large trace would not fit in memory as objects."""
    run = timeline.run
    about = {"generator": "ascendlab", "kernel": run.kernel, "chip": run.chip.name, "times": timeline.caveat}
    head = {"displayTimeUnit": "ns", "profilingType": "op", "schemaVersion": schema, "otherData": about}
    with path.open("w", encoding="utf-8") as file:
        file.write(f'{json.dumps(head)[:-1]}, "traceEvents": [\n' + ",\n".join(map(json.dumps, opening)))
        yield file
        file.write("\n]}\n")


def _write_events(file: TextIO, slices: Iterable[_Slice], lanes: list[str]) -> None:
    """`lanes` has the `pid` and `tid` of each pipe."""
    known: dict[tuple[str, str, str], str] = {}
    for name, code, pipe, start, end, detail in slices:
        if (key := (name, code, detail)) not in known:
            known[key] = json.dumps({"name": name, "args": {"code": code, "detail": detail}})[:-1]
        event = f',\n{known[key]}, {lanes[pipe]}, "ph": '
        if name == _WAIT:
            file.write(f'{event}"B", "ts": {start / 1000}}}{event}"E", "ts": {end / 1000}}}')
        else:
            file.write(f'{event}"X", "ts": {start / 1000}, "dur": {(end - start) / 1000}}}')


def _covered(slices: Iterable[_Slice]) -> int:
    """The length of their union."""
    total = reached = 0
    for start, end in sorted((one.start, one.end) for one in slices):
        total, reached = total + max(0, end - max(start, reached)), max(reached, end)
    return total


def _costs(calls: int, nanoseconds: int, run: Run) -> dict[str, int | float]:
    cycles = round(nanoseconds * run.chip.clock_mhz / 1000)
    return {"call_count": calls, "cycles": cycles, "running_time(us)": nanoseconds / 1000}


def _write_tables(folder: Path, slices: list[_Slice], run: Run, suffix: str) -> None:
    by_call, by_line = (
        defaultdict[tuple[str, str, int], list[_Slice]](list),
        defaultdict[str, list[_Slice]](list),
    )
    for one in slices:
        by_call[one.name, one.code, one.pipe].append(one)
        if one.code and one.name != _WAIT:
            by_line[one.code].append(one)
    instructions: list[Row] = [
        {
            "instr": name,
            "pipe": _LANES[pipe],
            "detail": code or None,
            **_costs(len(part), _covered(part), run),
        }
        for (name, code, pipe), part in sorted(by_call.items(), key=lambda item: -_covered(item[1]))
    ]
    lines: list[Row] = []
    for code, part in sorted(by_line.items(), key=lambda item: -_covered(item[1])):
        calls = sum(one.detail != "issue" for one in part) or len(part)
        lines.append({"code": code, **_costs(calls, _covered(part), run)})
    costs = ["call_count", "cycles", "running_time(us)"]
    columns = ["instr", "addr", "pipe", *costs, "detail"]
    write_table(folder / f"{folder.name}_instr_exe{suffix}.csv", columns, instructions)
    write_table(folder / f"{folder.name}_code_exe{suffix}.csv", ["code", *costs], lines)


def _write_core(folder: Path, timeline: Timeline, slices: list[_Slice], suffix: str) -> None:
    """In one core's trace, each pipe is a process."""
    folder.mkdir()
    _write_tables(folder, slices, timeline.run, suffix)
    opening = [
        event
        for pipe in sorted({one.pipe for one in slices})
        for event in (
            {"ph": "M", "name": "process_name", "pid": pipe + 1, "args": {"name": _LANES[pipe]}},
            process_label(pipe + 1),
        )
    ]
    with _trace_file(folder / "trace.json", timeline, 1, opening) as file:
        _write_events(file, slices, [f'"pid": {pipe + 1}, "tid": {pipe + 1}' for pipe in range(len(PIPES))])


def write_simulation(
    folder: Path, timeline: Timeline, wanted: Collection[int] = (), *, waits: bool = True, suffix: str = ""
) -> list[CoreTimes]:
    """`wanted` are numbers of AI Cores, of which the launch must have used one; all by default."""
    run, places = timeline.run, defaultdict[str, list[int]](list)
    for core in range(run.cores):
        number, name = _place(run, core)
        if number in wanted or not wanted:
            places[name].append(core)
    order = run.by_core(np.ones(len(run.core), bool))
    events = np.split(order, np.searchsorted(run.core[order], range(1, run.cores)))
    folder.mkdir(exist_ok=True)
    times = []
    with _trace_file(folder / "trace.json", timeline, 2, map(process_label, places)) as file:
        for name, cores in places.items():
            slices = [one for core in cores for one in _slices(timeline, core, events[core], waits=waits)]
            _write_events(file, slices, [f'"pid": "{name}", "tid": "{lane}"' for lane in _LANES])
            _write_core(folder / name, timeline, slices, suffix)
            running = _covered(one for one in slices if one.name != _WAIT) / 1000
            duration = timeline.core_end[cores[-1]] - timeline.core_start[cores[0]]
            times.append(CoreTimes(name, float(duration), running))
    return times

"""Reads msprof's tables and the simulator's trace.json. Columns go by name, since releases differ in their order."""

import csv
import io
import json
import math
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from ascendlab.errors import ArgumentError
from ascendlab.files import read_source
from ascendlab.language import tr
from ascendlab.trace.msprof.marks import MARK
from ascendlab.trace.profiles import Instruction, Profile

LARGEST_FILE = 1 << 30

_PIPES = {"scalar": "S", "vec": "V", "vector": "V", "cube": "M", "mac": "M", "fixpipe": "FIX", "fixp": "FIX"}
_PIPES |= {f"mte{n}": f"MTE{n}" for n in (1, 2, 3)}
_PIPE_COLUMN = re.compile(rf"(?:ai[cv]_)?({'|'.join(_PIPES)})_(?:exe_)?time\(us\)")
_DURATION = "taskduration(us)"
_NO_VALUE = ("", "n/a", "na")
_SYNCHRONISATION = re.compile(r"(?:set|wait)_(?:flag|event)|bar$", re.I)

_Row = dict[str, str]


def _text(path: Path) -> str:
    if path.stat().st_size > LARGEST_FILE:
        raise ArgumentError(
            tr(
                "{path} is over {most} GiB. Profile fewer launches, or one core.",
                path=path,
                most=LARGEST_FILE >> 30,
            )
        )
    return read_source(path)


def _rows(path: Path) -> list[_Row]:
    try:
        lines = [row for row in csv.reader(io.StringIO(_text(path))) if any(map(str.strip, row))]
    except csv.Error as error:
        raise ArgumentError(tr("{path} is not a CSV table: {error}.", path=path, error=error)) from None
    names = ["".join(name.lower().split()) for name in lines[0]] if lines else []
    for number, row in enumerate(lines[1:], 1):
        if len(row) < len([name for name in names if name]) or any(map(str.strip, row[len(names) :])):
            raise ArgumentError(
                tr(
                    "{path}: row {number} has {cells} cells, and the header has {columns}.",
                    path=path,
                    number=number,
                    cells=len(row),
                    columns=len(names),
                )
            )
    return [dict(zip(names, map(str.strip, row), strict=False)) for row in lines[1:]]


def _number(row: _Row, column: str, path: Path) -> float | None:
    if (cell := row.get(column, "")).lower() in _NO_VALUE:
        return None
    try:
        if 0 <= (value := float(cell)) < math.inf:
            return value
    except ValueError:
        pass
    raise ArgumentError(
        tr(
            "{path}: the column {column} holds {cell!r}, which is not a number such as 12.5.",
            path=path,
            column=column,
            cell=cell[:40],
        )
    )


def _pipes(rows: Iterable[_Row], path: Path) -> dict[str, float]:
    times = defaultdict[str, list[float]](list)
    for row in rows:
        for column in row:
            if (match := _PIPE_COLUMN.fullmatch(column)) and (time := _number(row, column, path)):
                times[_PIPES[match[1]]].append(time)
    return {pipe: sum(values) / len(values) for pipe, values in times.items()}


def _from_table(path: Path) -> Iterator[Profile]:
    """An op_summary, whose rows have their pipes; or an OpBasicInfo, with a PipeUtilization beside it."""
    basic = path.with_name(path.name.replace("PipeUtilization", "OpBasicInfo"))
    if not basic.exists():
        raise ArgumentError(
            tr("{path} names no kernel and no duration. Keep {name} beside it.", path=path, name=basic.name)
        )
    rows, by_core = _rows(basic), basic.with_name(basic.name.replace("OpBasicInfo", "PipeUtilization"))
    if not rows or not {"opname", _DURATION} <= rows[0].keys():
        raise ArgumentError(
            tr(
                "{basic} has no rows with the columns `Op Name` and `Task Duration(us)`. Give "
                "op_summary_*.csv or OpBasicInfo.csv as msprof wrote it: comma-separated UTF-8, with the "
                "header first.",
                basic=basic,
            )
        )
    cores = _rows(by_core) if by_core != basic and by_core.exists() and len(rows) == 1 else []
    for row in rows:
        if (duration := _number(row, _DURATION, basic)) is not None:
            if not row["opname"]:  # Such as a total that a spreadsheet added.
                raise ArgumentError(tr("{path} has a row with a duration and no `Op Name`.", path=basic))
            blocks = _number(row, "blockdim", basic) or _number(row, "blocknum", basic)
            pipes = _pipes(cores, by_core) or _pipes([row], basic)
            estimated = any(MARK in one.values() for one in (row, *cores))
            yield Profile(
                row["opname"],
                "estimate" if estimated else "msprof",
                duration,
                pipes,
                int(blocks) if blocks else None,
            )


def _instructions(events: list[dict[str, Any]], core: str) -> Iterator[Instruction]:
    """In the file for all cores, a process is a core and a thread a pipe. In one core's, a process is a pipe."""
    named = {
        e["pid"]: e["args"]["name"] for e in events if e.get("ph") == "M" and e["name"] == "process_name"
    }
    for event in events:
        if event.get("ph") != "X" or _SYNCHRONISATION.match(event["name"]):
            continue
        where, lane = (
            (event["pid"], event["tid"]) if isinstance(event["tid"], str) else (core, named.get(event["pid"]))
        )
        start, length = float(event["ts"]), float(event["dur"])
        if not (math.isfinite(start + length) and length >= 0):
            raise ValueError
        if pipe := _PIPES.get(str(lane).lower()):
            yield Instruction(str(where), pipe, str(event["name"]), start, start + length)


def _from_trace(path: Path) -> Profile:
    try:
        document = json.loads(_text(path))
        events = document if isinstance(document, list) else document["traceEvents"]
        found = sorted(_instructions(events, path.parent.name), key=lambda one: one.start_us)
        estimated = any(
            event.get("ph") == "M" and MARK in event["args"].values() for event in events if "args" in event
        )
        kernel = str(document["otherData"]["kernel"]) if estimated and "otherData" in document else ""
    except ArgumentError:
        raise
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise ArgumentError(
            tr("{path} is damaged, or is not the trace.json of `msprof op simulator`.", path=path)
        ) from None
    if not found:
        raise ArgumentError(
            tr(
                "{path} has no instruction on any pipe. Give the trace.json of `msprof op simulator`.",
                path=path,
            )
        )
    first = found[0].start_us
    # Instructions of one pipe overlap in its pipeline, so busy time is the length of their union.
    busy, reached = defaultdict[str, dict[str, float]](dict), dict[tuple[str, str], float]()
    for core, pipe, _, start, end in found:
        covered = reached.get((core, pipe), start)
        busy[pipe][core] = busy[pipe].get(core, 0) + max(0, end - max(start, covered))
        reached[core, pipe] = max(covered, end)
    shifted = tuple(one._replace(start_us=one.start_us - first, end_us=one.end_us - first) for one in found)
    pipes = {pipe: sum(by_core.values()) / len(by_core) for pipe, by_core in busy.items()}
    duration = max(reached.values()) - first
    return Profile(
        kernel or tr("simulated kernel"),
        "estimate" if estimated else "simulator",
        duration,
        pipes,
        None,
        shifted,
    )


def _files_in(folder: Path) -> list[Path]:
    tables = [*folder.rglob("op_summary*.csv"), *folder.rglob("OpBasicInfo*.csv")]
    traces = set(folder.rglob("trace.json"))
    # Each core's file repeats a part of the one above it.
    return sorted([*tables, *(path for path in traces if path.parent.parent / path.name not in traces)])


def read_profiles(path: str | os.PathLike[str]) -> list[Profile]:
    """One `Profile` for each kernel run, from msprof's output folder or from one CSV file or trace.json in it."""
    place, profiles = Path(path).expanduser(), list[Profile]()
    if not place.is_dir() and not place.is_file():
        raise ArgumentError(tr("There is no file or folder {place}.", place=place))
    try:
        for file in _files_in(place) if place.is_dir() else [place]:
            profiles += [_from_trace(file)] if file.suffix.lower() == ".json" else _from_table(file)
    except OSError as error:
        raise ArgumentError(
            tr("Cannot read {filename}: {reason}.", filename=error.filename, reason=error.strerror)
        ) from None
    if not profiles:
        raise ArgumentError(
            tr(
                "{place} has no timed kernel in an op_summary_*.csv, OpBasicInfo.csv or trace.json.",
                place=place,
            )
        )
    return profiles

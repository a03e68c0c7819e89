"""Runs each published row on the emulator, whole or as two slices to extrapolate from."""

import json
import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

import ascendlab
from ascendlab import acl, kernels, workbook
from ascendlab.spec.chips import Speeds
from ascendlab.trace.events import PIPES
from ascendlab.trace.launch import Launch
from ascendlab.trace.timing.costs import Demand
from ascendlab.trace.timing.schedule import schedule

Row = dict[str, Any]
GROUPS = {
    "elementwise": ("add", "add_scalar", "mul", "add4", "relu"),
    "UB banks": ("add_loop",),
    "copy": ("copy_gm_ub", "copy_gm_l1", "nd2nz"),
    "matmul": ("matmul",),
}


@dataclass(frozen=True)
class Plan:
    launch: Callable[[int], Launch]
    """Runs that many slices."""
    slices: float = 1
    """How many make the whole row."""
    shrinks_l2: bool = True
    """Whether L2 is cut down with the data, so that the same share of it fits."""


def published_rows() -> list[Row]:
    return list(json.loads(workbook.data("published_timings.json").read_text())["rows"])


@cache
def _module(name: str) -> kernels.Module:
    return kernels.load(Path(__file__).with_name(f"{name}.asc"), timeout=600)


def _zeros(*shape: int) -> acl.DeviceArray:
    return acl.DeviceArray.from_numpy(np.zeros(shape, np.float16))


def _flagged(row: Row) -> Plan:
    scalar, cores = row["kernel"] == "add_scalar", row["cores"]
    per_slice = row["tile"][0] * (1 if scalar else 4)
    settings = {"tile": row["tile"][0], "buffers": row["buffers"], "bypass": row["cache"] == "bypass"}
    settings |= {"scalar": scalar, "ub": np.resize(row["params"]["ub_xyz"], 6).tolist()}

    def launch(slices: int) -> Launch:
        arrays = [_zeros(cores, slices * per_slice) for _ in "xyz"]
        return _module("vector").flagged_add[cores](*arrays, settings | {"perCore": slices * per_slice})

    return Plan(launch, math.prod(row["shape"]) / cores / per_slice)


def _queued(row: Row) -> Plan:
    inputs, length, tile = (
        {"relu": 1, "add4": 4}.get(row["kernel"], 2),
        math.prod(row["shape"]),
        row["tile"][0],
    )
    per_core = row["params"].get("tiles_per_core", length // row["cores"] // tile) * tile

    def launch(_: int) -> Launch:
        arrays = [*(_zeros(length) if i < inputs else None for i in range(4)), _zeros(length)]
        sizes = (inputs, row["kernel"] == "mul", length, per_core, tile, row["buffers"])
        launches = 2 if row["cache"] == "warm" else 1
        return [_module("vector").queued[row["cores"]](*arrays, *sizes) for _ in range(launches)][-1]

    return Plan(launch)


def _add_loop(row: Row) -> Plan:
    params = row["params"]
    layout = (*params["ub_xyz"][0], params["x_block_stride"], params["x_repeat_stride"])
    return Plan(lambda calls: _module("vector").add_loop[1](calls, *layout), params["calls"])


def _nd2nz(row: Row) -> Plan:
    params, shape = row["params"], row["shape"]
    sizes = (*shape, params["core_grid"][1], row["tile"][0], params["dst_block_stride"])
    return Plan(lambda _: _module("vector").nd2nz[row["cores"]](_zeros(*shape), _zeros(*shape), *sizes))


def _copies(row: Row) -> Plan:
    pattern, (rows, columns), (height, width) = row["params"]["pattern"], row["shape"], row["tile"]
    every_row = pattern.startswith("all_")
    per_slice = rows if every_row else row["cores"] * height
    sweep = {"columns": columns, "height": height, "width": width, "bypass": row["cache"] == "bypass"}
    sweep |= {"strips": 4 if pattern == "quarters_x4" else 1, "passes": 4 if pattern.endswith("_x4") else 1}
    sweep |= {"everyRow": every_row, "rotated": pattern == "all_rotated"}

    def launch(slices: int) -> Launch:
        kernel = _module("copies")[row["kernel"]]
        return kernel[row["cores"]](_zeros(slices * per_slice, columns), sweep | {"rows": slices * per_slice})

    return Plan(launch, rows / per_slice)


def _matmul(row: Row) -> Plan:
    """A slice is one base block on each core. Its operands count as warm: the whole reads each 32 times or more."""
    (_, n, depth), (base_m, base_n, base_k), params = row["shape"], row["tile"], row["params"]
    across, step = (
        math.ceil(n / params["per_core_mn"][1]),
        params.get("depth_a1", row["buffers"]) // row["buffers"],
    )
    blocks = {"depth": depth, "baseM": base_m, "baseN": base_n, "baseK": base_k, "coresAcross": across}
    blocks |= {
        "stepA": params.get("step_ka", step),
        "stepB": params.get("step_kb", step),
        "buffers": row["buffers"],
    }

    def launch(count: int) -> Launch:
        height, width = row["cores"] // across * base_m, across * count * base_n
        arrays = (_zeros(height, depth), _zeros(width, depth), _zeros(height, width))
        done = _module("matmul").blocked_matmul[row["cores"]](*arrays, blocks | {"count": count})
        return replace(done, buffers=tuple(replace(buffer, in_l2=True) for buffer in done.buffers))

    return Plan(launch, math.prod(params["per_core_mn"]) / base_m / base_n, shrinks_l2=False)


def plan(row: Row) -> Plan:
    if row["kernel"] in GROUPS["elementwise"]:
        return _flagged(row) if row["params"]["sync"] == "flags" else _queued(row)
    return {"add_loop": _add_loop, "nd2nz": _nd2nz, "matmul": _matmul}.get(row["kernel"], _copies)(row)


def trace(row: Row, slices: int) -> Launch:
    # These kernels leave results unused and copies unordered, as the published ones do.
    with ascendlab.use("cpu", soc=row["chip"]), acl.capture_findings():
        launch = plan(row).launch(slices)
    if not launch.finished:
        raise RuntimeError(f"{row['id']} did not finish: {[finding.message for finding in launch.findings]}")
    return launch


class Case:
    """One row, ready to be timed with any speeds."""

    def __init__(
        self, row: Row, tracer: Callable[[Row, int], Launch] = trace, cores: int | None = None
    ) -> None:
        self.row, whole = row, plan(row)
        self.group = next(name for name, members in GROUPS.items() if row["kernel"] in members)
        self.slices = whole.slices
        weights = {1: 1.0} if whole.slices == 1 else {1: 2 - whole.slices, 2: whole.slices - 1}
        self._parts = []
        for slices, weight in weights.items():
            launch = tracer(row, slices)
            l2_bytes = round(launch.chip.l2_bytes * (slices / whole.slices if whole.shrinks_l2 else 1))
            shrunk = replace(launch, chip=replace(launch.chip, l2_bytes=l2_bytes))
            run = shrunk.timeline(clock_mhz=row["clock_mhz"], cores=cores).run
            self._parts.append((weight, Demand(run)))
        times = {"task": row["task_us"], "core": row["core_us"]} | row["pipe_us"]
        self.published = {name: time for name, time in times.items() if time}
        self.headline = next(iter(self.published))
        """The task's time, or where that is not published, the core's or the vector pipe's."""

    def estimate(self, speeds: Speeds) -> dict[str, float]:
        total = np.zeros(2 + len(PIPES))
        for weight, demand in self._parts:
            times = schedule(demand.run, demand.costs(speeds), speeds)
            cores = (times.core_end.max(), (times.core_end - times.core_start).mean())
            total += weight * np.array([*cores, *times.busy.mean(axis=0)]) / 1000
        return dict(zip(("task", "core", *PIPES), total.tolist(), strict=True))

    def error(self, speeds: Speeds) -> float:
        return float(self.estimate(speeds)[self.headline] / self.published[self.headline] - 1)

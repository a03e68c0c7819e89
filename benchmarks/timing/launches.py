"""Runs a published row on the emulator: whole, or as parts whose times add up to it, each with a weight."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

import ascendlab
from ascendlab import acl, kernels
from ascendlab.spec.chips import find_chip
from ascendlab.trace.launch import Launch

Row = dict[str, Any]
Parts = list[tuple[float, Launch]]

_KERNELS = {"add": "mul", "not": "logical_not", "div": "divide_rows"}
_MOST_PIECES = {"div": 200, "expand": 2048, "reduce_sum": 2048, "layernorm": 2, "equal": 0, "transpose": 0}
"""With more, cores no longer meet in memory, so one of them is run for all."""


@cache
def _loaded(name: str, arch: int) -> kernels.Module:
    return kernels.load(Path(__file__).with_name(f"{name}.asc"), timeout=600)


def _module(name: str) -> kernels.Module:
    """A file has other kernels for each architecture."""
    return _loaded(name, acl.current().chip.arch)


def _zeros(*shape: int) -> acl.DeviceArray:
    return acl.DeviceArray.from_numpy(np.zeros(shape, np.float16))


def _extrapolated(launch: Callable[[int], Launch], slices: float, *, shrinks_l2: bool = False) -> Parts:
    """From one slice and two. L2 may be cut down with the data, so that the same share of it fits."""
    parts = []
    for count, weight in ((1, 2 - slices), (2, slices - 1)):
        if weight:
            done = launch(count)
            l2_bytes = round(done.chip.l2_bytes * (count / slices if shrinks_l2 else 1))
            parts.append((weight, replace(done, chip=replace(done.chip, l2_bytes=l2_bytes))))
    return parts


def _flagged(row: Row) -> Parts:
    scalar, cores = row["kernel"] == "add_scalar", row["cores"]
    tile, places = row["tile"][0], np.resize(row["params"]["ub_xyz"], 6)
    # Two rows use the 8 KiB that an Ascend 950 reserves. Tensors that shrink by 512 bytes keep their banks.
    while places.max() + 2 * tile > find_chip(row["chip"]).ub_bytes:
        tile, places = tile - 256, places - 512 * np.arange(6)
    per_slice = tile * (1 if scalar else 4)
    settings = {"tile": tile, "buffers": row["buffers"], "bypass": row["cache"] == "bypass"}
    settings |= {"scalar": scalar, "ub": places.tolist()}

    def launch(slices: int) -> Launch:
        arrays = [_zeros(cores, slices * per_slice) for _ in "xyz"]
        return _module("flags").flagged_add[cores](*arrays, settings | {"perCore": slices * per_slice})

    return _extrapolated(launch, math.prod(row["shape"]) / cores / per_slice, shrinks_l2=True)


def _queued(row: Row) -> Parts:
    name, cores, pieces = row["kernel"], row["cores"], math.prod(row["shape"]) // math.prod(row["tile"])
    most, length = math.ceil(pieces / cores), row["tile"][0]

    def launch(pieces: int, most: int, cores: int) -> Launch:
        longer = (pieces - 1) % cores + 1 if name in ("expand", "reduce_sum") else cores
        share = np.array([pieces, most, longer, length, row["buffers"]], np.uint32)
        size = pieces * length * {"add4": 2, "transpose": 384}.get(name, 1)
        arguments = [*(_zeros(size) for _ in "abz"), acl.DeviceArray.from_numpy(share)]
        kernel = _module("queues")[_KERNELS.get(name) or name][cores]
        return [kernel(*arguments) for _ in range(1 + (row["cache"] == "warm"))][-1]

    if pieces <= _MOST_PIECES.get(name, pieces):
        return [(1, launch(pieces, most, cores))]
    unit = 8 if name in ("expand", "reduce_sum") else 1  # Enough for the queues to fill.
    return _extrapolated(lambda count: launch(count * unit, count * unit, 1), most / unit)


def _add_loop(row: Row) -> Parts:
    params = row["params"]
    layout = (*params["ub_xyz"][0], params["x_block_stride"], params["x_repeat_stride"])
    return _extrapolated(lambda calls: _module("flags").add_loop[1](calls, *layout), params["calls"])


def _nd2nz(row: Row) -> Parts:
    params, shape = row["params"], row["shape"]
    sizes = (*shape, params["core_grid"][1], row["tile"][0], params["dst_block_stride"])
    return [(1, _module("flags").nd2nz[row["cores"]](_zeros(*shape), _zeros(*shape), *sizes))]


def _copies(row: Row) -> Parts:
    pattern, (rows, columns), (height, width) = row["params"]["pattern"], row["shape"], row["tile"]
    every_row = pattern.startswith("all_")
    per_slice = rows if every_row else row["cores"] * height
    sweep = {"columns": columns, "height": height, "width": width, "bypass": row["cache"] == "bypass"}
    sweep |= {"strips": 4 if pattern == "quarters_x4" else 1, "passes": 4 if pattern.endswith("_x4") else 1}
    sweep |= {"everyRow": every_row, "rotated": pattern == "all_rotated"}

    def launch(slices: int) -> Launch:
        kernel = _module("copies")[row["kernel"]]
        return kernel[row["cores"]](_zeros(slices * per_slice, columns), sweep | {"rows": slices * per_slice})

    return _extrapolated(launch, rows / per_slice, shrinks_l2=True)


def _streamed(row: Row) -> Parts:
    """A slice gives each core four tiles. Two cores share each row of the matrix."""
    (rows, columns), (height, width) = row["shape"], row["tile"]
    per_slice = 4 * height * row["cores"] * width // columns

    def launch(slices: int) -> Launch:
        x, y = (_zeros(slices * per_slice, 2 * columns) for _ in "xy")
        return _module("registers")[row["params"]["form"]][row["cores"]](x, y, 4 * slices)

    return _extrapolated(launch, rows / per_slice, shrinks_l2=True)


def _normalised(row: Row) -> Parts:
    (rows, columns), cores, (height, _) = row["shape"], row["cores"], row["tile"]
    per_slice = height * (4 if height == 1 else 2)

    def launch(slices: int) -> Launch:
        x, y = _zeros(cores * slices * per_slice, columns), _zeros(cores * slices * per_slice, columns // 2)
        kernel = _module("registers")[row["params"]["form"]][cores]
        return kernel(x, _zeros(columns), y, slices * per_slice, height, row["buffers"])

    return _extrapolated(launch, rows / cores / per_slice)


def _with_cold(launch: Launch, name: str = "") -> Launch:
    return replace(launch, buffers=tuple(replace(one, in_l2=one.name != name) for one in launch.buffers))


def _tiles(row: Row) -> tuple[float, float]:
    """How many base blocks the busiest core has, down and across."""
    (height, width), params = row["tile"][:2], row["params"]
    if "per_core_tiles" in params:
        return params["per_core_tiles"] / 4, 4
    return params["per_core_mn"][0] * params.get("rounds", 1) / height, params["per_core_mn"][1] / width


def _matmul(row: Row) -> Parts:
    """One core, and one base block or two. Each band of A and of B is cold the first time that it is read."""
    (base_m, base_n, base_k), depth, params = row["tile"], row["shape"][2], row["params"]
    blocks = {"depth": depth, "baseM": base_m, "baseN": base_n, "baseK": base_k, "buffers": row["buffers"]}
    blocks |= {"stepA": params.get("step_ka", 1), "stepB": params.get("step_kb", 1)}
    name = (
        params.get("template", "by_mmad") if row["kernel"] == "matmul" else params.get("form", row["kernel"])
    )
    if "handover" in params:
        kernel = _module("registers")[f"{name}_by_{params['handover']}"][1]
    else:
        kernel = _module("matmul")[name + "_float32" * ("result" in params)][1]

    @cache
    def launch(count: int) -> Launch:
        arrays = (
            _zeros(count * base_m, depth),
            _zeros(count * base_n, depth),
            _zeros(count * base_m, 3 * base_n),
        )
        return _with_cold(kernel(*arrays, blocks | {"count": count}))

    down, across = _tiles(row)
    parts = _extrapolated(launch, down * across)
    if row["cache"] == "cold" and "per_core_mn" in params:  # The cores that share a band share its cost.
        sharers = math.ceil(row["shape"][1] / params["per_core_mn"][1])
        for operand, bands in (("a", down / sharers), ("b", across * sharers / row["cores"])):
            parts += [(bands, _with_cold(launch(1), operand)), (-bands, launch(1))]
    return parts


def mean_core_share(row: Row, parts: Parts) -> float:
    """The mean core's work over that of the one that was run, if it stood for all."""
    if parts[0][1].blocks == row["cores"]:
        return 1
    if len(row["tile"]) == 3:
        return float(
            math.prod(row["shape"][:2]) / math.prod(row["tile"][:2]) / row["cores"] / math.prod(_tiles(row))
        )
    per_core = math.prod(row["shape"]) / math.prod(row["tile"]) / row["cores"]
    return float(per_core / math.ceil(per_core))


def parts_of(row: Row) -> Parts:
    others = {"add_loop": _add_loop, "nd2nz": _nd2nz, "copy_gm_ub": _copies, "copy_gm_l1": _copies}
    others |= {"gelu": _streamed, "rms_norm_quant": _normalised}
    usual = (
        _matmul if len(row["tile"]) == 3 else _flagged if row["params"].get("sync") == "flags" else _queued
    )
    # These kernels leave results unused and copies unordered, as the published ones do.
    with ascendlab.use("cpu", soc=row["chip"]), acl.capture_findings():
        parts = others.get(row["kernel"], usual)(row)
    if stopped := [launch for _, launch in parts if not launch.finished]:
        raise RuntimeError(f"{row['id']} did not finish: {[one.message for one in stopped[0].findings]}")
    return parts

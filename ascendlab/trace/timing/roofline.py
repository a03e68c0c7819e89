"""The least time in which the chip could move a launch's data, or do its arithmetic."""

from dataclasses import dataclass

import numpy as np

from ascendlab.language import translatable
from ascendlab.trace.timing.costs import Demand
from ascendlab.trace.timing.workload import M, V


@dataclass(frozen=True)
class Roofline:
    us: float
    """With every core at work, each byte moved once, and no start-up, wait or bank conflict."""
    set_by: str
    """"memory", "the vector units" or "the cube units"."""


def find_roofline(demand: Demand) -> Roofline:
    run, traffic = demand.run, demand.traffic
    chip, speeds = run.chip, run.chip.speeds
    sizes = np.array([0, *(buffer.size for buffer in run.buffers)])
    is_cold = np.array([False, *(not buffer.in_l2 for buffer in run.buffers)])
    asked = traffic.asked * run.scale[run.core[traffic.index]]
    read, written = (
        np.minimum(np.bincount(traffic.buffer, asked * chosen, len(sizes)), sizes)
        for chosen in (~traffic.writes, traffic.writes)
    )
    fetched = np.bincount(traffic.buffer, asked * traffic.missed, len(sizes))
    cold = np.minimum(read * is_cold, fetched).sum()
    cores = chip.vector_cores + chip.cube_cores * chip.split_cores * run.layout.cubes_per_block
    moving = max(
        cold / min(speeds.hbm_bandwidth, cores * speeds.hbm_read_rate),
        (read.sum() + written.sum() - cold) / speeds.l2_bandwidth,
        read.sum() / (cores * speeds.l2_read_rate),
    )
    arithmetic = demand.after_overlap(demand.cycles.arithmetic, speeds)
    cycles = np.bincount(run.pipe, arithmetic * run.scale[run.core], max(M, V) + 1)
    limits = {
        translatable("memory"): moving,
        translatable("the vector units"): run.nanoseconds(cycles[V]) / chip.vector_cores,
        translatable("the cube units"): run.nanoseconds(cycles[M]) / chip.cube_cores,
    }
    set_by = max(limits, key=limits.__getitem__)
    return Roofline(float(limits[set_by]) / 1000, set_by)

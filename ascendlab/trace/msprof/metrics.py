"""The columns of each of the vendor's metrics, and those of them that we can work out."""

from ascendlab.spec.chips import GIB, KIB, Chip
from ascendlab.trace.msprof.counters import Counters
from ascendlab.trace.msprof.marks import Cell

_CACHE = (
    "write_cache_hit write_cache_miss_allocate r0_read_cache_hit r0_read_cache_miss_allocate r1_read_cache_hit "
    "r1_read_cache_miss_allocate write_hit_rate(%) read_hit_rate(%) total_hit_rate(%)"
)
_MAIN_MEMORY = "main_mem_read_bw(GB/s) main_mem_write_bw(GB/s)"
_COPIES = "mte2_instructions mte2_ratio mte3_instructions mte3_ratio"
_PATHS = ("GM_to_L1", "L1_to_GM", "L0C_to_L1", "L0C_to_GM", "GM_to_UB", "UB_to_GM")
_VOLUMES = ["read_main_memory_datas(KB)", "write_main_memory_datas(KB)"] + [
    f"{path}_{what}{'(estimate)' * (path == 'L1_to_GM')}"
    for path in _PATHS
    for what in ("datas(KB)", "bw_usage_rate(%)")
]

METRICS = {
    "ArithmeticUtilization": (
        "cube_ratio cube_fp16_ratio cube_int8_ratio cube_fops cube_total_instr_number cube_fp_instr_number "
        "cube_int_instr_number",
        "vec_ratio vec_fp32_ratio vec_fp16_ratio vec_int32_ratio vec_int16_ratio vec_misc_ratio vec_fops",
    ),
    "L2Cache": (_CACHE, _CACHE),
    "Memory": (
        f"l1_read_bw(GB/s) l1_write_bw(GB/s) {_MAIN_MEMORY} mte1_instructions mte1_ratio {_COPIES}",
        f"ub_to_gm_bw(GB/s) gm_to_ub_bw(GB/s) {_MAIN_MEMORY} {_COPIES}",
    ),
    "MemoryL0": (
        "l0a_read_bw(GB/s) l0a_write_bw(GB/s) l0b_read_bw(GB/s) l0b_write_bw(GB/s) l0c_read_bw_cube(GB/s) "
        "l0c_write_bw_cube(GB/s)",
        "",
    ),
    "MemoryUB": (
        "",
        "ub_read_bw_vector(GB/s) ub_write_bw_vector(GB/s) ub_read_bw_scalar(GB/s) ub_write_bw_scalar(GB/s)",
    ),
    "PipeUtilization": (
        "cube_time(us) cube_ratio scalar_time(us) scalar_ratio mte1_time(us) mte1_ratio mte2_time(us) mte2_ratio "
        "mte3_time(us) mte3_ratio fixpipe_time(us) fixpipe_ratio icache_miss_rate mte1_active_bw(GB/s) "
        "mte2_active_bw(GB/s) mte3_active_bw(GB/s) fixpipe_active_bw(GB/s)",
        "vec_time(us) vec_ratio scalar_time(us) scalar_ratio mte2_time(us) mte2_ratio mte3_time(us) mte3_ratio "
        "icache_miss_rate mte2_active_bw(GB/s) mte3_active_bw(GB/s)",
    ),
    "ResourceConflictRatio": (
        "cube_wait_ratio mte1_wait_ratio mte2_wait_ratio mte3_wait_ratio",
        "vec_total_cflt_ratio vec_bankgroup_cflt_ratio vec_bank_cflt_ratio vec_resc_cflt_ratio vec_mte_cflt_ratio "
        "vec_wait_ratio mte2_wait_ratio mte3_wait_ratio",
    ),
}
"""For each table, the columns of a cube core and those of a vector core, without their prefixes."""

_PIPES = {"scalar": "S", "vec": "V", "cube": "M", "fixpipe": "FIX"} | {
    f"mte{n}": f"MTE{n}" for n in (1, 2, 3)
}
_TYPE_RATIOS = {
    "vec_fp32_ratio": "V float busy",
    "vec_fp16_ratio": "V half busy",
    "vec_int32_ratio": "V int32_t busy",
    "vec_int16_ratio": "V int16_t busy",
    "cube_fp16_ratio": "M half busy",
    "cube_int8_ratio": "M int8_t busy",
    "vec_total_cflt_ratio": "conflicts",
}
_BANDWIDTHS = {
    "main_mem_read_bw": "GM read",
    "main_mem_write_bw": "GM write",
    "gm_to_ub_bw": "GM>UB",
    "ub_to_gm_bw": "UB>GM",
    "l1_read_bw": "L1 read",
    "l1_write_bw": "L1 write",
    "l0a_read_bw": "M operand 1",
    "l0a_write_bw": "L0A write",
    "l0b_read_bw": "M operand 2",
    "l0b_write_bw": "L0B write",
    "l0c_write_bw_cube": "M operand 0",
    "ub_read_bw_vector": "V read",
    "ub_write_bw_vector": "V write",
    "ub_read_bw_scalar": "S read",
    "ub_write_bw_scalar": "S write",
}


def columns(metric: str, chip: Chip) -> list[str]:
    cube, vector = (["time(us)", "total_cycles", *names.split()] for names in METRICS[metric])
    if not chip.split_cores:
        return [f"aic_{name}" for name in dict.fromkeys(cube + vector)]
    volumes = _VOLUMES if metric == "Memory" else []
    return [*(f"aic_{name}" for name in cube), *(f"aiv_{name}" for name in vector), *volumes]


def _rate(size: float, microseconds: float) -> float | None:
    """The vendor's GB is 2^30 bytes."""
    return size / GIB / microseconds * 1e6 if microseconds else None


def figures(counters: Counters, unit: str, chip: Chip) -> dict[str, Cell]:
    """By column, for a core whose columns start with `unit`."""

    def of(name: str) -> float:
        return counters.get(name, 0.0)

    time = counters["time"]
    cycles = round(time * chip.clock_mhz * counters.get("cores", 1))
    own: dict[str, Cell] = {"time(us)": time, "total_cycles": cycles}
    for name, pipe in _PIPES.items():
        own[f"{name}_time(us)"], own[f"{name}_ratio"] = of(f"{pipe} busy"), of(f"{pipe} busy") / time
        own[f"{name}_wait_ratio"] = of(f"{pipe} waiting") / time
        own[f"{name}_instructions"] = round(of(f"{pipe} instructions"))
        own[f"{name}_active_bw(GB/s)"] = _rate(of(f"{pipe} bytes"), of(f"{pipe} busy"))
    own |= {column: of(name) / time for column, name in _TYPE_RATIOS.items()}
    own |= {f"{column}(GB/s)": _rate(of(name), time) for column, name in _BANDWIDTHS.items()}
    on_integers = of("M int8_t instructions") + of("M int4b_t instructions")
    own |= {
        "cube_fops": round(2 * of("multiplications")),
        "cube_total_instr_number": round(of("M instructions")),
        "cube_fp_instr_number": round(of("M instructions") - on_integers),
        "cube_int_instr_number": round(on_integers),
        "read_hit_rate(%)": 100 * of("L2 hits") / of("GM read") if of("GM read") else None,
    }
    volumes = {"read_main_memory": "GM read", "write_main_memory": "GM write"}
    volumes |= {path: path.replace("_to_", ">") for path in _PATHS}
    return {f"{unit}_{name}": value for name, value in own.items()} | {
        f"{path}_datas(KB){'(estimate)' * (path == 'L1_to_GM')}": of(name) / KIB
        for path, name in volumes.items()
    }

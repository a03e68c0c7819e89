"""The chips that ascendlab models, as data. Figures are those of CANN's platform files."""

import os
from dataclasses import dataclass, field, replace

from ascendlab.errors import ArgumentError
from ascendlab.language import listed, tr
from ascendlab.spec.architectures import A2, A310B, A310P, A950, Architecture

KIB = 1 << 10
MIB = 1 << 20
GIB = 1 << 30


@dataclass(frozen=True)
class Speeds:
    """The timing model's parameters (docs/timing.md). Rates are in GB/s, which is bytes a nanosecond.

    The defaults were fitted to published Atlas A2 timings by `python -m benchmarks.bench_timing --fit`,
    and those for `__simd_vf__` functions to the Ascend 950's.
    """

    launch_ns: float = 629
    """Scheduling a task, and reporting its end."""
    dispatch_ns: float = 24
    """From the start of one block to the start of the next."""
    warm_start_ns: float = 472
    """A core's set-up, before the kernel's first call."""
    cold_start_ns: float = 1460
    """The same when nothing that the kernel uses is in L2, so that its code and arguments are not either."""
    read_latency_ns: float = 84.7
    l2_read_rate: float = 164
    """One core's rate for data in L2."""
    hbm_read_rate: float = 56.8
    """One core's rate for data that is not."""
    write_latency_ns: float = 96.4
    write_rate: float = 159
    hbm_bandwidth: float = 1410
    """Shared by all cores, for reads and writes together."""
    l2_bandwidth: float = 6170
    queue_call_cycles: float = 22.8
    """The scalar unit's time for `AllocTensor`, `EnQue`, `DeQue`, `FreeTensor` or `InitBuffer`."""
    issue_cycles: float = 6.49
    """Its time to send one instruction to a pipe."""
    operation_cycles: float = 0.5
    """Its time for one operator in the source of a loop."""
    scalar_load_cycles: float = 24.2
    """Its time to read an element of UB."""
    scalar_store_cycles: float = 4.66
    """Its time to write an element, or to read one that its cache holds."""
    scalar_wait_cycles: float = 16.8
    """From the end of work that it waits for, until it goes on."""
    matmul_stage_cycles: float = 79.5
    """Its time for one stage of the Matmul API's own code."""
    vector_overlap_share: float = 0
    """What a vector call saves by coming right behind another. The Ascend 950 works on both at once."""
    function_start_cycles: float = 22.6
    """What a `__simd_vf__` function takes to start and to drain."""
    function_barrier_cycles: float = 20
    """For each `LocalMemBar` that it passes."""
    line_read_ns: float = 35.7
    """A core's turn at a line of GM that other cores read too."""
    line_write_ns: float = 51.6


@dataclass(frozen=True)
class Chip:
    name: str
    family: str
    """The name in `AddConfig`, msopgen and package folders."""
    architecture: Architecture = field(repr=False)
    cube_cores: int
    vector_cores: int
    clock_mhz: int
    ub_bytes: int
    l1_bytes: int
    l0a_bytes: int
    l0b_bytes: int
    l0c_bytes: int
    l2_bytes: int
    memory_bytes: int
    extra_vector_cores: int = 0
    """Vector cores besides those of its AI Cores."""
    shares_host_memory: bool = False
    """True on a board whose programs run on the chip's own CPU (run mode ACL_DEVICE)."""
    allocation_padding: int = 32
    """The bytes that `aclrtMalloc` adds, after rounding the size up to 32."""
    speeds: Speeds = Speeds()
    calibrated: bool = False
    """Whether `speeds` were fitted to timings published for a chip like this one."""

    @property
    def split_cores(self) -> bool:
        """Whether cube and vector units are separate cores, as on Atlas A2 and A3."""
        return self.architecture.split_cores

    @property
    def arch(self) -> int:
        """The value of `__NPU_ARCH__`."""
        return self.architecture.number


_910B1 = Chip(
    name="Ascend910B1",
    family="ascend910b",
    architecture=A2,
    cube_cores=24,
    vector_cores=48,
    clock_mhz=1850,
    ub_bytes=192 * KIB,
    l1_bytes=512 * KIB,
    l0a_bytes=64 * KIB,
    l0b_bytes=64 * KIB,
    l0c_bytes=128 * KIB,
    l2_bytes=192 * MIB,
    memory_bytes=64 * GIB,
)
_910B3 = replace(_910B1, name="Ascend910B3", cube_cores=20, vector_cores=40, clock_mhz=1800)
_310B_SPEEDS = Speeds(
    launch_ns=1830,
    cold_start_ns=6030,
    read_latency_ns=919,
    write_latency_ns=326,
    operation_cycles=2.27,
    # The rest are not fitted: the nominal rate of its LPDDR4X, and as many cycles as the Atlas A2 takes.
    hbm_bandwidth=51.2,
    warm_start_ns=1700,
    l2_read_rate=45,
    hbm_read_rate=17,
    write_rate=45,
)
_310B4 = replace(
    _910B1,
    name="Ascend310B4",
    family="ascend310b",
    architecture=A310B,
    cube_cores=1,
    vector_cores=1,
    clock_mhz=500,
    ub_bytes=248 * KIB,
    l1_bytes=1024 * KIB,
    l2_bytes=4 * MIB,
    memory_bytes=8 * GIB,  # The platform file gives none; this is the smaller Orange Pi AIpro.
    shares_host_memory=True,
    speeds=_310B_SPEEDS,
)
_310P3 = replace(
    _310B4,
    name="Ascend310P3",
    family="ascend310p",
    architecture=A310P,
    cube_cores=8,
    vector_cores=8,
    extra_vector_cores=7,
    clock_mhz=1060,
    ub_bytes=256 * KIB,
    l0c_bytes=256 * KIB,
    l2_bytes=16 * MIB,
    memory_bytes=24 * 10**9,
    shares_host_memory=False,
    speeds=Speeds(hbm_bandwidth=204.8),
)
_A3 = replace(_910B1, name="Ascend910_9391", family="ascend910_93")
_950_SPEEDS = Speeds(
    read_latency_ns=260,
    l2_read_rate=213,
    hbm_read_rate=72.2,
    write_latency_ns=174,
    write_rate=184,
    hbm_bandwidth=1570,
    matmul_stage_cycles=79.7,
    vector_overlap_share=0.338,
)
_950 = replace(
    _910B1,
    name="Ascend950PR_9599",
    family="ascend950",
    architecture=A950,
    cube_cores=36,
    vector_cores=72,
    clock_mhz=1800,
    ub_bytes=248 * KIB,
    l0c_bytes=256 * KIB,
    l2_bytes=128 * MIB,
    memory_bytes=128 * GIB,
    allocation_padding=0,
    speeds=_950_SPEEDS,
    calibrated=True,
)

CHIPS = (
    replace(_910B1, calibrated=True),
    replace(_910B1, name="Ascend910B2", clock_mhz=1800),
    replace(_910B3, calibrated=True),
    replace(_910B3, name="Ascend910B4", clock_mhz=1500, l2_bytes=96 * MIB, memory_bytes=32 * GIB),
    _A3,
    replace(_310B4, calibrated=True),
    replace(_310B4, name="Ascend310B1", clock_mhz=1224),
    _310P3,
    replace(_310P3, name="Ascend310P1", cube_cores=10, vector_cores=10, extra_vector_cores=8),
    _950,
    replace(_950, name="Ascend950PR_9589", cube_cores=32, vector_cores=64, clock_mhz=1650),
)
DEFAULT_CHIP = CHIPS[0]

_IN_HEADERS = (
    *("arch", "core_version", "split_cores", "cube_cores", "vector_cores", "extra_vector_cores"),
    *("ub_bytes", "l1_bytes", "l0a_bytes", "l0b_bytes", "l0c_bytes", "l2_bytes", "memory_bytes"),
    *("bias_table_bytes", "vector_local_bytes", "system_workspace_bytes", "bitwise_counts_halves"),
    "runs_vector_functions",
    "extends_cube_api",
)
_BY_NAME = {chip.name.lower(): chip for chip in CHIPS} | {"ascend910_93": _A3}


def find_chip(name: str) -> Chip:
    """The chip called `name`, in any letter case."""
    chip = _BY_NAME.get(str(name).strip().lower())
    if chip is None:
        known = listed((chip.name for chip in CHIPS), "")
        raise ArgumentError(
            tr("{name!r} is not a chip that ascendlab models. Choose one of {known}.", name=name, known=known)
        )
    return chip


def chosen_chip(soc: str | None = None) -> Chip:
    """The chip to emulate: `soc`, or else the one that ASCENDLAB_SOC names, or else the default."""
    return find_chip(soc or os.environ.get("ASCENDLAB_SOC") or DEFAULT_CHIP.name)


def _smaller_variants(chip: Chip) -> list[Chip]:
    """The other chips of its family whose tilings fit it: they have its memories, and no more cores."""
    figures = {
        name: vars(chip)[name] for name in ("name", "cube_cores", "vector_cores", "clock_mhz", "calibrated")
    }
    alike = (other for other in CHIPS if other.name != chip.name and replace(other, **figures) == chip)
    return [other for other in alike if other.cube_cores <= chip.cube_cores]


def chip_defines(chip: Chip) -> list[str]:
    """The macros from which the public headers learn the chip: its figures, and those of its architecture."""
    figures = {"arch": chip.arch} | vars(chip) | vars(chip.architecture)
    variants = "".join(f"{other.name}:{other.cube_cores}/" for other in _smaller_variants(chip))
    return [
        f'ASCENDLAB_SOC_NAME="{chip.name}"',
        f'ASCENDLAB_SMALLER_VARIANTS="{variants}"',
        f"ASCENDLAB_NPU_ARCH={chip.arch}",  # For the host. ASCENDLAB_ARCH also says that the compiler is ours.
        f"ASCENDLAB_SOC_VERSION=SocVersion::{chip.architecture.soc_version}",
        *(f"ASCENDLAB_{name.upper()}={int(figures[name])}" for name in _IN_HEADERS),
    ]

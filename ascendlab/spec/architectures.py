"""The generations of AI Core, and how their behaviour differs. Run `python -m tools.tables` after a change."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Architecture:
    """The C++ library sees each number and switch here as a field of `architecture()`."""

    key: str
    """Its column in the tables of instructions and conversions."""
    based_on: str
    """The column that it takes wherever a row has none for it."""
    title: str
    soc_version: str
    """What `GetSocVersion` answers."""
    number: int
    """The value of `__NPU_ARCH__`."""
    core_version: int
    """The value of `__CCE_AICORE__`."""
    split_cores: bool
    """Cube and vector units are separate cores."""
    system_workspace_bytes: int
    vector_local_bytes: int
    """The value of `TOTAL_VEC_LOCAL_SIZE`."""
    reserved_ub_bytes: int
    """At the end of UB, and not offered by `PopStackBuffer`."""
    ub_bytes_beyond: int
    """After the chip's `ub_bytes`. The compiler and the vendor's library use them, but a static tensor can too."""
    bias_table_bytes: int
    scalar_cache_bytes: int
    limits_are_doubtful: bool
    """The vendor's pages and platform files disagree about its types, so breaking a limit is only a warning."""
    bitwise_counts_halves: bool
    """`And` and `Or` count 16-bit lanes even in 32-bit tensors."""
    compares_whole_repeats: bool
    select_needs_scratch: bool
    cast_to_half_dequantises: bool
    """`Cast` from int32_t to half multiplies by the scale of `SetDeqScale`."""
    half_sums_always_saturate: bool
    scalar_unit_stores_reductions: bool
    """`ReduceSum`, `ReduceMax` and `ReduceMin` leave their result in a register, for the scalar unit to store."""
    reduces_empty_groups: bool
    """A reduction writes a result even for a group that the mask left empty."""
    last_gather_pattern: int
    gather_mask_counts_in_all: bool
    """In counter mode, `GatherMask` takes `mask` lanes in all, and not that many in each repeat."""
    sorts_region_proposals: bool
    cube_results_pass_through_ub: bool
    """It has no Fixpipe: the vector unit empties L0C, and biases come by way of UB."""
    fixpipe_reaches_ub: bool
    fixpipe_buffer_bytes: int
    bias_table_unit: int
    """The bytes that `blockLen` counts, in a copy to the bias table."""
    left_matrix_is_nz: bool
    """In L0A the fractals of A go down M first, as in L1. Otherwise they go along K first, which is Zz."""
    hf32_fraction_bits: int
    extends_cube_api: bool
    """Its cube calls have the further forms of `ascendlab/cube950.h`, and wider and finer strides."""
    cores_share_paths: bool
    """A block's cube core writes its vector cores' UB, they write its L1, and each pair has flags of its own."""
    mmad_mixes_signs: bool
    mmad_sums_in_half: bool
    image_repeat_stride_factor: int
    fills_single_fractals: bool
    """`Fill` writes one fractal in each repeat, whatever its block count and gap."""
    always_pads_with_value: bool
    """`DataCopyPad` fills a burst's last block with the chosen value, even if no left or right padding is asked for."""
    counts_reset_mask: bool
    """A call with a count works through the mask registers, and leaves them in normal mode with every lane set."""
    waived_rules: str
    """The codes of the rules in `compiler/refusals.py` that its compiler does not have."""
    doubtful_rules: str
    """The codes of those for which nothing is published, so that breaking one is only a warning."""
    runs_vector_functions: bool
    """Its vector unit has registers and threads, for `__simd_vf__` and `__simt_vf__` functions."""

    def choose(self, columns: Mapping[str, T]) -> T:
        """Its own column of a row, or else that of the architecture that it is based on."""
        return columns[self.key] if self.key in columns else BY_KEY[self.based_on].choose(columns)


A2 = Architecture(
    key="a2",
    based_on="",
    title="Atlas A2 and A3",
    soc_version="ASCEND910B",  # Atlas A3 answers this too.
    number=2201,
    core_version=220,
    split_cores=True,
    system_workspace_bytes=16 << 20,
    vector_local_bytes=184 << 10,
    reserved_ub_bytes=128,  # A message for the cube core.
    ub_bytes_beyond=0,
    bias_table_bytes=1024,
    scalar_cache_bytes=32 << 10,
    limits_are_doubtful=False,
    bitwise_counts_halves=True,
    compares_whole_repeats=True,
    select_needs_scratch=True,
    cast_to_half_dequantises=True,
    half_sums_always_saturate=False,
    scalar_unit_stores_reductions=True,
    reduces_empty_groups=False,
    last_gather_pattern=7,
    gather_mask_counts_in_all=False,
    sorts_region_proposals=False,
    cube_results_pass_through_ub=False,
    fixpipe_reaches_ub=False,
    fixpipe_buffer_bytes=2048,
    bias_table_unit=64,
    left_matrix_is_nz=False,
    hf32_fraction_bits=11,
    extends_cube_api=False,
    cores_share_paths=False,
    mmad_mixes_signs=False,
    mmad_sums_in_half=False,
    image_repeat_stride_factor=1,
    fills_single_fractals=False,
    always_pads_with_value=False,
    counts_reset_mask=True,
    waived_rules="",
    doubtful_rules="",
    runs_vector_functions=False,
)
_JOINED_CORES = replace(
    A2,
    based_on="a2",
    split_cores=False,
    system_workspace_bytes=2 << 20,
    scalar_cache_bytes=16 << 10,  # Not published for these chips; it is the guide's example.
    bitwise_counts_halves=False,
    compares_whole_repeats=False,
    half_sums_always_saturate=True,
    scalar_unit_stores_reductions=False,
)
A310B = replace(
    _JOINED_CORES,
    key="a310b",
    title="310B",
    soc_version="ASCEND310B",
    number=3002,
    core_version=300,
    reserved_ub_bytes=0,
    limits_are_doubtful=True,
    doubtful_rules="mixed-min narrow-arithmetic double double-literal unsigned-cast bfloat16-cast",
    select_needs_scratch=False,
    cast_to_half_dequantises=False,
    reduces_empty_groups=True,
    fixpipe_reaches_ub=True,
    image_repeat_stride_factor=2,
)
A310P = replace(
    _JOINED_CORES,
    key="a310p",
    title="310P",
    soc_version="ASCEND310P",
    number=2002,
    core_version=200,
    vector_local_bytes=248 << 10,
    reserved_ub_bytes=8 << 10,  # Scratch space.
    bias_table_bytes=0,
    last_gather_pattern=6,
    gather_mask_counts_in_all=True,
    sorts_region_proposals=True,
    cube_results_pass_through_ub=True,
    mmad_mixes_signs=True,
    mmad_sums_in_half=True,
    fills_single_fractals=True,
)
A950 = replace(
    A2,
    key="a950",
    based_on="a2",
    title="Ascend 950",
    soc_version="ASCEND950",
    number=3510,
    core_version=310,
    vector_local_bytes=248 << 10,
    reserved_ub_bytes=0,
    ub_bytes_beyond=8 << 10,
    bias_table_bytes=4096,
    bias_table_unit=32,
    fixpipe_buffer_bytes=4096,
    left_matrix_is_nz=True,
    hf32_fraction_bits=10,
    extends_cube_api=True,
    cores_share_paths=True,
    bitwise_counts_halves=False,
    compares_whole_repeats=False,
    select_needs_scratch=False,
    scalar_unit_stores_reductions=False,
    fixpipe_reaches_ub=True,
    always_pads_with_value=True,
    counts_reset_mask=False,
    waived_rules="narrow-arithmetic bfloat16-cast unsigned-conversion unsigned-cast constant-host-function",
    doubtful_rules="double double-literal",
    runs_vector_functions=True,
)

ARCHITECTURES = (A2, A310B, A310P, A950)
BY_KEY = {architecture.key: architecture for architecture in ARCHITECTURES}


def on(a2: str, **others: str) -> Mapping[str, str]:
    """The columns of a row: what Atlas A2 has, then each architecture that differs, by its key."""
    if unknown := others.keys() - BY_KEY.keys():
        raise KeyError(*unknown)
    return {"a2": a2, **others}

"""The cube unit's faults, in the names that the C API has for its calls and their parameters."""

from dataclasses import replace
from typing import Any

from ascendlab.emulator.aicore.wording import cube, cube950
from ascendlab.emulator.aicore.wording.c_api import SUFFIX

_FIELDS = {
    **{"m": "left_height", "k": "n_dim", "n": "right_width", "mSize": "m_size", "nSize": "n_size"},
    **{"mStep": "m_step", "kStep": "k_step", "kStartPt": "k_start_pt", "dualDstCtl": "dual_dst_ctl"},
    **{
        "nValue": "n_value",
        "ndNum": "nd_num",
        "dstNzC0Stride": "dst_nz_c0_stride",
        "dstNzNStride": "dst_nz_n_stride",
    },
}


def _field(facts: dict[str, Any]) -> dict[str, Any]:
    return {"field": _FIELDS.get(facts["field"], facts["field"])}


_CHANGES: dict[str, dict[str, Any]] = {
    **{code: {"derive": _field} for code in ("cube/field", "cube/part-group", "cube/part-square")},
    "cube/groups-overlap": {
        "message": "the column groups in L1 are {stride:row} apart, but each has {rows}",
        "note": "",
        "help": "set that stride to the rows, rounded up to 16: {padded}",
    },
    "cube/needs-barrier": {
        "message": "`{api}` adds to {tensor} while the last product may still be writing it",
        "help": "put `asc_sync_pipe(PIPE_M)` between them",
    },
    "cube/bias-ignored": {
        "message": "`c_matrix_source` asks for a bias, but `c_matrix_init_val` makes the sums start from zero",
        "help": "pass false for `c_matrix_init_val`",
    },
    "cube/quant-mode": {
        "message": "`quant_pre` is `{given}`, which does not turn {source} into {target}",
        "help": "pass `QuantMode_t::{right}`",
    },
    "cube/no-scales": {
        "help": "copy the scales with `asc_copy_l12fb`, and give their address to `asc_set_l0c2gm_config`"
    },
    "cube/source-stride": {
        "message": "`src_stride` is {stride}, but in L0C a column group of {rows:row} is padded to whole fractals",
        "help": "set that stride to the rows, rounded up to 16: {padded}",
    },
    "cube/rows-overlap": {"message": "`dst_stride` is {stride}, but each row has {columns:element}"},
    "cube/stride-in-elements": {
        "message": "`dst_stride` is {stride}, but each column group has {group:element}"
    },
    "cube/bands-overlap": {
        "message": "`dst_stride` is {stride}, but each step along K has {fractals} fractals",
        "help": "set it to {fractals}; the load of an image takes it from bits 32 to 47 of `asc_set_l13d_rpt`",
    },
    "cube/left-is-zz": {"help": "load it in one call, whose `dst_stride` is {down}"},
    "race/neighbour-wrote": {
        "help": "put `asc_sync_block_arrive` on the writing pipe after the write, and `asc_sync_block_wait` on "
        "`PIPE_{pipe}` before this call"
    },
    "race/writes-neighbour": {
        "help": "let that core call `asc_sync_block_arrive` when it has finished, and put `asc_sync_block_wait` on "
        "`PIPE_{pipe}` before this call"
    },
}

_SHARED = cube.WORDINGS | cube950.WORDINGS
WORDINGS = {code + SUFFIX: replace(_SHARED[code], **changes) for code, changes in _CHANGES.items()}

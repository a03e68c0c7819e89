"""High-level routines, and the instructions that rearrange data."""

from ascendlab.aicore.wording import Wording

WORDINGS = {
    "routine/small-scratch": Wording(
        "out-of-bounds",
        "error",
        "`{api}` needs at least {needed} bytes of scratch space, and {tensor} has {size}",
        "too little scratch space",
        help="size the buffer with the host's `Get{api}MaxMinTmpSize`, or pass none and leave some UB free",
        on_npu="a hang or wrong results: the routine works in pieces of no elements at all",
    ),
    "routine/in-place": Wording(
        "operand-overlap",
        "warning",
        "`{api}` is not meant to write its result over its source {tensor}",
        "in place",
        help="give the result a tensor of its own",
        on_npu="results may be wrong: the routine can read its source again after it has begun to write",
    ),
    "routine/row-alignment": Wording(
        "misaligned",
        "error",
        "`{api}` needs rows of whole 32-byte blocks, and a row of {tensor} has {bytes} bytes",
        "rows of {bytes} bytes",
        help="pad each row to a multiple of 32 bytes, as `DataCopyPad` does",
        on_npu="wrong results from the second row on, or an alignment fault",
    ),
    "routine/no-shape": Wording(
        "invalid-argument",
        "error",
        "`{api}` was given no shape",
        "needs to know its rows",
        help="pass a `SoftMaxShapeInfo`, or call `SetShapeInfo` on the source",
    ),
    "routine/broadcast-axes": Wording(
        "unsupported",
        "error",
        "on an {chip}, `{api}` cannot spread axis {axis} of {dims:dimension}",
        "takes one or two dimensions",
        help="merge neighbouring axes, and broadcast one axis at a time",
    ),
    "routine/broadcast-shape": Wording(
        "invalid-argument",
        "error",
        "`{api}` cannot make {rows} x {columns} from {src_rows} x {src_columns} along axis {axis}",
        "the shapes do not fit",
        help="the source must have size 1 along that axis, and the result's size along the other",
    ),
}

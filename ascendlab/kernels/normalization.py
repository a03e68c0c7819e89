"""The host's tiling functions for LayerNorm and RmsNorm, for kernels that are launched from Python."""

import json
import subprocess

from numpy.typing import DTypeLike

from ascendlab import acl
from ascendlab.compiler.build import build_program
from ascendlab.compiler.native import NATIVE
from ascendlab.errors import ArgumentError
from ascendlab.kernels.cube_tiling import whole_size
from ascendlab.language import listed, tr
from ascendlab.spec import dtypes

_STRUCTS = ("LayerNormTiling", "LayerNormSeparateTiling", "RmsNormTiling")


def norm_tiling(
    struct: str, *, rows: int, columns: int, dtype: DTypeLike = "float16", scratch: int
) -> dict[str, float]:
    """A `LayerNormTiling`, `LayerNormSeparateTiling` or `RmsNormTiling`, to pass as a kernel's argument.

    It is for one call on `rows` rows of `columns` elements, each padded to whole 32-byte blocks in UB, with
    `scratch` bytes of scratch space.
    """
    if struct not in _STRUCTS:
        raise ArgumentError(
            tr(
                "`norm_tiling` makes {structs}, but not {struct}.",
                structs=listed(_STRUCTS),
                struct=repr(struct),
            )
        )
    element, chip = dtypes.from_numpy(dtype), acl.current().chip
    if element.cpp not in ("half", "float"):
        raise ArgumentError(tr("The normalisations take half and float, but not {type}.", type=element.cpp))
    rows, columns = whole_size("rows", rows), whole_size("columns", columns)
    scratch = whole_size("scratch", scratch)
    if (needed := rows * columns * element.size + scratch) > chip.ub_bytes:
        raise ArgumentError(
            tr(
                "The rows and the scratch space take {needed:,} bytes, and UB holds {size:,}. "
                "Make the tiling for as many rows as one call has.",
                needed=needed,
                size=chip.ub_bytes,
            )
        )
    command = [
        build_program([NATIVE / "tilers/normalization.cpp"], chip).path,
        struct,
        rows,
        columns,
        element.size,
        scratch,
    ]
    fields: dict[str, float] = json.loads(subprocess.check_output(list(map(str, command))))
    if scratch < (least := fields.pop("least")):
        raise ArgumentError(
            tr(
                "A `{struct}` for this shape needs at least {least:,} bytes of scratch space, not {scratch:,}.",
                struct=struct,
                least=least,
                scratch=scratch,
            )
        )
    return fields

"""The Matmul API's host tiler, for kernels that are launched from Python."""

import ctypes
import operator
import re
from functools import cache
from pathlib import Path

from numpy.typing import DTypeLike

from ascendlab import acl
from ascendlab.compiler.cache import cached
from ascendlab.compiler.machine import find_compiler
from ascendlab.compiler.native import INCLUDE, NATIVE
from ascendlab.errors import ArgumentError
from ascendlab.language import listed, tr, translatable
from ascendlab.spec import dtypes

_HEADER = INCLUDE / "ascendlab" / "cube_tiling.h"
_SOURCE = NATIVE / "tilers/matmul.cpp"
_INPUT_TYPES = ("half", "bfloat16_t", "float", "int8_t")
_LARGEST = 2**31 - 1
PROBLEMS = (
    translatable("baseM and baseN must be multiples of 16"),
    translatable("baseK elements must be a multiple of 32 bytes"),
    translatable("the number of cores must be from 1 to 65535"),
    translatable("M, N and K must all be positive"),
    translatable("shares of the sizes that were asked for need more cores than were given"),
    translatable("baseN sums of bias do not fit the bias table"),
    translatable("baseM x baseN sums do not fit L0C"),
    translatable("a baseM x baseN result does not fit UB"),
    translatable("a baseM x baseK tile does not fit L0A"),
    translatable("a baseK x baseN tile does not fit L0B"),
    translatable("one tile of A and one of B do not fit L1"),
)
"""What the header's tiler may answer, here so that the catalogue has it."""


@cache
def _tiler() -> tuple[ctypes.CDLL, list[str]]:
    """The same tiler that C++ hosts get, and the names of a tiling's fields."""
    compiler, header = find_compiler(), _HEADER.read_text(encoding="utf-8")

    def build(folder: Path) -> None:
        compiler.check(
            ["-std=c++17", "-O1", "-shared", "-fPIC", "-I", INCLUDE, _SOURCE, "-o", folder / "tiler.so"]
        )

    folder = cached("tiler", [compiler.identity, header, _SOURCE.read_text(encoding="utf-8")], build)
    library = ctypes.CDLL(str(folder / "tiler.so"))
    library.ascendlab_choose_tiling.restype = ctypes.c_char_p
    return library, re.findall(r"\bX\((\w+)\)", header)


def whole_size(name: str, value: int) -> int:
    try:
        if 0 < operator.index(value) <= _LARGEST:
            return operator.index(value)
    except TypeError:
        pass
    raise ArgumentError(
        tr(
            "`{name}` must be a whole number from 1 to {most}, not {value!r}.",
            name=name,
            most=_LARGEST,
            value=value,
        )
    )


def matmul_tiling(
    *,
    m: int,
    n: int,
    k: int,
    dtype: DTypeLike = "float16",
    cores: int = 1,
    base_m: int | None = None,
    base_n: int | None = None,
    base_k: int | None = None,
    bias: bool = False,
    transpose_a: bool = False,
    transpose_b: bool = False,
    along_n: bool = False,
) -> dict[str, int]:
    """A valid `TCubeTiling` for (m, k) times (k, n) on the current chip, to pass as a kernel's argument.

    `cores` counts those that make the Matmul calls: vector cores, or cube cores under `ASCENDC_CUBE_ONLY`. The
    tiling's `usedCoreNum` may be fewer. A base size that is not given is chosen.
    """
    element = dtypes.from_numpy(dtype)
    if element.cpp not in _INPUT_TYPES:
        raise ArgumentError(
            tr("Matmul multiplies {names}, but not {type}.", names=listed(_INPUT_TYPES, ""), type=element.cpp)
        )
    sizes = {"m": m, "n": n, "k": k, "cores": cores, "base_m": base_m, "base_n": base_n, "base_k": base_k}
    chip = acl.current().chip
    wishes = [
        *(
            -1 if size is None and name.startswith("base") else whole_size(name, size or 0)
            for name, size in sizes.items()
        ),
        *(8 * element.size, *map(bool, (transpose_a, transpose_b, bias, along_n))),
        *(chip.l1_bytes, chip.l0a_bytes, chip.l0b_bytes, chip.l0c_bytes),
    ]
    library, names = _tiler()
    fields = (ctypes.c_int32 * len(names))()
    if problem := library.ascendlab_choose_tiling((ctypes.c_int64 * len(wishes))(*wishes), fields):
        raise ArgumentError(
            tr(
                "There is no such Matmul tiling on an {chip}: {reason}.",
                chip=chip.name,
                reason=tr(problem.decode()),
            )
        )
    return dict(zip(names, fields, strict=True))

"""The Matmul API's host tiler, for kernels that are launched from Python."""

import ctypes
import operator
import re
from functools import cache
from pathlib import Path

from numpy.typing import DTypeLike

from ascendlab import acl, dtypes
from ascendlab.errors import ArgumentError
from ascendlab.toolchain.cache import cached
from ascendlab.toolchain.compiler import find_compiler
from ascendlab.toolchain.native import INCLUDE, NATIVE

_HEADER = INCLUDE / "ascendlab" / "cube_tiling.h"
_SOURCE = NATIVE / "tiler.cpp"
_INPUT_TYPES = ("half", "bfloat16_t", "float", "int8_t")
_LARGEST = 2**31 - 1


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


def _size(name: str, value: int) -> int:
    try:
        if 0 < operator.index(value) <= _LARGEST:
            return operator.index(value)
    except TypeError:
        pass
    raise ArgumentError(f"`{name}` must be a whole number from 1 to {_LARGEST}, not {value!r}.")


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
        raise ArgumentError(f"Matmul multiplies {', '.join(_INPUT_TYPES)}, but not {element.cpp}.")
    sizes = {"m": m, "n": n, "k": k, "cores": cores, "base_m": base_m, "base_n": base_n, "base_k": base_k}
    chip = acl.current().chip
    wishes = [
        *(
            -1 if size is None and name.startswith("base") else _size(name, size or 0)
            for name, size in sizes.items()
        ),
        *(8 * element.size, *map(bool, (transpose_a, transpose_b, bias, along_n))),
        *(chip.l1_bytes, chip.l0a_bytes, chip.l0b_bytes, chip.l0c_bytes),
    ]
    library, names = _tiler()
    fields = (ctypes.c_int32 * len(names))()
    if problem := library.ascendlab_choose_tiling((ctypes.c_int64 * len(wishes))(*wishes), fields):
        raise ArgumentError(f"There is no such Matmul tiling on an {chip.name}: {problem.decode()}.")
    return dict(zip(names, fields, strict=True))

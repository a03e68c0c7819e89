"""How the example kernels share their work among cores, and cut it into tiles that fit a core's memory.

Each function is plain arithmetic on shapes and on the chip's figures. Its result is what the kernel is given.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from ascendlab.acl import current
from ascendlab.errors import ArgumentError
from ascendlab.language import listed, tr
from ascendlab.spec.chips import KIB, Chip, find_chip

__all__ = [
    "MatmulTiling",
    "MatrixTiling",
    "Rectangle",
    "Tile",
    "VectorTiling",
    "addmv_tiling",
    "addr_tiling",
    "matmul_tiling",
    "vector_tiling",
]

BUFFERS = 2
BLOCK_BYTES = 32
_LINE_BYTES = 512  # Copies are fastest when they start at a multiple of this in global memory.
_USABLE_UB = 184 * KIB  # What every chip leaves to a kernel that uses Select.
_LONGEST_TILE = 8192
_MOST_REPEATS = 255
_MOST_BURSTS = 4095
_FRACTAL = 16

# The queues of the given type, and the most bytes of other buffers for each element of a tile, by its size.
_UB_USE = {
    "add": (3, {2: 0, 4: 0}),
    "adds": (2, {2: 0, 4: 0}),
    "tanh": (2, {2: 17, 4: 9}),
    "addcmul": (4, {2: 16, 4: 0}),
    "addcdiv": (4, {2: 16, 4: 0}),
    "addmm": (2, {2: 16, 4: 8}),
    "cast": (2, {2: 4, 4: 0}),
}


def pieces(length: int, piece: int) -> int:
    return -(-length // piece)


def round_up(length: int, unit: int) -> int:
    return pieces(length, unit) * unit


def _chip(chip: Chip | str | None) -> Chip:
    return chip if isinstance(chip, Chip) else current().chip if chip is None else find_chip(chip)


def _whole(least: int, **numbers: int | None) -> None:
    for name, number in numbers.items():
        if number is not None and not (isinstance(number, (int, np.integer)) and number >= least):
            raise ArgumentError(
                tr(
                    "`{name}` is a whole number, {least} or more, not {number!r}.",
                    name=name,
                    least=least,
                    number=number,
                )
            )


def _element_bytes(dtype: DTypeLike) -> int:
    if np.dtype(dtype) not in (np.float16, np.float32):
        raise ArgumentError(
            tr("The example kernels take float16 and float32, not {dtype}.", dtype=np.dtype(dtype))
        )
    return np.dtype(dtype).itemsize


class Tile(NamedTuple):
    core: int
    start: int
    length: int


@dataclass(frozen=True)
class VectorTiling:
    """Lengths count elements. The last core, and each core's last tile, may get fewer."""

    length: int
    cores: int
    core_length: int
    tile_length: int
    ub_bytes: int
    """What the kernel's buffers take on each core, at most."""
    buffer_bytes: int
    """What one buffer of a queue takes."""

    def tiles(self) -> Iterator[Tile]:
        for core in range(self.cores):
            end = min((core + 1) * self.core_length, self.length)
            for start in range(core * self.core_length, end, self.tile_length):
                yield Tile(core, start, min(self.tile_length, end - start))

    def struct(self) -> dict[str, int]:
        """The kernel's `tiling` argument."""
        return {"length": self.length, "coreLength": self.core_length, "tileLength": self.tile_length}


def vector_tiling(
    length: int,
    dtype: DTypeLike,
    chip: Chip | str | None = None,
    *,
    op: str = "add",
    cores: int | None = None,
    tile_length: int | None = None,
    buffers: int = BUFFERS,
    share_bytes: int = _LINE_BYTES,
) -> VectorTiling:
    """The tiling of an elementwise kernel, for `chip` or else the current one.

    `cores` is the most to use. A given `tile_length` is kept even if it does not fit: see `ub_bytes`.
    `buffers` is the kernel's BUFFER_NUM. Each core's share is rounded up to a multiple of `share_bytes`.
    """
    if op not in _UB_USE:
        raise ArgumentError(
            tr(
                "{op!r} is not an elementwise example kernel. Choose one of {names}.",
                op=op,
                names=listed(_UB_USE, ""),
            )
        )
    _whole(0, length=length)
    _whole(1, cores=cores, tile_length=tile_length, buffers=buffers, share_bytes=share_bytes)
    size, (queues, others) = _element_bytes(dtype), _UB_USE[op]
    line = _LINE_BYTES // size
    core_length = round_up(
        pieces(max(length, 1), cores or _chip(chip).vector_cores), pieces(share_bytes, size)
    )
    if tile_length is None:
        fits = min(_USABLE_UB // (queues * buffers * size + others[size]), _LONGEST_TILE) // line * line
        # Equal tiles, and two at least, or the second buffer would have nothing to overlap with.
        tile_length = round_up(pieces(core_length, max(pieces(core_length, fits), buffers)), line)
    buffer_bytes = round_up(tile_length * size, BLOCK_BYTES)
    ub_bytes = queues * buffers * buffer_bytes + others[size] * tile_length
    return VectorTiling(length, pieces(length, core_length), core_length, tile_length, ub_bytes, buffer_bytes)


class Rectangle(NamedTuple):
    core: int
    row: int
    column: int
    rows: int
    columns: int


@dataclass(frozen=True)
class MatrixTiling:
    """A matrix in rectangles, which the cores take in turn. Those at its edges may be smaller."""

    rows: int
    columns: int
    cores: int
    tile_rows: int
    tile_columns: int
    whole_rows: bool = False
    """Whether a core takes all the rectangles of a band of rows, as a reduction along them needs."""

    def tiles(self) -> Iterator[Rectangle]:
        corners = product(range(0, self.rows, self.tile_rows), range(0, self.columns, self.tile_columns))
        for index, (row, column) in enumerate(corners):
            turn = row // self.tile_rows if self.whole_rows else index
            size = min(self.tile_rows, self.rows - row), min(self.tile_columns, self.columns - column)
            yield Rectangle(turn % self.cores, row, column, *size)

    def struct(self) -> dict[str, int]:
        """The kernel's `tiling` argument."""
        tile = {"tileRows": self.tile_rows, "tileColumns": self.tile_columns}
        return {"rows": self.rows, "columns": self.columns, **tile}


def _evenly(length: int, most: int, unit: int = 1) -> int:
    """The size of the fewest equal pieces that are no longer than `most`, itself a multiple of `unit`."""
    return round_up(pieces(max(length, 1), pieces(max(length, 1), most)), unit)


def _rectangles(rows: int, columns: int, size: int, widest: int, area: int, tallest: int) -> tuple[int, int]:
    """Rectangles as wide as may be, because a copy moves long rows best. Each row takes whole blocks."""
    _whole(0, rows=rows, columns=columns)
    width = _evenly(columns, widest, BLOCK_BYTES // size)
    return _evenly(rows, min(area // width, tallest)), width


def addr_tiling(rows: int, columns: int, dtype: DTypeLike, chip: Chip | str | None = None) -> MatrixTiling:
    """The tiling of Addr's [rows, columns] result."""
    cores = _chip(chip).vector_cores
    height, width = _rectangles(rows, columns, _element_bytes(dtype), 2048, _LONGEST_TILE, 1024)
    across = pieces(columns, width)
    height = min(height, pieces(max(rows * across, 1), cores))  # Lower, if cores would stand idle.
    return MatrixTiling(rows, columns, min(cores, pieces(rows, height) * across), height, width)


def addmv_tiling(rows: int, columns: int, dtype: DTypeLike, chip: Chip | str | None = None) -> MatrixTiling:
    """The tiling of Addmv's [rows, columns] matrix."""
    cores = _chip(chip).vector_cores
    # A row is one repeat, and the stride between repeats is at most 255 blocks: 2040 floats.
    height, width = _rectangles(rows, columns, _element_bytes(dtype), 1984, _LONGEST_TILE, _MOST_REPEATS)
    height = min(height, pieces(max(rows, 1), cores))
    return MatrixTiling(rows, columns, min(cores, pieces(rows, height)), height, width, whole_rows=True)


def repeat_tiling(rows: int, columns: int, copies: int, dtype: DTypeLike, chip: Chip) -> MatrixTiling:
    height, width = _rectangles(rows, columns, _element_bytes(dtype), _LONGEST_TILE, 16384, _MOST_BURSTS)
    jobs = pieces(rows, height) * pieces(columns, width) * copies
    return MatrixTiling(rows, columns, min(chip.vector_cores, jobs), height, width)


@dataclass(frozen=True)
class MatmulTiling:
    """[m, k] @ [k, n]. One `Mmad` multiplies [base_m, base_k] by [base_k, base_n], or less at an edge."""

    m: int
    k: int
    n: int
    cores: int
    base_m: int
    base_k: int
    base_n: int
    l0a_bytes: int
    l0b_bytes: int
    l0c_bytes: int

    @property
    def l1_bytes(self) -> int:
        return self.l0a_bytes + self.l0b_bytes

    def tiles(self) -> Iterator[Rectangle]:
        """The rectangles of the product."""
        return MatrixTiling(self.m, self.n, self.cores, self.base_m, self.base_n).tiles()

    def struct(self) -> dict[str, int]:
        """The kernel's `tiling` argument."""
        base = {"baseM": self.base_m, "baseK": self.base_k, "baseN": self.base_n}
        return {"m": self.m, "k": self.k, "n": self.n, **base}


def matmul_tiling(
    m: int,
    k: int,
    n: int,
    dtype: DTypeLike,
    chip: Chip | str | None = None,
    *,
    cores: int | None = None,
    base_m: int | None = None,
    base_k: int | None = None,
    base_n: int | None = None,
) -> MatmulTiling:
    """The tiling of Addmm's product.

    `cores` is the most to use. Given base sizes are kept even if they do not fit: see `l0a_bytes` and its kin.
    """
    _whole(0, m=m, k=k, n=n)
    _whole(1, cores=cores, base_m=base_m, base_k=base_k, base_n=base_n)
    if any(base and base % _FRACTAL for base in (base_m, base_k, base_n)):
        raise ArgumentError(
            tr("Base sizes are multiples of {fractal}, the side of a fractal.", fractal=_FRACTAL)
        )
    size, target = _element_bytes(dtype), _chip(chip)
    cores = cores or target.cube_cores
    base_m = base_m or _evenly(m, 128, _FRACTAL)
    # 128 x 256 floats fill L0C, and copy the least for each sum. Half that is better than idle cores.
    base_n = base_n or _evenly(n, 256 if pieces(m, base_m) * pieces(n, 256) >= cores else 128, _FRACTAL)
    deepest = min(target.l0a_bytes // base_m, target.l0b_bytes // base_n) // (BUFFERS * size)
    base_k = base_k or _evenly(k, max(deepest // _FRACTAL, 1) * _FRACTAL, _FRACTAL)
    used = min(cores, pieces(m, base_m) * pieces(n, base_n))
    slices = BUFFERS * base_k * size
    return MatmulTiling(
        m, k, n, used, base_m, base_k, base_n, base_m * slices, base_n * slices, base_m * base_n * 4
    )

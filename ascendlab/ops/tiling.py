"""How the model kernels share their work among cores, and cut it into tiles that fit a core's memory.

Each function is plain arithmetic on shapes and on the chip's figures. Its result is what the kernel is given.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from ascendlab.acl import current
from ascendlab.chips import KIB, Chip, find_chip
from ascendlab.errors import ArgumentError

__all__ = ["Tile", "VectorTiling", "vector_tiling"]

BUFFERS = 2
BLOCK_BYTES = 32
_LINE_BYTES = 512  # Copies are fastest when they start at a multiple of this in global memory.
_USABLE_UB = 184 * KIB  # What every chip leaves to a kernel that uses Select.
_LONGEST_TILE = 8192

# The tensors that pass through a queue, and the bytes of other buffers for each element of a tile, by its size.
_UB_USE = {
    "add": (3, {2: 0, 4: 0}),
    "adds": (2, {2: 0, 4: 0}),
    "tanh": (2, {2: 21, 4: 13}),
    "addcmul": (4, {2: 16, 4: 0}),
    "addcdiv": (4, {2: 16, 4: 0}),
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
            raise ArgumentError(f"`{name}` is a whole number, {least} or more, not {number!r}.")


def _element_bytes(dtype: DTypeLike) -> int:
    if np.dtype(dtype) not in (np.float16, np.float32):
        raise ArgumentError(f"The model kernels take float16 and float32, not {np.dtype(dtype)}.")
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
    """What the kernel's buffers take on each core."""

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
) -> VectorTiling:
    """The tiling of an elementwise kernel, for `chip` or else the current one.

    `cores` is the most to use. A given `tile_length` is kept even if it does not fit: see `ub_bytes`.
    """
    if op not in _UB_USE:
        raise ArgumentError(f"{op!r} is not an elementwise model kernel. Choose one of {', '.join(_UB_USE)}.")
    _whole(0, length=length)
    _whole(1, cores=cores, tile_length=tile_length)
    size, (queues, others) = _element_bytes(dtype), _UB_USE[op]
    line = _LINE_BYTES // size
    core_length = round_up(pieces(max(length, 1), cores or _chip(chip).vector_cores), line)
    if tile_length is None:
        fits = min(_USABLE_UB // (queues * BUFFERS * size + others[size]), _LONGEST_TILE) // line * line
        # Equal tiles, and two at least, or the second buffer would have nothing to overlap with.
        tile_length = round_up(pieces(core_length, max(pieces(core_length, fits), BUFFERS)), line)
    ub_bytes = queues * BUFFERS * round_up(tile_length * size, BLOCK_BYTES) + others[size] * tile_length
    return VectorTiling(length, pieces(length, core_length), core_length, tile_length, ub_bytes)

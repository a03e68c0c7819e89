"""What stands between the brackets of `kernel[...]`, as between those of `<<<>>>`."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ascendlab.compiler.front_end.facts import KernelFacts
from ascendlab.emulator.aicore.request import MOST_BLOCKS, MOST_THREADS, LaunchShape
from ascendlab.errors import ArgumentError
from ascendlab.language import tr

Dimensions = int | Sequence[int]
Blocks = int | tuple[Dimensions, Dimensions] | tuple[Dimensions, Dimensions, int]
"""A number of blocks. For a SIMT kernel: the blocks, the threads of each, and perhaps bytes of dynamic UB."""


class Configuration(NamedTuple):
    blocks: int
    shape: LaunchShape = LaunchShape()

    def __str__(self) -> str:
        threads = math.prod(self.shape.threads)
        return f"{self.blocks}, {threads}" if threads else str(self.blocks)


def _is_whole(value: object, least: int, most: int) -> bool:
    return isinstance(value, (int, np.integer)) and least <= int(value) <= most


def _dimensions(given: object, most: int) -> tuple[int, ...] | None:
    sizes = tuple(given) if isinstance(given, (tuple, list)) else (given,)
    if not 1 <= len(sizes) <= 3 or not all(_is_whole(size, 1, most) for size in sizes):
        return None
    three = (*map(int, sizes), 1, 1)[:3]
    return three if math.prod(three) <= most else None


def _with_threads(name: str, given: object) -> Configuration:
    if not isinstance(given, tuple) or len(given) not in (2, 3):
        raise ArgumentError(
            tr(
                "`{name}` is a SIMT kernel, so its launch needs blocks and threads: write {name}[8, 256](...).",
                name=name,
            )
        )
    grid, threads, size = (
        _dimensions(given[0], MOST_BLOCKS),
        _dimensions(given[1], MOST_THREADS),
        (*given, 0)[2],
    )
    if not grid:
        raise ArgumentError(
            tr(
                "The blocks are a whole number, or up to three of them, and from 1 to {most} in all; not {blocks!r}.",
                most=MOST_BLOCKS,
                blocks=given[0],
            )
        )
    if not threads:
        raise ArgumentError(
            tr(
                "A block's threads are a whole number, or up to three of them, and from 1 to {most} in all; "
                "not {threads!r}.",
                most=MOST_THREADS,
                threads=given[1],
            )
        )
    if not _is_whole(size, 0, 2**32 - 1):
        raise ArgumentError(tr("The size of dynamic UB is a whole number of bytes, not {size!r}.", size=size))
    return Configuration(math.prod(grid), LaunchShape(grid, threads, int(size)))


def configuration(kernel: KernelFacts, given: object) -> Configuration:
    if kernel.has_threads:
        return _with_threads(kernel.name, given)
    if isinstance(given, tuple):
        raise ArgumentError(
            tr(
                "`{name}` takes only a number of blocks, as in {name}[8](...). A launch gives threads only to a SIMT "
                "kernel: one that uses `threadIdx` or its like, on the Ascend 950.",
                name=kernel.name,
            )
        )
    if not isinstance(given, (int, np.integer)) or not _is_whole(given, 1, MOST_BLOCKS):
        raise ArgumentError(
            tr(
                "The number of blocks is a whole number from 1 to {most}, not {blocks!r}.",
                most=MOST_BLOCKS,
                blocks=given,
            )
        )
    return Configuration(int(given))

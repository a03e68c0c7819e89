from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from ascendlab.course.exercise import Attempt, Exercise
from ascendlab.course.exercises.elementwise import elementwise_cases, kernel_text, signature
from ascendlab.course.tasks import Case
from ascendlab.course.tasks.function import FunctionTask
from ascendlab.course.tasks.kernel import KernelTask
from ascendlab.language import tr


def _judge_shares(length: int, cores: int, per_block: int) -> Callable[[Any], str]:
    def judge(shares: Any) -> str:
        shares = [int(share) for share in shares]
        if len(shares) != cores or sum(shares) != length or min(shares) < 0:
            return tr(
                "The shares {shares} should be {cores} numbers, none negative, that add up to {length}.",
                shares=shares,
                cores=cores,
                length=length,
            )
        if any(share % per_block for share in [share for share in shares if share][:-1]):
            return tr(
                "In {shares}, a core starts in the middle of a block of {per_block} elements.",
                shares=shares,
                per_block=per_block,
            )
        blocks = [-(-share // per_block) for share in shares]
        return (
            tr("The shares {shares} differ by more than one block.", shares=shares)
            if max(blocks) - min(blocks) > 1
            else ""
        )

    return judge


def _share_cases(rng: np.random.Generator) -> Iterator[Case]:
    sizes = [(1, 1, 4), (16, 2, 4), (20, 8, 2), (100, 4, 2), (72, 8, 4)]
    sizes += [
        (int(length), int(rng.integers(2, 49)), int(rng.choice([1, 2, 4])))
        for length in np.sort(rng.integers(100, 10**6, 20))
    ]
    for length, cores, itemsize in sizes:
        label = tr(
            "{elements:,element} of {bytes:,byte} on {cores:,core}",
            elements=length,
            bytes=itemsize,
            cores=cores,
        )
        yield Case(label, [length, cores, itemsize], _judge_shares(length, cores, 32 // itemsize))


def _judge_tile(inputs: int, itemsize: int, ub_bytes: int) -> Callable[[Any], str]:
    def judge(tile: Any) -> str:
        def needed(elements: int) -> int:
            return elements * (2 * (inputs + 1) * itemsize + 4)

        if tile != int(tile) or tile * itemsize % 32:
            return tr("{tile} elements are not a whole number of 32-byte blocks.", tile=tile)
        if needed(tile) > ub_bytes:
            return tr(
                "A tile of {tile} needs {needed} bytes, which is too many.", tile=tile, needed=needed(tile)
            )
        return (
            tr("A tile larger than {tile} fits too.", tile=tile)
            if needed(tile + 32 // itemsize) <= ub_bytes
            else ""
        )

    return judge


def _tile_cases(rng: np.random.Generator) -> Iterator[Case]:
    for inputs, itemsize, kib in (
        (1, 4, 192),
        (2, 2, 192),
        (3, 4, 248),
        (3, 1, 256),
        (2, 2, int(rng.integers(64, 256))),
    ):
        label = tr(
            "{inputs:,input} of {bytes:,byte} an element, in {kib} KiB",
            inputs=inputs,
            bytes=itemsize,
            kib=kib,
        )
        yield Case(label, [inputs, itemsize, kib * 1024], _judge_tile(inputs, itemsize, kib * 1024))


_SHARES = """blocks = -(-length // per_block)
    each, extra = divmod(blocks, cores)
    shares, left = [], length
    for core in range(cores):
        shares.append(min(left, (each + (core < extra)) * per_block))
        left -= shares[-1]
    return shares"""
_LEAKY = "LeakyRelu(zTile, xTile, half(0.125), count);"
_COUNT = "end - at < TILE ? end - at : TILE"

EXERCISES = [
    Exercise(
        name="fair-shares",
        title="Fair shares",
        level="fill-in",
        statement="""
            Write the host's half of a tiling. Return how many elements each core takes, in order. Every core that has work
            must start on a 32-byte boundary, and the shares may differ by at most one 32-byte block.
        """,
        task=FunctionTask("shares_of", _share_cases),
        solution=f"def shares_of(length, cores, itemsize):\n    per_block = 32 // itemsize\n    {_SHARES}",
        starter=Attempt({_SHARES: "return [...]"}, fails="shape"),
        hints=(
            "What if you deal out whole 32-byte blocks rather than elements?",
            "Round the length up to blocks, and divide those. The remainder goes to the first cores, one block each.",
            "With `each, extra = divmod(blocks, cores)`, a core gets `each + (core < extra)` blocks, but never more "
            "elements than are left.",
        ),
        wrong={
            "drops the remainder": Attempt({_SHARES: "return [length // cores] * cores"}, fails="logic"),
            "overshoots": Attempt(
                {"min(left, (each + (core < extra)) * per_block)": "(each + (core < extra)) * per_block"},
                fails="logic",
            ),
            "starves the last cores": Attempt({"(core < extra)": "(extra > 0)"}, fails="logic"),
        },
    ),
    Exercise(
        name="largest-tile",
        title="The largest tile",
        level="fill-in",
        statement="""
            A kernel has a double-buffered queue for each of its inputs and for its one output, all with elements of
            `itemsize` bytes, and one `TBuf` with a float32 for each element of a tile. Return the largest tile, in elements,
            that is whole 32-byte blocks and fits in `ub_bytes`.
        """,
        task=FunctionTask("largest_tile", _tile_cases),
        solution="""
            def largest_tile(inputs, itemsize, ub_bytes):
                per_element = 2 * (inputs + 1) * itemsize + 4
                per_block = 32 // itemsize
                return ub_bytes // per_element // per_block * per_block
        """,
        starter=Attempt("def largest_tile(inputs, itemsize, ub_bytes):\n    return ...", fails="shape"),
        hints=(
            "How many bytes of UB does one more element of the tile cost?",
            "Count every buffer: two for each queue, and the `TBuf`. Then round in the direction that still fits.",
            "An element costs `2 * (inputs + 1) * itemsize + 4` bytes. Divide, and round down to a multiple of `32 // itemsize`.",
        ),
        wrong={
            "forgets double buffering": Attempt({"2 * (inputs + 1)": "(inputs + 1)"}, fails="logic"),
            "does not align": Attempt({" // per_block * per_block": ""}, fails="logic"),
        },
    ),
    Exercise(
        name="lost-tail",
        title="The lost tail",
        level="repair",
        statement="""
            This kernel computes a *leaky ReLU* in half: `x` where that is positive, and `x / 8` elsewhere. Its author tested
            it on 2,048 elements. Make it right for every length and number of cores,
            without touching a byte outside the arrays.
        """,
        task=KernelTask(
            "leaky_relu",
            elementwise_cases(
                lambda x: np.where(x < 0, x / 8, x), dtype=np.float16, edges=(0, 65504, -65504)
            ),
        ),
        solution=kernel_text("leaky_relu", "x", _LEAKY, element="half", ragged=True),
        starter=Attempt(kernel_text("leaky_relu", "x", _LEAKY, element="half"), fails="out-of-bounds"),
        hints=(
            "In how many places does this kernel assume that a division comes out even?",
            "In three: the share of each core, the count of the last tile, and the whole blocks that `DataCopy` moves.",
            f"Round `share` up and cap `end` at `length`; take `count = {_COUNT}`; and copy both ways with "
            "`DataCopyPad`, whose length is `count * sizeof(half)` bytes.",
        ),
        wrong={
            "drops the remainder across cores": Attempt(
                {"(length + GetBlockNum() - 1)": "length"}, fails="missing"
            ),
            "copies the tail with DataCopy": Attempt(
                {"DataCopyPad(zGm[at], zTile, exact)": "DataCopy(zGm[at], zTile, count)"},
                fails="copy-truncated",
            ),
            "rounds the tail up": Attempt({_COUNT: f"(({_COUNT}) + 15) / 16 * 16"}, fails="out-of-bounds"),
        },
    ),
    Exercise(
        name="any-length",
        title="Any length at all",
        level="blank",
        statement="""
            Write `z = |x - y|` for float32, for any length on any number of cores, including more cores than elements and
            more data than fits in UB. `Abs(dst, src, count)` takes one source.
        """,
        task=KernelTask("distance", elementwise_cases(lambda x, y: abs(x - y), 2)),
        solution=kernel_text(
            "distance", "xy", "Sub(zTile, xTile, yTile, count);\nAbs(zTile, zTile, count);", ragged=True
        ),
        starter=Attempt(signature("distance", "xy"), fails="missing"),
        hints=(
            "What are `start` and `end` for core 7, when 8 cores share 5 elements?",
            "A core's range may be empty, or start past the end. With unsigned numbers, compare before you subtract.",
            "Cap `end` at `length` and loop while `at < end`; an idle core then does nothing. Move `count * sizeof(float)` "
            "bytes with `DataCopyPad`.",
        ),
        wrong={
            "lets the last core overrun": Attempt(
                {"start + share < length ? start + share : length": "start + share"}, fails="out-of-bounds"
            ),
            "counts the copy in elements": Attempt(
                {"count * sizeof(float)), 0": "count), 0"}, fails="misaligned"
            ),
            "drops the tail": Attempt({"at < end;": "at + TILE <= end;"}, fails="missing"),
        },
    ),
]

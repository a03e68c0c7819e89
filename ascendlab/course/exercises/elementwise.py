"""What the exercises on elementwise kernels share: the text of a correct kernel, and cases for it."""

from collections.abc import Callable, Iterator, Sequence
from textwrap import dedent, indent

import numpy as np

from ascendlab.course.exercises.data import sample, wide
from ascendlab.course.tasks import Case, Cases
from ascendlab.language import tr
from ascendlab.spec.dtypes import Array
from ascendlab.verifying.expected import Expected

ROUND_SIZES = ((128, 1), (512, 1), (2048, 8), (9216, 3))
"""Lengths and blocks that give each block whole tiles of 128."""
RAGGED_SIZES = ((1, 1), (7, 1), (128, 1), (129, 1), (5, 8), (1000, 3), (4099, 8), (70_001, 1))

_HEAD = """\
#include "kernel_operator.h"
using namespace AscendC;

constexpr uint32_t TILE = {tile};

extern "C" __global__ __aicore__ void {name}({parameters}, GM_ADDR z, uint32_t length) {{
"""


def signature(name: str, inputs: str) -> str:
    """The start of an answer that is to be written from a blank cell."""
    parameters = ", ".join(f"GM_ADDR {tensor}" for tensor in inputs)
    return (
        _HEAD.format(tile=0, name=name, parameters=parameters).replace("constexpr uint32_t TILE = 0;\n\n", "")
        + "}"
    )


def kernel_text(
    name: str,
    inputs: str,
    compute: str,
    *,
    element: str = "float",
    ragged: bool = False,
    tile: int = 128,
    buffers: int = 2,
    scratch: Sequence[tuple[str, str]] = (),
) -> str:
    """`inputs` has a letter for each input. `compute` makes `zTile` from `xTile`, ..., over `count` elements.

    `scratch` gives the name and element type of each TBuf. A `ragged` kernel takes any length.
    """
    tensor, tensors = f"LocalTensor<{element}>", [*inputs, "z"]
    setup = [
        f"GlobalTensor<{element}> {', '.join(f'{t}Gm' for t in tensors)};",
        *(f"{t}Gm.SetGlobalBuffer((__gm__ {element}*){t}, length);" for t in tensors),
        "TPipe pipe;",
        f"TQue<TPosition::VECIN, 1> {', '.join(f'{t}Queue' for t in inputs)};",
        "TQue<TPosition::VECOUT, 1> zQueue;",
        *(f"pipe.InitBuffer({t}Queue, {buffers}, TILE * sizeof({element}));" for t in tensors),
    ]
    for buffer, kind in scratch:
        setup += [
            f"TBuf<TPosition::VECCALC> {buffer}Buffer;",
            f"pipe.InitBuffer({buffer}Buffer, TILE * sizeof({kind}));",
            f"LocalTensor<{kind}> {buffer} = {buffer}Buffer.Get<{kind}>();",
        ]
    if ragged:
        split = [
            "uint32_t share = (length + GetBlockNum() - 1) / GetBlockNum();",
            "uint32_t start = share * GetBlockIdx();",
            "uint32_t end = start + share < length ? start + share : length;",
        ]
        count = [
            "uint32_t count = end - at < TILE ? end - at : TILE;",
            f"DataCopyExtParams exact{{1, static_cast<uint32_t>(count * sizeof({element})), 0, 0, 0}};",
        ]
        load, store = "DataCopyPad({0}Tile, {0}Gm[at], exact, {{}});", "DataCopyPad(zGm[at], zTile, exact);"
    else:
        split = [
            "uint32_t share = length / GetBlockNum();",
            "uint32_t start = share * GetBlockIdx(), end = start + share;",
        ]
        count = ["uint32_t count = TILE;"]
        load, store = "DataCopy({0}Tile, {0}Gm[at], count);", "DataCopy(zGm[at], zTile, count);"
    loop = [*count]
    for t in inputs:
        loop += [
            f"{tensor} {t}Tile = {t}Queue.AllocTensor<{element}>();",
            load.format(t),
            f"{t}Queue.EnQue({t}Tile);",
        ]
    loop += ["", *(f"{t}Tile = {t}Queue.DeQue<{element}>();" for t in inputs)]
    loop += [
        f"{tensor} zTile = zQueue.AllocTensor<{element}>();",
        dedent(compute).strip(),
        "zQueue.EnQue(zTile);",
    ]
    loop += [*(f"{t}Queue.FreeTensor({t}Tile);" for t in inputs), ""]
    loop += [f"zTile = zQueue.DeQue<{element}>();", store, "zQueue.FreeTensor(zTile);"]
    body = [
        *setup,
        "",
        *split,
        "for (uint32_t at = start; at < end; at += TILE) {",
        indent("\n".join(loop), "    "),
        "}",
    ]
    head = _HEAD.format(tile=tile, name=name, parameters=", ".join(f"GM_ADDR {t}" for t in inputs))
    return head + indent("\n".join(body), "    ") + "\n}"


def elementwise_cases(
    formula: Callable[..., Array],
    inputs: int = 1,
    *,
    dtype: type[np.generic] = np.float32,
    sizes: Sequence[tuple[int, int]] = RAGGED_SIZES,
    span: tuple[float, float] = (-4, 4),
    edges: Sequence[float] = (0,),
    floor: float | None = None,
    budget_us: float | None = None,
) -> Cases:
    """For a kernel that takes its inputs, its output and a length. A budget applies to the last size."""

    def cases(rng: np.random.Generator) -> Iterator[Case]:
        for length, blocks in sizes:
            arrays = [sample(rng, length, dtype, *span, edges) for _ in range(inputs)]
            yield Case(
                tr("{elements:,element} on {cores:,core}", elements=length, cores=blocks),
                [*arrays, Expected(formula(*map(wide, arrays)), dtype, floor=floor), length],
                blocks=blocks,
                budget_us=budget_us if (length, blocks) == sizes[-1] else None,
            )

    return cases

import numpy as np

from ascendlab.course.exercise import Attempt, Exercise
from ascendlab.course.exercises.elementwise import ROUND_SIZES, elementwise_cases, kernel_text, signature
from ascendlab.course.tasks.kernel import KernelTask

_MAX = "Max(zTile, xTile, yTile, count);"
_FREE_X, _FREE_Y = "        xQueue.FreeTensor(xTile);\n", "        yQueue.FreeTensor(yTile);\n"
_WAIT_Y = {"        yQueue.EnQue(yTile);\n": "", "        yTile = yQueue.DeQue<float>();\n": ""}
_NORM = """
    Mul(xSquared, xTile, xTile, count);
    Mul(zTile, yTile, yTile, count);
    Add(zTile, zTile, xSquared, count);
    Sqrt(zTile, zTile, count);
"""

_BOUND = "TQueBind<TPosition::VECIN, TPosition::VECOUT, 1> queue;"

EXERCISES = [
    Exercise(
        name="just-copy",
        title="From copy to copy",
        level="repair",
        statement="""
            This kernel only copies `x` to `z`. It keeps to the queue's cycle, and still has a race. Which two pipes does
            its queue join, and which two should it join? `TQueBind<from, to, depth>` is a queue whose two ends you choose:
            `from` is the position at which data enters, and `to` the one from which it leaves.
        """,
        task=KernelTask("copy", elementwise_cases(lambda x: x, sizes=ROUND_SIZES)),
        solution="""
            #include "kernel_operator.h"
            using namespace AscendC;

            extern "C" __global__ __aicore__ void copy(GM_ADDR x, GM_ADDR z, uint32_t length) {
                GlobalTensor<float> xGm, zGm;
                xGm.SetGlobalBuffer((__gm__ float*)x, length);
                zGm.SetGlobalBuffer((__gm__ float*)z, length);
                TPipe pipe;
                TQueBind<TPosition::VECIN, TPosition::VECOUT, 1> queue;
                pipe.InitBuffer(queue, 2, 128 * sizeof(float));

                uint32_t share = length / GetBlockNum(), start = share * GetBlockIdx();
                for (uint32_t at = start; at < start + share; at += 128) {
                    LocalTensor<float> tile = queue.AllocTensor<float>();
                    DataCopy(tile, xGm[at], 128);
                    queue.EnQue(tile);
                    tile = queue.DeQue<float>();
                    DataCopy(zGm[at], tile, 128);
                    queue.FreeTensor(tile);
                }
            }
        """,
        starter=Attempt({_BOUND: "TQue<TPosition::VECIN, 1> queue;"}, fails="race"),
        hints=(
            "Which pipe does `DeQue` on a `VECIN` queue hold back, and which pipe runs the next line?",
            "The vector unit has no part in this kernel. The queue must lead from MTE2 straight to MTE3.",
            f"Declare it as `{_BOUND}`",
        ),
        wrong={
            "tries VECOUT": Attempt({_BOUND: "TQue<TPosition::VECOUT, 1> queue;"}, fails="race"),
            "copies half a tile": Attempt(
                {"tile, 128);\n        queue.Free": "tile, 64);\n        queue.Free"}, fails="missing"
            ),
        },
    ),
    Exercise(
        name="broken-cycle",
        title="Close the cycle",
        level="repair",
        statement="""
            This kernel should compute `z = max(x, y)`. Each of its two input queues has a different gap in its cycle.
            One shows on the first tile, and the other only on the third.
        """,
        task=KernelTask("larger", elementwise_cases(np.maximum, 2, sizes=ROUND_SIZES)),
        solution=kernel_text("larger", "xy", _MAX),
        starter=Attempt({**_WAIT_Y, _FREE_X: ""}, fails="race"),
        hints=(
            "For each queue, can you point at all four calls: `AllocTensor`, `EnQue`, `DeQue`, `FreeTensor`?",
            "Nothing makes the vector unit wait for `yTile`, and nothing gives `xTile` back.",
            "Add `yQueue.EnQue(yTile);` after its copy, `yTile = yQueue.DeQue<float>();` before `Max`, and "
            "`xQueue.FreeTensor(xTile);` after it.",
        ),
        wrong={
            "mends only the race": Attempt({_FREE_X: ""}, fails="queue-exhausted"),
            "frees too early": Attempt(
                {_FREE_Y: "", _MAX: f"yQueue.FreeTensor(yTile); {_MAX}"}, fails="use-after-free"
            ),
            "dequeues without enqueuing": Attempt(
                {"        yQueue.EnQue(yTile);\n": ""}, fails="queue-empty"
            ),
        },
    ),
    Exercise(
        name="hypotenuse",
        title="Your first whole kernel",
        level="blank",
        statement="""
            Write `z = sqrt(x² + y²)` for float32, from nothing. Each block's share, `length / GetBlockNum()`, is a multiple
            of 128 elements, and can be larger than UB. `Sqrt(dst, src, count)` takes one source. Try it without looking
            back. If you get stuck, that shows you which section to read again.
        """,
        task=KernelTask("hypotenuse", elementwise_cases(np.hypot, 2, sizes=(*ROUND_SIZES, (51_200, 1)))),
        solution=kernel_text("hypotenuse", "xy", _NORM, scratch=[("xSquared", "float")]),
        starter=Attempt(signature("hypotenuse", "xy"), fails="missing"),
        hints=(
            "Which data crosses from one pipe to another, and which stays in the vector unit?",
            "You need a `VECIN` queue for each input and a `VECOUT` queue for `z`. One square can go in a `TBuf`, or "
            "over its own input.",
            "Loop over tiles of 128 from `share * GetBlockIdx()`. For each: allocate, copy and enqueue both inputs; "
            "dequeue them, `Mul`, `Mul`, `Add`, `Sqrt`, enqueue `z` and free them; dequeue `z`, copy it out and free it.",
        ),
        wrong={
            "buffers sized in elements": Attempt(
                {"xQueue, 2, TILE * sizeof(float)": "xQueue, 2, TILE"}, fails="out-of-bounds"
            ),
            "every block does the first share": Attempt({"share * GetBlockIdx()": "0"}, fails="core-overlap"),
            "drops the last tile": Attempt({"at < end": "at + TILE < end"}, fails="missing"),
        },
    ),
]

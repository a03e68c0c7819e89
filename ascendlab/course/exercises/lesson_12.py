import numpy as np

from ascendlab.course.exercise import Attempt, Exercise
from ascendlab.course.exercises.elementwise import elementwise_cases, kernel_text
from ascendlab.course.tasks.kernel import KernelTask

_SOFTPLUS = "Exp(zTile, xTile, count);\nAdds(zTile, zTile, 1.0f, count);\nLn(zTile, zTile, count);"
_SIZES = ((1, 1), (4099, 3), (1 << 19, 2))
_SINGLE = {"xQueue, 2,": "xQueue, 1,", "zQueue, 2,": "zQueue, 1,"}
_BARRIER = {"zQueue.FreeTensor(zTile);": "zQueue.FreeTensor(zTile);\n        PipeBarrier<PIPE_ALL>();"}
_BUDGET_US = 28

EXERCISES = [
    Exercise(
        name="overlap",
        title="Let the pipes overlap",
        level="budget",
        statement=f"""
            This softplus, `z = ln(1 + exp(x))`, is right, but its pipes take turns. Two things hold them back. Bring its
            estimated time for 2¹⁹ elements on 2 blocks under {_BUDGET_US} µs, and leave the arithmetic as it is.
            (`PipeBarrier<PIPE_ALL>()` makes the core wait until every pipe has finished.)
        """,
        task=KernelTask(
            "softplus", elementwise_cases(lambda x: np.log1p(np.exp(x)), sizes=_SIZES, budget_us=_BUDGET_US)
        ),
        solution=kernel_text("softplus", "x", _SOFTPLUS, ragged=True, tile=8192),
        starter=Attempt({**_SINGLE, **_BARRIER}, fails="over-budget"),
        hints=(
            "In the picture, what is the next copy-in waiting for?",
            "One line makes every pipe wait for all the others. Once it is gone, each stage still waits for its one buffer.",
            "Delete the `PipeBarrier`, which the queues make needless, and give each queue 2 buffers.",
        ),
        wrong={
            "keeps the barrier": Attempt(_BARRIER, fails="over-budget"),
            "keeps single buffers": Attempt(_SINGLE, fails="over-budget"),
            "saves time by skipping a step": Attempt({"Ln(zTile, zTile, count);": ""}, fails="logic"),
        },
    ),
]

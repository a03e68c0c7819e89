import numpy as np

from ascendlab.course.exercise import Attempt, Exercise
from ascendlab.course.exercises.elementwise import ROUND_SIZES, elementwise_cases, kernel_text
from ascendlab.course.tasks.kernel import KernelTask

_SUB, _SQUARE = "Sub(zTile, xTile, yTile, count);", "Mul(zTile, zTile, zTile, count);"

EXERCISES = [
    Exercise(
        name="squared-difference",
        title="A formula of your own",
        level="fill-in",
        statement="""
            This is AddCustom again, with its three stages in one loop and the length as an argument. Make it compute
            `z = (x - y)²`. `Sub` and `Mul` take the same arguments as `Add`, and a tensor may be both a source and the
            destination of one instruction.
        """,
        task=KernelTask(
            "squared_difference",
            elementwise_cases(lambda x, y: (x - y) ** 2, 2, dtype=np.float16, sizes=ROUND_SIZES),
        ),
        solution=kernel_text("squared_difference", "xy", f"{_SUB}\n{_SQUARE}", element="half"),
        starter=Attempt(
            {f"{_SUB}\n        {_SQUARE}": "// Two instructions go here."}, fails="uninitialized"
        ),
        hints=(
            "Where can the difference wait until it is squared?",
            "No new buffer is needed: `zTile` is yours until the `EnQue`.",
            f"`{_SUB}` and then `{_SQUARE}`",
        ),
        wrong={
            "is not squared": Attempt({_SQUARE: ""}, fails="logic"),
            "ignores its input": Attempt({_SUB: "Duplicate(zTile, half(1), count);"}, fails="logic"),
            "computes half a tile": Attempt(
                {_SUB: _SUB.replace("count", "count / 2")}, fails="uninitialized"
            ),
        },
    ),
]

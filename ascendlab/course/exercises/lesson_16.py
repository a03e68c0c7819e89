import numpy as np

from ascendlab.course.exercise import Attempt, Exercise
from ascendlab.course.exercises.elementwise import elementwise_cases, kernel_text
from ascendlab.course.tasks.kernel import KernelTask

_CLAMP = "Maxs(zTile, xTile, 0.0f, count);\n        Mins(zTile, zTile, 6.0f, count);"
_SCALAR_CLAMP = """for (uint32_t i = 0; i < count; ++i) {
            float value = xTile.GetValue(i);
            zTile.SetValue(i, value < 0 ? 0 : value > 6 ? 6 : value);
        }"""
_RELU6_US, _AVERAGE_US = 8, 13
_ONE_BLOCK = {"(length + GetBlockNum() - 1) / GetBlockNum();": "length;"}

EXERCISES = [
    Exercise(
        name="vectorise",
        title="Out of the scalar unit",
        level="budget",
        statement=f"""
            ReLU6 clamps each element to the range from 0 to 6. This kernel does that with a loop. Bring its estimated time
            for 65,536 elements on 4 blocks under {_RELU6_US} µs. `Maxs` and `Mins` take a scalar, as `Muls` does.
        """,
        task=KernelTask(
            "relu6",
            elementwise_cases(
                lambda x: np.clip(x, 0, 6),
                sizes=((3, 1), (1001, 3), (1 << 16, 4)),
                span=(-3, 9),
                edges=(0, 6, 1e30),
                budget_us=_RELU6_US,
            ),
        ),
        solution=kernel_text("relu6", "x", _CLAMP.replace("\n        ", "\n"), ragged=True, tile=4096),
        starter=Attempt({_CLAMP: _SCALAR_CLAMP}, fails="over-budget"),
        hints=(
            "Which pipe is busy in the picture?",
            "Each comparison with a constant is one vector instruction over the whole tile.",
            "`Maxs(zTile, xTile, 0.0f, count);` and then `Mins(zTile, zTile, 6.0f, count);`",
        ),
        wrong={
            "forgets the upper limit": Attempt({"Mins(zTile, zTile, 6.0f, count);": ""}, fails="logic"),
            "clamps the input twice": Attempt({"Mins(zTile, zTile,": "Mins(zTile, xTile,"}, fails="logic"),
        },
    ),
    Exercise(
        name="tune-it",
        title="Tune it",
        level="budget",
        statement=f"""
            This kernel averages two arrays. It is launched with 32 blocks on 2²⁰ elements, and is right. Bring its estimated
            time under {_AVERAGE_US} µs. After each try, the check's advice tells you what to change next.
        """,
        task=KernelTask(
            "average",
            elementwise_cases(
                lambda x, y: (x + y) / 2,
                2,
                sizes=((5, 32), (10_001, 32), (1 << 20, 32)),
                budget_us=_AVERAGE_US,
            ),
        ),
        solution=kernel_text(
            "average",
            "xy",
            "Add(zTile, xTile, yTile, count);\nMuls(zTile, zTile, 0.5f, count);",
            ragged=True,
            tile=4096,
        ),
        starter=Attempt({**_ONE_BLOCK, "TILE = 4096": "TILE = 256"}, fails="over-budget"),
        hints=(
            "How many of the 32 blocks have any work, and how many bytes does one copy move?",
            "Look at `share`, and then at `TILE`. A copy needs several KiB to make up for starting it.",
            "Divide `length` among the blocks, rounding up, and use tiles of about 4,096 elements.",
        ),
        wrong={
            "leaves it all to one block": Attempt(_ONE_BLOCK, fails="over-budget"),
            "keeps small tiles": Attempt({"TILE = 4096": "TILE = 256"}, fails="over-budget"),
            "takes tiles too large for UB": Attempt({"TILE = 4096": "TILE = 16384"}, fails="ub-overflow"),
        },
    ),
]

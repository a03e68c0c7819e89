import numpy as np

from ascendlab.course.exercise import Attempt, Exercise
from ascendlab.course.exercises.elementwise import elementwise_cases, kernel_text, signature
from ascendlab.course.tasks.kernel import KernelTask

_BACKWARD = """Mul(zTile, yTile, yTile, count);
        Muls(zTile, zTile, -1.0f, count);
        Adds(zTile, zTile, 1.0f, count);
        Mul(zTile, zTile, gTile, count);"""
_ELU = """
    Mins(zTile, xTile, 0.0f, count);
    Exp(zTile, zTile, count);
    Adds(zTile, zTile, -1.0f, count);
    Maxs(xTile, xTile, 0.0f, count);
    Add(zTile, zTile, xTile, count);
"""

EXERCISES = [
    Exercise(
        name="tanh-backward",
        title="The way back",
        level="fill-in",
        statement="""
            Training needs Tanh's derivative too. Given its output `y` and the incoming gradient `g`, compute `z = g * (1 - y²)`.
            This chip has no instruction that subtracts a tensor from a scalar.
        """,
        task=KernelTask(
            "tanh_backward",
            elementwise_cases(lambda y, g: g * (1 - y * y), 2, span=(-1, 1), edges=(0, 1, -1)),
        ),
        solution=kernel_text("tanh_backward", "yg", _BACKWARD.replace("\n        ", "\n"), ragged=True),
        starter=Attempt({_BACKWARD: "// The arithmetic goes here."}, fails="uninitialized"),
        hints=(
            "How can `1 - a` be written as a multiplication and an addition?",
            "`zTile` can hold every intermediate result.",
            "Square `yTile`, `Muls` by `-1.0f`, `Adds` `1.0f`, and `Mul` by `gTile`.",
        ),
        wrong={
            "has the sign wrong": Attempt({"-1.0f": "1.0f"}, fails="logic"),
            "ignores the gradient": Attempt({"Mul(zTile, zTile, gTile, count);": ""}, fails="logic"),
        },
    ),
    Exercise(
        name="elu",
        title="A branch with no branch",
        level="blank",
        statement="""
            ELU is `x` for positive `x`, and `exp(x) - 1` otherwise. Write it for float32 and any length. It must stay finite for
            inputs as large as 10³⁰. The check allows an absolute error near 0, so the cancellation there may stay.
        """,
        task=KernelTask(
            "elu",
            elementwise_cases(
                lambda x: np.maximum(x, 0) + np.expm1(np.minimum(x, 0)),
                edges=(0, 100, 1e30, -1e30),
                floor=0.1,
            ),
        ),
        solution=kernel_text("elu", "x", _ELU, ragged=True),
        starter=Attempt(signature("elu", "x"), fails="missing"),
        hints=(
            "Every lane runs every instruction. Can you write ELU as a sum of two terms, each of which is 0 on the other side?",
            "Split `x` into `max(x, 0)` and `min(x, 0)` first, so that `Exp` never sees a large number.",
            "`z = max(x, 0) + exp(min(x, 0)) - 1`, with `Maxs`, `Mins`, `Exp`, `Adds` and `Add`.",
        ),
        wrong={
            "does not clamp before Exp": Attempt(
                {"Mins(zTile, xTile, 0.0f, count);": "Adds(zTile, xTile, 0.0f, count);"}, fails="logic"
            ),
            "clamps the input first": Attempt(
                {"Mins(zTile, xTile,": "Maxs(xTile, xTile, 0.0f, count); Mins(zTile, xTile,"}, fails="logic"
            ),
        },
    ),
]

from typing import Any

import numpy as np

from ascendlab.course.exercise import Attempt, Exercise
from ascendlab.course.exercises.elementwise import elementwise_cases, kernel_text
from ascendlab.course.tasks.kernel import KernelTask

_SAFE = """CompareScalar(nonzero, yTile, 0.0f, CMPMODE::NE, TILE);
        Div(zTile, xTile, yTile, count);
        Select(zTile, nonzero, zTile, 0.0f, SELMODE::VSEL_TENSOR_SCALAR_MODE, count);"""


def _divide_or_zero(x: Any, y: Any) -> Any:
    return np.divide(x, y, out=np.zeros_like(x), where=y != 0)


EXERCISES = [
    Exercise(
        name="divide-or-zero",
        title="Divide, or give zero",
        level="fill-in",
        statement="""
            Compute `x / y` where `y` is not 0, and 0 where it is. Two instructions do the choosing.
            `CompareScalar(bits, src, scalar, CMPMODE::NE, n)` writes one bit for each lane, and its `n` must be a multiple of 64
            floats. (You met it in lesson 23. `NE` means "not equal".)
            `Select(dst, bits, src, scalar, SELMODE::VSEL_TENSOR_SCALAR_MODE, count)` takes `src` where the bit is 1, and
            the scalar elsewhere.
        """,
        task=KernelTask("divide_or_zero", elementwise_cases(_divide_or_zero, 2, edges=(0, -0.0, 1e-20))),
        solution=kernel_text(
            "divide_or_zero",
            "xy",
            _SAFE.replace("\n        ", "\n"),
            ragged=True,
            scratch=[("nonzero", "uint8_t")],
        ),
        starter=Attempt({_SAFE: "Div(zTile, xTile, yTile, count);"}, fails="overflow"),
        hints=(
            "Does it matter if a lane holds infinity for a moment, when it is about to be replaced?",
            "Divide everywhere, then select. For the short last tile, compare the whole `TILE`: the extra bits are never used.",
            "`CompareScalar(nonzero, yTile, 0.0f, CMPMODE::NE, TILE)`, then `Div`, then `Select` with `zTile` and `0.0f`.",
        ),
        wrong={
            "compares a ragged count": Attempt(
                {"CMPMODE::NE, TILE": "CMPMODE::NE, count"}, fails="misaligned"
            ),
            "forgets negative divisors": Attempt({"CMPMODE::NE": "CMPMODE::GT"}, fails="logic"),
        },
    ),
]

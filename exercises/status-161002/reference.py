import numpy as np

from ascendlab.course import Case, Output
from ascendlab.language import tr


def reference(x, y):
    return x + 0.5 * y


def judge(host):
    sums = [run for run in host.operators if "Add" in run.name]
    if not any(one.values.dtype == np.uint8 for run in sums for one in run.inputs):
        return tr("Both inputs were converted, and one of them can stay uint8.")


def cases(rng):
    for length in (4, 300):
        x, y = (rng.integers(0, 256, length, np.uint8) for _ in "xy")
        yield Case({"x": x, "y": y, "result": Output(np.float32)})

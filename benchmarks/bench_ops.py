"""The example kernels by direct call, with all checks on and the copies to and from the device, against NumPy."""

import numpy as np

import ascendlab
from ascendlab import ops
from benchmarks.measure import best_of, report


def main() -> None:
    ascendlab.use("cpu", soc="Ascend910B1")
    rng = np.random.default_rng(0)

    x, y = rng.standard_normal((2, 1 << 24), np.float32).astype(np.float16)
    ours, numpys = best_of(7, lambda: ops.add(x, y, via="kernel"), lambda: np.add(x, y))
    report("ops.add of 2^24 float16, against numpy.add", ours / numpys, "x", 1)

    c, a, b = rng.standard_normal((3, 1024, 1024), np.float32).astype(np.float16)
    wide_a, wide_b = a.astype(np.float32), b.astype(np.float32)
    [numpys] = best_of(9, lambda: wide_a @ wide_b)  # Apart, because NumPy's threads spin on after it returns.
    [ours] = best_of(9, lambda: ops.addmm(c, a, b, via="kernel"))
    report("ops.addmm of 1024^3 float16, against NumPy's float32 matmul", ours / numpys, "x", 4)


if __name__ == "__main__":
    main()

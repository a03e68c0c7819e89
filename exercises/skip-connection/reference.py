import numpy as np

from ascendlab.course import Case, Output, sample
from ascendlab.kernels import matmul_tiling


def reference(a, b, r):
    return a @ b + r


def cases(rng):
    for m, k, n, band, blocks in (
        (1, 1, 1, 16, 1),
        (80, 32, 32, 16, 1),
        (333, 70, 45, 48, 2),
        (200, 64, 300, 64, 1),
    ):
        a, b = (sample(rng, shape, np.float16, -1, 1) for shape in ((m, k), (k, n)))
        r = sample(rng, (m, n), np.float16)
        workspace = np.zeros((blocks, 2, band, n), np.float32)
        tiling = matmul_tiling(m=band, n=n, k=k) | {"M": m}
        yield Case(
            {"a": a, "b": b, "r": r, "c": Output(floor=1), "workspace": workspace, "tiling": tiling},
            blocks=blocks,
        )

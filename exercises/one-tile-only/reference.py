import numpy as np

from ascendlab.course import Case, Output, sample
from ascendlab.kernels import matmul_tiling


def reference(q, k, v):
    scores = q @ k.T / 8
    return np.exp(scores - np.logaddexp.reduce(scores, axis=1, keepdims=True)) @ v


def cases(rng):
    tilings = {
        "qkTiling": matmul_tiling(m=32, n=128, k=64, transpose_b=True),
        "pvTiling": matmul_tiling(m=32, n=64, k=128),
    }
    system = np.zeros(16 << 20, np.uint8)
    for queries, keys, blocks in ((1, 1, 1), (5, 200, 1), (70, 37, 1), (150, 301, 2)):
        q, k, v = (sample(rng, (rows, 64), np.float16, -2, 2) for rows in (queries, keys, keys))
        room = {"workspace": np.zeros((2 * blocks, 32 * 1024), np.uint8), "systemWorkspace": system}
        arrays = {"q": q, "k": k, "v": v, "o": Output(floor=1), **room}
        yield Case({**arrays, "queries": queries, "keys": keys, **tilings}, blocks=blocks)

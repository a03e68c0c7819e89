"""Exp, Sigmoid and SoftMax on 2^24 floats, with every check on, against the NumPy expression."""

from collections.abc import Callable

import numpy as np

from ascendlab import acl, kernels
from benchmarks.measure import best_of, report

CORES, COLUMNS = 8, 512
SOURCE = """#include "kernel_operator.h"
using namespace AscendC;
constexpr uint32_t kRows = 16, kColumns = 512, kTile = kRows * kColumns;

template <typename Compute>
__aicore__ inline void EachTile(GM_ADDR x, GM_ADDR y, uint32_t share, Compute compute) {
    GlobalTensor<float> xGm, yGm;
    xGm.SetGlobalBuffer((__gm__ float*)x + share * GetBlockIdx());
    yGm.SetGlobalBuffer((__gm__ float*)y + share * GetBlockIdx());
    TPipe pipe;
    TQue<TPosition::VECIN, 1> in;
    TQue<TPosition::VECOUT, 1> out;
    pipe.InitBuffer(in, 2, kTile * sizeof(float));
    pipe.InitBuffer(out, 2, kTile * sizeof(float));
    for (uint32_t offset = 0; offset < share; offset += kTile) {
        auto a = in.AllocTensor<float>();
        DataCopy(a, xGm[offset], kTile);
        in.EnQue(a);
        a = in.DeQue<float>();
        auto b = out.AllocTensor<float>();
        compute(b, a);
        out.EnQue(b);
        in.FreeTensor(a);
        b = out.DeQue<float>();
        DataCopy(yGm[offset], b, kTile);
        out.FreeTensor(b);
    }
}

#define KERNEL(name, call)                                                                       \\
    extern "C" __global__ __vector__ void name(GM_ADDR x, GM_ADDR y, uint32_t share) {           \\
        EachTile(x, y, share, [](LocalTensor<float>& b, LocalTensor<float>& a) __aicore__ { call; }); \\
    }
KERNEL(by_exp, Exp(b, a, kTile))
KERNEL(by_sigmoid, Sigmoid(b, a, kTile))
KERNEL(by_softmax, SoftMax(b, a, SoftMaxTiling(), SoftMaxShapeInfo({kRows, kColumns, kRows, kColumns})))
"""


def softmax(x: np.ndarray) -> np.ndarray:
    powers = np.exp(x - x.max(axis=1, keepdims=True))
    return np.asarray(powers / powers.sum(axis=1, keepdims=True))


EXPRESSIONS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "exp": np.exp,
    "sigmoid": lambda x: 1 / (1 + np.exp(-x)),
    "softmax": softmax,
}


def times(name: str, length: int, repeats: int = 5) -> list[float]:
    """The kernel's on device arrays, and NumPy's."""
    kernel, expression = kernels.compile(SOURCE)[f"by_{name}"][CORES], EXPRESSIONS[name]
    x = np.random.default_rng(0).standard_normal((length // COLUMNS, COLUMNS), np.float32)
    there, result = acl.DeviceArray.from_numpy(x), acl.DeviceArray(x.shape, x.dtype)
    taken = best_of(repeats, lambda: kernel(there, result, length // CORES), lambda: expression(x))
    np.testing.assert_allclose(result.numpy()[:: 1 << 6], expression(x[:: 1 << 6]), rtol=1e-5)
    return taken


def main() -> None:
    for name in EXPRESSIONS:
        emulated, numpy = times(name, 1 << 24)
        report(f"float32 {name}, 2^24 ({emulated * 1e3:.0f} ms), against NumPy", emulated / numpy, "x", 3)
        ratio = times(name, 10 << 21)[0] / times(name, 1 << 21)[0]
        report(f"ten times the data, {name}", ratio, "x", 12)


if __name__ == "__main__":
    main()

"""`Exp` over the whole range of float, against NumPy in double."""

import numpy as np

from tests.kernels.harness import run

SOURCE = """
extern "C" __global__ __aicore__ void powers(GM_ADDR x, uint32_t count) {
    GlobalTensor<float> all;
    all.SetGlobalBuffer((__gm__ float*)x);
    LocalTensor<float> a(TPosition::VECCALC, 0, count);
    DataCopy(a, all, count);
    PipeBarrier<PIPE_ALL>();
    Exp(a, a, count);
    PipeBarrier<PIPE_ALL>();
    DataCopy(all, a, count);
}
"""


def test_exp_is_rounded_correctly(found):
    x = np.linspace(-110, 90, 32768, dtype=np.float32)
    x[:8] = [np.nan, np.inf, -np.inf, 3e38, -3e38, 710, 0, 1e-30]
    with np.errstate(over="ignore"):
        expected = np.exp(x.astype(np.float64)).astype(np.float32)
    run(SOURCE, "powers", x, x.size)
    np.testing.assert_array_equal(x, expected)

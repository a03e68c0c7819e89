"""A finding's advice must mend the slip that was made. Each case has the slip, and then the advice followed."""

import numpy as np
import pytest

from tests.kernels.harness import run

pytestmark = pytest.mark.usefixtures("backend")
COPY = "DataCopyPad(t, gm, {{1, {}, 0, 0, 0}}, {{true, 0, {}, 0}}); PipeBarrier<PIPE_ALL>();".format
LOADED = COPY(256, 0)
CASES = {
    "`Adds` with a scalar of 0 copies": (LOADED + "DataCopy(u, t, 60);", LOADED + "Adds(u, t, 0.0f, 60);"),
    "`Adds` with a scalar of 0 makes": (
        LOADED + "Cast(u, t, RoundMode::CAST_NONE, 60);",
        LOADED + "Adds(u, t, 0.0f, 60);",
    ),
    "with `Duplicate` first": (
        COPY(160, 20) + "Abs(u, t, 60);",
        "Duplicate(t, 0.0f, 60); PipeBarrier<PIPE_ALL>();" + COPY(160, 0) + "Abs(u, t, 60);",
    ),
    "counts bytes, not elements": (COPY(60, 0) + "Abs(u, t, 60);", COPY(240, 0) + "Abs(u, t, 60);"),
    "timeline()": (
        LOADED + "GetSystemCycle(); Abs(u, t, 60);",
        LOADED + "auto log = t; Muls(u, t, log(0), 60);",
    ),
}
KERNEL = """
extern "C" __global__ __aicore__ void k{}(GM_ADDR x) {{
    GlobalTensor<float> gm;
    gm.SetGlobalBuffer((__gm__ float*)x);
    LocalTensor<float> t(TPosition::VECCALC, 0, 64), u(TPosition::VECCALC, 256, 64);
    {}
    PipeBarrier<PIPE_ALL>();
    DataCopyPad(gm, u, {{1, 240, 0, 0, 0}});
}}
"""
BODIES = [body for pair in CASES.values() for body in pair]
SOURCE = "#include <cmath>\n" + "".join(KERNEL.format(*numbered) for numbered in enumerate(BODIES))


def findings(body):
    return run(SOURCE, f"k{BODIES.index(body)}", np.ones(64, np.float32)).findings


@pytest.mark.parametrize("advice", CASES)
def test_following_the_advice_mends_it(advice):
    slip, mended = CASES[advice]
    (finding,) = findings(slip)
    assert advice in " ".join([finding.help, *(place.label for place in finding.related)])
    assert findings(mended) == ()


ROW_SUMS = """
extern "C" __global__ __aicore__ void total(GM_ADDR x, int32_t tiles, int32_t ahead) {
    GlobalTensor<float> gm;
    gm.SetGlobalBuffer((__gm__ float*)x);
    TPipe pipe;
    TQue<TPosition::VECIN, 2> in;
    TBuf<> work;
    pipe.InitBuffer(in, 2, 4096 * 4);
    pipe.InitBuffer(work, 4096 * 4);
    float sum = 0;
    for (int32_t i = -ahead; i < tiles; ++i) {
        if (i + ahead < tiles) {
            LocalTensor<float> next = in.AllocTensor<float>();
            DataCopy(next, gm[(i + ahead) * 4096], 4096);
            in.EnQue(next);
        }
        if (i < 0) continue;
        LocalTensor<float> tile = in.DeQue<float>(), result = work.Get<float>();
        Exp(tile, tile, 4096);
        ReduceSum(result, tile, result, 4096);
        sum += result.GetValue(0);
        in.FreeTensor(tile);
    }
    gm.SetValue(0, sum);
}
"""


def test_a_double_buffered_reduction_is_told_to_copy_ahead():
    stalled, ahead = (
        run(ROW_SUMS, "total", np.zeros(64 * 4096, np.float32), 64, n).timeline() for n in (0, 1)
    )
    assert "start the next tile's copy first" in stalled.bottleneck.advice
    assert ahead.estimated_us < 0.7 * stalled.estimated_us

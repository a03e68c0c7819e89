"""Kernels for the views to draw: the usual one, and the ones that break the usual assumptions."""

import numpy as np

from tests.kernels.harness import run

SOURCE = """
extern "C" __global__ __aicore__ void add(GM_ADDR x, GM_ADDR y, GM_ADDR z, uint32_t stride, uint32_t perCore,
                                          uint32_t tile, uint32_t buffers) {
    GlobalTensor<half> xGm, yGm, zGm;
    xGm.SetGlobalBuffer((__gm__ half*)x + GetBlockIdx() * stride);
    yGm.SetGlobalBuffer((__gm__ half*)y + GetBlockIdx() * stride);
    zGm.SetGlobalBuffer((__gm__ half*)z + GetBlockIdx() * stride);
    TPipe pipe;
    TQue<TPosition::VECIN, 2> inX, inY;
    TQue<TPosition::VECOUT, 2> outZ;
    pipe.InitBuffer(inX, buffers, tile * sizeof(half));
    pipe.InitBuffer(inY, buffers, tile * sizeof(half));
    pipe.InitBuffer(outZ, buffers, tile * sizeof(half));
    for (uint32_t at = 0; at + tile <= perCore; at += tile) {
        auto a = inX.AllocTensor<half>();
        auto b = inY.AllocTensor<half>();
        DataCopy(a, xGm[at], tile);  // 搬入 <b>x</b> & $y$
        DataCopy(b, yGm[at], tile);
        inX.EnQue(a);
        inY.EnQue(b);
        a = inX.DeQue<half>();
        b = inY.DeQue<half>();
        auto c = outZ.AllocTensor<half>();
        Add(c, a, b, tile);
        outZ.EnQue(c);
        inX.FreeTensor(a);
        inY.FreeTensor(b);
        c = outZ.DeQue<half>();
        DataCopy(zGm[at], c, tile);
        outZ.FreeTensor(c);
    }
}

extern "C" __global__ __aicore__ void static_tensors(GM_ADDR x, GM_ADDR z) {
    GlobalTensor<float> xGm, zGm;
    xGm.SetGlobalBuffer((__gm__ float*)x);
    zGm.SetGlobalBuffer((__gm__ float*)z);
    LocalTensor<float> in(TPosition::VECCALC, 0, 64), out(TPosition::VECCALC, 256, 64);
    DataCopy(in, xGm, 64);
    SetFlag<HardEvent::MTE2_V>(EVENT_ID0);
    WaitFlag<HardEvent::MTE2_V>(EVENT_ID0);
    Abs(out, in, 64);
    PipeBarrier<PIPE_ALL>();
    DataCopy(zGm, out, 64);
}

// Each core owns 16 columns of an 8 by 64 matrix.
extern "C" __global__ __aicore__ void columns(GM_ADDR x, GM_ADDR z) {
    GlobalTensor<half> xGm, zGm;
    xGm.SetGlobalBuffer((__gm__ half*)x + GetBlockIdx() * 16);
    zGm.SetGlobalBuffer((__gm__ half*)z + GetBlockIdx() * 16);
    TPipe pipe;
    TBuf<> scratch;
    pipe.InitBuffer(scratch, 256);
    DataCopy(scratch.Get<half>(), xGm, DataCopyParams{8, 1, 3, 0});
    PipeBarrier<PIPE_ALL>();
    DataCopy(zGm, scratch.Get<half>(), DataCopyParams{8, 1, 0, 3});
}

// The vector cores wait for the cube core, and then each copies its own 128 elements.
extern "C" __global__ __aicore__ void mixed(GM_ADDR x, GM_ADDR z) {
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2);
    GlobalTensor<half> xGm, zGm;
    xGm.SetGlobalBuffer((__gm__ half*)x);
    zGm.SetGlobalBuffer((__gm__ half*)z);
    if ASCEND_IS_AIC {
        LocalTensor<half> inL1(TPosition::A1, 0, 512);
        DataCopy(inL1, xGm, 512);
        CrossCoreSetFlag<2, PIPE_MTE2>(1);
    }
    if ASCEND_IS_AIV {
        LocalTensor<half> inUb(TPosition::VECCALC, 0, 128);
        CrossCoreWaitFlag(1);
        DataCopy(inUb, xGm[GetBlockIdx() * 128], 128);
        PipeBarrier<PIPE_ALL>();
        DataCopy(zGm[GetBlockIdx() * 128], inUb, 128);
    }
}

extern "C" __global__ __aicore__ void nothing() {}

extern "C" __global__ __aicore__ void raw(GM_ADDR z) { ((__gm__ float*)z)[GetBlockIdx() * 16] = 1; }

extern "C" __global__ __aicore__ void scalars(GM_ADDR z, uint32_t count) {
    GlobalTensor<float> zGm;
    zGm.SetGlobalBuffer((__gm__ float*)z);
    for (uint32_t i = 0; i < count; ++i) zGm.SetValue(i % 64, 1.0f);
}

extern "C" __global__ __aicore__ void crashes(GM_ADDR x) {
    GlobalTensor<float> xGm;
    xGm.SetGlobalBuffer((__gm__ float*)x);
    LocalTensor<float> in(TPosition::VECCALC, 0, 64);
    DataCopy(in, xGm, 64);
    *(volatile int*)8 = 1;
}
"""


def add(length=2048, blocks=4, stride=None, per_core=None, tile=128, buffers=2):
    """The launch, its output and what that should be."""
    x, y = np.random.default_rng(0).uniform(1, 2, (2, length)).astype(np.float16)
    z, per_core = np.zeros_like(x), per_core or length // blocks
    stride = per_core if stride is None else stride
    return run(SOURCE, "add", x, y, z, stride, per_core, tile, buffers, blocks=blocks), z, x + y


def unusual():
    """Launches that no view was designed around, by name."""
    floats, halves = (lambda: np.ones(64, np.float32)), (lambda: np.ones(512, np.float16))
    return {
        "static": run(SOURCE, "static_tensors", floats(), floats()),
        "columns": run(SOURCE, "columns", halves(), halves(), blocks=3),
        "mixed": run(SOURCE, "mixed", halves(), halves(), blocks=2),
        "nothing": run(SOURCE, "nothing", blocks=2),
        "raw": run(SOURCE, "raw", floats(), blocks=2),
        "scalars": run(SOURCE, "scalars", floats(), 40),
        "crashes": run(SOURCE, "crashes", floats()),
        "overflows": add(1 << 16, 1, tile=1 << 15)[0],
        "overruns": add(1000, 4, per_core=256)[0],
        "many blocks": add(300 * 16, 300, tile=16)[0],
    }

"""Kernels for the timing tests, all in one source."""

import numpy as np

from tests.kernels.harness import run

SOURCE = r"""
__aicore__ inline GlobalTensor<float> At(GM_ADDR base, uint64_t offset = 0) {
    GlobalTensor<float> tensor;
    tensor.SetGlobalBuffer((__gm__ float*)base + offset);
    return tensor;
}

extern "C" __global__ __aicore__ void stream(GM_ADDR x, GM_ADDR z, uint32_t tiles, uint32_t tile, uint32_t buffers,
                                             uint32_t passes, uint32_t bypass, uint32_t ahead, uint32_t extra) {
    TPipe pipe;
    TQue<TPosition::VECIN, 2> in;
    TQue<TPosition::VECOUT, 2> out;
    pipe.InitBuffer(in, buffers, tile * sizeof(float));
    pipe.InitBuffer(out, buffers, tile * sizeof(float));
    auto xGm = At(x, GetBlockIdx() * tiles * tile), zGm = At(z, GetBlockIdx() * tiles * tile);
    if (bypass) xGm.SetL2CacheHint(CacheMode::CACHE_MODE_DISABLE);
    if (GetBlockIdx() == GetBlockNum() - 1) tiles += extra;
    for (uint32_t i = 0; i < tiles + ahead; ++i) {
        if (i < tiles) {
            auto a = in.AllocTensor<float>();
            DataCopy(a, xGm[i * tile], tile);
            in.EnQue(a);
        }
        if (i < ahead) continue;
        auto a = in.DeQue<float>(), b = out.AllocTensor<float>();
        for (uint32_t pass = 0; pass < passes; ++pass) Exp(b, a, tile);
        out.EnQue(b);
        in.FreeTensor(a);
        b = out.DeQue<float>();
        DataCopy(zGm[(i - ahead) * tile], b, tile);
        out.FreeTensor(b);
    }
}

extern "C" __global__ __aicore__ void adds(uint32_t x, uint32_t y, uint32_t z, uint8_t stride, uint32_t calls) {
    LocalTensor<float> a(TPosition::VECCALC, x, 8192), b(TPosition::VECCALC, y, 4096), c(TPosition::VECCALC, z, 4096);
    const uint8_t next = stride == 1 ? 8 : 1;
    for (uint32_t i = 0; i < calls; ++i) Add(c, a, b, 64, 64, {1, stride, 1, 8, next, 8});
}

extern "C" __global__ __aicore__ void scalar_loop(GM_ADDR x, uint32_t count) {
    auto xGm = At(x);
    for (uint32_t i = 0; i < count; ++i) xGm.SetValue(i, xGm.GetValue(i) + 1);
}

extern "C" __global__ __aicore__ void raw_loop(GM_ADDR x, uint32_t count) {
    for (uint32_t i = 0; i < count; ++i) ((__gm__ float*)x)[i] += 1;
}

extern "C" __global__ __aicore__ void rows(GM_ADDR x, uint32_t offset, uint16_t count, uint32_t bytes, uint32_t gap,
                                           uint32_t calls, uint32_t barrier) {
    LocalTensor<float> tile(TPosition::VECIN, 0, 32768);
    for (uint32_t i = 0; i < calls; ++i) {
        DataCopyPad(tile, At(x, offset), DataCopyExtParams(count, bytes, gap, 0, 0), DataCopyPadExtParams<float>());
        if (barrier) PipeBarrier<PIPE_MTE2>();
    }
}

extern "C" __global__ __aicore__ void row_by_row(uint32_t rows) {
    LocalTensor<float> factors(TPosition::VECCALC, 0, 8), row(TPosition::VECCALC, 256, 64);
    factors.SetValue(0, 2);
    for (uint32_t i = 0; i < rows; ++i) Muls(row, row, factors.GetValue(0), 64);
}

extern "C" __global__ __aicore__ void in_pairs(uint32_t count) {
    LocalTensor<int32_t> a(TPosition::VECCALC, 0, 64);
    Duplicate(a, 1, 64);
    for (uint32_t i = 0; i < count; ++i) a.SetValue(i, a.GetValue(i) + a.GetValue(i + 1));
}

extern "C" __global__ __aicore__ void long_then_copy(GM_ADDR x, uint32_t calls) {
    LocalTensor<float> a(TPosition::VECCALC, 0, 8192), b(TPosition::VECIN, 32768, 8);
    for (uint32_t i = 0; i < calls; ++i) Duplicate(a, 1.0f, 8192);
    DataCopy(b, At(x), 8);
}

extern "C" __global__ __aicore__ void crumbs(GM_ADDR z, uint32_t apart, uint32_t count) {
    LocalTensor<float> a(TPosition::VECOUT, 0, 8);
    a.SetValue(0, 1);
    for (uint32_t i = 0; i < count; ++i)
        DataCopyPad(At(z, GetBlockIdx() * apart / 4 + i % 4), a, DataCopyExtParams(1, 4, 0, 0, 0));
}

extern "C" __global__ __aicore__ void meet() {
    LocalTensor<float> a(TPosition::VECCALC, 0, 8192);
    for (int i = 0; i < (GetBlockIdx() == 1 ? 50 : 1); ++i) Duplicate(a, 1.0f, 8192);
    SyncAll();
    Abs(a, a, 64);
}

extern "C" __global__ __aicore__ void mixed(GM_ADDR x) {
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2);
    if ASCEND_IS_AIC {
        LocalTensor<float> a(TPosition::A1, 0, 32768);
        DataCopy(a, At(x), 32768);
        CrossCoreSetFlag<2, PIPE_MTE2>(3);
    } else {
        LocalTensor<float> a(TPosition::VECCALC, 0, 64);
        CrossCoreWaitFlag(3);
        Duplicate(a, 1.0f, 64);
    }
}

extern "C" __global__ __aicore__ void nothing() {}

extern "C" __global__ __aicore__ void stops(GM_ADDR x) {
    TPipe pipe;
    TQue<TPosition::VECIN, 1> in;
    pipe.InitBuffer(in, 1, 256);
    printf("<b>输出</b>\x1b[2J\n");
    DataCopy(in.AllocTensor<float>(), At(x), 60);  // 注释
    in.AllocTensor<float>();
}
"""


def launch(name, *arguments, blocks=1):
    return run(SOURCE, name, *arguments, blocks=blocks)


def stream(blocks=1, tiles=8, tile=4096, buffers=2, passes=1, bypass=0, ahead=0, extra=0, arrays=None):
    arrays = arrays or [np.zeros((blocks * tiles + extra) * tile, np.float32) for _ in "xz"]
    done = launch("stream", *arrays, tiles, tile, buffers, passes, bypass, ahead, extra, blocks=blocks)
    assert done.ok
    return done


def events_of(done, name, core=0):
    events = done.trace.events
    named = np.array([site.name == name for site in done.trace.sites])
    return np.flatnonzero(named[events["site"]] & (events["core"] == core))

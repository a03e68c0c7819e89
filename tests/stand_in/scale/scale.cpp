// 每个核把 8 个数乘以同一个因子。
#include "kernel_operator.h"
#include "factor.h"

extern "C" __global__ __aicore__ void scale(GM_ADDR x, Shift shift, float extra) {
    AscendC::GlobalTensor<float> xGm;
    xGm.SetGlobalBuffer((__gm__ float*)x + AscendC::GetBlockIdx() * 8);
    AscendC::TPipe pipe;
    AscendC::TQue<AscendC::TPosition::VECIN, 1> in;
    AscendC::TQue<AscendC::TPosition::VECOUT, 1> out;
    pipe.InitBuffer(in, 1, 32);
    pipe.InitBuffer(out, 1, 32);
    auto a = in.AllocTensor<float>();
    AscendC::DataCopy(a, xGm, 8);
    in.EnQue(a);
    a = in.DeQue<float>();
    auto b = out.AllocTensor<float>();
    AscendC::Muls(b, a, FACTOR, 8);
    AscendC::PipeBarrier<PIPE_V>();
    AscendC::Adds(b, b, shift.by + extra, 8);
    AscendC::PipeBarrier<PIPE_V>();
    AscendC::Abs(b, b, 8);
    out.EnQue(b);
    in.FreeTensor(a);
    b = out.DeQue<float>();
    AscendC::DataCopy(xGm, b, 8);
    out.FreeTensor(b);
}

#ifndef __CCE_KT_TEST__
void scale_do(uint32_t blocks, void* stream, uint8_t* x) { scale<<<blocks, nullptr, stream>>>(x, Shift{1}, 0.5f); }
#endif

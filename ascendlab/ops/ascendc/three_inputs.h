// z = x + value * Combine(t1, t2), computed in float: the pipeline of Addcmul and Addcdiv.
#pragma once

#include "float_tiles.h"

template <typename T, typename Combine>
class KernelThreeInputs {
public:
    __aicore__ inline void Init(GM_ADDR xGm, GM_ADDR t1Gm, GM_ADDR t2Gm, GM_ADDR zGm, uint32_t tileLength) {
        x.Init(pipe, xGm, tileLength);
        t1.Init(pipe, t1Gm, tileLength);
        t2.Init(pipe, t2Gm, tileLength);
        z.Init(pipe, zGm, tileLength);
    }

    __aicore__ inline void Process(float value, const VectorTiling& tiling) {
        const Share share(tiling.length, tiling.coreLength);
        for (uint32_t at = share.begin; at < share.end; at += tiling.tileLength) {
            const uint32_t count = Smaller(tiling.tileLength, share.end - at);
            t1.CopyIn(at, count);
            t2.CopyIn(at, count);
            x.CopyIn(at, count);
            Compute(value, count);
            z.CopyOut(at, count);
        }
    }

private:
    __aicore__ inline void Compute(float value, uint32_t count) {
        LocalTensor<float> result = z.Alloc();
        LocalTensor<float> left = t1.Take(count);
        LocalTensor<float> right = t2.Take(count);
        Combine::Apply(result, left, right, count);
        t1.Free();
        t2.Free();
        Muls(result, result, value, count);
        Add(result, result, x.Take(count), count);
        x.Free();
        z.Give(count);
    }

    TPipe pipe;
    Input<T> x, t1, t2;
    Output<T> z;
};

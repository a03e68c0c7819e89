// Tensors that are stored as T and computed on as Wide<T>. A 32-bit type is neither converted nor copied.
#pragma once

#include "tiles.h"

template <typename T>
constexpr bool IS_HALF = sizeof(T) == 2;  // half or bfloat16_t.

template <typename T>
using Wide = std::conditional_t<IS_HALF<T>, float, T>;

template <typename T>
class Input {
public:
    __aicore__ inline void Init(TPipe& pipe, GM_ADDR address, uint32_t tileLength) {
        gm.SetGlobalBuffer((__gm__ T*)address);
        pipe.InitBuffer(queue, BUFFER_NUM, tileLength * sizeof(T));
        if constexpr (IS_HALF<T>) pipe.InitBuffer(wide, tileLength * sizeof(float));
    }

    __aicore__ inline void CopyIn(uint32_t at, uint32_t count) { CopyIn(Window{at, 1, count, count}); }
    __aicore__ inline void CopyIn(const Window& window) { ::CopyIn(queue, gm, window); }

    // The tile is the caller's, to read or overwrite, until Free.
    __aicore__ inline LocalTensor<Wide<T>> Take(uint32_t count) {
        tile = queue.DeQue<T>();
        if constexpr (IS_HALF<T>) {
            Cast(wide.Get<float>(), tile, RoundMode::CAST_NONE, count);
            return wide.Get<float>();
        } else {
            return tile;
        }
    }

    __aicore__ inline void Free() { queue.FreeTensor(tile); }

private:
    GlobalTensor<T> gm;
    InQueue queue;
    TBuf<TPosition::VECCALC> wide;
    LocalTensor<T> tile;
};

template <typename T>
class Output {
public:
    __aicore__ inline void Init(TPipe& pipe, GM_ADDR address, uint32_t tileLength) {
        gm.SetGlobalBuffer((__gm__ T*)address);
        pipe.InitBuffer(queue, BUFFER_NUM, tileLength * sizeof(T));
        if constexpr (IS_HALF<T>) pipe.InitBuffer(wide, tileLength * sizeof(float));
    }

    __aicore__ inline LocalTensor<Wide<T>> Alloc() {
        tile = queue.AllocTensor<T>();
        if constexpr (IS_HALF<T>) {
            return wide.Get<float>();
        } else {
            return tile;
        }
    }

    // This is the only place where a result is rounded to half.
    __aicore__ inline void Give(uint32_t count) {
        if constexpr (IS_HALF<T>) Cast(tile, wide.Get<float>(), RoundMode::CAST_RINT, count);
        queue.EnQue(tile);
    }

    __aicore__ inline void CopyOut(uint32_t at, uint32_t count) { CopyOut(Window{at, 1, count, count}); }
    __aicore__ inline void CopyOut(const Window& window) { ::CopyOut(gm, queue, window); }

private:
    GlobalTensor<T> gm;
    OutQueue queue;
    TBuf<TPosition::VECCALC> wide;
    LocalTensor<T> tile;
};

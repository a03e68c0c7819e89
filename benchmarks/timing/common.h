// What the kernels of data/published_timings.json share. Each is ours, written from its rows' description.
#pragma once
#include "kernel_operator.h"
using namespace AscendC;

template <typename T = half>
__aicore__ inline GlobalTensor<T> At(GM_ADDR base, uint64_t offset = 0) {
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer((__gm__ T*)base + offset);
    return tensor;
}

__aicore__ inline uint32_t Least(uint32_t a, uint32_t b) { return a < b ? a : b; }

// Flags that start set, and are cleared at the end.
template <HardEvent Event>
struct Tokens {
    __aicore__ Tokens(uint32_t count) : count(count) {
        for (uint32_t id = 0; id < count; ++id) SetFlag<Event>(id);
    }
    __aicore__ ~Tokens() {
        for (uint32_t id = 0; id < count; ++id) WaitFlag<Event>(id);
    }
    uint32_t count;
};

template <HardEvent Event>
__aicore__ inline void Pass(uint32_t id) {
    SetFlag<Event>(id);
    WaitFlag<Event>(id);
}

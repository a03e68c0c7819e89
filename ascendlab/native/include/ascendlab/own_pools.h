// A kernel's own kind of TBufPool, which places each buffer itself.
#pragma once

#include "ascendlab/queues.h"

#define EXTERN_IMPL_BUFPOOL(Name, position, mostBuffers)                                   \
public:                                                                                    \
    static constexpr ::AscendC::TPosition poolPos = position;                              \
    static constexpr int bufIDSize = mostBuffers;                                          \
    __aicore__ inline void Init() { ascendlabPool_ = {}, ascendlabBuffers_ = 0; }          \
    __aicore__ inline void Reset(ASCENDLAB_SITE) {                                         \
        ::ascendlab::reset_pool({"Reset", site}, poolPos, ascendlabPool_);                 \
        ascendlabBuffers_ = 0;                                                             \
    }                                                                                      \
    __aicore__ inline ::AscendC::TBufHandle GetBufHandle(uint8_t) { return {}; }           \
    __aicore__ inline void SetCurAddr(uint32_t address) { ascendlabPool_.next = address; } \
    __aicore__ inline uint32_t GetCurAddr() { return ascendlabPool_.next; }                \
    __aicore__ inline void SetCurBufSize(uint8_t buffers) { ascendlabBuffers_ = buffers; } \
    __aicore__ inline uint8_t GetCurBufSize() { return ascendlabBuffers_; }                \
    ::ascendlab::Pool ascendlabPool_;                                                      \
                                                                                           \
private:                                                                                   \
    uint8_t ascendlabBuffers_ = 0

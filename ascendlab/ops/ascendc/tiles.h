// What the model kernels share: their tiling, and the two ends of every pipeline.
#pragma once

#include "kernel_operator.h"

using namespace AscendC;

constexpr int32_t BUFFER_NUM = 2;  // One tile is copied while the other is computed.
constexpr uint32_t BLOCK_BYTES = 32;

using InQueue = TQue<TPosition::VECIN, 1>;
using OutQueue = TQue<TPosition::VECOUT, 1>;

// A flat tensor, shared among cores and then cut into tiles. All three count elements.
struct VectorTiling {
    uint32_t length;
    uint32_t coreLength;  // The last core may get fewer.
    uint32_t tileLength;  // A core's last tile may be shorter.
};

__aicore__ inline uint32_t Smaller(uint32_t a, uint32_t b) { return a < b ? a : b; }
__aicore__ inline uint32_t Pieces(uint32_t length, uint32_t piece) { return (length + piece - 1) / piece; }

// The elements [begin, end) that this core owns.
struct Share {
    __aicore__ inline Share(uint32_t length, uint32_t coreLength)
        : begin(GetBlockIdx() * coreLength), end(Smaller(begin + coreLength, length)) {}
    uint32_t begin, end;
};

// DataCopyPad moves any number of elements; DataCopy would drop what does not fill 32 bytes.
template <typename T>
__aicore__ inline void CopyIn(InQueue& queue, const GlobalTensor<T>& from, uint32_t count) {
    LocalTensor<T> tile = queue.AllocTensor<T>();
    DataCopyExtParams burst{1, static_cast<uint32_t>(count * sizeof(T)), 0, 0, 0};
    DataCopyPad(tile, from, burst, DataCopyPadExtParams<T>{false, 0, 0, 0});
    queue.EnQue(tile);
}

template <typename T>
__aicore__ inline void CopyOut(const GlobalTensor<T>& to, OutQueue& queue, uint32_t count) {
    LocalTensor<T> tile = queue.DeQue<T>();
    DataCopyExtParams burst{1, static_cast<uint32_t>(count * sizeof(T)), 0, 0, 0};
    DataCopyPad(to, tile, burst);
    queue.FreeTensor(tile);
}

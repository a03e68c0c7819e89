// What the example kernels share: their tilings, and the two ends of every pipeline.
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

// A row-major matrix, cut into rectangles.
struct MatrixTiling {
    uint32_t rows, columns;
    uint32_t tileRows, tileColumns;
};

__aicore__ inline uint32_t Smaller(uint32_t a, uint32_t b) { return a < b ? a : b; }
__aicore__ inline uint32_t Pieces(uint32_t length, uint32_t piece) { return (length + piece - 1) / piece; }

// The elements [begin, end) that this core owns.
struct Share {
    __aicore__ inline Share(uint32_t length, uint32_t coreLength)
        : begin(GetBlockIdx() * coreLength), end(Smaller(begin + coreLength, length)) {}
    uint32_t begin, end;
};

// A rectangle in global memory: its first element, its size, and the length of the rows that it is cut from.
struct Window {
    uint32_t at, rows, columns, rowLength;
};

// The rectangle whose first element is [row, column], cut short at the matrix's edges.
__aicore__ inline Window WindowAt(const MatrixTiling& t, uint32_t row, uint32_t column) {
    return {row * t.columns + column, Smaller(t.tileRows, t.rows - row),
            Smaller(t.tileColumns, t.columns - column), t.columns};
}

// In UB each row of a rectangle starts on a 32-byte block, so rows lie this many elements apart.
template <typename T>
__aicore__ inline uint32_t Pitch(uint32_t columns) {
    constexpr uint32_t PER_BLOCK = BLOCK_BYTES / sizeof(T);
    return Pieces(columns, PER_BLOCK) * PER_BLOCK;
}

// DataCopyPad moves any number of bytes; DataCopy would drop what does not fill a block.
template <typename T, typename Queue>
__aicore__ inline void CopyIn(Queue& queue, const GlobalTensor<T>& from, const Window& window) {
    const uint32_t bytes = window.columns * sizeof(T), gap = (window.rowLength - window.columns) * sizeof(T);
    LocalTensor<T> tile = queue.template AllocTensor<T>();
    DataCopyExtParams bursts{static_cast<uint16_t>(window.rows), bytes, gap, 0, 0};
    DataCopyPad(tile, from[window.at], bursts, DataCopyPadExtParams<T>{false, 0, 0, 0});
    queue.EnQue(tile);
}

template <typename T, typename Queue>
__aicore__ inline void CopyOut(const GlobalTensor<T>& to, Queue& queue, const Window& window) {
    const uint32_t bytes = window.columns * sizeof(T), gap = (window.rowLength - window.columns) * sizeof(T);
    LocalTensor<T> tile = queue.template DeQue<T>();
    DataCopyExtParams bursts{static_cast<uint16_t>(window.rows), bytes, 0, gap, 0};
    DataCopyPad(to[window.at], tile, bursts);
    queue.FreeTensor(tile);
}

// A tile of a flat tensor is a rectangle of one row.
template <typename T>
__aicore__ inline void CopyIn(InQueue& queue, const GlobalTensor<T>& from, uint32_t count) {
    CopyIn(queue, from, Window{0, 1, count, count});
}

template <typename T>
__aicore__ inline void CopyOut(const GlobalTensor<T>& to, OutQueue& queue, uint32_t count) {
    CopyOut(to, queue, Window{0, 1, count, count});
}

// The tiling that SoftMax takes. Here it is only carried: the emulator works from the shape.
#pragma once

#include <stdint.h>

#define ASCENDLAB_SOFTMAX_FIELDS(X)                                                                       \
    X(srcM)                                                                                               \
    X(srcK)                                                                                               \
    X(srcSize) X(outMaxM) X(outMaxK) X(outMaxSize) X(splitM) X(splitK) X(splitSize) X(reduceM) X(reduceK) \
        X(reduceSize) X(rangeM) X(tailM) X(tailSplitSize) X(tailReduceSize)
#define ASCENDLAB_SOFTMAX_FIELD(name) uint32_t name = 0;

namespace AscendC::tiling {
struct SoftMaxTiling {
    ASCENDLAB_SOFTMAX_FIELDS(ASCENDLAB_SOFTMAX_FIELD)
};
struct LogSoftMaxTiling {
    ASCENDLAB_SOFTMAX_FIELDS(ASCENDLAB_SOFTMAX_FIELD)
};
}  // namespace AscendC::tiling

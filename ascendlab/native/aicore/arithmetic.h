// The arithmetic of the elementwise instructions, on contiguous runs of lanes.
#pragma once

#include "ascendlab/elementwise.h"

namespace ascendlab {

// `second` is null when the Op takes `scalar` instead, or has one source. `dst` may be either source.
void compute(Op, DType dst_type, DType source_type, uint8_t* dst, const uint8_t* first, const uint8_t* second,
             uint64_t scalar, size_t count);

// Unlike std::max and std::min these pass a NaN on, as the device does.
template <typename T>
T larger(T a, T b) {
    return a > b || a != a ? a : b;
}
template <typename T>
T smaller(T a, T b) {
    return a < b || a != a ? a : b;
}

}  // namespace ascendlab

// The `mask` argument of the calls that the vendor declares with an array that is not const.
#pragma once

#include "ascendlab/lanes.h"

namespace ascendlab {

struct MutableMask : Mask {
    template <typename T, IfNumber<T> = 0>
    MutableMask(T lanes) : Mask(lanes) {}
    MutableMask(uint64_t* bits) : Mask(bits) {}
};

}  // namespace ascendlab

// Converts runs of lanes between element types, in each of Cast's round modes.
#pragma once

#include "ascendlab/elementwise.h"

namespace ascendlab {

// An integer result saturates unless it `wraps`, and NaN gives 0. Values are multiplied by `scale` before
// they are rounded.
void convert(AscendC::RoundMode, DType to_type, DType from_type, uint8_t* to, const uint8_t* from,
             size_t count, float scale = 1, bool wraps = false);

// What saturation does to 16-bit floats: infinities become the largest finite values, and NaN becomes 0.
void saturate(DType, uint8_t* values, size_t count);

}  // namespace ascendlab

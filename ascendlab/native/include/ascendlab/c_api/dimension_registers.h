// What the C API sets before a copy of several dimensions.
#pragma once

#include <stdint.h>

namespace ascendlab::c_api {

// In elements, with the innermost dimension first.
struct DimensionRegisters {
    uint64_t src_strides[5] = {}, dst_strides[5] = {};
    uint64_t pad_counts = 0;  // A byte for the left and a byte for the right of each dimension but the first.
    uint64_t pad_value = 0;
};

}  // namespace ascendlab::c_api

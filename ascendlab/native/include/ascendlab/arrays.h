// Variables in a core's own memories, such as `__ubuf__ float tile[256];`.
//
// The rewrite makes each a reference, which one of these classes binds. `memory` is a `Hardware`, and `key`
// tells the declaration from others.
#pragma once

#include <stdint.h>

#include "ascendlab/numbers.h"
#include "ascendlab/site.h"

namespace ascendlab {

// The first thing that a kernel does. Its arrays lie at the start of a memory, and all else comes after.
void reserve_for_arrays(int memory, uint64_t bytes);

void* place_array(const Call&, int memory, int key, uint64_t bytes, uint32_t alignment, DType);
// What the launch asked for in `<<<>>>`.
void* dynamic_array(const Call&, DType);

struct StaticArray {
    template <typename T>
    operator T&() const {
        return *static_cast<T*>(
            place_array(call, memory, key, sizeof(T), alignment, dtype_of<std::remove_all_extents_t<T>>()));
    }
    Call call;
    int memory, key;
    uint32_t alignment;
};

struct DynamicArray {
    template <typename T>
    operator T&() const {
        return *static_cast<T*>(dynamic_array(call, dtype_of<std::remove_all_extents_t<T>>()));
    }
    Call call;
};

}  // namespace ascendlab

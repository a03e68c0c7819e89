// Tensors from pointers, for calls that take `__ubuf__ T*` and its like.
#pragma once

#include "ascendlab/tensors.h"

namespace ascendlab {

// From the pointer to the end of the array or tensor that it was taken from. A small number that was cast
// to a pointer is an address in `memory`.
Local local_from(const Call&, AscendC::Hardware memory, uint64_t pointer, DType);

template <typename T>
Global global_from(__gm__ T* pointer) {
    const auto address = (uint8_t*)(uint64_t)pointer;
    return {address, address, 0, 0, dtype_of<T>()};
}

}  // namespace ascendlab

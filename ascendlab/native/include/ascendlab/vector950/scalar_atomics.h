// The scalar unit's atomic operations on global memory. Each returns the value that was there before.
#pragma once

#include "ascendlab/opcodes.h"
#include "ascendlab/pointers.h"

namespace ascendlab {

// Only AtomicCas uses `expected`.
uint64_t update_atomically(const Call&, Op, const Global& word, uint64_t value, uint64_t expected);

template <typename T>
T atomic_update(const Call& call, Op op, __gm__ T* address, T value, T expected = {}) {
    const uint64_t bits =
        update_atomically(call, op, global_from(address), bits_of(value), bits_of(expected));
    T before;
    __builtin_memcpy(static_cast<void*>(&before), &bits, sizeof before);
    return before;
}

}  // namespace ascendlab

#define ASCENDLAB_SCALAR_ATOMIC(Name)                                                           \
    template <typename T>                                                                       \
    T Name(__gm__ T* address, T value, ASCENDLAB_SITE) {                                        \
        return ascendlab::atomic_update<T>({#Name, site}, ascendlab::Op::Name, address, value); \
    }

namespace AscendC {

ASCENDLAB_SCALAR_ATOMIC(AtomicAdd)
ASCENDLAB_SCALAR_ATOMIC(AtomicMax)
ASCENDLAB_SCALAR_ATOMIC(AtomicMin)
ASCENDLAB_SCALAR_ATOMIC(AtomicExch)

template <typename T>
T AtomicCas(__gm__ T* address, T value1, T value2, ASCENDLAB_SITE) {
    return ascendlab::atomic_update<T>({"AtomicCas", site}, ascendlab::Op::AtomicCas, address, value2,
                                       value1);
}

}  // namespace AscendC

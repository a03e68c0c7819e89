// What threads do together: barriers, fences, and the calls of a warp.
#pragma once

#include "ascendlab/prelude.h"
#include "ascendlab/simt/library.h"

namespace ascendlab::simt {

template <typename T>
T from_bits(uint64_t bits) {
    static_assert(sizeof(T) <= sizeof bits && !std::is_pointer_v<T>,
                  "threads exchange numbers of up to 64 bits; cast a pointer to uint64_t");
    alignas(T) char bytes[sizeof(T)];
    __builtin_memcpy(bytes, &bits, sizeof bytes);
    return *reinterpret_cast<T*>(bytes);
}

}  // namespace ascendlab::simt

// The calls have two sets of names: the C API's, and those of `AscendC::Simt`.
#define ASCENDLAB_SHUFFLE(Name, Kind, Type, lane)                                                  \
    template <typename T>                                                                          \
    __simt_callee__ T Name(T var, Type lane, int32_t width = warpSize, ASCENDLAB_SITE) {           \
        return ascendlab::simt::from_bits<T>(ascendlab::simt::shuffle(                             \
            {#Name, site}, ascendlab::simt::Shuffle::Kind, ascendlab::bits_of(var), lane, width)); \
    }

#define ASCENDLAB_WARP_REDUCE(Name, Kind)                                                           \
    template <typename T>                                                                           \
    __simt_callee__ auto Name(T val, ASCENDLAB_SITE) {                                              \
        using Value = std::conditional_t<std::is_integral_v<T> && sizeof(T) < 4, int32_t, T>;       \
        return ascendlab::simt::from_bits<Value>(                                                   \
            ascendlab::simt::reduce({#Name, site}, ascendlab::simt::Update::Kind,                   \
                                    ascendlab::dtype_of<Value>(), ascendlab::bits_of(Value(val)))); \
    }

#define ASCENDLAB_VOTES(All, Any, Ballot, Active)                               \
    __simt_callee__ inline int32_t All(int32_t predicate, ASCENDLAB_SITE) {     \
        return ascendlab::simt::ballot({#All, site}, predicate == 0) == 0;      \
    }                                                                           \
    __simt_callee__ inline int32_t Any(int32_t predicate, ASCENDLAB_SITE) {     \
        return ascendlab::simt::ballot({#Any, site}, predicate != 0) != 0;      \
    }                                                                           \
    __simt_callee__ inline uint32_t Ballot(int32_t predicate, ASCENDLAB_SITE) { \
        return ascendlab::simt::ballot({#Ballot, site}, predicate != 0);        \
    }                                                                           \
    __simt_callee__ inline uint32_t Active(ASCENDLAB_SITE) {                    \
        return ascendlab::simt::ballot({#Active, site}, true);                  \
    }

ASCENDLAB_VOTES(asc_all, asc_any, asc_ballot, asc_activemask)
ASCENDLAB_SHUFFLE(asc_shfl, Index, int32_t, src_lane)
ASCENDLAB_SHUFFLE(asc_shfl_up, Up, uint32_t, delta)
ASCENDLAB_SHUFFLE(asc_shfl_down, Down, uint32_t, delta)
ASCENDLAB_SHUFFLE(asc_shfl_xor, Xor, int32_t, lane_mask)
ASCENDLAB_WARP_REDUCE(asc_reduce_add, Add)
ASCENDLAB_WARP_REDUCE(asc_reduce_max, Max)
ASCENDLAB_WARP_REDUCE(asc_reduce_min, Min)

__simt_callee__ inline void asc_syncthreads(ASCENDLAB_SITE) {
    ascendlab::simt::barrier({"asc_syncthreads", site});
}
__simt_callee__ inline void asc_threadfence(ASCENDLAB_SITE) {
    ascendlab::simt::fence({"asc_threadfence", site}, true);
}
__simt_callee__ inline void asc_threadfence_block(ASCENDLAB_SITE) {
    ascendlab::simt::fence({"asc_threadfence_block", site}, false);
}

__simt_callee__ inline int32_t laneid() { return ascendlab::simt::thread_rank() % warpSize; }
__simt_callee__ inline int32_t lanemask_eq() { return 1U << laneid(); }
__simt_callee__ inline int32_t lanemask_lt() { return (1U << laneid()) - 1; }
__simt_callee__ inline int32_t lanemask_le() { return lanemask_lt() | lanemask_eq(); }
__simt_callee__ inline int32_t lanemask_gt() { return ~lanemask_le(); }
__simt_callee__ inline int32_t lanemask_ge() { return ~lanemask_lt(); }

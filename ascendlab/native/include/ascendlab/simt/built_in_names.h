// The compiler's own names for the calls of threads. The vendor's manual leaves them out, but its headers use
// them.
#pragma once

#include "ascendlab/simt/memory.h"

ASCENDLAB_ATOMIC(atomicAdd, Add)
ASCENDLAB_ATOMIC(atomicSub, Sub)
ASCENDLAB_ATOMIC(atomicMax, Max)
ASCENDLAB_ATOMIC(atomicMin, Min)
ASCENDLAB_ATOMIC(atomicAnd, And)
ASCENDLAB_ATOMIC(atomicOr, Or)
ASCENDLAB_ATOMIC(atomicXOr, Xor)
ASCENDLAB_ATOMIC(atomicInc, Inc)
ASCENDLAB_ATOMIC(atomicDec, Dec)
ASCENDLAB_ATOMIC(atomicExch, Exch)
ASCENDLAB_COMPARE_AND_SWAP(atomicCAS)

ASCENDLAB_VOTES(__all, __any, __ballot, __activemask)
ASCENDLAB_SHUFFLE(__shfl, Index, int32_t, src_lane)
ASCENDLAB_SHUFFLE(__shfl_up, Up, uint32_t, delta)
ASCENDLAB_SHUFFLE(__shfl_down, Down, uint32_t, delta)
ASCENDLAB_SHUFFLE(__shfl_xor, Xor, int32_t, lane_mask)
ASCENDLAB_WARP_REDUCE(__reduce_add, Add)
ASCENDLAB_WARP_REDUCE(__reduce_max, Max)
ASCENDLAB_WARP_REDUCE(__reduce_min, Min)

__simt_callee__ inline void __sync_workitems(ASCENDLAB_SITE) { asc_syncthreads(site); }
__simt_callee__ inline void __threadfence(ASCENDLAB_SITE) { asc_threadfence(site); }
__simt_callee__ inline void __threadfence_block(ASCENDLAB_SITE) { asc_threadfence_block(site); }
__simt_callee__ inline void __syncthreads(ASCENDLAB_SITE) {
    ascendlab::simt::barrier({"__syncthreads", site});
}
__simt_callee__ inline void __builtin_cce_dcci(const void*, uint64_t, uint64_t, ASCENDLAB_SITE) {
    ascendlab::simt::refresh({"__builtin_cce_dcci", site});
}

// The names that `AscendC::Simt` has for the calls of threads.
#pragma once

#include "ascendlab/cores.h"
#include "ascendlab/debug.h"
#include "ascendlab/simt/built_in_names.h"
#include "ascendlab/simt/functions.h"
#include "ascendlab/simt/memory.h"

namespace AscendC::Simt {

using Dim3 = dim3;

template <auto Function, typename... Args>
decltype(void(Function)) VF_CALL(Dim3 threads, Args&&... args) {
    asc_vf_call<Function>(threads, args...);
}

__simt_callee__ inline int32_t GetWarpSize() { return warpSize; }
template <int32_t dim = 0>
__simt_callee__ uint32_t GetThreadNum() {
    static_assert(dim >= 0 && dim < 3, "a block has the dimensions 0, 1 and 2");
    return dim == 0 ? blockDim.x : dim == 1 ? blockDim.y : blockDim.z;
}
template <int32_t dim = 0>
__simt_callee__ uint32_t GetThreadIdx() {
    static_assert(dim >= 0 && dim < 3, "a block has the dimensions 0, 1 and 2");
    return dim == 0 ? threadIdx.x : dim == 1 ? threadIdx.y : threadIdx.z;
}
__simt_callee__ inline uint32_t GetBlockIdx() { return blockIdx.x; }
__simt_callee__ inline uint32_t GetBlockNum() { return gridDim.x; }

__simt_callee__ inline void ThreadBarrier(ASCENDLAB_SITE) {
    ascendlab::simt::barrier({"ThreadBarrier", site});
}
__simt_callee__ inline void ThreadFence(ASCENDLAB_SITE) {
    ascendlab::simt::fence({"ThreadFence", site}, true);
}

ASCENDLAB_VOTES(WarpAllSync, WarpAnySync, WarpBallotSync, WarpActiveMask)
ASCENDLAB_SHUFFLE(WarpShflSync, Index, int32_t, src_lane)
ASCENDLAB_SHUFFLE(WarpShflUpSync, Up, uint32_t, delta)
ASCENDLAB_SHUFFLE(WarpShflDownSync, Down, uint32_t, delta)
ASCENDLAB_SHUFFLE(WarpShflXorSync, Xor, int32_t, lane_mask)
ASCENDLAB_WARP_REDUCE(WarpReduceAddSync, Add)
ASCENDLAB_WARP_REDUCE(WarpReduceMaxSync, Max)
ASCENDLAB_WARP_REDUCE(WarpReduceMinSync, Min)

ASCENDLAB_ATOMIC(AtomicAdd, Add)
ASCENDLAB_ATOMIC(AtomicSub, Sub)
ASCENDLAB_ATOMIC(AtomicMax, Max)
ASCENDLAB_ATOMIC(AtomicMin, Min)
ASCENDLAB_ATOMIC(AtomicAnd, And)
ASCENDLAB_ATOMIC(AtomicOr, Or)
ASCENDLAB_ATOMIC(AtomicXor, Xor)
ASCENDLAB_ATOMIC(AtomicInc, Inc)
ASCENDLAB_ATOMIC(AtomicDec, Dec)
ASCENDLAB_ATOMIC(AtomicExch, Exch)
ASCENDLAB_COMPARE_AND_SWAP(AtomicCas)

using ::printf;
using AscendC::PRINTF;

}  // namespace AscendC::Simt

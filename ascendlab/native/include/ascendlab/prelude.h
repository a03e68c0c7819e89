// What the vendor's compiler knows without any #include. Every compile of learner code starts with it.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include <cstddef>
#include <cstdint>

#include "ascendlab/ai_cpu_launch.h"
#include "ascendlab/arrays.h"
#include "ascendlab/entry.h"
#include "ascendlab/launch.h"
#include "ascendlab/numbers.h"

// These are for a build without the front end, which otherwise gives the keywords their meaning.
#ifndef __gm__
#ifndef __global__
#define __global__
#endif
#define __aicore__
#define __aicpu__
#define __host__
#define __vector__
#define __cube__
#define __mix__(...)
#define __BLOCK_LOCAL__
#define __kfc_workspace__
#define __schedmode__(mode)
#define __gm__
#define __ubuf__
#define __cbuf__
#define __ca__
#define __cb__
#define __cc__
#define __biasbuf__
#define __fbuf__
#define __ssbuf__
#define __simd_vf__
#define __simd_callee__
#define __simt_vf__
#define __simt_callee__
#define __callee__
#define __launch_bounds__(...)
#define __maxnreg__(count)
#endif
#define __local_mem__ __ubuf__
#define __host_aicore__ __host__ __aicore__
#define __in_pipe__(...)
#define __out_pipe__(...)
#define __inout_pipe__(...)
#define __forceinline__ inline
#define __align__(bytes) __attribute__((aligned(bytes)))
#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#define GM_ADDR __gm__ uint8_t*

#define __NPU_ARCH__ ASCENDLAB_ARCH
#define __CCE_AICORE__ ASCENDLAB_CORE_VERSION
// Where cube and vector cores are apart, ascendlab/compiler/core_variants.py gives each its macros.
#if __CCE_AICORE__ == 200
#define __DAV_M200__ 1
#elif __CCE_AICORE__ == 300
#define __DAV_M300__ 1
#elif __CCE_AICORE__ == 310
#define __DAV_C310__ 1
#endif

// Nothing here may open the namespace AscendC, whose absence shows that an #include is missing.
namespace ascendlab {

constexpr int32_t kCubeCore = 1;  // As `g_coreType`.

GM_ADDR take_system_workspace(GM_ADDR workspace);
void set_batch_mode();

template <typename Pointer>
void enter_workspace(Pointer& workspace) {
    workspace = (Pointer)take_system_workspace((GM_ADDR)workspace);
}

// The front end passes a launch's arguments through these: the host's pointers are to global memory.
template <typename T>
__gm__ T* as_global(T* pointer);
template <typename T>
T as_global(T value);

}  // namespace ascendlab

enum pipe_t { PIPE_S, PIPE_V, PIPE_M, PIPE_MTE1, PIPE_MTE2, PIPE_MTE3, PIPE_FIX, PIPE_ALL };
enum event_t { EVENT_ID0, EVENT_ID1, EVENT_ID2, EVENT_ID3, EVENT_ID4, EVENT_ID5, EVENT_ID6, EVENT_ID7 };

// Variables rather than macros, so that a learner's own `block_idx` hides them as it does on a device.
extern int64_t block_idx;
extern int64_t block_num;
extern int32_t g_coreType;

#ifdef ASCENDLAB_ARCH
constexpr uint64_t ASC_UB_SIZE = ASCENDLAB_UB_BYTES, ASC_L1_SIZE = ASCENDLAB_L1_BYTES;
constexpr uint64_t ASC_L0A_SIZE = ASCENDLAB_L0A_BYTES, ASC_L0B_SIZE = ASCENDLAB_L0B_BYTES;
constexpr uint64_t ASC_L0C_SIZE = ASCENDLAB_L0C_BYTES, ASC_BT_SIZE = ASCENDLAB_BIAS_TABLE_BYTES;
#endif

#if ASCENDLAB_RUNS_VECTOR_FUNCTIONS
#include "ascendlab/registers/vector_function.h"
#include "ascendlab/simt/short_vectors.h"
#include "ascendlab/simt/threads.h"
// Each thread calls its function afresh, so to a compiler these are constants.
__simt_callee__ extern const dim3 threadIdx, blockIdx, blockDim, gridDim;
#endif

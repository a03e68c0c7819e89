// The vendor's CPU debug mode: a launch with no stream, which is over when the call returns.
#pragma once

#include "ascendlab/cpu_debug_library.h"
#include "kernel_operator.h"
#include "securec.h"

extern "C" void* ascendlabGmAlloc(size_t size);
extern "C" int ascendlabGmFree(void* memory);

enum class KernelMode { MIX_MODE, AIC_MODE, AIV_MODE, MIX_AIC_1_1 };

namespace ascendlab {
void set_debug_launch_cores(int cubes_per_block, int vectors_per_block);
void set_debug_launch_key(uint64_t key);
}  // namespace ascendlab

namespace AscendC {

using ::KernelMode;

// Inlined, so that the runtime sees the learner's line as its caller.
ASCENDLAB_INLINE void* GmAlloc(size_t size) { return ascendlabGmAlloc(size); }
ASCENDLAB_INLINE void GmFree(void* memory) { ascendlabGmFree(memory); }

inline void SetKernelMode(KernelMode mode) {
    const int vectors = mode == KernelMode::MIX_MODE ? 2 : mode == KernelMode::AIC_MODE ? 0 : 1;
    ascendlab::set_debug_launch_cores(mode != KernelMode::AIV_MODE, vectors);
}

}  // namespace AscendC

#define ICPU_SET_TILING_KEY(key) ::ascendlab::set_debug_launch_key(key)
#define ICPU_RUN_KF(kernel, blocks, ...)      \
    (kernel(__VA_ARGS__),                     \
     static_cast<void>(ascendlabLaunchKernel( \
         ::ascendlab::describe_recorded(blocks, ::ascendlab::Site::here(), true), nullptr)))

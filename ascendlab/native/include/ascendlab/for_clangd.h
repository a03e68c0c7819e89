// What clangd reads before a kernel's source. No compiler does.
#pragma once
#pragma clang system_header

#ifdef __CUDA__
#include <new>  // First, because clang has already declared `operator new` for the host alone.

// Only CUDA mode parses `<<<>>>`. This makes every function callable from everywhere, as in plain C++.
#pragma clang force_cuda_host_device begin
#define __global__ __attribute__((global))
// Which of these a launch calls depends on clang's version.
#define ASCENDLAB_CONFIGURE(name)                                                               \
    extern "C" int name(const ::ascendlab::Anything& blocks, const ::ascendlab::Anything& = {}, \
                        const ::ascendlab::Anything& = {}, void* stream = nullptr)
namespace ascendlab {
struct Anything {
    template <typename... T>
    Anything(T...);
};
}  // namespace ascendlab
ASCENDLAB_CONFIGURE(cudaConfigureCall);
ASCENDLAB_CONFIGURE(__cudaPushCallConfiguration);
#endif

#include "ascendlab/prelude.h"

// How a kernel reads the tiling data and the tiling key that its host function chose.
#pragma once

#include "ascendlab/prelude.h"

namespace ascendlab {

uint64_t tiling_key();
constexpr void task_type_of_key(uint64_t, int) {}
void read_tiling(const Call&, void* destination, const void* source, size_t size);

template <typename T, typename Pointer>
T tiling_data(Pointer source, ASCENDLAB_SITE) {
    T data;
    read_tiling({"GET_TILING_DATA", site}, &data, source, sizeof data);
    return data;
}

}  // namespace ascendlab

#define TILING_KEY_IS(key) (::ascendlab::tiling_key() == static_cast<uint64_t>(key))
#define TILING_KEY_VAR (::ascendlab::tiling_key())
// The front end finds these calls in the kernel.
#define KERNEL_TASK_TYPE(key, type) ::ascendlab::task_type_of_key(key, type)
#define GET_TILING_DATA_WITH_STRUCT(Struct, name, tiling) \
    Struct name = ::ascendlab::tiling_data<Struct>(tiling)
#define GET_TILING_DATA_MEMBER(Struct, member, name, tiling) \
    auto name = ::ascendlab::tiling_data<Struct>(tiling).member
// Nothing is copied, so threads can use it too.
#define __tiling_data_ptr__ __gm__ const
#define GET_TILING_DATA_PTR_WITH_STRUCT(Struct, name, tiling) \
    __tiling_data_ptr__ Struct* name = (__tiling_data_ptr__ Struct*)(tiling)
#define REGISTER_TILING_DEFAULT(Struct) using AscendLabTilingData [[maybe_unused]] = Struct

// An operator project's build names the struct at file scope; REGISTER_TILING_DEFAULT hides that name.
#ifndef GET_TILING_DATA
#define GET_TILING_DATA(name, tiling) GET_TILING_DATA_WITH_STRUCT(AscendLabTilingData, name, tiling)
#endif

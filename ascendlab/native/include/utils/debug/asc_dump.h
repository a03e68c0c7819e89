// DumpTensor for bare addresses.
#pragma once

#include "kernel_operator.h"

template <typename T>
void asc_dump_gm(__gm__ T* address, uint32_t label, uint32_t count, ASCENDLAB_SITE) {
    ascendlab::dump({"asc_dump_gm", site}, ascendlab::global_at(address), label, count, {});
}
template <typename T>
void asc_dump_ubuf(__ubuf__ T* address, uint32_t label, uint32_t count, ASCENDLAB_SITE) {
    const ascendlab::Call call{"asc_dump_ubuf", site};
    dump(call, tensor_at(call, reinterpret_cast<uint64_t>(address), ascendlab::dtype_of<T>()), label, count,
         {});
}

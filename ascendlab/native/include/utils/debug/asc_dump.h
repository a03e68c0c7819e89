// DumpTensor for bare addresses.
#pragma once

#include "kernel_operator.h"

namespace ascendlab {

template <typename T>
void dump_at(const Call& call, T* address, uint32_t label, uint32_t count) {
    if (const Optional<Local> local = local_at(call, reinterpret_cast<uint64_t>(address), dtype_of<T>()))
        return dump(call, *local, label, count, {});
    dump(call, Global{(uint8_t*)address, (uint8_t*)address, 0, 0, dtype_of<T>()}, label, count, {});
}

}  // namespace ascendlab

#define ASCENDLAB_DUMP_AT(name, space)                                                  \
    template <typename T>                                                               \
    void name(space T* address, uint32_t label, uint32_t count, ASCENDLAB_SITE) {       \
        if (ASCENDLAB_PRINTS) ascendlab::dump_at({#name, site}, address, label, count); \
    }
ASCENDLAB_DUMP_AT(asc_dump_gm, __gm__)
ASCENDLAB_DUMP_AT(asc_dump_ubuf, __ubuf__)
ASCENDLAB_DUMP_AT(asc_dump_l1buf, __cbuf__)
ASCENDLAB_DUMP_AT(asc_dump_cbuf, __cc__)

// One form serves every address space, since the machine's compiler cannot tell them apart.
template <typename = void, typename T>
void asc_dump(T* address, uint32_t label, uint32_t count, ASCENDLAB_SITE) {
    if (ASCENDLAB_PRINTS) ascendlab::dump_at({"asc_dump", site}, address, label, count);
}

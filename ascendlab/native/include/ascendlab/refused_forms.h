// Forms of familiar calls that are in the vendor's manual, but that the emulator, or its chips, lack.
// They are declared so that they are refused for what they are, and not taken for mistakes of C++.
#pragma once

#include "ascendlab/fractal_loads.h"

#define ASCENDLAB_REFUSED_FORM(code, Name, ...)                     \
    template <typename T, typename U = T>                           \
    void Name(const LocalTensor<T>&, __VA_ARGS__, ASCENDLAB_SITE) { \
        ascendlab::refuse_cube_form({#Name, site}, code, "");       \
    }
#define ASCENDLAB_950_SCALARS(Name)                                                    \
    ASCENDLAB_REFUSED_FORM("ascend950/tensor-for-scalar", Name, const LocalTensor<T>&, \
                           const LocalTensor<T>&, int32_t)                             \
    ASCENDLAB_REFUSED_FORM("ascend950/scalar-first", Name, const T&, const LocalTensor<T>&, int32_t)

namespace AscendC {

#if !ASCENDLAB_RUNS_VECTOR_FUNCTIONS
ASCENDLAB_950_SCALARS(Adds)
ASCENDLAB_950_SCALARS(Muls)
ASCENDLAB_950_SCALARS(Maxs)
ASCENDLAB_950_SCALARS(Mins)
ASCENDLAB_REFUSED_FORM("ascend950/tensor-for-scalar", Duplicate, const LocalTensor<T>&, int32_t)
ASCENDLAB_REFUSED_FORM("ascend950/tensor-for-scalar", ShiftLeft, const LocalTensor<T>&, const LocalTensor<U>&,
                       int32_t)
ASCENDLAB_REFUSED_FORM("ascend950/tensor-for-scalar", ShiftRight, const LocalTensor<T>&,
                       const LocalTensor<U>&, int32_t)
ASCENDLAB_REFUSED_FORM("ascend950/counted-copy", Copy, const LocalTensor<T>&, uint32_t)
ASCENDLAB_REFUSED_FORM("ascend950/counted-sort", Sort, const LocalTensor<T>&, uint32_t)
ASCENDLAB_REFUSED_FORM("ascend950/counted-sort", Sort, const LocalTensor<T>&, const LocalTensor<uint8_t>&,
                       uint32_t)
#endif

template <typename T>
void DataCopyPad(const LocalTensor<T>&, const LocalTensor<T>&, const DataCopyParams&, const Nd2NzParams&,
                 ASCENDLAB_SITE) {
    ascendlab::refuse_cube_form({"DataCopyPad", site}, "not-emulated/form",
                                ascendlab::translatable("`DataCopyPad` from UB to L1"));
}
template <typename T>
void DataCopyPad(const LocalTensor<T>&, const LocalTensor<T>&, const DataCopyExtParams&, const Nd2NzParams&,
                 ASCENDLAB_SITE) {
    DataCopyPad(LocalTensor<T>(), LocalTensor<T>(), DataCopyParams(), Nd2NzParams(), site);
}

}  // namespace AscendC

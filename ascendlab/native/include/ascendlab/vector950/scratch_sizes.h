// For the host: the scratch space of the Ascend 950's own routines. Most work in registers, and want none.
#pragma once

#include "ascendlab/routine_tiling.h"

#define ASCENDLAB_NO_SCRATCH(Name)                                                                     \
    inline void Get##Name##MaxMinTmpSize(const platform_ascendc::PlatformAscendC&, const TensorShape&, \
                                         uint32_t, bool, uint32_t& most, uint32_t& least) {            \
        most = least = 0;                                                                              \
    }                                                                                                  \
    inline void Get##Name##TmpBufferFactorSize(const platform_ascendc::PlatformAscendC&, uint32_t,     \
                                               uint32_t& buffers, uint32_t& extra) {                   \
        buffers = extra = 0;                                                                           \
    }

namespace AscendC {

ASCENDLAB_NO_SCRATCH(Fma)
ASCENDLAB_NO_SCRATCH(Rint)
ASCENDLAB_NO_SCRATCH(Where)
ASCENDLAB_NO_SCRATCH(IsInf)
ASCENDLAB_NO_SCRATCH(IsNan)
ASCENDLAB_NO_SCRATCH(BitwiseAnd)
ASCENDLAB_NO_SCRATCH(BitwiseOr)
ASCENDLAB_NO_SCRATCH(BitwiseXor)
ASCENDLAB_NO_SCRATCH(BitwiseNot)
ASCENDLAB_NO_SCRATCH(LogicalAnd)
ASCENDLAB_NO_SCRATCH(LogicalAnds)
ASCENDLAB_NO_SCRATCH(LogicalOr)
ASCENDLAB_NO_SCRATCH(LogicalOrs)
ASCENDLAB_NO_SCRATCH(LogicalXor)
ASCENDLAB_NO_SCRATCH(LogicalNot)
ASCENDLAB_SCRATCH(Hypot, 2, 2)

inline void GetSinCosMaxMinTmpSize(const platform_ascendc::PlatformAscendC&, const TensorShape& shape,
                                   uint32_t, bool, uint32_t& most, uint32_t& least) {
    ascendlab::scratch_range(shape, sizeof(float), 2, most, least);
    least = most;
}
inline void GetSinCosTmpBufferFactorSize(const platform_ascendc::PlatformAscendC&, uint32_t typeSize,
                                         uint32_t& buffers, uint32_t& extra) {
    buffers = typeSize == 2 ? 4 : 2, extra = 0;
}

inline void GetQuantizeMaxMinTmpSize(const TensorShape& shape, uint32_t, uint32_t& most, uint32_t& least) {
    ascendlab::scratch_range(shape, 1, 2, most, least);
}
inline void GetQuantizeTmpBufferFactorSize(uint32_t& buffers, uint32_t& extra) { buffers = 2, extra = 0; }
inline void GetDequantizeMaxMinTmpSize(const TensorShape& shape, uint32_t typeSize, uint32_t& most,
                                       uint32_t& least) {
    GetAscendDequantMaxMinTmpSize(shape, typeSize, most, least);
}
inline void GetAntiQuantizeMaxMinTmpSize(const TensorShape&, const TensorShape&, bool, TensorDataType,
                                         TensorDataType, uint32_t& most, uint32_t& least) {
    most = least = 0;
}

}  // namespace AscendC

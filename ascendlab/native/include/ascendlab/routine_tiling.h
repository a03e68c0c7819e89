// For the host: how much scratch space the high-level routines want, and their tiling.
//
// The emulator's routines need only the shape, so some tiling fields stay 0. The sizes follow the
// vendor's pattern, a few buffers of one repeat at least and of the whole source at most, but not to the
// byte.
#pragma once

#include <algorithm>

#include "ascendlab/routine_structs.h"
#include "graph/tensor.h"
#include "register/tilingdata_base.h"
#include "securec.h"
#include "tiling/platform/platform_ascendc.h"

#define ASCENDLAB_HOST_FIELD(name) TILING_DATA_FIELD_DEF(uint32_t, name)
#define ASCENDLAB_HOST_STRUCT(Name, FIELDS) \
    BEGIN_TILING_DATA_DEF(Name) FIELDS(ASCENDLAB_HOST_FIELD) END_TILING_DATA_DEF
namespace optiling {
ASCENDLAB_ROUTINE_STRUCTS(ASCENDLAB_HOST_STRUCT)
}

namespace ascendlab {

inline void scratch_range(const ge::Shape& shape, uint32_t element, uint32_t buffers, uint32_t& most,
                          uint32_t& least) {
    least = buffers * 256;
    most = std::max<uint32_t>(least, buffers * shape.GetShapeSize() * element);
}
inline uint32_t last_axis(const ge::Shape& shape) {
    return std::max<int64_t>(1, shape.GetDim(shape.GetDimNum() - 1));
}
inline uint32_t row_count(const ge::Shape& shape) { return shape.GetShapeSize() / last_axis(shape); }
inline uint32_t softmax_row_bytes(const ge::Shape& shape, uint32_t element) {
    return 4 * (32 / element + last_axis(shape) + 64);
}

}  // namespace ascendlab

// The numbers are how many buffers the routine uses for half, and for float.
#define ASCENDLAB_SCRATCH_FACTOR(Name, of_half, of_float)                                               \
    inline void Get##Name##TmpBufferFactorSize(uint32_t typeSize, uint32_t& buffers, uint32_t& extra) { \
        buffers = typeSize == 2 ? of_half : of_float;                                                   \
        extra = 0;                                                                                      \
    }
#define ASCENDLAB_SCRATCH_SIZE(Function, of_half, of_float)                                         \
    inline bool Function(const TensorShape& shape, uint32_t typeSize, bool, uint32_t& most,         \
                         uint32_t& least) {                                                         \
        ascendlab::scratch_range(shape, typeSize, typeSize == 2 ? of_half : of_float, most, least); \
        return true;                                                                                \
    }
#define ASCENDLAB_SCRATCH(Name, of_half, of_float)    \
    ASCENDLAB_SCRATCH_FACTOR(Name, of_half, of_float) \
    ASCENDLAB_SCRATCH_SIZE(Get##Name##MaxMinTmpSize, of_half, of_float)
#define ASCENDLAB_FOLD_SCRATCH(Name)                                                                         \
    inline void GetReduce##Name##MaxMinTmpSize(const TensorShape& shape, TensorDataType type, ReducePattern, \
                                               bool, bool reusesSource, uint32_t& most, uint32_t& least) {   \
        most = least =                                                                                       \
            reusesSource ? 0 : (shape.GetShapeSize() * ge::GetSizeByDataType(type) + 63) / 64 * 32;          \
    }
#define ASCENDLAB_SOFTMAX_SCRATCH(Name)                                                        \
    inline uint32_t Get##Name##MinTmpSize(const TensorShape& shape, uint32_t typeSize, bool) { \
        return ascendlab::softmax_row_bytes(shape, typeSize);                                  \
    }                                                                                          \
    inline uint32_t Get##Name##MaxTmpSize(const TensorShape& shape, uint32_t typeSize, bool) { \
        return ascendlab::row_count(shape) * ascendlab::softmax_row_bytes(shape, typeSize);    \
    }

namespace AscendC {

using TensorShape = ge::Shape;
using TensorDataType = ge::DataType;
enum class ReducePattern : uint32_t { AR, RA };

ASCENDLAB_SCRATCH(Tanh, 4, 1)
ASCENDLAB_SCRATCH(Sinh, 4, 1)
ASCENDLAB_SCRATCH(Cosh, 6, 2)
ASCENDLAB_SCRATCH(Asinh, 3, 3)
ASCENDLAB_SCRATCH(Acosh, 2, 1)
ASCENDLAB_SCRATCH(Atanh, 4, 1)
ASCENDLAB_SCRATCH(Sin, 8, 3)
ASCENDLAB_SCRATCH(Cos, 8, 3)
ASCENDLAB_SCRATCH(Tan, 10, 4)
ASCENDLAB_SCRATCH(Asin, 6, 2)
ASCENDLAB_SCRATCH(Acos, 6, 2)
ASCENDLAB_SCRATCH(Atan, 12, 5)
ASCENDLAB_SCRATCH(Erf, 8, 3)
ASCENDLAB_SCRATCH(Erfc, 16, 7)
ASCENDLAB_SCRATCH(Lgamma, 13, 8)
ASCENDLAB_SCRATCH(Digamma, 16, 7)
ASCENDLAB_SCRATCH(Exp, 8, 3)
ASCENDLAB_SCRATCH(Log, 0, 0)
ASCENDLAB_SCRATCH(Log2, 2, 0)
ASCENDLAB_SCRATCH(Log10, 0, 0)
ASCENDLAB_SCRATCH(Floor, 2, 0)
ASCENDLAB_SCRATCH(Ceil, 2, 0)
ASCENDLAB_SCRATCH(Trunc, 2, 0)
ASCENDLAB_SCRATCH(Frac, 4, 0)
ASCENDLAB_SCRATCH(Sign, 3, 3)
ASCENDLAB_SCRATCH(Sigmoid, 1, 1)
ASCENDLAB_SCRATCH(Clamp, 1, 1)
ASCENDLAB_SCRATCH(Fmod, 6, 0)
ASCENDLAB_SCRATCH(Xor, 1, 1)
ASCENDLAB_SCRATCH(Axpy, 4, 1)
ASCENDLAB_SCRATCH(GeGLU, 4, 0)
ASCENDLAB_SCRATCH(ReGlu, 6, 0)
ASCENDLAB_SCRATCH_FACTOR(SwiGLU, 6, 0)
ASCENDLAB_SCRATCH_SIZE(GetSiluTmpSize, 0, 0)
ASCENDLAB_SCRATCH_SIZE(GetSwishTmpSize, 0, 0)
ASCENDLAB_FOLD_SCRATCH(Sum)
ASCENDLAB_FOLD_SCRATCH(Mean)
ASCENDLAB_FOLD_SCRATCH(Max)
ASCENDLAB_FOLD_SCRATCH(Min)
ASCENDLAB_FOLD_SCRATCH(Prod)
ASCENDLAB_FOLD_SCRATCH(Any)
ASCENDLAB_FOLD_SCRATCH(All)
ASCENDLAB_SOFTMAX_SCRATCH(SoftMax)
ASCENDLAB_SOFTMAX_SCRATCH(LogSoftMax)

inline void GetRoundMaxMinTmpSize(const platform_ascendc::PlatformAscendC&, const TensorShape& shape,
                                  uint32_t typeSize, bool, uint32_t& most, uint32_t& least) {
    GetFloorMaxMinTmpSize(shape, typeSize, false, most, least);
}
inline void GetSwiGLUMaxMinTmpSize(const TensorShape& shape, uint32_t typeSize, uint32_t& most,
                                   uint32_t& least, bool) {
    ascendlab::scratch_range(shape, typeSize, typeSize == 2 ? 6 : 0, most, least);
}
inline void GetGeluMaxMinTmpSize(const TensorShape& shape, uint32_t typeSize, uint32_t& most,
                                 uint32_t& least) {
    ascendlab::scratch_range(shape, 4, typeSize == 2 ? 4 : 3, most, least);
}
inline uint32_t GetGeluMinTmpSize(const TensorShape& shape, uint32_t typeSize) {
    uint32_t most, least;
    GetGeluMaxMinTmpSize(shape, typeSize, most, least);
    return least;
}
inline uint32_t GetGeluMaxTmpSize(const TensorShape& shape, uint32_t typeSize) {
    uint32_t most, least;
    GetGeluMaxMinTmpSize(shape, typeSize, most, least);
    return most;
}
inline void GetPowerTmpBufferFactorSize(bool baseIsTensor, bool exponentIsTensor, bool isInteger,
                                        uint32_t typeSize, uint32_t& buffers, uint32_t& extra) {
    buffers = typeSize == 2 ? 14 : (isInteger ? 6 : 4) + !(baseIsTensor && exponentIsTensor);
    extra = 256;
}
inline void GetPowerMaxMinTmpSize(const TensorShape& base, const TensorShape& exponent, bool isInteger,
                                  uint32_t typeSize, bool, uint32_t& most, uint32_t& least) {
    uint32_t buffers, extra;
    GetPowerTmpBufferFactorSize(base.GetShapeSize() > 1, exponent.GetShapeSize() > 1, isInteger, typeSize,
                                buffers, extra);
    ascendlab::scratch_range(base.GetShapeSize() > 1 ? base : exponent, typeSize, buffers, most, least);
}
inline void GetBroadCastMaxMinTmpSize(const platform_ascendc::PlatformAscendC&, const TensorShape&,
                                      const TensorShape& result, uint32_t typeSize, bool, uint32_t& most,
                                      uint32_t& least) {
    ascendlab::scratch_range(result, typeSize, typeSize == 1 ? 4 : 1, most, least);
}
inline void GetCumSumMaxMinTmpSize(const TensorShape& shape, uint32_t typeSize, bool, bool, uint32_t& most,
                                   uint32_t& least) {
    ascendlab::scratch_range(shape, typeSize, typeSize == 2 ? 4 : 2, most, least);
}
inline void GetSumMaxMinTmpSize(uint32_t n, uint32_t typeSize, bool, uint32_t& most, uint32_t& least) {
    most = least = ((n * typeSize + 255) / 256 * typeSize + 31) / 32 * 32;
}
inline void GetMeanMaxMinTmpSize(uint32_t n, uint32_t typeSize, uint32_t sumSize, bool, uint32_t& most,
                                 uint32_t& least) {
    GetSumMaxMinTmpSize(n, sumSize, false, most, least);
    if (sumSize > typeSize) most = least += (n * sumSize + 31) / 32 * 32;
}
inline void GetArangeMaxMinTmpSize(uint32_t& most, uint32_t& least) { most = least = 0; }
inline void GetArithProgressionMaxMinTmpSize(uint32_t& most, uint32_t& least) { most = least = 0; }
inline uint32_t GetConcatTmpSize(const platform_ascendc::PlatformAscendC&, uint32_t, uint32_t) { return 0; }
inline uint32_t GetSortTmpSize(const platform_ascendc::PlatformAscendC&, uint32_t entries, uint32_t) {
    return 8 * entries;
}
inline void GetPadMaxMinTmpSize(const TensorShape& shape, uint32_t typeSize, uint32_t& most,
                                uint32_t& least) {
    ascendlab::scratch_range(shape, typeSize, 2, most, least);
}
inline void GetUnPadMaxMinTmpSize(const platform_ascendc::PlatformAscendC&, const TensorShape& shape,
                                  uint32_t typeSize, uint32_t& most, uint32_t& least) {
    GetPadMaxMinTmpSize(shape, typeSize, most, least);
}

// Each takes the struct of either namespace: `optiling` or `AscendC::tiling`.
template <typename Tiling>
void SoftMaxTilingFunc(const TensorShape& shape, uint32_t typeSize, uint32_t scratchBytes, Tiling& tiling) {
    const uint32_t rows = ascendlab::row_count(shape), columns = ascendlab::last_axis(shape),
                   block = 32 / typeSize;
    const uint32_t at_once =
        std::max(1U, std::min(rows, scratchBytes / ascendlab::softmax_row_bytes(shape, typeSize)));
    tiling.set_srcM(rows), tiling.set_srcK(columns), tiling.set_srcSize(rows * columns);
    tiling.set_outMaxM(rows), tiling.set_outMaxK(block), tiling.set_outMaxSize(rows * block);
    tiling.set_splitM(at_once), tiling.set_splitK(columns), tiling.set_splitSize(at_once * columns);
    tiling.set_reduceM(at_once), tiling.set_reduceK(block), tiling.set_reduceSize(at_once * block);
    tiling.set_rangeM(rows / at_once), tiling.set_tailM(rows % at_once);
    tiling.set_tailSplitSize(rows % at_once * columns), tiling.set_tailReduceSize(rows % at_once * block);
}
template <typename Tiling>
void LogSoftMaxTilingFunc(const TensorShape& shape, uint32_t typeSize, uint32_t scratchBytes,
                          Tiling& tiling) {
    SoftMaxTilingFunc(shape, typeSize, scratchBytes, tiling);
}
template <typename Tiling>
void UnPadTilingFunc(const TensorShape& shape, uint32_t, uint32_t, Tiling& tiling) {
    tiling.set_srcHeight(ascendlab::row_count(shape));
    tiling.set_srcWidth(ascendlab::last_axis(shape));
}
template <typename Tiling>
void PadTilingFunc(const TensorShape& shape, const TensorShape& original, uint32_t scratchBytes,
                   uint32_t typeSize, Tiling& tiling) {
    UnPadTilingFunc(shape, scratchBytes, typeSize, tiling);
    tiling.set_srcOriWidth(ascendlab::last_axis(original));
}

}  // namespace AscendC

// For the host: how much scratch space the high-level routines want, and their tiling.
//
// The emulator's routines need only the shape, so some tiling fields stay 0. The sizes follow the
// vendor's pattern, a few buffers of one repeat at least and of the whole source at most, but not to the
// byte.
#pragma once

#include <cstdio>

#include "ascendlab/host_structs.h"
#include "ascendlab/sort_config.h"
#include "securec.h"
#include "tiling/platform/platform_ascendc.h"

namespace ascendlab {

inline void scratch_range(const ge::Shape& shape, uint32_t element, uint32_t buffers, uint32_t& most,
                          uint32_t& least) {
    least = buffers * 256;
    most = std::max<uint32_t>(least, buffers * shape.GetShapeSize() * element);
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
// The arguments after the name are the parameters that follow the size of an element.
#define ASCENDLAB_SOFTMAX_SCRATCH(Name, ...)                                                          \
    inline uint32_t Get##Name##MinTmpSize(const TensorShape& shape, uint32_t typeSize, __VA_ARGS__) { \
        return ascendlab::softmax_row_bytes(ascendlab::last_axis(shape), typeSize);                   \
    }                                                                                                 \
    inline uint32_t Get##Name##MaxTmpSize(const TensorShape& shape, uint32_t typeSize, __VA_ARGS__) { \
        return ascendlab::row_count(shape) *                                                          \
               ascendlab::softmax_row_bytes(ascendlab::last_axis(shape), typeSize);                   \
    }
// The two functions that each give one end of what Get...MaxMinTmpSize gives.
#define ASCENDLAB_EITHER_END(Name)                                         \
    template <typename... Arguments>                                       \
    uint32_t Get##Name##MaxTmpSize(const Arguments&... arguments) {        \
        uint32_t most, least;                                              \
        return Get##Name##MaxMinTmpSize(arguments..., most, least), most;  \
    }                                                                      \
    template <typename... Arguments>                                       \
    uint32_t Get##Name##MinTmpSize(const Arguments&... arguments) {        \
        uint32_t most, least;                                              \
        return Get##Name##MaxMinTmpSize(arguments..., most, least), least; \
    }

namespace AscendC {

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
ASCENDLAB_SCRATCH_SIZE(GetDropOutMaxMinTmpSize, 1, 1)
ASCENDLAB_EITHER_END(DropOut)
ASCENDLAB_SOFTMAX_SCRATCH(SoftMax, bool)
ASCENDLAB_SOFTMAX_SCRATCH(LogSoftMax, bool)
ASCENDLAB_SOFTMAX_SCRATCH(SoftMaxGrad, bool, bool)
ASCENDLAB_SOFTMAX_SCRATCH(SoftMaxFlashV2, uint32_t, bool, bool = false, bool = false)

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
ASCENDLAB_EITHER_END(Gelu)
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

inline void GetSelectMaxMinTmpSize(const TensorShape&, const TensorShape&, uint32_t, const TensorShape& mask,
                                   uint32_t, bool, uint32_t& most, uint32_t& least) {
    ascendlab::scratch_range(mask, 2, 2, most, least);
}
static constexpr auto& GetSelectWithBytesMaskMaxMinTmpSize = GetSelectMaxMinTmpSize;
ASCENDLAB_EITHER_END(Select)
ASCENDLAB_EITHER_END(SelectWithBytesMask)

inline void GetAscendQuantTmpBufferFactorSize(uint32_t& buffers, uint32_t& extra) { buffers = 2, extra = 0; }
inline void GetAscendQuantMaxMinTmpSize(const TensorShape& shape, uint32_t, uint32_t& most, uint32_t& least) {
    ascendlab::scratch_range(shape, 1, 2, most, least);
}
inline void GetAscendDequantMaxMinTmpSize(const TensorShape& shape, uint32_t, uint32_t& most,
                                          uint32_t& least) {
    const uint32_t row = 4 * ascendlab::last_axis(shape);
    least = 288 + 2 * row, most = 288 + (1 + ascendlab::row_count(shape)) * row;
}
inline void GetAscendAntiQuantMaxMinTmpSize(const TensorShape& shape, const TensorShape&, bool,
                                            TensorDataType, TensorDataType result, uint32_t& most,
                                            uint32_t& least) {
    ascendlab::scratch_range(shape, 4, result == ge::DT_FLOAT16 ? 0 : 2, most, least);
}
ASCENDLAB_EITHER_END(AscendAntiQuant)

inline bool GetTopKMaxMinTmpSize(const platform_ascendc::PlatformAscendC&, int32_t inner, int32_t outter,
                                 bool, bool isInitIndex, TopKMode mode, bool isLargest, uint32_t,
                                 uint32_t& most, uint32_t& least) {
    most = least = ascendlab::top_k_scratch(inner, outter, isInitIndex, mode, isLargest);
    return true;
}
inline bool TopKTilingFunc(const platform_ascendc::PlatformAscendC&, int32_t inner, int32_t outter, int32_t k,
                           uint32_t typeSize, bool isInitIndex, TopKMode mode, bool isLargest,
                           ASCENDLAB_RESULT(TopkTiling) result) {
    if (typeSize == 0) return false;
    tiling::TopkTiling t;
    t.tmpLocalSize = ascendlab::top_k_scratch(inner, outter, isInitIndex, mode, isLargest) / typeSize;
    t.allDataSize = inner * outter, t.sortRepeat = inner / 32;
    t.kAlignFourBytes = ascendlab::whole_blocks(k, 4), t.kAlignTwoBytes = ascendlab::whole_blocks(k, 2);
    t.maskVreducev2FourBytes = 2 * k, t.maskVreducev2TwoBytes = 4 * k;
    result.set(t);
    return true;
}

inline void SoftMaxTilingFunc(const TensorShape& shape, uint32_t typeSize, uint32_t scratchBytes,
                              ASCENDLAB_RESULT(SoftMaxTiling) result) {
    using namespace ascendlab;
    result.set(softmax_tiling(row_count(shape), last_axis(shape), typeSize, scratchBytes));
}
inline void SoftMaxGradTilingFunc(const TensorShape& shape, uint32_t typeSize, uint32_t scratchBytes,
                                  ASCENDLAB_RESULT(SoftMaxTiling) result, bool = false) {
    SoftMaxTilingFunc(shape, typeSize, scratchBytes, result);
}
inline void SoftMaxFlashV2TilingFunc(const TensorShape& shape, uint32_t, uint32_t statisticSize,
                                     uint32_t scratchBytes, ASCENDLAB_RESULT(SoftMaxTiling) result, bool,
                                     bool = false, bool = false) {
    SoftMaxTilingFunc(shape, statisticSize, scratchBytes, result);
}
inline void LogSoftMaxTilingFunc(const TensorShape& shape, uint32_t typeSize, uint32_t scratchBytes,
                                 ASCENDLAB_RESULT(LogSoftMaxTiling) result) {
    tiling::SoftMaxTiling plain;
    SoftMaxTilingFunc(shape, typeSize, scratchBytes, plain);
    result.set(__builtin_bit_cast(tiling::LogSoftMaxTiling, plain));
}
inline bool IsBasicBlockInSoftMax(const tiling::SoftMaxTiling& t, uint32_t typeSize = 2) {
    return t.splitM % 8 == 0 && t.tailM % 8 == 0 && t.srcK % 64 == 0 && t.srcK * typeSize >= 256 &&
           t.srcK < 2048;
}
inline bool IsBasicBlockInSoftMax(optiling::SoftMaxTiling t, uint32_t typeSize = 2) {
    tiling::SoftMaxTiling plain;
    plain.splitM = t.get_splitM(), plain.tailM = t.get_tailM(), plain.srcK = t.get_srcK();
    return IsBasicBlockInSoftMax(plain, typeSize);
}

inline void GetSoftMaxFlashV3MaxMinTmpSize(const TensorShape& shape, uint32_t, uint32_t statisticSize,
                                           uint32_t& most, uint32_t& least, bool, bool = false) {
    least = 2 * GetSoftMaxMinTmpSize(shape, statisticSize, false), most = least * ascendlab::row_count(shape);
}
inline void SoftMaxFlashV3TilingFunc(const TensorShape& shape, uint32_t, uint32_t statisticSize,
                                     uint32_t scratchBytes, ASCENDLAB_RESULT(SoftMaxTiling) result, bool,
                                     bool = false) {
    SoftMaxTilingFunc(shape, statisticSize, scratchBytes / 2, result);
}

inline void GetTransposeMaxMinTmpSize(const TensorShape& shape, uint32_t typeSize, uint32_t type,
                                      uint32_t& most, uint32_t& least) {
    least = ascendlab::transpose_scratch(type, typeSize);
    most = type <= 2 ? least * ((shape.GetDim(2) + 15) / 16) : least;
}
inline void GetTransposeTilingInfo(const TensorShape& shape, uint32_t, uint32_t typeSize, uint32_t type,
                                   ASCENDLAB_RESULT(ConfusionTransposeTiling) result) {
    const auto size = [&](int axis) { return static_cast<uint32_t>(shape.GetDim(axis)); };
    if (typeSize == 0 || shape.GetDimNum() != (type == 7 ? 2 : 4)) return;
    tiling::ConfusionTransposeTiling plain;
    plain.param0 = 32 / typeSize, plain.param1 = size(0), plain.param2 = size(1);
    if (type != 7) plain.param3 = size(3), plain.param4 = size(2);
    result.set(plain);
}
static constexpr auto& GetConfusionTransposeMaxMinTmpSize = GetTransposeMaxMinTmpSize;
static constexpr auto& GetConfusionTransposeTilingInfo = GetTransposeTilingInfo;
inline void GetConfusionTransposeOnlyTilingInfo(const TensorShape& shape, uint32_t scratchBytes,
                                                uint32_t typeSize,
                                                ASCENDLAB_RESULT(ConfusionTransposeTiling) result) {
    GetTransposeTilingInfo(shape, scratchBytes, typeSize, 7, result);
}
inline bool GetTransDataMaxMinTmpSize(const platform_ascendc::PlatformAscendC&, const TensorShape& from,
                                      const TensorShape& to, TensorDataType, const TransDataConfig& config,
                                      uint32_t& most, uint32_t& least) {
    const TensorShape& plain = config.srcFormat == DataFormat::NCDHW ? from : to;
    if (!ascendlab::is_convertible(config) || plain.GetDimNum() != 5) return false;
    most = least = ascendlab::format_scratch(
        config, {plain.GetDim(0), plain.GetDim(1), plain.GetDim(2), plain.GetDim(3), plain.GetDim(4)});
    return true;
}

inline void GetSortMaxMinTmpSize(const TensorShape& shape, TensorDataType values, TensorDataType, bool,
                                 const SortConfig&, uint32_t& most, uint32_t& least) {
    if (ASCENDLAB_RUNS_VECTOR_FUNCTIONS) {
        ascendlab::scratch_range(shape, ge::GetSizeByDataType(values) + 4, 2, most, least);
        least = most;
        return;
    }
    // CANN logs an error too, and leaves the two sizes as they were.
    std::fputs(
        "ascendlab: GetSortMaxMinTmpSize works only for the Ascend 950. Both sizes are 0; use "
        "GetSortTmpSize.\n",
        stderr);
    most = least = 0;
}

inline void UnPadTilingFunc(const TensorShape& shape, uint32_t, uint32_t,
                            ASCENDLAB_RESULT(UnPadTiling) result) {
    tiling::UnPadTiling t;
    t.srcHeight = ascendlab::row_count(shape), t.srcWidth = ascendlab::last_axis(shape);
    result.set(t);
}
inline void PadTilingFunc(const TensorShape& shape, const TensorShape& original, uint32_t, uint32_t,
                          ASCENDLAB_RESULT(PadTiling) result) {
    tiling::PadTiling t;
    t.srcHeight = ascendlab::row_count(shape), t.srcWidth = ascendlab::last_axis(shape);
    t.srcOriWidth = ascendlab::last_axis(original);
    result.set(t);
}

}  // namespace AscendC

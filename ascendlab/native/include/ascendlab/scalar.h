// Helpers that run on the scalar unit.
#pragma once

// <math.h> would declare `fabs(float)` and its like, and kernels define their own, since a device has none.
#include <cmath>

#include "ascendlab/elementwise.h"
#include "ascendlab/min_max.h"

using std::abs;
using std::sqrt;

namespace ascendlab {
uint64_t cast_scalar(AscendC::RoundMode, DType to, DType from, uint64_t bits);
}

namespace AscendC {

constexpr int32_t DivCeil(int32_t a, int32_t b) { return b == 0 ? 0 : (a + b - 1) / b; }
constexpr int32_t CeilDivision(int32_t a, int32_t b) { return DivCeil(a, b); }
constexpr uint32_t Ceil(uint32_t a, uint32_t b) { return b == 0 ? 0 : (a + b - 1) / b; }
constexpr uint32_t AlignUp(uint32_t a, uint32_t b) { return Ceil(a, b) * b; }

template <typename From, typename To, RoundMode Mode>
To ScalarCast(From value) {
    const uint64_t bits = ascendlab::cast_scalar(Mode, ascendlab::dtype_of<To>(), ascendlab::dtype_of<From>(),
                                                 ascendlab::bits_of(value));
    To result;
    __builtin_memcpy(static_cast<void*>(&result), &bits, sizeof result);
    return result;
}
template <typename From, typename To, RoundMode Mode>
To Cast(From value) {
    return ScalarCast<From, To, Mode>(value);
}
inline float ToFloat(bfloat16_t value) { return ascendlab::widen_bfloat16(value.bits); }
inline bfloat16_t ToBfloat16(float value) {
    return ScalarCast<float, bfloat16_t, RoundMode::CAST_RINT>(value);
}
inline float Cast(bfloat16_t value) { return ToFloat(value); }
inline bfloat16_t Cast(float value) { return ToBfloat16(value); }

template <int Bit>
int64_t GetBitCount(uint64_t value) {
    return __builtin_popcountll(Bit ? value : ~value);
}
template <int Bit>
int64_t GetSFFValue(uint64_t value) {
    return __builtin_ffsll(Bit ? value : ~value) - 1;
}
inline int64_t CountLeadingZero(uint64_t value) { return value == 0 ? 64 : __builtin_clzll(value); }
template <int Bit>
int64_t ScalarGetCountOfValue(uint64_t value) {
    return GetBitCount<Bit>(value);
}
template <int Bit>
int64_t ScalarGetSFFValue(uint64_t value) {
    return GetSFFValue<Bit>(value);
}
inline int64_t CountBitsCntSameAsSignBit(int64_t value) {
    return value == 0 || value == -1 ? -1 : __builtin_clrsbll(value);
}
inline int64_t ScalarCountLeadingZero(uint64_t value) { return CountLeadingZero(value); }

inline uint64_t GetShapeSize(const ShapeInfo& shape) {
    uint64_t elements = shape.shapeDim > 0;
    for (int axis = 0; axis < shape.shapeDim; ++axis) elements *= shape.shape[axis];
    return elements;
}

// Hints to the caches and marks for the profiler. They change no result on a device either.
inline void ICachePreLoad(int64_t) {}
inline int64_t GetICachePreloadStatus() { return 0; }
template <typename T>
void DataCachePreload(const GlobalTensor<uint64_t>&, T) {}
inline void MetricsProfStart() {}
inline void MetricsProfStop() {}
inline void PrintTimeStamp(uint32_t) {}

}  // namespace AscendC

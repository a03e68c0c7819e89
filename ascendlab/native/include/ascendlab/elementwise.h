// Vector instructions that compute each lane by itself.
#pragma once

#include "ascendlab/elementwise_calls.h"

namespace AscendC {

enum class RoundMode : uint8_t {
    UNKNOWN = 0xFF,
    CAST_NONE = 0,
    CAST_RINT,
    CAST_FLOOR,
    CAST_CEIL,
    CAST_ROUND,
    CAST_TRUNC,
    CAST_ODD,
#if ASCENDLAB_RUNS_VECTOR_FUNCTIONS || !defined(ASCENDLAB_ARCH)  // Or it is the library, for all chips.
    CAST_HYBRID
#endif
};

struct CopyRepeatParams {
    CopyRepeatParams() {}
    CopyRepeatParams(uint16_t dstBlk, uint16_t srcBlk, uint16_t dstRep, uint16_t srcRep)
        : dstStride(dstBlk), srcStride(srcBlk), dstRepeatSize(dstRep), srcRepeatSize(srcRep) {}
    uint16_t dstStride = 0;
    uint16_t srcStride = 0;
    uint16_t dstRepeatSize = 8;
    uint16_t srcRepeatSize = 8;
};

}  // namespace AscendC

namespace ascendlab {

void copy_lanes(const Call&, const Lanes&, Strided dst, Strided src);
void duplicate(const Call&, const Lanes&, const Strided& dst, uint64_t scalar);
void cast(const Call&, AscendC::RoundMode, const Lanes&, const Strided& dst, const Strided& src);
void set_dequant_scale(const Call&, float scale);

}  // namespace ascendlab

namespace AscendC {

template <typename T, bool isSetMask = true>
void ShiftRight(const LocalTensor<T>& dst, const LocalTensor<T>& src, const T& scalar,
                ascendlab::MutableMask mask, int64_t repeatTime, const UnaryRepeatParams& params,
                bool roundEn, ASCENDLAB_SITE) {
    const auto op = roundEn ? ascendlab::Op::ShiftRightRounded : ascendlab::Op::ShiftRight;
    ascendlab::unary({"ShiftRight", site}, op, ascendlab::repeated(mask, repeatTime, isSetMask), dst.view(),
                     src.view(), params, ascendlab::bits_of(scalar));
}

template <typename T, bool isSetMask = true>
void Copy(const LocalTensor<T>& dst, const LocalTensor<T>& src, ascendlab::Mask mask, int64_t repeatTime,
          const CopyRepeatParams& p, ASCENDLAB_SITE) {
    ascendlab::copy_lanes({"Copy", site}, ascendlab::repeated(mask, repeatTime, isSetMask),
                          {dst.view(), p.dstStride, p.dstRepeatSize},
                          {src.view(), p.srcStride, p.srcRepeatSize});
}

template <typename T>
void Duplicate(const LocalTensor<T>& dst, const T& scalar, int32_t count, ASCENDLAB_SITE) {
    ascendlab::duplicate({"Duplicate", site}, ascendlab::counted(count), {dst.view()},
                         ascendlab::bits_of(scalar));
}
template <typename T, bool isSetMask = true>
void Duplicate(const LocalTensor<T>& dst, const T& scalar, ascendlab::MutableMask mask, int64_t repeatTime,
               uint16_t dstBlockStride, uint8_t dstRepeatStride, ASCENDLAB_SITE) {
    ascendlab::duplicate({"Duplicate", site}, ascendlab::repeated(mask, repeatTime, isSetMask),
                         {dst.view(), dstBlockStride, dstRepeatStride}, ascendlab::bits_of(scalar));
}

template <typename T, typename U>
void Cast(const LocalTensor<T>& dst, const LocalTensor<U>& src, RoundMode mode, uint32_t count,
          ASCENDLAB_SITE) {
    ascendlab::cast({"Cast", site}, mode, ascendlab::counted(count), {dst.view()}, {src.view()});
}
template <typename T, typename U, bool isSetMask = true>
void Cast(const LocalTensor<T>& dst, const LocalTensor<U>& src, RoundMode mode, ascendlab::Mask mask,
          int64_t repeatTime, const UnaryRepeatParams& p, ASCENDLAB_SITE) {
    ascendlab::cast({"Cast", site}, mode, ascendlab::repeated(mask, repeatTime, isSetMask),
                    {dst.view(), p.dstBlkStride, p.dstRepStride},
                    {src.view(), p.srcBlkStride, p.srcRepStride});
}
inline void SetDeqScale(half scale, ASCENDLAB_SITE) {
    ascendlab::set_dequant_scale({"SetDeqScale", site}, scale);
}

}  // namespace AscendC

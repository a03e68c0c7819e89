// Instructions that compute and convert in one step, and the switches that decide how results saturate.
#pragma once

#include "ascendlab/elementwise.h"
#include "ascendlab/lanes.h"

namespace AscendC {

enum class SaturationMode : uint8_t { FLOAT = 48, FLOAT8 = 50, INT = 53, CAST = 59 };  // Their bits in CTRL.

struct VdeqInfo {
    VdeqInfo(const float* scales, const int16_t* offsets, const bool* signs) {
        for (int i = 0; i < 16; ++i)
            vdeqScale[i] = scales[i], vdeqOffset[i] = offsets[i], vdeqSignMode[i] = signs[i];
    }
    float vdeqScale[16];
    int16_t vdeqOffset[16];
    bool vdeqSignMode[16];
};

}  // namespace AscendC

namespace ascendlab {

void compute_and_cast(const Call&, Op, const Lanes&, const Local& dst, const Local& first,
                      const Local& second, const AscendC::BinaryRepeatParams&);
// From int16_t to bytes, which fill the low or the high half of each block.
void quantise(const Call&, const Lanes&, const Strided& dst, const Strided& src, bool high_half);
void set_quantiser(const Call&, int lane, float scale, int16_t offset);

void set_control_bits(const Call&, int first, int last, uint64_t value);
uint64_t control_bits(const Call&, int first, int last);

template <bool HighHalf>
void dequantise(const Call& call, const Lanes& lanes, const Local& dst, const Local& src,
                const AscendC::UnaryRepeatParams& p) {
    const Strided to{dst, p.dstBlkStride, p.dstRepStride}, from{src, p.srcBlkStride, p.srcRepStride};
    src.type == DType::Int32 ? cast(call, AscendC::RoundMode::CAST_NONE, lanes, to, from)
                             : quantise(call, lanes, to, from, HighHalf);
}

}  // namespace ascendlab

#define ASCENDLAB_FUSED_CAST(Name, op)                                                            \
    template <typename T, typename U>                                                             \
    void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src0, const LocalTensor<U>& src1,  \
              uint32_t count, ASCENDLAB_SITE) {                                                   \
        compute_and_cast({#Name, site}, ascendlab::Op::op, ascendlab::counted(count), dst.view(), \
                         src0.view(), src1.view(), {});                                           \
    }                                                                                             \
    template <typename T, typename U, bool isSetMask = true>                                      \
    void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src0, const LocalTensor<U>& src1,  \
              ascendlab::MutableMask mask, int64_t repeatTime, const BinaryRepeatParams& params,  \
              ASCENDLAB_SITE) {                                                                   \
        compute_and_cast({#Name, site}, ascendlab::Op::op, repeated(mask, repeatTime, isSetMask), \
                         dst.view(), src0.view(), src1.view(), params);                           \
    }
#define ASCENDLAB_DEQUANTISE(Name)                                                                         \
    template <typename T, typename U, bool isVecDeq = true, bool halfBlock = true>                         \
    void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src, uint32_t count, ASCENDLAB_SITE) {      \
        ascendlab::dequantise<halfBlock>({#Name, site}, ascendlab::counted(count), dst.view(), src.view(), \
                                         {});                                                              \
    }                                                                                                      \
    template <typename T, typename U, bool isSetMask = true, bool isVecDeq = true, bool halfBlock = true>  \
    void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src, ascendlab::Mask mask,                  \
              int64_t repeatTime, const UnaryRepeatParams& params, ASCENDLAB_SITE) {                       \
        ascendlab::dequantise<halfBlock>({#Name, site}, repeated(mask, repeatTime, isSetMask), dst.view(), \
                                         src.view(), params);                                              \
    }

namespace AscendC {

ASCENDLAB_FUSED_CAST(AddReluCast, AddRelu)
ASCENDLAB_FUSED_CAST(SubReluCast, SubRelu)
ASCENDLAB_FUSED_CAST(MulCast, Mul)
ASCENDLAB_FUSED_CAST(AddDeqRelu, AddRelu)
ASCENDLAB_DEQUANTISE(CastDeq)
ASCENDLAB_DEQUANTISE(CastDequant)

// The result's type already says whether it has a sign.
inline void SetDeqScale(float scale, int16_t offset, bool, ASCENDLAB_SITE) {
    for (int lane = 0; lane < 16; ++lane)
        ascendlab::set_quantiser({"SetDeqScale", site}, lane, scale, offset);
}
template <typename T>
void SetDeqScale(const LocalTensor<T>&, const VdeqInfo& info, ASCENDLAB_SITE) {
    for (int lane = 0; lane < 16; ++lane)
        ascendlab::set_quantiser({"SetDeqScale", site}, lane, info.vdeqScale[lane], info.vdeqOffset[lane]);
}

template <SaturationMode Mode>
void SetSaturationFlag(bool saturates, ASCENDLAB_SITE) {
    ascendlab::set_control_bits({"SetSaturationFlag", site}, int(Mode), int(Mode),
                                saturates == (Mode == SaturationMode::INT));
}
template <SaturationMode Mode>
bool GetSaturationFlag(ASCENDLAB_SITE) {
    return ascendlab::control_bits({"GetSaturationFlag", site}, int(Mode), int(Mode)) ==
           (Mode == SaturationMode::INT);
}
template <int8_t First, int8_t Last>
void SetCtrlSpr(int64_t value, ASCENDLAB_SITE) {
    ascendlab::set_control_bits({"SetCtrlSpr", site}, First, Last, value);
}
template <int8_t First, int8_t Last>
int64_t GetCtrlSpr(ASCENDLAB_SITE) {
    return ascendlab::control_bits({"GetCtrlSpr", site}, First, Last);
}
template <int8_t First, int8_t Last>
void ResetCtrlSpr(ASCENDLAB_SITE) {
    ascendlab::set_control_bits({"ResetCtrlSpr", site}, First, Last, First == 60);
}

}  // namespace AscendC

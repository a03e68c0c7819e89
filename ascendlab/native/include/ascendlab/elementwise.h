// Vector instructions that compute each lane by itself.
#pragma once

#include "ascendlab/lanes.h"

namespace AscendC {

enum class RoundMode : uint8_t {
    CAST_NONE,
    CAST_RINT,
    CAST_FLOOR,
    CAST_CEIL,
    CAST_ROUND,
    CAST_TRUNC,
    CAST_ODD,
    CAST_HYBRID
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

// An instruction with a scalar operand shares its Op with the one that takes two tensors.
enum class Op : uint8_t {
    Add,
    Sub,
    Mul,
    Div,
    Max,
    Min,
    And,
    Or,
    AddRelu,
    SubRelu,
    MulAddDst,
    FusedMulAdd,
    MulAddRelu,
    Axpy,
    LeakyRelu,
    ShiftLeft,
    ShiftRight,
    ShiftRightRounded,
    Relu,
    Exp,
    Ln,
    Abs,
    Reciprocal,
    Rsqrt,
    Sqrt,
    Not,
    Copy
};

// `second` is null for one source; `scalar` then holds the scalar operand, if the Op has one.
void elementwise(const Call&, Op, const Lanes&, const Strided& dst, const Strided& first,
                 const Strided* second, uint64_t scalar);
void copy_lanes(const Call&, const Lanes&, Strided dst, Strided src);
void duplicate(const Call&, const Lanes&, const Strided& dst, uint64_t scalar);
void cast(const Call&, AscendC::RoundMode, const Lanes&, const Strided& dst, const Strided& src);
void set_dequant_scale(float scale);

inline void binary(const Call& call, Op op, const Lanes& lanes, const Local& dst, const Local& first,
                   const Local& second, const AscendC::BinaryRepeatParams& p) {
    const Strided other{second, p.src1BlkStride, p.src1RepStride};
    elementwise(call, op, lanes, {dst, p.dstBlkStride, p.dstRepStride},
                {first, p.src0BlkStride, p.src0RepStride}, &other, 0);
}

inline void unary(const Call& call, Op op, const Lanes& lanes, const Local& dst, const Local& src,
                  const AscendC::UnaryRepeatParams& p, uint64_t scalar = 0) {
    elementwise(call, op, lanes, {dst, p.dstBlkStride, p.dstRepStride}, {src, p.srcBlkStride, p.srcRepStride},
                nullptr, scalar);
}

}  // namespace ascendlab

// `Source` is T, or U for an instruction whose sources may be narrower than its result.
#define ASCENDLAB_BINARY_FORMS(Name, op, Source, ...)                                                       \
    template <__VA_ARGS__, bool isSetMask = true>                                                           \
    void Name(const LocalTensor<T>& dst, const LocalTensor<Source>& src0, const LocalTensor<Source>& src1,  \
              int32_t count, ASCENDLAB_SITE) {                                                              \
        ascendlab::binary({#Name, site}, ascendlab::Op::op, ascendlab::counted(count, isSetMask),           \
                          dst.view(), src0.view(), src1.view(), {});                                        \
    }                                                                                                       \
    template <__VA_ARGS__, bool isSetMask = true>                                                           \
    void Name(const LocalTensor<T>& dst, const LocalTensor<Source>& src0, const LocalTensor<Source>& src1,  \
              ascendlab::Mask mask, int64_t repeatTime, const BinaryRepeatParams& params, ASCENDLAB_SITE) { \
        ascendlab::binary({#Name, site}, ascendlab::Op::op,                                                 \
                          ascendlab::repeated(mask, repeatTime, isSetMask), dst.view(), src0.view(),        \
                          src1.view(), params);                                                             \
    }
#define ASCENDLAB_SCALAR_FORMS(Name, op, Source, ...)                                                        \
    template <__VA_ARGS__, bool isSetMask = true>                                                            \
    void Name(const LocalTensor<T>& dst, const LocalTensor<Source>& src, const Source& scalar,               \
              int32_t count, ASCENDLAB_SITE) {                                                               \
        ascendlab::unary({#Name, site}, ascendlab::Op::op, ascendlab::counted(count, isSetMask), dst.view(), \
                         src.view(), {}, ascendlab::bits_of(scalar));                                        \
    }                                                                                                        \
    template <__VA_ARGS__, bool isSetMask = true>                                                            \
    void Name(const LocalTensor<T>& dst, const LocalTensor<Source>& src, const Source& scalar,               \
              ascendlab::Mask mask, int64_t repeatTime, const UnaryRepeatParams& params, ASCENDLAB_SITE) {   \
        ascendlab::unary({#Name, site}, ascendlab::Op::op, ascendlab::repeated(mask, repeatTime, isSetMask), \
                         dst.view(), src.view(), params, ascendlab::bits_of(scalar));                        \
    }
#define ASCENDLAB_UNARY(Name)                                                                               \
    template <typename T>                                                                                   \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t count, ASCENDLAB_SITE) {        \
        ascendlab::unary({#Name, site}, ascendlab::Op::Name, ascendlab::counted(count), dst.view(),         \
                         src.view(), {});                                                                   \
    }                                                                                                       \
    template <typename T, bool isSetMask = true>                                                            \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, ascendlab::Mask mask,                   \
              int64_t repeatTime, const UnaryRepeatParams& params, ASCENDLAB_SITE) {                        \
        ascendlab::unary({#Name, site}, ascendlab::Op::Name,                                                \
                         ascendlab::repeated(mask, repeatTime, isSetMask), dst.view(), src.view(), params); \
    }
#define ASCENDLAB_BINARY(Name, op) ASCENDLAB_BINARY_FORMS(Name, op, T, typename T)
#define ASCENDLAB_SCALAR(Name, op) ASCENDLAB_SCALAR_FORMS(Name, op, T, typename T)

namespace AscendC {

ASCENDLAB_BINARY(Add, Add)
ASCENDLAB_BINARY(Sub, Sub)
ASCENDLAB_BINARY(Mul, Mul)
ASCENDLAB_BINARY(Div, Div)
ASCENDLAB_BINARY(Max, Max)
ASCENDLAB_BINARY(Min, Min)
ASCENDLAB_BINARY(And, And)
ASCENDLAB_BINARY(Or, Or)
ASCENDLAB_BINARY(AddRelu, AddRelu)
ASCENDLAB_BINARY(SubRelu, SubRelu)
ASCENDLAB_BINARY(FusedMulAdd, FusedMulAdd)
ASCENDLAB_BINARY(MulAddRelu, MulAddRelu)
ASCENDLAB_BINARY(FusedMulAddRelu, MulAddRelu)
ASCENDLAB_BINARY_FORMS(MulAddDst, MulAddDst, U, typename T, typename U)

ASCENDLAB_SCALAR(Adds, Add)
ASCENDLAB_SCALAR(Muls, Mul)
ASCENDLAB_SCALAR(Maxs, Max)
ASCENDLAB_SCALAR(Mins, Min)
ASCENDLAB_SCALAR(LeakyRelu, LeakyRelu)
ASCENDLAB_SCALAR(ShiftLeft, ShiftLeft)
ASCENDLAB_SCALAR(ShiftRight, ShiftRight)
ASCENDLAB_SCALAR_FORMS(Axpy, Axpy, U, typename T, typename U)

ASCENDLAB_UNARY(Relu)
ASCENDLAB_UNARY(Exp)
ASCENDLAB_UNARY(Ln)
ASCENDLAB_UNARY(Abs)
ASCENDLAB_UNARY(Reciprocal)
ASCENDLAB_UNARY(Rsqrt)
ASCENDLAB_UNARY(Sqrt)
ASCENDLAB_UNARY(Not)

template <typename T, bool isSetMask = true>
void ShiftRight(const LocalTensor<T>& dst, const LocalTensor<T>& src, const T& scalar, ascendlab::Mask mask,
                int64_t repeatTime, const UnaryRepeatParams& params, bool roundEn, ASCENDLAB_SITE) {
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
void Duplicate(const LocalTensor<T>& dst, const T& scalar, ascendlab::Mask mask, int64_t repeatTime,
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
inline void SetDeqScale(half scale) { ascendlab::set_dequant_scale(scale); }

}  // namespace AscendC

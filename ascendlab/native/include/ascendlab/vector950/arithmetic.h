// The Ascend 950's own basic instructions, and its forms that take a scalar first, or in a tensor.
#pragma once

#include "ascendlab/compare_select.h"
#include "ascendlab/reductions.h"
#include "ascendlab/vector950/lane_sources.h"

namespace AscendC {

struct BinaryDefaultType {};
struct BinaryConfig {
    int8_t scalarTensorIndex = 1;
};
inline constexpr BinaryConfig DEFAULT_BINARY_CONFIG = {1};

}  // namespace AscendC

namespace ascendlab {

void multiply_wide(const Call&, const Local& low, const Local& high, const Local& first, const Local& second,
                   uint32_t count);

// For an instruction that every chip has, and whose operands may change places.
inline void with_either_order(const Call& call, Op op, const Lanes& lanes, const Local& dst,
                              const TensorAndScalar& sources, const AscendC::UnaryRepeatParams& p) {
    unary(call, op, lanes, dst, sources.tensor, p, sources.scalar.bits);
}
inline void with_given_order(const Call& call, Op op, const Lanes& lanes, const Local& dst,
                             const TensorAndScalar& sources, const AscendC::UnaryRepeatParams& p) {
    compute_lanes(call, op, lanes, {dst, p.dstBlkStride, p.dstRepStride},
                  sources.in_order(p.srcBlkStride, p.srcRepStride));
}

inline void compare_with_scalar(const Call& call, AscendC::CMPMODE mode, const Lanes& lanes,
                                const Local& bits, const TensorAndScalar& sources,
                                const AscendC::UnaryRepeatParams& p) {
    using M = AscendC::CMPMODE;
    constexpr M kMirrored[] = {M::GT, M::LT, M::EQ, M::GE, M::LE, M::NE};
    compare(call, sources.scalar_is_first ? kMirrored[static_cast<int>(mode)] : mode, lanes, &bits,
            {sources.tensor, p.srcBlkStride, p.srcRepStride}, nullptr, sources.scalar.bits);
}

inline void select_with_scalar(const Call& call, AscendC::SELMODE mode, const Lanes& lanes, const Local& dst,
                               const Local& bits, const TensorAndScalar& sources,
                               const AscendC::BinaryRepeatParams& p) {
    const Strided tensor = sources.scalar_is_first
                               ? Strided{sources.tensor, p.src1BlkStride, p.src1RepStride}
                               : Strided{sources.tensor, p.src0BlkStride, p.src0RepStride};
    select(call, mode, lanes, {dst, p.dstBlkStride, p.dstRepStride}, &bits, tensor, nullptr,
           sources.scalar.bits, sources.scalar_is_first);
}

}  // namespace ascendlab

// The template parameters that these forms end with, and their two sources as the library takes them.
#define ASCENDLAB_FREE_ORDER                                                                \
    const BinaryConfig &config = DEFAULT_BINARY_CONFIG, typename U, typename S, typename V, \
                       typename E = ascendlab::CommonElement<S, V>
#define ASCENDLAB_FREE_ORDER_OF_ONE_TYPE ASCENDLAB_FREE_ORDER, typename = ascendlab::Stated<U, E>
#define ASCENDLAB_FREE_SOURCES(Name, first) \
    ascendlab::TensorAndScalar({#Name, site}, src0, src1, config.scalarTensorIndex, first)

#define ASCENDLAB_FREE_SCALAR(Name, function)                                                           \
    template <typename T = BinaryDefaultType, bool isSetMask = true, ASCENDLAB_FREE_ORDER_OF_ONE_TYPE>  \
    void Name(const LocalTensor<U>& dst, const S& src0, const V& src1, int32_t count, ASCENDLAB_SITE) { \
        ascendlab::function({#Name, site}, ascendlab::Op::Name, ascendlab::counted(count), dst.view(),  \
                            ASCENDLAB_FREE_SOURCES(Name, 1), {});                                       \
    }                                                                                                   \
    template <typename T = BinaryDefaultType, bool isSetMask = true, ASCENDLAB_FREE_ORDER_OF_ONE_TYPE>  \
    void Name(const LocalTensor<U>& dst, const S& src0, const V& src1, ascendlab::MutableMask mask,     \
              int64_t repeatTime, const UnaryRepeatParams& params, ASCENDLAB_SITE) {                    \
        ascendlab::function({#Name, site}, ascendlab::Op::Name,                                         \
                            ascendlab::repeated(mask, repeatTime, isSetMask), dst.view(),               \
                            ASCENDLAB_FREE_SOURCES(Name, 1), params);                                   \
    }
#define ASCENDLAB_FREE_COMPARE(Name)                                                                       \
    template <typename T0 = BinaryDefaultType, typename T1 = BinaryDefaultType, bool isSetMask = true,     \
              ASCENDLAB_FREE_ORDER>                                                                        \
    void Name(const LocalTensor<U>& dst, const S& src0, const V& src1, CMPMODE mode, uint32_t count,       \
              ASCENDLAB_SITE) {                                                                            \
        ascendlab::compare_with_scalar({#Name, site}, mode, ascendlab::counted(count), dst.view(),         \
                                       ASCENDLAB_FREE_SOURCES(Name, 1), {});                               \
    }                                                                                                      \
    template <typename T0 = BinaryDefaultType, typename T1 = BinaryDefaultType, bool isSetMask = true,     \
              ASCENDLAB_FREE_ORDER>                                                                        \
    void Name(const LocalTensor<U>& dst, const S& src0, const V& src1, CMPMODE mode, ascendlab::Mask mask, \
              int64_t repeatTime, const UnaryRepeatParams& params, ASCENDLAB_SITE) {                       \
        ascendlab::compare_with_scalar({#Name, site}, mode,                                                \
                                       ascendlab::repeated(mask, repeatTime, isSetMask), dst.view(),       \
                                       ASCENDLAB_FREE_SOURCES(Name, 1), params);                           \
    }
#define ASCENDLAB_MULS_CAST(Name)                                                                        \
    template <typename T0 = BinaryDefaultType, typename T1 = BinaryDefaultType, ASCENDLAB_FREE_ORDER>    \
    void Name(const LocalTensor<U>& dst, const S& src0, const V& src1, uint32_t count, ASCENDLAB_SITE) { \
        ascendlab::compute_lanes({#Name, site}, ascendlab::Op::MulsCast, ascendlab::counted(count),      \
                                 {dst.view()}, ASCENDLAB_FREE_SOURCES(Name, 1).in_order(),               \
                                 {RoundMode::CAST_ROUND});                                               \
    }
#define ASCENDLAB_COUNTED_PAIR(Name, op, First, Second, ...)                                                \
    template <__VA_ARGS__>                                                                                  \
    void Name(const LocalTensor<T>& dst, const LocalTensor<First>& src0, const LocalTensor<Second>& src1,   \
              uint32_t count, ASCENDLAB_SITE) {                                                             \
        ascendlab::compute_lanes({#Name, site}, ascendlab::Op::op, ascendlab::counted(count), {dst.view()}, \
                                 {2, {{{src0.view()}}, {{src1.view()}}}});                                  \
    }

namespace AscendC {

ASCENDLAB_FREE_SCALAR(Adds, with_either_order)
ASCENDLAB_FREE_SCALAR(Muls, with_either_order)
ASCENDLAB_FREE_SCALAR(Maxs, with_either_order)
ASCENDLAB_FREE_SCALAR(Mins, with_either_order)
ASCENDLAB_FREE_SCALAR(Subs, with_given_order)
ASCENDLAB_FREE_SCALAR(Divs, with_given_order)
ASCENDLAB_FREE_SCALAR(Ands, with_given_order)
ASCENDLAB_FREE_SCALAR(Ors, with_given_order)
ASCENDLAB_FREE_COMPARE(Compares)
ASCENDLAB_FREE_COMPARE(CompareScalar)
ASCENDLAB_MULS_CAST(MulsCast)
ASCENDLAB_MULS_CAST(FusedMulsCast)
ASCENDLAB_COUNTED_PAIR(Prelu, Prelu, T, T, typename T)
ASCENDLAB_COUNTED_PAIR(AbsSub, AbsSub, T, T, typename T)
ASCENDLAB_COUNTED_PAIR(FusedAbsSub, AbsSub, T, T, typename T)
ASCENDLAB_COUNTED_PAIR(ExpSub, ExpSub, U, U, typename T, typename U)
ASCENDLAB_COUNTED_PAIR(FusedExpSub, ExpSub, U, U, typename T, typename U)
ASCENDLAB_COUNTED_PAIR(ShiftLeft, ShiftLeftByLanes, T, U, typename T, typename U)
ASCENDLAB_COUNTED_PAIR(ShiftRight, ShiftRightByLanes, T, U, typename T, typename U)

template <typename T0 = BinaryDefaultType, typename T1 = BinaryDefaultType, ASCENDLAB_FREE_ORDER_OF_ONE_TYPE>
void Select(const LocalTensor<U>& dst, const LocalTensor<T1>& selMask, const S& src0, const V& src1,
            SELMODE mode, uint32_t count, ASCENDLAB_SITE) {
    ascendlab::select_with_scalar({"Select", site}, mode, ascendlab::counted(count), dst.view(),
                                  selMask.view(), ASCENDLAB_FREE_SOURCES(Select, 2), {});
}
template <typename T0 = BinaryDefaultType, typename T1 = BinaryDefaultType, bool isSetMask = true,
          ASCENDLAB_FREE_ORDER_OF_ONE_TYPE>
void Select(const LocalTensor<U>& dst, const LocalTensor<T1>& selMask, const S& src0, const V& src1,
            SELMODE mode, ascendlab::MutableMask mask, int64_t repeatTime, const BinaryRepeatParams& params,
            ASCENDLAB_SITE) {
    ascendlab::select_with_scalar({"Select", site}, mode, ascendlab::repeated(mask, repeatTime, isSetMask),
                                  dst.view(), selMask.view(), ASCENDLAB_FREE_SOURCES(Select, 2), params);
}

template <typename T>
void Neg(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count, ASCENDLAB_SITE) {
    ascendlab::compute_lanes({"Neg", site}, ascendlab::Op::Neg, ascendlab::counted(count), {dst.view()},
                             {1, {{{src.view()}}}});
}
template <typename T, RoundMode roundMode>
void Truncate(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count, ASCENDLAB_SITE) {
    static_assert(roundMode >= RoundMode::CAST_RINT && roundMode <= RoundMode::CAST_TRUNC,
                  "Truncate takes CAST_RINT, CAST_FLOOR, CAST_CEIL, CAST_ROUND or CAST_TRUNC");
    ascendlab::compute_lanes({"Truncate", site}, ascendlab::Op::Truncate, ascendlab::counted(count),
                             {dst.view()}, {1, {{{src.view()}}}}, {roundMode});
}
template <typename T>
void Mull(const LocalTensor<T>& dst0, const LocalTensor<T>& dst1, const LocalTensor<T>& src0,
          const LocalTensor<T>& src1, uint32_t count, ASCENDLAB_SITE) {
    ascendlab::multiply_wide({"Mull", site}, dst0.view(), dst1.view(), src0.view(), src1.view(), count);
}

template <typename T>
void Duplicate(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t count, ASCENDLAB_SITE) {
    ascendlab::duplicate({"Duplicate", site}, ascendlab::counted(count), {dst.view()},
                         ascendlab::load_scalar_operand({"Duplicate", site}, src.view(), 1));
}
template <typename T, bool isSetMask = true>
void Copy(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count, ASCENDLAB_SITE) {
    ascendlab::elementwise({"Copy", site}, ascendlab::Op::Copy, ascendlab::counted(count), {dst.view()},
                           {src.view()}, nullptr, 0);
}

// A sum of 16-bit integers has 32 bits.
template <ReduceType Type, typename T, typename U, bool isSetMask = true,
          typename = std::enable_if_t<Type == ReduceType::SUM && std::is_integral_v<T> &&
                                      std::is_integral_v<U> && sizeof(T) == 4 && sizeof(U) == 2 &&
                                      std::is_signed_v<T> == std::is_signed_v<U>>>
void ReduceRepeat(const LocalTensor<T>& dst, const LocalTensor<U>& src, ascendlab::Mask mask,
                  int32_t repeatTime, uint32_t dstRepStride, uint32_t srcBlkStride, uint32_t srcRepStride,
                  ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX, ASCENDLAB_SITE) {
    ascendlab::reduce_integer_groups({"ReduceRepeat", site}, Type, ascendlab::Group::Repeat,
                                     ascendlab::repeated(mask, repeatTime, isSetMask), dst.view(),
                                     dstRepStride, {src.view(), srcBlkStride, srcRepStride}, order);
}

}  // namespace AscendC

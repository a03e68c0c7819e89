// The Ascend 950's own high-level maths.
#pragma once

#include "ascendlab/matrix_routines.h"
#include "ascendlab/vector950/lane_sources.h"

namespace AscendC {

using PhiloxKey = uint32_t[2];
using PhiloxCounter = uint32_t[4];
struct PhiloxRandomParams {
    uint32_t stride, row, column;
};

}  // namespace AscendC

namespace ascendlab {

void sine_and_cosine(const Call&, const Local& sines, const Local& cosines, const Local& src,
                     const Local* scratch, uint32_t count);
// Without `in_rows`, the shape is one row of any length.
void philox(const Call&, const Local& dst, const uint32_t* key, const uint32_t* counter,
            AscendC::PhiloxRandomParams, int rounds, bool in_rows);

inline void lane_routine(const Call& call, Op op, uint32_t count, const Local& dst,
                         const LaneSources& sources, const Local* scratch = nullptr) {
    compute_lanes(call, op, counted(count), {dst}, sources, {AscendC::RoundMode::CAST_NONE, false, scratch});
}

}  // namespace ascendlab

#define ASCENDLAB_CONFIG(Name, NAME) \
    struct Name##Config {            \
        bool isReuseSource;          \
    };                               \
    inline constexpr Name##Config DEFAULT_##NAME##_CONFIG = {false};
#define ASCENDLAB_CONFIGURED(Name, NAME) const Name##Config& config = DEFAULT_##NAME##_CONFIG

// `Source` is T, or U where the result may have another type. The last arguments are the template's types.
#define ASCENDLAB_OF_ONE(Shared, scratch, Name, NAME, Source, ...)                                \
    template <ASCENDLAB_CONFIGURED(Name, NAME), __VA_ARGS__>                                      \
    void Name(const LocalTensor<T>& dst, const LocalTensor<Source>& src, Shared() uint32_t count, \
              ASCENDLAB_SITE) {                                                                   \
        ascendlab::lane_routine({#Name, site}, ascendlab::Op::Name, count, dst.view(),            \
                                {1, {{{src.view()}}}}, scratch);                                  \
    }
#define ASCENDLAB_OF_TWO(Name, NAME, Source, ...)                                                          \
    ASCENDLAB_CONFIG(Name, NAME)                                                                           \
    template <ASCENDLAB_CONFIGURED(Name, NAME), __VA_ARGS__>                                               \
    void Name(const LocalTensor<T>& dst, const LocalTensor<Source>& src0, const LocalTensor<Source>& src1, \
              uint32_t count, ASCENDLAB_SITE) {                                                            \
        ascendlab::lane_routine({#Name, site}, ascendlab::Op::Name, count, dst.view(),                     \
                                {2, {{{src0.view()}}, {{src1.view()}}}});                                  \
    }
#define ASCENDLAB_LOGICAL_SCALAR(Name, NAME, op)                                                          \
    struct Name##Config {                                                                                 \
        bool isReuseSource;                                                                               \
        int8_t scalarTensorIndex;                                                                         \
    };                                                                                                    \
    inline constexpr Name##Config DEFAULT_##NAME##_CONFIG = {false, 1};                                   \
    template <ASCENDLAB_CONFIGURED(Name, NAME), typename T, typename U, typename S,                       \
              typename = ascendlab::CommonElement<U, S>>                                                  \
    void Name(const LocalTensor<T>& dst, const U& src0, const S& src1, uint32_t count, ASCENDLAB_SITE) {  \
        const ascendlab::TensorAndScalar sources({#Name, site}, src0, src1, config.scalarTensorIndex);    \
        ascendlab::lane_routine({#Name, site}, ascendlab::Op::op, count, dst.view(), sources.in_order()); \
    }
#define ASCENDLAB_WITH_SCRATCH(Shared, scratch, ...)                                                        \
    template <ASCENDLAB_CONFIGURED(Fma, FMA), typename T>                                                   \
    void Fma(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,             \
             const LocalTensor<T>& src2, Shared() uint32_t count, ASCENDLAB_SITE) {                         \
        ascendlab::lane_routine({"Fma", site}, ascendlab::Op::Fma, count, dst.view(),                       \
                                {3, {{{src0.view()}}, {{src1.view()}}, {{src2.view()}}}}, scratch);         \
    }                                                                                                       \
    template <typename T, bool isReuseSource = false>                                                       \
    void Hypot(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,           \
               Shared() int64_t count ASCENDLAB_OPTIONAL_COUNT, ASCENDLAB_SITE) {                           \
        ascendlab::lane_routine({"Hypot", site}, ascendlab::Op::Hypot,                                      \
                                count == ascendlab::kWholeTensor ? src0.GetSize() : count, dst.view(),      \
                                {2, {{{src0.view()}}, {{src1.view()}}}}, scratch);                          \
    }                                                                                                       \
    template <ASCENDLAB_CONFIGURED(SinCos, SINCOS), typename T>                                             \
    void SinCos(const LocalTensor<T>& dst0, const LocalTensor<T>& dst1, const LocalTensor<T>& src,          \
                Shared() uint32_t count, ASCENDLAB_SITE) {                                                  \
        ascendlab::sine_and_cosine({"SinCos", site}, dst0.view(), dst1.view(), src.view(), scratch, count); \
    }

namespace AscendC {

ASCENDLAB_CONFIG(Clamp, CLAMP)
ASCENDLAB_CONFIG(Fma, FMA)
ASCENDLAB_CONFIG(SinCos, SINCOS)
ASCENDLAB_CONFIG(Rint, RINT)
ASCENDLAB_CONFIG(IsInf, IS_INF)
ASCENDLAB_CONFIG(IsNan, IS_NAN)
ASCENDLAB_CONFIG(BitwiseNot, BITWISE_NOT)
ASCENDLAB_CONFIG(LogicalNot, LOGICAL_NOT)

ASCENDLAB_EITHER_SCRATCH(ASCENDLAB_WITH_SCRATCH, )
ASCENDLAB_EITHER_SCRATCH(ASCENDLAB_OF_ONE, Rint, RINT, T, typename T)
ASCENDLAB_EITHER_SCRATCH(ASCENDLAB_OF_ONE, IsInf, IS_INF, U, typename T, typename U)
ASCENDLAB_EITHER_SCRATCH(ASCENDLAB_OF_ONE, IsNan, IS_NAN, U, typename T, typename U)
ASCENDLAB_OF_ONE(ASCENDLAB_NO_PARAMETER, nullptr, BitwiseNot, BITWISE_NOT, T, typename T)
ASCENDLAB_OF_ONE(ASCENDLAB_NO_PARAMETER, nullptr, LogicalNot, LOGICAL_NOT, U, typename T, typename U)
ASCENDLAB_OF_TWO(BitwiseAnd, BITWISE_AND, T, typename T)
ASCENDLAB_OF_TWO(BitwiseOr, BITWISE_OR, T, typename T)
ASCENDLAB_OF_TWO(BitwiseXor, BITWISE_XOR, T, typename T)
ASCENDLAB_OF_TWO(LogicalAnd, LOGICAL_AND, U, typename T, typename U)
ASCENDLAB_OF_TWO(LogicalOr, LOGICAL_OR, U, typename T, typename U)
ASCENDLAB_OF_TWO(LogicalXor, LOGICAL_XOR, U, typename T, typename U)
ASCENDLAB_LOGICAL_SCALAR(LogicalAnds, LOGICAL_ANDS, LogicalAnd)
ASCENDLAB_LOGICAL_SCALAR(LogicalOrs, LOGICAL_ORS, LogicalOr)

template <typename T, typename U>
void IsFinite(const LocalTensor<U>& dst, const LocalTensor<T>& src, uint32_t count, ASCENDLAB_SITE) {
    ascendlab::lane_routine({"IsFinite", site}, ascendlab::Op::IsFinite, count, dst.view(),
                            {1, {{{src.view()}}}});
}

template <ASCENDLAB_CONFIGURED(Clamp, CLAMP), typename T, typename U, typename S,
          typename = std::enable_if_t<ascendlab::kIsOperand<T, U> && ascendlab::kIsOperand<T, S>>>
void Clamp(const LocalTensor<T>& dst, const LocalTensor<T>& src, const U& min, const S& max, uint32_t count,
           ASCENDLAB_SITE) {
    ascendlab::lane_routine(
        {"Clamp", site}, ascendlab::Op::Clamp, count, dst.view(),
        {3, {{{src.view()}}, ascendlab::lane_source<T>(min), ascendlab::lane_source<T>(max)}});
}

template <typename T, typename U, typename S, typename V,
          typename = std::enable_if_t<ascendlab::kIsOperand<T, U> && ascendlab::kIsOperand<T, S>>>
void Where(const LocalTensor<T>& dst, const U& src0, const S& src1, const LocalTensor<V>& condition,
           uint32_t count, ASCENDLAB_SITE) {
    ascendlab::lane_routine(
        {"Where", site}, ascendlab::Op::Where, count, dst.view(),
        {3, {ascendlab::lane_source<T>(src0), ascendlab::lane_source<T>(src1), {{condition.view()}}}});
}

template <uint16_t Rounds = 7, typename T>
void PhiloxRandom(const LocalTensor<T>& dst, const PhiloxKey& key, const PhiloxCounter& counter,
                  uint16_t count, ASCENDLAB_SITE) {
    ascendlab::philox({"PhiloxRandom", site}, dst.view(), key, counter, {count, 1, count}, Rounds, false);
}
template <uint16_t Rounds = 7, typename T>
void PhiloxRandom(const LocalTensor<T>& dst, const PhiloxKey& key, const PhiloxCounter& counter,
                  const PhiloxRandomParams& params, ASCENDLAB_SITE) {
    ascendlab::philox({"PhiloxRandom", site}, dst.view(), key, counter, params, Rounds, true);
}

}  // namespace AscendC

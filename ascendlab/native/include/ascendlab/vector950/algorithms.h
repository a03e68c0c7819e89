// Forms of familiar calls whose last template argument chooses an algorithm. The emulator's results are exact
// with each, so most of them differ only in what becomes of subnormal numbers.
#pragma once

#include "ascendlab/filters.h"
#include "ascendlab/fractal_loads.h"
#include "ascendlab/normalization.h"
#include "ascendlab/vector950/lane_sources.h"

#define ASCENDLAB_ALGORITHMS(Name, default_name, first, ...) \
    enum class Name##Algo{first, __VA_ARGS__};               \
    struct Name##Config {                                    \
        Name##Algo algo = Name##Algo::first;                 \
    };                                                       \
    inline constexpr Name##Config default_name;

#define ASCENDLAB_SUBNORMAL_UNARY(Name, keeps)                                                        \
    template <typename T, const Name##Config& config>                                                 \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t count, ASCENDLAB_SITE) {  \
        ascendlab::compute_lanes({#Name, site}, ascendlab::Op::Name, ascendlab::counted(count),       \
                                 {dst.view()}, {1, {{{src.view()}}}}, {RoundMode::CAST_NONE, keeps}); \
    }                                                                                                 \
    template <typename T, bool isSetMask, const Name##Config& config>                                 \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, ascendlab::MutableMask mask,      \
              int64_t repeatTime, const UnaryRepeatParams& p, ASCENDLAB_SITE) {                       \
        ascendlab::compute_lanes(                                                                     \
            {#Name, site}, ascendlab::Op::Name, ascendlab::repeated(mask, repeatTime, isSetMask),     \
            {dst.view(), p.dstBlkStride, p.dstRepStride},                                             \
            {1, {{{src.view(), p.srcBlkStride, p.srcRepStride}}}}, {RoundMode::CAST_NONE, keeps});    \
    }
#define ASCENDLAB_FLUSHING(Name, default_name, ...)                  \
    ASCENDLAB_ALGORITHMS(Name, default_name, INTRINSIC, __VA_ARGS__) \
    ASCENDLAB_SUBNORMAL_UNARY(                                       \
        Name, config.algo != Name##Algo::INTRINSIC && config.algo != Name##Algo::PRECISION_1ULP_FTZ_TRUE)

#define ASCENDLAB_ROUTINE_WITH_ALGORITHM(Name, default_name, ...)                                  \
    ASCENDLAB_ALGORITHMS(Name, default_name, __VA_ARGS__)                                          \
    ASCENDLAB_ROUTINE(Name, ascendlab::SharedBuffer, ASCENDLAB_OPTIONAL_COUNT, bool isReuseSource, \
                      const Name##Config& config)
#define ASCENDLAB_PAIR_WITH_ALGORITHM(Name, First, Second)                                              \
    template <typename T, bool isReuseSource, const Name##Config& config>                               \
    void Name(const LocalTensor<T>& dst, const First& src0, const Second& src1,                         \
              int64_t count ASCENDLAB_OPTIONAL_COUNT, ASCENDLAB_SITE) {                                 \
        Name<T>(dst, src0, src1, count, site);                                                          \
    }                                                                                                   \
    template <typename T, bool isReuseSource, const Name##Config& config>                               \
    void Name(const LocalTensor<T>& dst, const First& src0, const Second& src1,                         \
              ascendlab::SharedBuffer shared, int64_t count ASCENDLAB_OPTIONAL_COUNT, ASCENDLAB_SITE) { \
        Name<T>(dst, src0, src1, shared, count, site);                                                  \
    }

#define ASCENDLAB_WELFORD_WITH_CONFIG(Shared, scratch, ...)                                                \
    template <bool isReuseSource, const WelfordFinalizeConfig& config>                                     \
    void WelfordFinalize(ASCENDLAB_WELFORD_PARAMETERS(float), Shared() WelfordFinalizePara& para,          \
                         ASCENDLAB_SITE) {                                                                 \
        ascendlab::welford_finalize({"WelfordFinalize", site},                                             \
                                    {{ASCENDLAB_WELFORD_TENSORS, nullptr, scratch}}, para,                 \
                                    config.isCorrection);                                                  \
    }                                                                                                      \
    template <bool isReuseSource, const WelfordFinalizeConfig& config>                                     \
    void WelfordFinalize(ASCENDLAB_WELFORD_PARAMETERS(float), const LocalTensor<int32_t>& counts,          \
                         Shared() WelfordFinalizePara& para, ASCENDLAB_SITE) {                             \
        ascendlab::welford_finalize({"WelfordFinalize", site},                                             \
                                    {{ASCENDLAB_WELFORD_TENSORS, counts.view().pointer(), scratch}}, para, \
                                    config.isCorrection);                                                  \
    }
#define ASCENDLAB_TOP_K_WITH_CONFIG(Shared, scratch, ...)                                             \
    template <typename T, bool isInitIndex, bool isHasfinish, bool isReuseSrc, TopKMode mode,         \
              const TopKConfig& config>                                                               \
    void TopK(const LocalTensor<T>& dstValues, const LocalTensor<int32_t>& dstIndices,                \
              const LocalTensor<T>& src, const LocalTensor<int32_t>& srcIndices,                      \
              const LocalTensor<bool>& finished, Shared() int32_t k, const TopkTiling& tiling,        \
              const TopKInfo& info, bool isLargest = true, ASCENDLAB_SITE) {                          \
        if (config.algo == TopKAlgo::RADIX_SELECT)                                                    \
            ascendlab::refuse_cube_form({"TopK", site}, "not-emulated/form",                          \
                                        ascendlab::translatable("`TopK` with `RADIX_SELECT`"));       \
        TopK<T, isInitIndex, isHasfinish, isReuseSrc, mode>(                                          \
            dstValues, dstIndices, src, srcIndices, finished, __VA_ARGS__ k, tiling, info,            \
            config.order == TopKOrder::UNSET ? isLargest : config.order == TopKOrder::LARGEST, site); \
    }

namespace AscendC {

ASCENDLAB_FLUSHING(Exp, DEFAULT_EXP_CONFIG, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE)
ASCENDLAB_FLUSHING(Ln, DEFAULT_LN_CONFIG, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE)
ASCENDLAB_FLUSHING(Reciprocal, DEFAULT_RECIPROCAL_CONFIG, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE)
ASCENDLAB_FLUSHING(Sqrt, DEFAULT_SQRT_CONFIG, FAST_INVERSE, PRECISION_1ULP_FTZ_TRUE, PRECISION_0ULP_FTZ_FALSE,
                   PRECISION_1ULP_FTZ_FALSE)
ASCENDLAB_FLUSHING(Rsqrt, DEFAULT_RSQRT_CONFIG, FAST_INVERSE, PRECISION_1ULP_FTZ_TRUE,
                   PRECISION_0ULP_FTZ_FALSE, PRECISION_1ULP_FTZ_FALSE)
ASCENDLAB_ALGORITHMS(Div, DEFAULT_DIV_CONFIG, INTRINSIC, DIFF_COMPENSATION, PRECISION_1ULP_FTZ_TRUE,
                     PRECISION_0ULP_FTZ_TRUE, PRECISION_0ULP_FTZ_FALSE, PRECISION_1ULP_FTZ_FALSE)

template <typename T, const DivConfig& config>
void Div(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, int32_t count,
         ASCENDLAB_SITE) {
    ascendlab::compute_lanes({"Div", site}, ascendlab::Op::Div, ascendlab::counted(count), {dst.view()},
                             {2, {{{src0.view()}}, {{src1.view()}}}},
                             {RoundMode::CAST_NONE, config.algo >= DivAlgo::PRECISION_0ULP_FTZ_FALSE});
}
template <typename T, bool isSetMask, const DivConfig& config>
void Div(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
         ascendlab::MutableMask mask, int64_t repeatTime, const BinaryRepeatParams& p, ASCENDLAB_SITE) {
    ascendlab::compute_lanes({"Div", site}, ascendlab::Op::Div,
                             ascendlab::repeated(mask, repeatTime, isSetMask),
                             {dst.view(), p.dstBlkStride, p.dstRepStride},
                             {2,
                              {{{src0.view(), p.src0BlkStride, p.src0RepStride}},
                               {{src1.view(), p.src1BlkStride, p.src1RepStride}}}},
                             {RoundMode::CAST_NONE, config.algo >= DivAlgo::PRECISION_0ULP_FTZ_FALSE});
}

ASCENDLAB_ROUTINE_WITH_ALGORITHM(Sin, defaultSinConfig, POLYNOMIAL_APPROXIMATION, RADIAN_REDUCTION)
ASCENDLAB_ROUTINE_WITH_ALGORITHM(Cos, defaultCosConfig, POLYNOMIAL_APPROXIMATION, RADIAN_REDUCTION)
ASCENDLAB_ROUTINE_WITH_ALGORITHM(Atan, defaultAtanConfig, TAYLOR_EXPANSION, POLYNOMIAL_APPROXIMATION)
ASCENDLAB_ROUTINE_WITH_ALGORITHM(Erf, defaultErfConfig, PADE_APPROXIMATION,
                                 SUBSECTION_POLYNOMIAL_APPROXIMATION)
ASCENDLAB_ROUTINE_WITH_ALGORITHM(Tanh, DEFAULT_TANH_CONFIG, INTRINSIC, SUBSECTION_COMPENSATION)

ASCENDLAB_ALGORITHMS(Power, defaultPowerConfig, INTRINSIC, DOUBLE_FLOAT_TECH)
ASCENDLAB_PAIR_WITH_ALGORITHM(Power, LocalTensor<T>, LocalTensor<T>)
ASCENDLAB_PAIR_WITH_ALGORITHM(Power, LocalTensor<T>, T)
ASCENDLAB_PAIR_WITH_ALGORITHM(Power, T, LocalTensor<T>)

constexpr uint32_t FMOD_ITERATION_NUM_MAX = 11;
enum class FmodAlgo { NORMAL, ITERATION_COMPENSATION };
struct FmodConfig {
    FmodAlgo algo = FmodAlgo::NORMAL;
    uint32_t iterationNum = FMOD_ITERATION_NUM_MAX;
};
inline constexpr FmodConfig DEFAULT_FMOD_CONFIG;
ASCENDLAB_PAIR_WITH_ALGORITHM(Fmod, LocalTensor<T>, LocalTensor<T>)

struct WelfordFinalizeConfig {
    constexpr WelfordFinalizeConfig(bool corrects) : isCorrection(corrects) {}
    bool isCorrection;
};
inline constexpr WelfordFinalizeConfig WFFINALIZE_DEFAULT_CFG = {false};
ASCENDLAB_EITHER_SCRATCH(ASCENDLAB_WELFORD_WITH_CONFIG, )

enum class TopKAlgo { RADIX_SELECT, MERGE_SORT };
enum class TopKOrder { UNSET, LARGEST, SMALLEST };
struct TopKConfig {
    TopKAlgo algo = TopKAlgo::MERGE_SORT;
    TopKOrder order = TopKOrder::UNSET;
    bool sorted = true;
};
inline constexpr TopKConfig defaultTopKConfig;
ASCENDLAB_TOP_K_WITH_CONFIG(ASCENDLAB_SHARED_PARAMETER, , shared, )
ASCENDLAB_TOP_K_WITH_CONFIG(ASCENDLAB_NO_PARAMETER, , )

}  // namespace AscendC

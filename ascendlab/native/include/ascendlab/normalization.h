// High-level normalisations: LayerNorm and its relatives, their gradients, and Welford's running moments.
#pragma once

#include "ascendlab/matrix_routines.h"

namespace AscendC {

struct LayerNormConfig {
    bool isNoBeta = false;
    bool isNoGamma = false;
    bool isOnlyOutput = false;
    bool isOutputRstd = true;  // Only a 950 heeds it.
};
constexpr LayerNormConfig GetLayerNormNormalConfig() { return {}; }
inline constexpr LayerNormConfig LNCFG_NORM = {};

struct NormalizeConfig {
    ReducePattern reducePattern = ReducePattern::AR;
    int32_t aLength = -1;
    bool isNoBeta = false;
    bool isNoGamma = false;
    bool isOnlyOutput = false;
};
constexpr NormalizeConfig GetNormalizeConfig(bool isNoBeta, bool isNoGamma) {
    return {ReducePattern::AR, -1, isNoBeta, isNoGamma};
}
inline constexpr NormalizeConfig NLCFG_NORM = {}, NLCFG_NOBETA = GetNormalizeConfig(true, false),
                                 NLCFG_NOGAMMA = GetNormalizeConfig(false, true),
                                 NLCFG_NOOPT = GetNormalizeConfig(true, true);

struct LayerNormPara {
    uint32_t aLength, rLength, rLengthWithPadding;
};
struct NormalizePara {
    uint32_t aLength, rLength, rLengthWithPadding;
};
struct LayerNormGradShapeInfo {
    DataFormat dataFormat = DataFormat::ND;
};

struct WelfordUpdateConfig {
    constexpr WelfordUpdateConfig(bool inPlace) : isInplace(inPlace) {}
    bool isInplace;
};
inline constexpr WelfordUpdateConfig WFUPDATE_DEFAULT_CFG = {false};
struct WelfordUpdateParam {
    uint32_t rnLength, abLength, abComputeLength;
    float nRec;
};
struct WelfordFinalizePara {
    uint32_t rnLength, abLength, headCount, headCountLength, tailCount, tailCountLength;
    float abRec, rRec;
    float rRecWithCorrection;  // Only the Ascend 950 uses it.
};

}  // namespace AscendC

namespace ascendlab {

// An epsilon or an alpha of type uint64_t is the bits of a scalar of the tensors' type.
void layer_norm(const Call&, const Tensors&, uint64_t epsilon, const LayerNormTiling&,
                bool overwrites_source);
void layer_norm(const Call&, const Tensors&, float epsilon, AscendC::LayerNormPara,
                const LayerNormSeparateTiling&);
void normalize(const Call&, const Tensors&, float epsilon, AscendC::NormalizePara);
void rms_norm(const Call&, const Tensors&, uint64_t epsilon, const RmsNormTiling&);
void deep_norm(const Call&, const Tensors&, uint64_t alpha, uint64_t epsilon, const DeepNormTiling&,
               bool overwrites_source);
void group_norm(const Call&, const Tensors&, uint64_t epsilon, const GroupNormTiling&,
                bool overwrites_source);
void batch_norm(const Call&, const Tensors&, uint64_t epsilon, const BatchNormTiling&);
void layer_norm_grad(const Call&, const Tensors&, uint64_t epsilon, const LayerNormGradTiling&);
void layer_norm_grad_beta(const Call&, const Tensors&, const LayerNormGradBetaTiling&);
void welford_update(const Call&, const Tensors&, AscendC::WelfordUpdateParam, bool copies_rest);
void welford_finalize(const Call&, const Tensors&, AscendC::WelfordFinalizePara, bool corrects = false);

}  // namespace ascendlab

#define ASCENDLAB_MOMENT_PARAMETERS                                                     \
    const LocalTensor<T>&dst, const LocalTensor<T>&mean, const LocalTensor<T>&variance, \
        const LocalTensor<T>&src, const LocalTensor<T>&gamma, const LocalTensor<T>&beta
#define ASCENDLAB_MOMENT_TENSORS                                                                  \
    dst.view().pointer(), mean.view().pointer(), variance.view().pointer(), src.view().pointer(), \
        gamma.view().pointer(), beta.view().pointer()
#define ASCENDLAB_WEIGHTS \
    Config.isNoGamma ? nullptr : gamma.view().pointer(), Config.isNoBeta ? nullptr : beta.view().pointer()

#define ASCENDLAB_NORMS(Shared, scratch, ...)                                                                \
    template <typename T, bool isReuseSource = false>                                                        \
    void LayerNorm(ASCENDLAB_MOMENT_PARAMETERS, Shared() const T epsilon, LayerNormTiling& tiling,           \
                   ASCENDLAB_SITE) {                                                                         \
        ascendlab::layer_norm({"LayerNorm", site}, {{ASCENDLAB_MOMENT_TENSORS, scratch}},                    \
                              ascendlab::bits_of(epsilon), tiling, isReuseSource);                           \
    }                                                                                                        \
    template <typename U, typename T, bool isReuseSource = false,                                            \
              const LayerNormConfig& Config = LNCFG_NORM>                                                    \
    void LayerNorm(const LocalTensor<T>& dst, const LocalTensor<float>& mean,                                \
                   const LocalTensor<float>& rstd, const LocalTensor<T>& src, const LocalTensor<U>& gamma,   \
                   const LocalTensor<U>& beta, float epsilon, Shared() const LayerNormPara& para,            \
                   const LayerNormSeparateTiling& tiling, ASCENDLAB_SITE) {                                  \
        ascendlab::layer_norm({"LayerNorm", site},                                                           \
                              {{dst.view().pointer(), mean.view().pointer(), rstd.view().pointer(),          \
                                src.view().pointer(), ASCENDLAB_WEIGHTS, nullptr, scratch}},                 \
                              epsilon, para, tiling);                                                        \
    }                                                                                                        \
    template <typename U, typename T, bool isReuseSource = false,                                            \
              const NormalizeConfig& Config = NLCFG_NORM>                                                    \
    void Normalize(const LocalTensor<T>& dst, const LocalTensor<float>& rstd,                                \
                   const LocalTensor<float>& mean, const LocalTensor<float>& variance,                       \
                   const LocalTensor<T>& src, const LocalTensor<U>& gamma, const LocalTensor<U>& beta,       \
                   Shared() float epsilon, const NormalizePara& para, ASCENDLAB_SITE) {                      \
        ascendlab::normalize(                                                                                \
            {"Normalize", site},                                                                             \
            {{dst.view().pointer(), rstd.view().pointer(), mean.view().pointer(), variance.view().pointer(), \
              src.view().pointer(), ASCENDLAB_WEIGHTS, scratch}},                                            \
            epsilon, para);                                                                                  \
    }                                                                                                        \
    template <typename T, bool isBasicBlock = false>                                                         \
    void RmsNorm(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& gamma,          \
                 Shared() const T epsilon, const RmsNormTiling& tiling, ASCENDLAB_SITE) {                    \
        ascendlab::rms_norm({"RmsNorm", site},                                                               \
                            {{dst.view().pointer(), src.view().pointer(), gamma.view().pointer(), scratch}}, \
                            ascendlab::bits_of(epsilon), tiling);                                            \
    }                                                                                                        \
    template <typename T, bool isReuseSource = false, bool isBasicBlock = false>                             \
    void DeepNorm(const LocalTensor<T>& dst, const LocalTensor<T>& mean, const LocalTensor<T>& variance,     \
                  const LocalTensor<T>& src, const LocalTensor<T>& gx, const LocalTensor<T>& beta,           \
                  const LocalTensor<T>& gamma, Shared() const T alpha, const T epsilon,                      \
                  DeepNormTiling& tiling, ASCENDLAB_SITE) {                                                  \
        ascendlab::deep_norm(                                                                                \
            {"DeepNorm", site},                                                                              \
            {{dst.view().pointer(), mean.view().pointer(), variance.view().pointer(), src.view().pointer(),  \
              gx.view().pointer(), beta.view().pointer(), gamma.view().pointer(), scratch}},                 \
            ascendlab::bits_of(alpha), ascendlab::bits_of(epsilon), tiling, isReuseSource);                  \
    }                                                                                                        \
    template <typename T, bool isReuseSource = false>                                                        \
    void GroupNorm(ASCENDLAB_MOMENT_PARAMETERS, Shared() const T epsilon, GroupNormTiling& tiling,           \
                   ASCENDLAB_SITE) {                                                                         \
        ascendlab::group_norm({"GroupNorm", site}, {{ASCENDLAB_MOMENT_TENSORS, scratch}},                    \
                              ascendlab::bits_of(epsilon), tiling, isReuseSource);                           \
    }                                                                                                        \
    template <typename T, bool isReuseSource = false, bool isBasicBlock = false>                             \
    void BatchNorm(ASCENDLAB_MOMENT_PARAMETERS, Shared() const T epsilon, BatchNormTiling& tiling,           \
                   ASCENDLAB_SITE) {                                                                         \
        ascendlab::batch_norm({"BatchNorm", site}, {{ASCENDLAB_MOMENT_TENSORS, scratch}},                    \
                              ascendlab::bits_of(epsilon), tiling);                                          \
    }

#define ASCENDLAB_NORM_GRADIENT(Shared, scratch, ...)                                                       \
    template <typename T, bool isReuseSource = false>                                                       \
    void LayerNormGrad(const LocalTensor<T>& dx, const LocalTensor<T>& resForGamma,                         \
                       const LocalTensor<T>& dy, const LocalTensor<T>& src, const LocalTensor<T>& variance, \
                       const LocalTensor<T>& mean, const LocalTensor<T>& gamma, Shared() T epsilon,         \
                       LayerNormGradTiling& tiling, const LayerNormGradShapeInfo& = {}, ASCENDLAB_SITE) {   \
        ascendlab::layer_norm_grad(                                                                         \
            {"LayerNormGrad", site},                                                                        \
            {{dx.view().pointer(), resForGamma.view().pointer(), dy.view().pointer(), src.view().pointer(), \
              variance.view().pointer(), mean.view().pointer(), gamma.view().pointer(), scratch}},          \
            ascendlab::bits_of(epsilon), tiling);                                                           \
    }
#define ASCENDLAB_WEIGHT_GRADIENTS(Shared, scratch, Tiling)                                             \
    template <typename T, bool isReuseSource = false>                                                   \
    void LayerNormGradBeta(const LocalTensor<T>& dGamma, const LocalTensor<T>& dBeta,                   \
                           const LocalTensor<T>& resForGamma, const LocalTensor<T>& dy,                 \
                           Shared() Tiling& tiling, ASCENDLAB_SITE) {                                   \
        ascendlab::layer_norm_grad_beta({"LayerNormGradBeta", site},                                    \
                                        {{dGamma.view().pointer(), dBeta.view().pointer(),              \
                                          resForGamma.view().pointer(), dy.view().pointer(), scratch}}, \
                                        tiling);                                                        \
    }

#define ASCENDLAB_WELFORD_PARAMETERS(T)                                                    \
    const LocalTensor<T>&mean, const LocalTensor<T>&variance, const LocalTensor<T>&inMean, \
        const LocalTensor<T>&inVariance
#define ASCENDLAB_WELFORD_TENSORS \
    mean.view().pointer(), variance.view().pointer(), inMean.view().pointer(), inVariance.view().pointer()
#define ASCENDLAB_WELFORD(Shared, scratch, ...)                                                             \
    template <typename T, typename U, bool isReuseSource = false,                                           \
              const WelfordUpdateConfig& Config = WFUPDATE_DEFAULT_CFG>                                     \
    void WelfordUpdate(ASCENDLAB_WELFORD_PARAMETERS(U), const LocalTensor<T>& src,                          \
                       Shared() const WelfordUpdateParam& para, ASCENDLAB_SITE) {                           \
        ascendlab::welford_update({"WelfordUpdate", site},                                                  \
                                  {{ASCENDLAB_WELFORD_TENSORS, src.view().pointer(), scratch}}, para,       \
                                  Config.isInplace);                                                        \
    }                                                                                                       \
    template <bool isReuseSource = false>                                                                   \
    void WelfordFinalize(ASCENDLAB_WELFORD_PARAMETERS(float), Shared() WelfordFinalizePara& para,           \
                         ASCENDLAB_SITE) {                                                                  \
        ascendlab::welford_finalize({"WelfordFinalize", site},                                              \
                                    {{ASCENDLAB_WELFORD_TENSORS, nullptr, scratch}}, para);                 \
    }                                                                                                       \
    template <bool isReuseSource = false>                                                                   \
    void WelfordFinalize(ASCENDLAB_WELFORD_PARAMETERS(float), const LocalTensor<int32_t>& counts,           \
                         Shared() WelfordFinalizePara& para, ASCENDLAB_SITE) {                              \
        ascendlab::welford_finalize({"WelfordFinalize", site},                                              \
                                    {{ASCENDLAB_WELFORD_TENSORS, counts.view().pointer(), scratch}}, para); \
    }

namespace AscendC {

ASCENDLAB_EITHER_SCRATCH(ASCENDLAB_NORMS, )
ASCENDLAB_EITHER_MUTABLE_SCRATCH(ASCENDLAB_NORM_GRADIENT, )
ASCENDLAB_WEIGHT_GRADIENTS(ASCENDLAB_SHARED_PARAMETER, shared.view().pointer(), const LayerNormGradBetaTiling)
ASCENDLAB_WEIGHT_GRADIENTS(ASCENDLAB_NO_PARAMETER, nullptr, LayerNormGradBetaTiling)
ASCENDLAB_EITHER_SCRATCH(ASCENDLAB_WELFORD, )

}  // namespace AscendC

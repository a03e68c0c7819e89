// The high-level softmax, its running form for rows that come in pieces, and its gradient.
#pragma once

#include "ascendlab/matrix_routines.h"

namespace AscendC {

struct SoftMaxShapeInfo {
    uint32_t srcM = 0;
    uint32_t srcK = 0;
    uint32_t oriSrcM = 0;
    uint32_t oriSrcK = 0;
};
struct SoftMaxParams {
    uint32_t srcM = 0, srcK = 0, oriSrcM = 0, oriSrcK = 0, loopCnt = 1, splitMeanCnt = 8;
    float alpha = 0.9375F;
};
enum class SoftmaxMode { SOFTMAX_NORMAL, SOFTMAX_OUTPUT_WITHOUT_BRC };
struct SoftmaxConfig {
    constexpr SoftmaxConfig(bool checksTiling) : isCheckTiling(checksTiling) {}
    constexpr SoftmaxConfig(bool checksTiling, uint32_t rows, uint32_t columns,
                            SoftmaxMode output = SoftmaxMode::SOFTMAX_NORMAL)
        : isCheckTiling(checksTiling), oriSrcM(rows), oriSrcK(columns), mode(output) {}
    bool isCheckTiling;
    uint32_t oriSrcM = 0;
    uint32_t oriSrcK = 0;
    SoftmaxMode mode = SoftmaxMode::SOFTMAX_NORMAL;
};
inline constexpr SoftmaxConfig SOFTMAX_DEFAULT_CFG = {true};

constexpr SoftMaxTiling SoftMaxFlashV2TilingFunc(const SoftMaxShapeInfo& shape,
                                                 [[maybe_unused]] uint32_t sourceSize, uint32_t statisticSize,
                                                 uint32_t scratchBytes, bool = false, bool = false,
                                                 bool = false, bool = false) {
    return ascendlab::softmax_tiling(shape.srcM, shape.srcK, statisticSize, scratchBytes);
}

}  // namespace AscendC

namespace ascendlab {

enum class Softmax : uint8_t { Plain, Simple, Log };
struct SoftmaxForm {
    AscendC::SoftMaxShapeInfo shape;
    bool is_nz = false;
    AscendC::SoftmaxConfig config = AscendC::SOFTMAX_DEFAULT_CFG;
};

// `sums` and `maxima` have a block for each row. Simple reads them, and the others write them.
void softmax(const Call&, Softmax, const Local& dst, const Local* sums, const Local* maxima, const Local& src,
             const SoftmaxForm&, const Local* scratch);
// The tensors are those of the longer form, whose second is the maxima of this piece alone.
void running_softmax(const Call&, const Tensors&, const SoftmaxForm&, bool updates);
void shifted_softmax(const Call&, const Tensors&, const Local* scratch, const AscendC::SoftMaxParams&,
                     bool updates);
void softmax_gradient(const Call&, const Tensors&, const SoftmaxForm&, bool sums_only);
bool replace_rows(const Call&, const Local& rows, const Local& maxima, uint32_t from, uint64_t to,
                  const SoftmaxForm&, bool packed);

}  // namespace ascendlab

// `Data` and `Statistic` are both T, or are half and float. Then T cannot be deduced, and the caller names
// it.
#define ASCENDLAB_SOFTMAX(Shared, scratch, Name, kind, Data, Statistic)                                \
    template <typename T, bool isReuseSource = false, bool isBasicBlock = false, bool isNz = false,    \
              const SoftmaxConfig& Config = SOFTMAX_DEFAULT_CFG>                                       \
    void Name(const LocalTensor<Data>& dst, const LocalTensor<Statistic>& sums,                        \
              const LocalTensor<Statistic>& maxima, const LocalTensor<Data>& src,                      \
              Shared() const SoftMaxTiling&, const SoftMaxShapeInfo& shape = {}, ASCENDLAB_SITE) {     \
        ascendlab::softmax({#Name, site}, ascendlab::Softmax::kind, dst.view(), sums.view().pointer(), \
                           maxima.view().pointer(), src.view(), {shape, isNz, Config}, scratch);       \
    }
#define ASCENDLAB_SOFTMAX_RELATIVES(Shared, scratch, ...)                                                   \
    template <typename T, bool isReuseSource = false, bool isBasicBlock = false,                            \
              const SoftmaxConfig& Config = SOFTMAX_DEFAULT_CFG>                                            \
    void SoftMax(const LocalTensor<T>& dst, const LocalTensor<T>& src, Shared() const SoftMaxTiling&,       \
                 const SoftMaxShapeInfo& shape = {}, ASCENDLAB_SITE) {                                      \
        ascendlab::softmax({"SoftMax", site}, ascendlab::Softmax::Plain, dst.view(), nullptr, nullptr,      \
                           src.view(), {shape, false, Config}, scratch);                                    \
    }                                                                                                       \
    template <typename T, bool isReuseSource = false, bool isNz = false>                                    \
    void SoftmaxGrad(const LocalTensor<T>& dst, const LocalTensor<T>& grad, const LocalTensor<T>& src,      \
                     Shared() const SoftMaxTiling&, bool isFront = false,                                   \
                     const SoftMaxShapeInfo& shape = {}, ASCENDLAB_SITE) {                                  \
        ascendlab::softmax_gradient(                                                                        \
            {"SoftmaxGrad", site},                                                                          \
            {{dst.view().pointer(), grad.view().pointer(), src.view().pointer(), scratch}}, {shape, isNz},  \
            isFront);                                                                                       \
    }                                                                                                       \
    template <typename T, bool isBasicBlock = false, bool isNz = false>                                     \
    void SoftmaxGradFront(const LocalTensor<T>& dst, const LocalTensor<T>& grad, const LocalTensor<T>& src, \
                          Shared() const SoftMaxTiling&, const SoftMaxShapeInfo& shape = {},                \
                          ASCENDLAB_SITE) {                                                                 \
        ascendlab::softmax_gradient(                                                                        \
            {"SoftmaxGradFront", site},                                                                     \
            {{dst.view().pointer(), grad.view().pointer(), src.view().pointer(), scratch}}, {shape, isNz},  \
            true);                                                                                          \
    }
#define ASCENDLAB_RUNNING_SOFTMAX(Shared, scratch, Data, Statistic, piece, ...)                              \
    template <typename T, bool isUpdate = false, bool isReuseSource = false, bool isBasicBlock = false,      \
              bool isNz = false, const SoftmaxConfig& Config = SOFTMAX_DEFAULT_CFG>                          \
    void SoftmaxFlashV2(const LocalTensor<Data>& dst, __VA_ARGS__ const LocalTensor<Statistic>& sums,        \
                        const LocalTensor<Statistic>& maxima, const LocalTensor<Data>& src,                  \
                        const LocalTensor<Data>& expMax, const LocalTensor<Statistic>& inSums,               \
                        const LocalTensor<Statistic>& inMaxima, Shared() const SoftMaxTiling&,               \
                        const SoftMaxShapeInfo& shape = {}, ASCENDLAB_SITE) {                                \
        ascendlab::running_softmax({"SoftmaxFlashV2", site},                                                 \
                                   {{dst.view().pointer(), piece, sums.view().pointer(),                     \
                                     maxima.view().pointer(), src.view().pointer(), expMax.view().pointer(), \
                                     inSums.view().pointer(), inMaxima.view().pointer(), scratch}},          \
                                   {shape, isNz, Config}, isUpdate);                                         \
    }
#define ASCENDLAB_SHIFTED_SOFTMAX(Shared, scratch, ...)                                                     \
    template <typename T, typename U, bool isUpdate = false, bool isReuseSource = false,                    \
              bool isBasicBlock = false, bool isNz = false,                                                 \
              const SoftmaxConfig& Config = SOFTMAX_DEFAULT_CFG>                                            \
    void SoftmaxFlashV3(const LocalTensor<T>& dst, const LocalTensor<U>& means, const LocalTensor<U>& sums, \
                        const LocalTensor<U>& maxima, const LocalTensor<T>& src,                            \
                        const LocalTensor<T>& expMax, const LocalTensor<U>& inMeans,                        \
                        const LocalTensor<U>& inSums, const LocalTensor<U>& inMaxima,                       \
                        Shared() const SoftMaxTiling&, const SoftMaxParams& params, ASCENDLAB_SITE) {       \
        static_assert(std::is_same_v<U, float>, "the statistics must be float");                            \
        ascendlab::shifted_softmax(                                                                         \
            {"SoftmaxFlashV3", site},                                                                       \
            {{dst.view().pointer(), means.view().pointer(), sums.view().pointer(), maxima.view().pointer(), \
              src.view().pointer(), expMax.view().pointer(), inMeans.view().pointer(),                      \
              inSums.view().pointer(), inMaxima.view().pointer()}},                                         \
            scratch, params, isUpdate);                                                                     \
    }

namespace AscendC {

ASCENDLAB_EITHER_SCRATCH(ASCENDLAB_SHIFTED_SOFTMAX, )
ASCENDLAB_EITHER_SCRATCH(ASCENDLAB_SOFTMAX, SoftMax, Plain, T, T)
ASCENDLAB_EITHER_SCRATCH(ASCENDLAB_SOFTMAX, SoftMax, Plain, half, float)
ASCENDLAB_EITHER_SCRATCH(ASCENDLAB_SOFTMAX, SimpleSoftMax, Simple, T, T)
ASCENDLAB_EITHER_SCRATCH(ASCENDLAB_SOFTMAX, SimpleSoftMax, Simple, half, float)
ASCENDLAB_EITHER_SCRATCH(ASCENDLAB_SOFTMAX_RELATIVES, )
ASCENDLAB_EITHER_SCRATCH(ASCENDLAB_RUNNING_SOFTMAX, T, T, nullptr, )
ASCENDLAB_EITHER_SCRATCH(ASCENDLAB_RUNNING_SOFTMAX, half, float, nullptr, )
ASCENDLAB_EITHER_SCRATCH(ASCENDLAB_RUNNING_SOFTMAX, T, T, pieceMaxima.view().pointer(),
                         const LocalTensor<T>& pieceMaxima, )

template <typename T, bool isReuseSource = false, bool isNz = false>
void LogSoftMax(const LocalTensor<T>& dst, const LocalTensor<T>& sums, const LocalTensor<T>& maxima,
                const LocalTensor<T>& src, ascendlab::SharedBuffer shared, const LogSoftMaxTiling&,
                const SoftMaxShapeInfo& shape = {}, ASCENDLAB_SITE) {
    ascendlab::softmax({"LogSoftMax", site}, ascendlab::Softmax::Log, dst.view(), sums.view().pointer(),
                       maxima.view().pointer(), src.view(), {shape, isNz}, shared.view().pointer());
}

template <typename T, typename U, bool isNz = false, uint8_t stepSizeMode = 0>
bool AdjustSoftMaxRes(const LocalTensor<T>& result, const LocalTensor<U>& maxima, uint32_t from, const T to,
                      const SoftMaxShapeInfo& shape, ASCENDLAB_SITE) {
    return ascendlab::replace_rows({"AdjustSoftMaxRes", site}, result.view(), maxima.view(), from,
                                   ascendlab::bits_of(to), {shape, isNz}, stepSizeMode != 0);
}

}  // namespace AscendC

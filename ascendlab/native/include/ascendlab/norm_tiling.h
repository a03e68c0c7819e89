// For the host: the scratch space and the tilings of the normalisations.
//
// The routines loop as their tiling says, so these follow the vendor's arithmetic. Only the tilings of
// GroupNorm, BatchNorm and the gradients leave some fields 0.
#pragma once

#include "ascendlab/host_structs.h"

namespace ascendlab::norm {

// Rows of `pitch` elements, of which `columns` are data.
struct Extent {
    uint32_t b, s, pitch, columns;
    uint32_t rows() const { return b * s; }
    uint32_t statistics() const { return whole_blocks(rows(), 4); }
};

inline Extent extent(const ge::Shape& shape, int64_t columns) {
    return {uint32_t(shape.GetDim(0)), uint32_t(shape.GetDim(1)), uint32_t(shape.GetDim(2)),
            uint32_t(columns)};
}
inline Extent matrix(const ge::Shape& shape, uint32_t element) {
    return {1, uint32_t(shape.GetDim(0)), whole_blocks(shape.GetDim(1), element), uint32_t(shape.GetDim(1))};
}
inline Extent groups(const ge::Shape& shape, uint32_t element, uint32_t count) {
    const uint32_t channels = shape.GetDim(1) / std::max(count, 1U),
                   plane = shape.GetDim(2) * shape.GetDim(3);
    return {uint32_t(shape.GetDim(0)), count, channels * whole_blocks(plane, element), channels * plane};
}

inline uint32_t buffers(uint32_t element, bool reuses_source) {
    return reuses_source && element == 4 ? 2 : 3;
}
inline bool is_basic_block(Extent x) { return x.pitch % 64 == 0 && x.rows() % 8 == 0; }

inline void moment_scratch(Extent x, uint32_t buffers, uint32_t& most, uint32_t& least) {
    most = 4 * (buffers * whole_blocks(x.rows() * x.pitch, 4) + 2 * x.statistics());
    least = 4 * (buffers * whole_blocks(x.pitch, 4) + 2 * x.statistics());
}

// Splits the rows into rounds that fit the scratch space, after the `reserved` floats at its start.
template <typename Tiling>
bool plan_rounds(Tiling& t, Extent x, uint32_t scratch, uint32_t buffers, uint32_t reserved,
                 uint32_t rows_unit = 1) {
    if (x.rows() == 0 || x.pitch == 0 || x.columns == 0 || scratch / 4 < reserved) return false;
    uint32_t rows = std::min(x.rows(), (scratch / 4 - reserved) / buffers / x.pitch);
    if (rows == 0) return false;
    if (rows >= rows_unit) rows -= rows % rows_unit;
    t.inputXSize = x.rows() * x.pitch, t.meanVarSize = x.rows(), t.numberOfTmpBuf = buffers;
    t.varianceTmpTensorSize = x.statistics(), t.tmpBufSize = scratch / 4;
    t.oneTmpSize = t.inputRoundSize = rows * x.pitch, t.meanVarRoundSize = rows;
    t.firstTmpStartPos = reserved, t.secondTmpStartPos = reserved + t.oneTmpSize;
    t.loopRound = x.rows() / rows, t.meanVarTailSize = x.rows() % rows;
    t.inputTailSize = t.meanVarTailSize * x.pitch, t.inputTailPos = t.inputXSize - t.inputTailSize;
    t.meanVarTailPos = x.rows() - t.meanVarTailSize;
    return true;
}

// The same for the routines that keep a half's mean and variance as floats in the scratch space.
template <typename Tiling>
bool plan_moments(Tiling& t, Extent x, uint32_t scratch, uint32_t element, bool reuses_source,
                  uint32_t rows_unit = 1) {
    const uint32_t reserved = element == 4 ? 0 : 2 * x.statistics();
    if (!plan_rounds(t, x, scratch, buffers(element, reuses_source), reserved, rows_unit)) return false;
    t.meanTmpTensorSize = t.varianceTmpTensorPos = x.statistics();
    t.thirdTmpStartPos = t.secondTmpStartPos + t.oneTmpSize;
    t.bshCurLength = t.oneTmpSize, t.bsCurLength = t.meanVarRoundSize;
    return true;
}

template <typename Tiling>
void set_lengths(Tiling& t, Extent x) {
    t.bLength = x.b, t.sLength = x.s, t.hLength = x.pitch, t.originalHLength = x.columns;
}

inline bool describes(const ge::Shape& padded, const ge::Shape& original, uint32_t element) {
    return padded.GetDimNum() == 3 && original.GetDimNum() == 3 && padded.GetShapeSize() > 0 &&
           padded.GetDim(0) == original.GetDim(0) && padded.GetDim(1) == original.GetDim(1) &&
           0 < original.GetDim(2) && original.GetDim(2) <= padded.GetDim(2) &&
           padded.GetDim(2) * element % 32 == 0;
}

}  // namespace ascendlab::norm

namespace AscendC {

inline void GetLayerNormMaxMinTmpSize(const TensorShape& shape, uint32_t typeSize, bool isReuseSource,
                                      uint32_t& most, uint32_t& least) {
    using namespace ascendlab::norm;
    moment_scratch(extent(shape, 0), buffers(typeSize, isReuseSource), most, least);
}
// The shape is {B, S, H with its padding, H}.
inline void GetLayerNormNDTilingInfo(const TensorShape& shape, uint32_t scratchBytes, uint32_t typeSize,
                                     bool isReuseSource, ASCENDLAB_RESULT(LayerNormTiling) result) {
    using namespace ascendlab::norm;
    const Extent x = extent(shape, shape.GetDim(3));
    tiling::LayerNormTiling t;
    if (!plan_moments(t, x, scratchBytes, typeSize, isReuseSource)) return;
    set_lengths(t, x), t.lastDimValueBack = 1.0F / x.columns;
    result.set(t);
}
inline void GetLayerNormNDTillingInfo(const TensorShape& shape, uint32_t scratchBytes, uint32_t typeSize,
                                      bool isReuseSource, ASCENDLAB_RESULT(LayerNormTiling) result) {
    GetLayerNormNDTilingInfo(shape, scratchBytes, typeSize, isReuseSource, result);
}

inline void GetNormalizeMaxMinTmpSize(const TensorShape& shape, uint32_t gammaSize, uint32_t typeSize, bool,
                                      bool, bool, uint32_t& most, uint32_t& least) {
    const auto x = ascendlab::norm::matrix(shape, typeSize);
    most = 8 * x.pitch * (1 + x.statistics());
    least = 4 * std::max(x.statistics(), (gammaSize == 4 ? 2 : 4) * x.pitch);
}
inline void GetLayerNormMaxMinTmpSize(const TensorShape& shape, uint32_t typeSize, bool, bool, bool,
                                      uint32_t& most, uint32_t& least) {
    GetNormalizeMaxMinTmpSize(shape, typeSize, typeSize, false, true, false, most, least);
    const uint32_t variances = 4 * ascendlab::norm::matrix(shape, typeSize).statistics();
    most += variances, least += variances;
}
// The shape is {A, R}.
inline void GetLayerNormNDTilingInfo(const TensorShape& shape, uint32_t scratchBytes, uint32_t typeSize, bool,
                                     bool, ASCENDLAB_RESULT(LayerNormSeparateTiling) result) {
    const auto x = ascendlab::norm::matrix(shape, typeSize);
    tiling::LayerNormSeparateTiling t;
    if (!plan_rounds(t, x, scratchBytes, 2, x.statistics())) return;
    t.aLength = x.rows(), t.rLength = x.columns, t.rValueBack = 1.0F / x.columns;
    t.arCurLength = t.oneTmpSize, t.aCurLength = t.meanVarRoundSize;
    result.set(t);
}

inline void GetWelfordUpdateMaxMinTmpSize(const TensorShape& shape, uint32_t typeSize, uint32_t,
                                          bool isReuseSource, bool, uint32_t& most, uint32_t& least) {
    least = 256 * (typeSize == 2 ? 3 : 2 - isReuseSource);
    most = (shape.GetShapeSize() + 63) / 64 * least;
}
inline void GetWelfordFinalizeMaxMinTmpSize(const TensorShape& shape, uint32_t, bool, uint32_t& most,
                                            uint32_t& least) {
    least = 1024;
    most = std::max<uint32_t>(least, 512 + 8 * shape.GetDim(0));
}

inline bool GetRmsNormMaxMinTmpSize(const TensorShape& shape, uint32_t typeSize, uint32_t& most,
                                    uint32_t& least, bool isBasicBlock = false) {
    const auto x = ascendlab::norm::extent(shape, 0);
    if (isBasicBlock && (!is_basic_block(x) || x.pitch >= 2048)) return false;
    const uint32_t row = x.pitch * 4 / typeSize;
    most = 4 * (x.rows() * row + ascendlab::whole_blocks(x.rows(), typeSize));
    least = 4 * (row + 8);
    return true;
}
inline bool GetRmsNormTilingInfo(const TensorShape& shape, const TensorShape& original, uint32_t scratchBytes,
                                 uint32_t typeSize, ASCENDLAB_RESULT(RmsNormTiling) result,
                                 bool isBasicBlock = false) {
    using namespace ascendlab;
    uint32_t most, least;
    if (!norm::describes(shape, original, typeSize) ||
        !GetRmsNormMaxMinTmpSize(shape, typeSize, most, least, isBasicBlock) || scratchBytes < least)
        return false;
    const norm::Extent x = norm::extent(shape, original.GetDim(2));
    const uint32_t row = x.pitch * 4 / typeSize;
    uint32_t rows = std::min(x.rows(), scratchBytes / 4 / row);
    while (rows * row + whole_blocks(rows, 4) > scratchBytes / 4) --rows;
    rows = !isBasicBlock ? std::min(rows, 255U) : rows < 8 ? rows : rows - rows % 8;
    tiling::RmsNormTiling t;
    set_lengths(t, x), t.reciprocalOfHLength = 1.0F / x.columns;
    t.mainBsLength = rows, t.mainBsLengthAlign = whole_blocks(rows, 4), t.mainBshLength = rows * x.pitch;
    t.loopRound = x.rows() / rows, t.inputTailPos = t.loopRound * t.mainBshLength;
    t.tailBsLength = x.rows() % rows, t.tailBshLength = t.tailBsLength * x.pitch;
    result.set(t);
    return true;
}

inline bool GetDeepNormMaxMinTmpSize(const TensorShape& shape, uint32_t typeSize, bool isReuseSource,
                                     bool isBasicBlock, uint32_t& most, uint32_t& least) {
    if (isBasicBlock && !is_basic_block(ascendlab::norm::extent(shape, 0))) return false;
    GetLayerNormMaxMinTmpSize(shape, typeSize, isReuseSource, most, least);
    return true;
}
inline bool GetDeepNormTilingInfo(const TensorShape& shape, const TensorShape& original,
                                  uint32_t scratchBytes, uint32_t typeSize, bool isReuseSource,
                                  bool isBasicBlock, ASCENDLAB_RESULT(DeepNormTiling) result) {
    using namespace ascendlab::norm;
    const Extent x = extent(shape, original.GetDim(2));
    uint32_t most, least;
    tiling::DeepNormTiling t;
    if (!describes(shape, original, typeSize) || x.pitch > 2040 || (isBasicBlock && x.columns != x.pitch) ||
        !GetDeepNormMaxMinTmpSize(shape, typeSize, isReuseSource, isBasicBlock, most, least) ||
        scratchBytes < least ||
        !plan_moments(t, x, scratchBytes, typeSize, isReuseSource, isBasicBlock ? 8 : 1))
        return false;
    set_lengths(t, x), t.lastDimValueBack = 1.0F / x.columns;
    result.set(t);
    return true;
}

inline void GetGroupNormMaxMinTmpSize(const TensorShape& shape, uint32_t typeSize, bool isReuseSource,
                                      uint32_t groupNum, uint32_t& most, uint32_t& least) {
    using namespace ascendlab::norm;
    moment_scratch(groups(shape, typeSize, groupNum), buffers(typeSize, isReuseSource), most, least);
}
inline void GetGroupNormNDTilingInfo(const TensorShape& shape, uint32_t scratchBytes, uint32_t typeSize,
                                     bool isReuseSource, uint32_t groupNum,
                                     ASCENDLAB_RESULT(GroupNormTiling) result) {
    const auto x = ascendlab::norm::groups(shape, typeSize, groupNum);
    tiling::GroupNormTiling t;
    if (!plan_moments(t, x, scratchBytes, typeSize, isReuseSource) || shape.GetDim(1) % groupNum != 0) return;
    t.n = x.b, t.g = groupNum, t.c = shape.GetDim(1), t.d = t.c / groupNum;
    t.hw = x.columns / t.d, t.hwAlignSize = x.pitch / t.d, t.dhwAlignSize = x.pitch;
    t.factor = 1.0F / x.columns;
    result.set(t);
}

inline bool GetBatchNormMaxMinTmpSize(const TensorShape& shape, const TensorShape& original,
                                      uint32_t typeSize, bool, uint32_t& most, uint32_t& least,
                                      bool isBasicBlock = false) {
    const uint32_t batch = original.GetDim(0), width = shape.GetDim(1) * shape.GetDim(2);
    if (isBasicBlock && (width % 64 != 0 || batch % 8 != 0)) return false;
    const uint32_t statistics = 2 * ascendlab::whole_blocks(width, 4);
    most = 4 * (3 * ascendlab::whole_blocks(batch * width, 4) + statistics);
    least = 4 * (3 * batch * (isBasicBlock ? 64 : 32 / typeSize) + statistics);
    return true;
}
inline bool GetBatchNormNDTilingInfo(const TensorShape& shape, const TensorShape& original,
                                     uint32_t scratchBytes, uint32_t typeSize, bool,
                                     ASCENDLAB_RESULT(BatchNormTiling) result, bool isBasicBlock = false) {
    const uint32_t batch = original.GetDim(0), width = shape.GetDim(1) * shape.GetDim(2);
    uint32_t most, least;
    if (shape.GetDimNum() != 3 || batch * width == 0 || width * typeSize % 32 != 0 ||
        !GetBatchNormMaxMinTmpSize(shape, original, typeSize, false, most, least, isBasicBlock) ||
        scratchBytes < least)
        return false;
    tiling::BatchNormTiling t;
    const uint32_t unit = isBasicBlock ? 64 : 32 / typeSize;
    t.originalBLength = batch, t.meanVarSize = t.varianceTmpTensorPos = width,
    t.tmpBufSize = scratchBytes / 4;
    t.firstTmpStartPos = typeSize == 4 ? 0 : 2 * width, t.firstDimValueBack = 1.0F / batch;
    t.shCurLength = std::min(width, (t.tmpBufSize - t.firstTmpStartPos) / 3 / batch / unit * unit);
    t.oneTmpSize = t.bshCurLength = t.shCurLength * batch, t.loopRound = width / t.shCurLength;
    t.secondTmpStartPos = t.firstTmpStartPos + t.oneTmpSize;
    t.thirdTmpStartPos = t.secondTmpStartPos + t.oneTmpSize;
    t.meanVarTailSize = width % t.shCurLength, t.inputTailSize = t.meanVarTailSize * batch;
    t.meanVarTailPos = t.inputTailPos = width - t.meanVarTailSize;
    result.set(t);
    return true;
}

inline void GetLayerNormGradMaxMinTmpSize(const TensorShape& shape, uint32_t typeSize, bool isReuseSource,
                                          uint32_t& most, uint32_t& least) {
    const auto x = ascendlab::norm::extent(shape, 0);
    const uint32_t row = (typeSize == 2 ? 9 : isReuseSource ? 4 : 6) * x.pitch * typeSize;
    most = row * std::max(x.rows(), x.pitch), least = row * std::min(x.rows(), x.pitch);
}
inline void GetLayerNormGradNDTilingInfo(const TensorShape& shape, uint32_t scratchBytes, uint32_t, bool,
                                         ASCENDLAB_RESULT(LayerNormGradTiling) result) {
    tiling::LayerNormGradTiling t;
    set_lengths(t, ascendlab::norm::extent(shape, shape.GetDim(3))), t.stackBufferSize = scratchBytes;
    result.set(t);
}
inline void GetLayerNormGradBetaMaxMinTmpSize(const TensorShape& shape, uint32_t typeSize, bool,
                                              uint32_t& most, uint32_t& least) {
    const auto x = ascendlab::norm::extent(shape, 0);
    least = x.pitch * 32 / typeSize, most = least * x.rows();
}
inline void GetLayerNormGradBetaNDTilingInfo(const TensorShape& shape, uint32_t scratchBytes, uint32_t, bool,
                                             ASCENDLAB_RESULT(LayerNormGradBetaTiling) result) {
    const auto x = ascendlab::norm::extent(shape, shape.GetDim(3));
    tiling::LayerNormGradBetaTiling t;
    set_lengths(t, x), t.stackBufferSize = scratchBytes / 4;
    t.bsLength = x.rows(), t.bshLength = x.rows() * x.pitch;
    result.set(t);
}

}  // namespace AscendC

// The tiling structs of the high-level routines. Their fields are listed once, for the kernel and the host:
// X names a uint32_t, and Y gives a type and a name.
#pragma once

#include "ascendlab/data_format.h"

#include "ascendlab/cxx11.h"

// clang-format off
#define ASCENDLAB_SOFTMAX_FIELDS(X, Y)                                                                  \
    X(srcM) X(srcK) X(srcSize) X(outMaxM) X(outMaxK) X(outMaxSize) X(splitM) X(splitK) X(splitSize)     \
    X(reduceM) X(reduceK) X(reduceSize) X(rangeM) X(tailM) X(tailSplitSize) X(tailReduceSize)
#define ASCENDLAB_UNPAD_FIELDS(X, Y)                                                                    \
    X(srcHeight) X(srcWidth) X(tmpBuffer1BlockNum) X(tmpBuffer1RowNum) X(tmpBuffer2Offset)              \
    X(widthTiling) X(widthFractal) X(widthFractalTail)
#define ASCENDLAB_PAD_FIELDS(X, Y)                                                                      \
    X(srcHeight) X(srcWidth) X(srcOriWidth) X(widthWithoutLastBlock) X(blocksPerRow) X(heightTiling)    \
    X(heightFractal) X(heightFractalTail) X(mainLoopOffset) X(tailBlockOffset) X(tmpBuffer1BlockNum)    \
    X(tmpBuffer1RowNum) X(tmpBuffer2Offset) X(widthTiling) X(widthFractal) X(widthFractalTail)          \
    X(widthFractalTailAlingned) X(brcbTiling) X(brcbFractal) X(brcbFractalTail) X(maxRepeatTimes)       \
    X(brcbTilingRepeatTimes) X(brcbTilingRepeatTimesTail) X(brcbFractalTailRepeatTimes)                 \
    X(brcbFractalTailRepeatTimesTail) X(reserved)
#define ASCENDLAB_BSH_FIELDS(X) X(bLength) X(sLength) X(hLength) X(originalHLength)
#define ASCENDLAB_SCRATCH_FIELDS(X)                                                                     \
    X(tmpBufSize) X(oneTmpSize) X(firstTmpStartPos) X(secondTmpStartPos) X(thirdTmpStartPos) X(loopRound)
#define ASCENDLAB_ROUND_FIELDS(X)                                                                       \
    X(varianceTmpTensorPos) X(varianceTmpTensorSize) ASCENDLAB_SCRATCH_FIELDS(X) X(inputRoundSize)      \
    X(inputTailSize) X(inputTailPos) X(meanVarRoundSize) X(meanVarTailSize) X(meanVarTailPos)
#define ASCENDLAB_MOMENT_FIELDS(X)                                                                      \
    X(inputXSize) X(meanVarSize) X(numberOfTmpBuf) X(meanTmpTensorPos) X(meanTmpTensorSize)             \
    ASCENDLAB_ROUND_FIELDS(X) X(bshCurLength) X(bsCurLength)
#define ASCENDLAB_LAYER_NORM_FIELDS(X, Y)                                                               \
    ASCENDLAB_BSH_FIELDS(X) ASCENDLAB_MOMENT_FIELDS(X) Y(float, lastDimValueBack)
#define ASCENDLAB_SEPARATE_FIELDS(X, Y)                                                                 \
    X(aLength) X(rLength) X(halfAddRepeatTimes) X(rHeadLength) Y(float, k2Rec) Y(float, k2RRec)         \
    X(inputXSize) X(meanVarSize) X(numberOfTmpBuf) ASCENDLAB_ROUND_FIELDS(X) X(arCurLength)             \
    X(aCurLength) Y(float, rValueBack)
#define ASCENDLAB_RMS_NORM_FIELDS(X, Y)                                                                 \
    ASCENDLAB_BSH_FIELDS(X) Y(float, reciprocalOfHLength) X(mainBshLength) X(mainBsLength)              \
    X(mainBsLengthAlign) X(loopRound) X(inputTailPos) X(tailBshLength) X(tailBsLength)
#define ASCENDLAB_GROUP_NORM_FIELDS(X, Y)                                                               \
    X(n) X(c) X(hw) X(g) X(d) X(hwAlignSize) X(dhwAlignSize) ASCENDLAB_MOMENT_FIELDS(X)                 \
    Y(float, factor) Y(bool, smallShape)
#define ASCENDLAB_BATCH_NORM_FIELDS(X, Y)                                                               \
    X(originalBLength) X(meanVarSize) X(meanTmpTensorPos) X(varianceTmpTensorPos)                       \
    ASCENDLAB_SCRATCH_FIELDS(X) X(inputTailSize) X(inputTailPos) X(meanVarTailSize) X(meanVarTailPos)   \
    X(bshCurLength) X(shCurLength) Y(float, firstDimValueBack) X(castHalfRepStride)                     \
    X(shCurLengthBlockNum) X(castHalfOutRepStride)
#define ASCENDLAB_GRAD_FIELDS(X, Y)                                                                     \
    X(stackBufferSize) ASCENDLAB_BSH_FIELDS(X) X(oneCalSize) X(nohCalSize) X(loopNum) X(tailSize)       \
    X(nohTailSize) X(tmpTensorBSHPos) X(tmpTensorBSHSize) X(pdVarTensorPos) X(pdVarTensorSize)          \
    X(pdMeanTensorPos) X(pdMeanTensorSize) X(x1TensorPos) X(x1TensorSize) X(x2TensorPos)                \
    X(x2TensorSize) X(x3TensorPos) X(x3TensorSize) X(tmpTensorPos) X(tmpTensorSize) X(tmpTensor1Pos)    \
    X(tmpTensor1Size) X(tmpTensor2Pos) X(tmpTensor2Size) X(lastDimValueBack) X(lastDimValueBackMulTwo)
#define ASCENDLAB_GRAD_BETA_FIELDS(X, Y)                                                                \
    X(stackBufferSize) ASCENDLAB_BSH_FIELDS(X) X(bshLength) X(bsLength) X(oneCalSize) X(numberOfTmpBuf) \
    X(loopRound) X(inputTailSize) X(inputTailPos) X(bsTailSize) X(bshCurLength) X(bsCurLength)          \
    X(gammaTempTensorPos) X(betaTempTensorPos) X(inputDyTmpTensorPos) X(resForGammaTmpTensorPos)        \
    X(reserved)
#define ASCENDLAB_TOP_K_FIELDS(X, Y)                                                                    \
    Y(int32_t, tmpLocalSize) Y(int32_t, allDataSize) Y(int32_t, innerDataSize) X(sortRepeat)            \
    Y(int32_t, mrgSortRepeat) Y(int32_t, kAlignFourBytes) Y(int32_t, kAlignTwoBytes)                    \
    Y(int32_t, maskOffset) Y(int32_t, maskVreducev2FourBytes) Y(int32_t, maskVreducev2TwoBytes)         \
    Y(int32_t, mrgSortSrc1offset) Y(int32_t, mrgSortSrc2offset) Y(int32_t, mrgSortSrc3offset)           \
    Y(int32_t, mrgSortTwoQueueSrc1Offset) Y(int32_t, mrgFourQueueTailPara1)                             \
    Y(int32_t, mrgFourQueueTailPara2) Y(int32_t, srcIndexOffset) X(copyUbToUbBlockCount)                \
    Y(int32_t, topkMrgSrc1MaskSizeOffset) Y(int32_t, topkNSmallSrcIndexOffset) X(vreduceValMask0)       \
    X(vreduceValMask1) X(vreduceIdxMask0) X(vreduceIdxMask1) Y(uint16_t, vreducehalfValMask0)           \
    Y(uint16_t, vreducehalfValMask1) Y(uint16_t, vreducehalfValMask2) Y(uint16_t, vreducehalfValMask3)  \
    Y(uint16_t, vreducehalfValMask4) Y(uint16_t, vreducehalfValMask5) Y(uint16_t, vreducehalfValMask6)  \
    Y(uint16_t, vreducehalfValMask7)
#define ASCENDLAB_TRANSPOSE_FIELDS(X, Y)                                                                \
    X(param0) X(param1) X(param2) X(param3) X(param4) X(param5) X(param6) X(param7) X(param8) X(param9) \
    X(param10) X(param11) X(param12) X(param13) X(param14) X(param15) X(param16) X(param17)
#define ASCENDLAB_ROUTINE_STRUCTS(X)                                                                    \
    X(SoftMaxTiling, ASCENDLAB_SOFTMAX_FIELDS) X(LogSoftMaxTiling, ASCENDLAB_SOFTMAX_FIELDS)            \
    X(PadTiling, ASCENDLAB_PAD_FIELDS) X(UnPadTiling, ASCENDLAB_UNPAD_FIELDS)                           \
    X(LayerNormTiling, ASCENDLAB_LAYER_NORM_FIELDS) X(DeepNormTiling, ASCENDLAB_LAYER_NORM_FIELDS)      \
    X(LayerNormSeparateTiling, ASCENDLAB_SEPARATE_FIELDS) X(RmsNormTiling, ASCENDLAB_RMS_NORM_FIELDS)   \
    X(GroupNormTiling, ASCENDLAB_GROUP_NORM_FIELDS) X(BatchNormTiling, ASCENDLAB_BATCH_NORM_FIELDS)     \
    X(LayerNormGradTiling, ASCENDLAB_GRAD_FIELDS) X(TopkTiling, ASCENDLAB_TOP_K_FIELDS)                 \
    X(LayerNormGradBetaTiling, ASCENDLAB_GRAD_BETA_FIELDS)                                              \
    X(ConfusionTransposeTiling, ASCENDLAB_TRANSPOSE_FIELDS)
// clang-format on

#define ASCENDLAB_TYPED_FIELD(Type, name) Type name = 0;
#define ASCENDLAB_ROUTINE_FIELD(name) uint32_t name = 0;
#define ASCENDLAB_ROUTINE_STRUCT(Name, FIELDS)                 \
    namespace AscendC::tiling {                                \
    struct Name {                                              \
        FIELDS(ASCENDLAB_ROUTINE_FIELD, ASCENDLAB_TYPED_FIELD) \
    };                                                         \
    }                                                          \
    using AscendC::tiling::Name;

ASCENDLAB_ROUTINE_STRUCTS(ASCENDLAB_ROUTINE_STRUCT)

// What both the kernel's header and the host's need.
namespace AscendC {

enum class ReducePattern : uint32_t { AR, RA };
enum class TopKMode { TOPK_NORMAL, TOPK_NSMALL };
struct TransDataConfig {
    DataFormat srcFormat, dstFormat;
};

}  // namespace AscendC

namespace ascendlab {

constexpr uint32_t softmax_row_bytes(uint32_t columns, uint32_t element) {
    return 4 * (32 / element + columns + 64);
}

ASCENDLAB_CONSTEXPR_14 SoftMaxTiling softmax_tiling(uint32_t rows, uint32_t columns, uint32_t element,
                                                    uint32_t scratch) {
    const uint32_t block = 32 / element, fit = scratch / softmax_row_bytes(columns, element);
    const uint32_t split = fit == 0 || rows == 0 ? 1 : fit < rows ? fit : rows, tail = rows % split;
    SoftMaxTiling t;
    t.srcM = rows, t.srcK = columns, t.srcSize = rows * columns;
    t.outMaxM = rows, t.outMaxK = block, t.outMaxSize = rows * block;
    t.splitM = split, t.splitK = columns, t.splitSize = split * columns;
    t.reduceM = split, t.reduceK = block, t.reduceSize = split * block;
    t.rangeM = rows / split, t.tailM = tail, t.tailSplitSize = tail * columns,
    t.tailReduceSize = tail * block;
    return t;
}

ASCENDLAB_CONSTEXPR_14 bool is_convertible(AscendC::TransDataConfig config) {
    using Format = AscendC::DataFormat;
    const Format other = config.srcFormat == Format::NCDHW ? config.dstFormat : config.srcFormat;
    return (config.srcFormat == Format::NCDHW || config.dstFormat == Format::NCDHW) &&
           (other == Format::NDC1HWC0 || other == Format::FRACTAL_Z_3D);
}

constexpr int64_t padded_to_16(int64_t size) { return (size + 15) / 16 * 16; }

// One image with its channels and rows padded, or all of them for FRACTAL_Z_3D. `shape` is N, C, D, H and W.
ASCENDLAB_CONSTEXPR_14 uint32_t format_scratch(AscendC::TransDataConfig config, const int64_t (&shape)[5]) {
    const bool is_fractal = config.srcFormat == AscendC::DataFormat::FRACTAL_Z_3D ||
                            config.dstFormat == AscendC::DataFormat::FRACTAL_Z_3D;
    return 2 * (is_fractal ? padded_to_16(shape[0]) : 1) * padded_to_16(shape[1]) * shape[2] *
           padded_to_16(shape[3] * shape[4]);
}

// One fractal to swap two axes, two to cut heads apart or to join them, and none for a plain matrix.
constexpr uint32_t transpose_scratch(uint32_t type, uint32_t element) {
    return (type <= 2 ? 1 : type <= 6 ? 2 : 0) * 256 * element;
}

// A sorted entry takes 8 bytes. Long rows are merged between two buffers, and short ones sorted all at once.
ASCENDLAB_CONSTEXPR_14 uint32_t top_k_scratch(uint32_t inner, uint32_t rows, bool has_indices,
                                              AscendC::TopKMode mode, bool largest) {
    if (mode == AscendC::TopKMode::TOPK_NORMAL) return inner * (16 + 4 * !has_indices);
    return inner * rows * (8 + 4 * !has_indices + 4 * !largest) + 64;
}

}  // namespace ascendlab

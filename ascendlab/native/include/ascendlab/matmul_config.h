// The compile-time settings of a Matmul object. Most only tune the vendor's code, and change nothing here.
#pragma once

#include "ascendlab/cube_tiling.h"
#include "ascendlab/tensors.h"

enum class CubeFormat { ND, NZ, ZN, ZZ, NN, ND_ALIGN, SCALAR, VECTOR, COLUMN_MAJOR, ROW_MAJOR = ND };
enum class LayoutMode { NONE, BSNGD, SBNGD, BNGS1S2, NORMAL };
enum class BatchMode { NONE, BATCH_LESS_THAN_L1, BATCH_LARGE_THAN_L1, SINGLE_LARGE_THAN_L1 };
enum class IterateOrder { ORDER_M, ORDER_N, UNDEF };
enum class ScheduleType { INNER_PRODUCT, OUTER_PRODUCT };
enum class MatmulConfigMode { CONFIG_NORM, CONFIG_MDL, CONFIG_SPECIALMDL, CONFIG_IBSHARE };
enum IterateMode : uint8_t { ITERATE_MODE_NORMAL = 1, ITERATE_MODE_ALL = 2, ITERATE_MODE_DEFAULT = 255 };

struct MatmulConfig {
    // These have an effect.
    bool doMultiDataLoad = false, doSpecialMDL = false;
    uint32_t singleCoreM = 0, singleCoreN = 0, singleCoreK = 0, basicM = 0, basicN = 0, basicK = 0;
    IterateOrder iterateOrder = IterateOrder::UNDEF;
    bool enableSetBias = true, isBiasBatch = true, isEnableChannelSplit = false, enableRelu = false;
    bool isPartialOutput = false, isNBatch = false;
    // These are refused.
    bool intraBlockPartSum = false, enableMixDualMaster = false;

    bool doNorm = true, doBasicBlock = false, doSpecialBasicBlock = false, doIBShareNorm = false;
    bool intrinsicsCheck = false, enVecND2NZ = false, enUnitFlag = true, isPerTensor = false;
    bool hasAntiQuantOffset = false, enableInit = true, enableEnd = true, enableGetTensorC = true;
    bool enableSetOrgShape = true, enableSetTail = true, enableQuantVector = true, enableSetDefineData = true;
    bool enableReuse = true, enableUBReuse = true, enableL1CacheUB = false, enableDoubleCache = false;
    bool enableStaticPadZeros = false, isA2B2Shared = false, enableKdimReorderLoad = false;
    bool isCO1Shared = false, enableL1BankConflictOptimise = false;
    uint32_t doMTE2Preload = 0, stepM = 0, stepN = 0, baseMN = 0, singleCoreMN = 0,
             sharedCO1BufferSize = 65536;
    uint8_t iterateMode = ITERATE_MODE_DEFAULT;
    BatchMode batchMode = BatchMode::BATCH_LESS_THAN_L1;
    ScheduleType scheduleType = ScheduleType::INNER_PRODUCT;
};

struct MatmulShapeParams {
    uint32_t singleCoreM = 0, singleCoreN = 0, singleCoreK = 0, basicM = 0, basicN = 0, basicK = 0;
};
struct MatmulBiasParams {
    bool enableSetBias = true;
};
struct MatmulBatchParams {
    bool isNBatch = false;
    BatchMode batchMode = BatchMode::BATCH_LESS_THAN_L1;
    bool isBiasBatch = true;
};
struct MatmulFuncParams {
    bool intrinsicsCheck = false, enVecND2NZ = false, enableDoubleCache = false, enableL1CacheUB = false;
    uint32_t doMTE2Preload = 0;
    IterateOrder iterateOrder = IterateOrder::ORDER_M;
    ScheduleType scheduleType = ScheduleType::INNER_PRODUCT;
    bool enableReuse = true, enableUBReuse = false, isPartialOutput = false, isA2B2Shared = false;
    bool isEnableChannelSplit = false, enableKdimReorderLoad = false, enableL1BankConflictOptimise = false;
    bool enableRelu = false;
};

constexpr MatmulConfig GetNormalConfig(bool = false, bool inBatches = false, bool = false,
                                       BatchMode = BatchMode::BATCH_LESS_THAN_L1, bool = true,
                                       IterateOrder order = IterateOrder::UNDEF,
                                       ScheduleType = ScheduleType::INNER_PRODUCT, bool unitFlag = true,
                                       bool dualMaster = false) {
    MatmulConfig config;
    config.enUnitFlag = unitFlag;
    config.isNBatch = inBatches;
    config.iterateOrder = order;
    config.enableMixDualMaster = dualMaster;
    return config;
}
constexpr MatmulConfig GetMDLConfig(bool = false, bool = false, uint32_t = 0, bool = false, bool = false,
                                    bool = false, bool unitFlag = false, bool = true, bool = true,
                                    bool = false, bool dualMaster = false, bool = false, bool = false) {
    MatmulConfig config;
    config.enUnitFlag = unitFlag;
    config.doNorm = false;
    config.doMultiDataLoad = true;
    config.enableMixDualMaster = dualMaster;
    return config;
}
constexpr MatmulConfig GetSpecialMDLConfig(bool = false, bool = false, uint32_t = 0, bool = false,
                                           bool = false, bool = false) {
    return GetMDLConfig();
}
constexpr MatmulConfig GetIBShareNormConfig(bool = false, bool = false, bool = false,
                                            BatchMode = BatchMode::BATCH_LESS_THAN_L1, bool = false,
                                            bool = true) {
    return GetNormalConfig();
}
constexpr MatmulConfig GetBasicConfig(uint32_t m, uint32_t n, uint32_t k, bool = false, bool = false,
                                      BatchMode = BatchMode::BATCH_LESS_THAN_L1) {
    return {false, false, 0, 0, 0, m, n, k};
}

inline constexpr MatmulConfig CFG_NORM = GetNormalConfig(), CFG_MDL = GetMDLConfig();
inline constexpr MatmulConfig CFG_IBSHARE_NORM = GetIBShareNormConfig(),
                              MM_CFG_BB = GetBasicConfig(128, 128, 128);

namespace ascendlab {

constexpr void configure(MatmulConfig& config, const MatmulShapeParams& shape) {
    config.singleCoreM = shape.singleCoreM;
    config.singleCoreN = shape.singleCoreN;
    config.singleCoreK = shape.singleCoreK;
    config.basicM = shape.basicM;
    config.basicN = shape.basicN;
    config.basicK = shape.basicK;
}
constexpr void configure(MatmulConfig& config, const MatmulBiasParams& bias) {
    config.enableSetBias = bias.enableSetBias;
}
constexpr void configure(MatmulConfig& config, const MatmulBatchParams& batch) {
    config.isNBatch = batch.isNBatch;
    config.isBiasBatch = batch.isBiasBatch;
}
constexpr void configure(MatmulConfig& config, const MatmulFuncParams& features) {
    if (features.scheduleType == ScheduleType::OUTER_PRODUCT) config.iterateOrder = features.iterateOrder;
    config.isPartialOutput = features.isPartialOutput;
    config.isEnableChannelSplit = features.isEnableChannelSplit;
    config.enableRelu = features.enableRelu;
}

}  // namespace ascendlab

template <MatmulConfigMode Mode, typename... Params>
constexpr MatmulConfig GetMMConfig(const Params&... params) {
    MatmulConfig config = Mode == MatmulConfigMode::CONFIG_MDL || Mode == MatmulConfigMode::CONFIG_SPECIALMDL
                              ? CFG_MDL
                              : CFG_NORM;
    (ascendlab::configure(config, params), ...);
    return config;
}

// A tiling known at compile time. Each positive field overrides the one that the kernel is given.
struct MatmulApiStaticTiling : AscendC::tiling::TCubeTiling {
    MatmulConfig cfg;
};

namespace AscendC {

template <typename Input>
struct GetMmDstType {
    using Type = std::conditional_t<ascendlab::dtype_of<Input>() >= ascendlab::DType::Half, float, int32_t>;
};

template <TPosition Position, CubeFormat Format, typename Element, bool Transposable = false,
          LayoutMode Layout = LayoutMode::NONE, bool Shared = false, TPosition Source = TPosition::GM>
struct MatmulType {
    using T = Element;
    static constexpr TPosition pos = Position, srcPos = Source;
    static constexpr CubeFormat format = Format;
    static constexpr bool isTrans = Transposable, ibShare = Shared, isSparse = false;
    static constexpr LayoutMode layout = Layout;
};

template <TPosition Position, TPosition IndexPosition, CubeFormat Format, typename Element,
          bool Transposable = false, LayoutMode Layout = LayoutMode::NONE, bool Shared = false>
struct SparseMatmulType : MatmulType<Position, Format, Element, Transposable, Layout, Shared> {
    static constexpr TPosition indexPosition = IndexPosition;
    static constexpr bool isSparse = true;
};

#ifdef ASCENDLAB_ARCH
template <typename A, typename B, typename C, typename Bias>
constexpr MatmulApiStaticTiling GetMatmulApiTiling(const MatmulConfig& config,
                                                   int32_t l1Bytes = TOTAL_L1_SIZE) {
    MatmulApiStaticTiling tiling{};
    tiling.cfg = config;
    tiling.singleCoreM = config.singleCoreM;
    tiling.singleCoreN = config.singleCoreN;
    tiling.singleCoreK = config.singleCoreK;
    tiling.baseM = config.basicM;
    tiling.baseN = config.basicN;
    tiling.baseK = config.basicK;
    tiling.isBias = config.enableSetBias;
    if (config.basicM != 0 && config.basicN != 0 && config.basicK != 0) {
        ascendlab::cube::choose_buffers(tiling, {ascendlab::kBits<typename A::T>, A::isTrans, B::isTrans},
                                        {l1Bytes, TOTAL_L0A_SIZE, TOTAL_L0B_SIZE, TOTAL_L0C_SIZE, 1024});
    }
    return tiling;
}
#endif

}  // namespace AscendC

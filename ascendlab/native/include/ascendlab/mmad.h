// The cube unit's multiply, and the Fixpipe that takes its results out of L0C.
#pragma once

#include "ascendlab/fractal_loads.h"

// clang-format off
enum QuantMode_t {
    NoQuant, F322F16, F322BF16, DEQF16, VDEQF16, QF322B8_PRE, VQF322B8_PRE, REQ8, VREQ8,
    // Only on the Ascend 950.
    QS322BF16_PRE, VQS322BF16_PRE, QF322F16_PRE, VQF322F16_PRE, QF322BF16_PRE, VQF322BF16_PRE, QF322F32_PRE,
    VQF322F32_PRE, QF322FP8_PRE, VQF322FP8_PRE, QF322HIF8_PRE, VQF322HIF8_PRE, QF322HIF8_PRE_HYBRID,
    VQF322HIF8_PRE_HYBRID
};
// clang-format on
enum pad_t { PAD_NONE };

namespace AscendC {

using ::QuantMode_t;

struct MmadParams {
    MmadParams() {}
    MmadParams(uint16_t rows, uint16_t columns, uint16_t depth, uint8_t unit, bool fromBias, bool fromZero)
        : m(rows), n(columns), k(depth), unitFlag(unit), cmatrixSource(fromBias), cmatrixInitVal(fromZero) {}
    MmadParams(uint16_t rows, uint16_t columns, uint16_t depth, bool accumulate, int32_t, bool, bool, bool)
        : m(rows), n(columns), k(depth), isBias(accumulate) {}
    uint16_t m = 0, n = 0, k = 0;
    uint8_t unitFlag = 0;
    bool cmatrixSource = false, cmatrixInitVal = true, kDirectionAlign = false;
    bool isBias = false;  // The old way to ask for accumulation.
    bool ASCENDLAB_ONLY_950(disableGemv) = false;
    // These have no effect on the chips that ascendlab models.
    int32_t fmOffset = 0;
    bool enSsparse = false, enWinogradA = false, enWinogradB = false;
};

enum class HF32Mode { DISABLE, ENABLE };
enum class HF32TransMode { NEAREST_EVEN, NEAREST_ZERO };

enum class CO2Layout : uint8_t { NZ, ROW_MAJOR, COLUMN_MAJOR };
struct FixpipeConfig {
    CO2Layout format;
    bool ASCENDLAB_ONLY_950(isToUB) = false;
};
inline constexpr FixpipeConfig CFG_NZ{CO2Layout::NZ}, CFG_ROW_MAJOR{CO2Layout::ROW_MAJOR};

// srcStride counts rows. dstStride counts elements, but 32-byte blocks for NZ on chips before the 950.
struct FixpipeParamsV220 {
    FixpipeParamsV220() {}
    FixpipeParamsV220(uint16_t columns, uint16_t rows, uint16_t sourceStride, uint32_t stride, bool relu)
        : FixpipeParamsV220(columns, rows, sourceStride, stride, relu, NoQuant, 0, 1, 0, 0, 0) {}
    FixpipeParamsV220(uint16_t columns, uint16_t rows, uint16_t sourceStride, uint32_t stride, bool relu,
                      QuantMode_t quant, int64_t scale, uint16_t matrices, uint16_t sourceMatrixStride,
                      uint16_t matrixStride, uint8_t unit, bool split = false)
        : nSize(columns),
          mSize(rows),
          srcStride(sourceStride),
          dstStride(stride),
          quantPre(quant),
          deqScalar(scale),
          ndNum(matrices),
          srcNdStride(sourceMatrixStride),
          dstNdStride(matrixStride),
          reluEn(relu),
          unitFlag(unit),
          isChannelSplit(split) {}
    uint16_t nSize = 0, mSize = 0, srcStride = 0;
    uint32_t dstStride = 0;
    QuantMode_t quantPre = NoQuant;
    uint64_t deqScalar = 0;
    uint16_t ndNum = 1, srcNdStride = 0, dstNdStride = 0;
    bool reluEn = false;
    uint8_t unitFlag = 0;
    bool isChannelSplit = false;
};
using FixpipeParamsM300 = FixpipeParamsV220;

// The same instruction, with its scales and matrix count taken from registers.
struct DataCopyCO12DstParams {
    DataCopyCO12DstParams() {}
    DataCopyCO12DstParams(uint16_t columns, uint16_t rows, uint32_t stride, uint16_t sourceStride,
                          QuantMode_t quant, uint8_t relu, bool split, bool rowMajor)
        : nSize(columns),
          mSize(rows),
          srcStride(sourceStride),
          dstStride(stride),
          quantPre(quant),
          reluPre(relu),
          channelSplit(split),
          nz2ndEn(rowMajor) {}
    uint16_t nSize = 0, mSize = 0, srcStride = 0;
    uint32_t dstStride = 0;
    QuantMode_t quantPre = NoQuant;
    uint8_t reluPre = 0, sid = 0, unitFlag = 0, clipReluPre = 0, eltWiseOp = 0;
    bool channelSplit = false, nz2ndEn = false;
};

// Chips without a Fixpipe move results from L0C to UB with this.
enum class BlockMode : uint8_t { BLOCK_MODE_NORMAL, BLOCK_MODE_MATRIX, BLOCK_MODE_VECTOR };
enum class DeqScale : uint8_t { DEQ_NONE, DEQ, VDEQ, DEQ8, VDEQ8, DEQ16, VDEQ16 };
struct DataCopyEnhancedParams {
    DataCopyEnhancedParams() {}
    DataCopyEnhancedParams(BlockMode block, DeqScale scale, uint64_t scaleValue, uint8_t store, bool relu,
                           pad_t pad, uint64_t padding)
        : blockMode(block),
          deqScale(scale),
          deqValue(scaleValue),
          sidStoreMode(store),
          isRelu(relu),
          padMode(pad),
          padValue(padding) {}
    BlockMode blockMode = BlockMode::BLOCK_MODE_NORMAL;
    DeqScale deqScale = DeqScale::DEQ_NONE;
    uint64_t deqValue = 0;
    uint8_t sidStoreMode = 0;
    bool isRelu = false;
    pad_t padMode = PAD_NONE;
    uint64_t padValue = 0, deqTensorAddr = 0;
};

}  // namespace AscendC

namespace ascendlab {

// Whether A is read as a plain row, and not as fractals.
inline bool reads_one_row(const AscendC::MmadParams& params) {
    return params.m == 1 && !params.ASCENDLAB_ONLY_950(disableGemv);
}
void mmad(const Call&, const Local& c, const Local& a, const Local& b, const Local* bias,
          const AscendC::MmadParams&);
// `b` has two of each four values along K, and LoadDataWithSparse has said which.
void sparse_mmad(const Call&, const Local& c, const Local& a, const Local& b, const AscendC::MmadParams&);
void set_hf32(const Call&, bool enabled);
void set_hf32_rounding(const Call&, bool ties_away);

// Where a Fixpipe writes: exactly one of the two.
struct Outlet {
    Outlet(const Global& tensor) : global(&tensor) {}
    Outlet(const Local& tensor) : local(&tensor) {}
    const Global* global = nullptr;
    const Local* local = nullptr;
};

// `scales` holds one for each column, in L1.
void fixpipe(const Call&, Outlet, const Local& src, const Local* scales, const AscendC::FixpipeParamsV220&,
             AscendC::CO2Layout);
void fixpipe(const Call&, Outlet, const Local& src, const AscendC::DataCopyCO12DstParams&);
void set_fixpipe_scale(const Call&, uint64_t);
void set_fixpipe_scales(const Call&, const Local*, bool clear_unit_flags);
void set_fixpipe_matrices(const Call&, uint16_t count, uint16_t source_stride, uint32_t stride);
void copy_enhanced(const Call&, const Local& dst, const Local& src, const AscendC::DataCopyParams&,
                   const AscendC::DataCopyEnhancedParams&);

template <typename T, typename... Types>
constexpr bool kIsOneOf = (std::is_same_v<T, Types> || ...);
template <typename To, typename From>
constexpr bool kEnhancedCopyConverts =
    std::is_same_v<To, From> || (std::is_same_v<From, float> && kIsOneOf<To, half, bfloat16_t>) ||
    (std::is_same_v<From, int32_t> && kIsOneOf<To, half, int16_t, int8_t, uint8_t>) ||
    (std::is_same_v<From, half> && std::is_same_v<To, float>);

}  // namespace ascendlab

namespace AscendC {

template <typename T, typename U, typename S>
void Mmad(const LocalTensor<T>& c, const LocalTensor<U>& a, const LocalTensor<S>& b, const MmadParams& params,
          ASCENDLAB_SITE) {
    ascendlab::mmad({"Mmad", site}, c.view(), a.view(), b.view(), nullptr, params);
}
template <typename T, typename U, typename S, typename V>
void Mmad(const LocalTensor<T>& c, const LocalTensor<U>& a, const LocalTensor<S>& b,
          const LocalTensor<V>& bias, const MmadParams& params, ASCENDLAB_SITE) {
    ascendlab::mmad({"Mmad", site}, c.view(), a.view(), b.view(), bias.view().pointer(), params);
}
template <typename = int32_t, typename = int8_t>
void MmadWithSparse(const LocalTensor<int32_t>& c, const LocalTensor<int8_t>& a, const LocalTensor<int8_t>& b,
                    const MmadParams& params, ASCENDLAB_SITE) {
    ascendlab::sparse_mmad({"MmadWithSparse", site}, c.view(), a.view(), b.view(), params);
}
inline void SetHF32Mode(bool enabled, ASCENDLAB_SITE) { ascendlab::set_hf32({"SetHF32Mode", site}, enabled); }
inline void SetHF32Mode(HF32Mode mode, ASCENDLAB_SITE) { SetHF32Mode(mode == HF32Mode::ENABLE, site); }
inline void SetHF32TransMode(bool tiesAway, ASCENDLAB_SITE) {
    ascendlab::set_hf32_rounding({"SetHF32TransMode", site}, tiesAway);
}
inline void SetHF32TransMode(HF32TransMode mode, ASCENDLAB_SITE) {
    SetHF32TransMode(mode == HF32TransMode::NEAREST_ZERO, site);
}

// These choose the order in which Mmad visits the fractals of C, which changes no result.
inline void SetMMRowMajor() {}
inline void SetMMColumnMajor() {}
inline void SetMMLayoutTransform(bool) {}

#define ASCENDLAB_FIXPIPE(To)                                                                          \
    template <typename T, typename U, const FixpipeConfig& Config = CFG_ROW_MAJOR>                     \
    void Fixpipe(const To<T>& dst, const LocalTensor<U>& src, const FixpipeParamsV220& params,         \
                 ASCENDLAB_SITE) {                                                                     \
        ascendlab::fixpipe({"Fixpipe", site}, dst.view(), src.view(), nullptr, params, Config.format); \
    }                                                                                                  \
    template <typename T, typename U, const FixpipeConfig& Config = CFG_ROW_MAJOR>                     \
    void Fixpipe(const To<T>& dst, const LocalTensor<U>& src, const LocalTensor<uint64_t>& scales,     \
                 const FixpipeParamsV220& params, ASCENDLAB_SITE) {                                    \
        ascendlab::fixpipe({"Fixpipe", site}, dst.view(), src.view(), scales.view().pointer(), params, \
                           Config.format);                                                             \
    }                                                                                                  \
    template <typename T, typename U>                                                                  \
    void DataCopy(const To<T>& dst, const LocalTensor<U>& src, const DataCopyCO12DstParams& params,    \
                  ASCENDLAB_SITE) {                                                                    \
        ascendlab::fixpipe({"DataCopy", site}, dst.view(), src.view(), params);                        \
    }
ASCENDLAB_FIXPIPE(GlobalTensor)
ASCENDLAB_FIXPIPE(LocalTensor)

template <typename T, typename U, std::enable_if_t<ascendlab::kEnhancedCopyConverts<T, U>, bool> = true>
void DataCopy(const LocalTensor<T>& dst, const LocalTensor<U>& src, const DataCopyParams& params,
              const DataCopyEnhancedParams& enhanced, ASCENDLAB_SITE) {
    ascendlab::copy_enhanced({"DataCopy", site}, dst.view(), src.view(), params, enhanced);
}
// To and from global memory, the enhanced parameters are ignored.
template <typename T>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const DataCopyParams& params,
              const DataCopyEnhancedParams&, ASCENDLAB_SITE) {
    DataCopy(dst, src, params, site);
}
template <typename T>
void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyParams& params,
              const DataCopyEnhancedParams&, ASCENDLAB_SITE) {
    DataCopy(dst, src, params, site);
}

inline void SetFixpipePreQuantFlag(uint64_t scale, ASCENDLAB_SITE) {
    ascendlab::set_fixpipe_scale({"SetFixpipePreQuantFlag", site}, scale);
}
inline void SetFixpipeNz2ndFlag(uint16_t matrices, uint16_t sourceStride, ASCENDLAB_WIDENED(uint32_t) stride,
                                ASCENDLAB_SITE) {
    ascendlab::set_fixpipe_matrices({"SetFixpipeNz2ndFlag", site}, matrices, sourceStride, stride);
}
template <typename T, bool ForRelu = false>
void SetFixPipeConfig(const LocalTensor<T>& table, bool clearUnitFlags = false, ASCENDLAB_SITE) {
    ascendlab::set_fixpipe_scales({"SetFixPipeConfig", site}, ForRelu ? nullptr : table.view().pointer(),
                                  clearUnitFlags);
}
template <typename T>
void SetFixPipeConfig(const LocalTensor<T>&, const LocalTensor<T>& scales, bool clearUnitFlags = false,
                      ASCENDLAB_SITE) {
    SetFixPipeConfig(scales, clearUnitFlags, site);
}

}  // namespace AscendC

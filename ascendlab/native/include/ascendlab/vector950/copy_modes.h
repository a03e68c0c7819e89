// The Ascend 950's own copies: compact padding, loop mode, and copies of up to five dimensions.
#pragma once

#include "ascendlab/copies.h"

namespace AscendC {

enum class PaddingMode : uint8_t { Normal, Compact };
enum class DataCopyMVType : uint8_t { UB_TO_OUT, OUT_TO_UB };

// Strides are in bytes, from start to start.
struct LoopModeParams {
    LoopModeParams() {}
    LoopModeParams(uint32_t inner, uint32_t outer, uint64_t innerSrc, uint64_t innerDst, uint64_t outerSrc,
                   uint64_t outerDst)
        : loop1Size(inner),
          loop2Size(outer),
          loop1SrcStride(innerSrc),
          loop1DstStride(innerDst),
          loop2SrcStride(outerSrc),
          loop2DstStride(outerDst) {}
    uint32_t loop1Size = 0, loop2Size = 0;
    uint64_t loop1SrcStride = 0, loop1DstStride = 0, loop2SrcStride = 0, loop2DstStride = 0;
};

struct NdDmaConfig {
    static constexpr uint16_t unsetPad = 0xFFFF;
    bool isNearestValueMode = false;
    uint16_t loopLpSize = unsetPad;
    uint16_t loopRpSize = unsetPad;
    bool ascOptimize = false;
};
inline constexpr NdDmaConfig kDefaultNdDmaConfig, kDefaultMultiCopyConfig;

// All in elements, with the innermost dimension first.
template <uint8_t dim>
struct MultiCopyLoopInfo {
    static_assert(dim >= 1 && dim <= 5, "a copy has from 1 to 5 dimensions");
    uint64_t loopSrcStride[dim] = {};
    uint32_t loopDstStride[dim] = {};
    uint32_t loopSize[dim] = {};
    uint8_t loopLpSize[dim] = {};
    uint8_t loopRpSize[dim] = {};
};
template <typename T, uint8_t dim>
struct MultiCopyParams {
    MultiCopyLoopInfo<dim> loopInfo;
    T constantValue;
};

using MultiCopyConfig = NdDmaConfig;
template <uint8_t dim>
using NdDmaLoopInfo = MultiCopyLoopInfo<dim>;
template <typename T, uint8_t dim>
using NdDmaParams = MultiCopyParams<T, dim>;

}  // namespace AscendC

namespace ascendlab {

struct CopyDimension {
    uint64_t src_stride, dst_stride, size, left, right;
};

// Null `loops` ends the mode.
void set_copy_loops(const Call&, bool into_ub, const AscendC::LoopModeParams* loops);
// Padding repeats the nearest element, or else it is `filler`.
void copy_dimensions(const Call&, const Local& dst, const Global& src, const CopyDimension*, int count,
                     bool pads_with_nearest, uint64_t filler);

}  // namespace ascendlab

#define ASCENDLAB_PADDING_MODES(Params, Pad, extend)                                                    \
    template <typename T, PaddingMode mode>                                                             \
    void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Params& params,       \
                     const Pad& pad, ASCENDLAB_SITE) {                                                  \
        ascendlab::Padding padding = ascendlab::padding_of(pad);                                        \
        padding.compact = mode == PaddingMode::Compact;                                                 \
        ascendlab::copy_padded({"DataCopyPad", site}, dst.view(), src.view(), extend(params), padding); \
    }                                                                                                   \
    template <typename T, PaddingMode mode>                                                             \
    void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const Params& params,       \
                     ASCENDLAB_SITE) {                                                                  \
        ascendlab::copy_padded({"DataCopyPad", site}, dst.view(), src.view(), extend(params),           \
                               mode == PaddingMode::Compact);                                           \
    }

namespace AscendC {

ASCENDLAB_PADDING_MODES(DataCopyExtParams, DataCopyPadExtParams<T>, )
ASCENDLAB_PADDING_MODES(DataCopyParams, DataCopyPadParams, ascendlab::extended)

inline void SetLoopModePara(const LoopModeParams& loopParams, DataCopyMVType type, ASCENDLAB_SITE) {
    ascendlab::set_copy_loops({"SetLoopModePara", site}, type == DataCopyMVType::OUT_TO_UB, &loopParams);
}
inline void ResetLoopModePara(DataCopyMVType type, ASCENDLAB_SITE) {
    ascendlab::set_copy_loops({"ResetLoopModePara", site}, type == DataCopyMVType::OUT_TO_UB, nullptr);
}

template <typename T, uint8_t dim, const NdDmaConfig& config = kDefaultNdDmaConfig>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const MultiCopyParams<T, dim>& params,
              ASCENDLAB_SITE) {
    const MultiCopyLoopInfo<dim>& loops = params.loopInfo;
    const auto padding = [](uint16_t fixed, uint8_t own) -> uint64_t {
        return fixed == NdDmaConfig::unsetPad ? own : fixed;
    };
    ascendlab::CopyDimension dimensions[dim];
    for (int i = 0; i < dim; ++i) {
        dimensions[i] = {loops.loopSrcStride[i], loops.loopDstStride[i], loops.loopSize[i],
                         padding(config.loopLpSize, loops.loopLpSize[i]),
                         padding(config.loopRpSize, loops.loopRpSize[i])};
    }
    ascendlab::copy_dimensions({"DataCopy", site}, dst.view(), src.view(), dimensions, dim,
                               config.isNearestValueMode, ascendlab::bits_of(params.constantValue));
}
// That copy has no cache here, so it always reads what global memory holds.
inline void NdDmaDci() {}

}  // namespace AscendC

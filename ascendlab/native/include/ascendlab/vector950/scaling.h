// Quantisation with a scale and an offset for a whole matrix, or for each column, row or group of it.
#pragma once

#include "ascendlab/matrix_routines.h"
#include "ascendlab/vector950/lane_sources.h"

namespace ascendlab {

enum class Scaled : uint8_t { Tensor, Channel, Token, Group };

struct Scaling {
    Scaled by;
    bool has_offset;
    int32_t group_axis;
    AscendC::RoundMode rounding;
    uint32_t rows, columns, group;
};

void rescale(const Call&, Op, const Local& dst, const Local& src, const LaneSource& scale,
             const LaneSource& offset, const Local* scratch, const Scaling&);

template <typename Source>
LaneSource own_source(const Source& source) {
    return lane_source<Source>(source);
}

}  // namespace ascendlab

#define ASCENDLAB_SCALING_TYPES(Name)                                                 \
    enum class Name##Policy : int32_t{PER_TENSOR, PER_CHANNEL, PER_TOKEN, PER_GROUP}; \
    struct Name##Params {                                                             \
        uint32_t m, n, groupSize = 0;                                                 \
    };
// The shared buffer stands before the scale in Quantize, and after the offset in the others.
#define ASCENDLAB_SCALING(Name, Before, After, scratch, rounding)                                          \
    template <const Name##Config& config, typename DstT, typename SrcT, typename ScaleT, typename OffsetT> \
    void Name(const LocalTensor<DstT>& dst, const LocalTensor<SrcT>& src, Before() const ScaleT& scale,    \
              const OffsetT& offset, After() const Name##Params& params, ASCENDLAB_SITE) {                 \
        ascendlab::rescale({#Name, site}, ascendlab::Op::Name, dst.view(), src.view(),                     \
                           ascendlab::own_source(scale), ascendlab::own_source(offset), scratch,           \
                           {static_cast<ascendlab::Scaled>(config.policy), config.hasOffset, config.kDim,  \
                            rounding, params.m, params.n, params.groupSize});                              \
    }
#define ASCENDLAB_SCALINGS(Shared, scratch, ...)                                                 \
    ASCENDLAB_SCALING(Quantize, Shared, ASCENDLAB_NO_PARAMETER, scratch, config.roundMode)       \
    ASCENDLAB_SCALING(Dequantize, ASCENDLAB_NO_PARAMETER, Shared, scratch, RoundMode::CAST_RINT) \
    ASCENDLAB_SCALING(AntiQuantize, ASCENDLAB_NO_PARAMETER, Shared, scratch, RoundMode::CAST_RINT)

namespace AscendC {

ASCENDLAB_SCALING_TYPES(Quantize)
ASCENDLAB_SCALING_TYPES(Dequantize)
ASCENDLAB_SCALING_TYPES(AntiQuantize)

struct QuantizeConfig {
    QuantizePolicy policy;
    bool hasOffset;
    RoundMode roundMode = RoundMode::CAST_RINT;
    int32_t kDim = 1;
};
struct DequantizeConfig {
    DequantizePolicy policy;
    bool hasOffset = false;
    int32_t kDim = 1;
};
struct AntiQuantizeConfig {
    AntiQuantizePolicy policy;
    bool hasOffset;
    int32_t kDim = 1;
};

ASCENDLAB_EITHER_SCRATCH(ASCENDLAB_SCALINGS, )

}  // namespace AscendC

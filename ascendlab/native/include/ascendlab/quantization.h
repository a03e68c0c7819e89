// High-level conversions between floats and small integers, with a scale and an offset.
#pragma once

#include "ascendlab/matrix_routines.h"

namespace AscendC {

// A count that is not 0 here takes the place of the call's own.
struct AscendQuantConfig {
    uint32_t calcCount = 0, offsetCount = 0, scaleCount = 0, workLocalSize = 0;
};
inline constexpr AscendQuantConfig ASCEND_QUANT_DEFAULT_CFG = {};

struct DequantParams {
    uint32_t m, n, calCount;
};
enum DeQuantMode { DEQUANT_WITH_SINGLE_ROW, DEQUANT_WITH_MULTI_ROW };

struct AntiQuantShapeInfo {
    uint32_t offsetHeight = 0, offsetWidth = 0, scaleHeight = 0, scaleWidth = 0;
};

}  // namespace AscendC

namespace ascendlab {

// Here a scalar term is a float. Tensors of scales and offsets repeat after `channels` elements.
void quantize(const Call&, const Local& dst, const Local& src, const Local* scratch, const Term& scale,
              const Term& offset, int64_t channels, int64_t count, const AscendC::AscendQuantConfig&);
// Without a `shape`, rows are as long as the tensor of scales, and `count` elements are converted.
void dequantize(const Call&, const Local& dst, const Local& src, const Term& scale, DType scale_type,
                const Local* scratch, const AscendC::DequantParams* shape, int64_t count,
                AscendC::DeQuantMode);
void antiquantize(const Call&, const Local& dst, const Local& src, const Term* offset, const Term& scale,
                  const Local* scratch, uint32_t k, AscendC::AntiQuantShapeInfo, bool transposed);

}  // namespace ascendlab

#define ASCENDLAB_QUANT(Shared, scratch, Scale, Offset, offset_term, channels, ...)                         \
    template <typename T, bool isReuseSource = false,                                                       \
              const AscendQuantConfig& Config = ASCEND_QUANT_DEFAULT_CFG>                                   \
    void AscendQuant(const LocalTensor<int8_t>& dst, const LocalTensor<T>& src, Shared() Scale scale,       \
                     Offset offset, __VA_ARGS__ int64_t calCount = ascendlab::kWholeTensor,                 \
                     ASCENDLAB_SITE) {                                                                      \
        ascendlab::quantize({"AscendQuant", site}, dst.view(), src.view(), scratch, ascendlab::Term(scale), \
                            ascendlab::Term(offset_term), channels, calCount, Config);                      \
    }
#define ASCENDLAB_DEQUANT(Shared, scratch, Scale, shape, count, Last)                                     \
    template <typename To, typename S, DeQuantMode Mode = DEQUANT_WITH_SINGLE_ROW>                        \
    void AscendDequant(const LocalTensor<To>& dst, const LocalTensor<int32_t>& src, Scale deqScale,       \
                       Shared() Last, ASCENDLAB_SITE) {                                                   \
        ascendlab::dequantize({"AscendDequant", site}, dst.view(), src.view(), ascendlab::Term(deqScale), \
                              ascendlab::dtype_of<S>(), scratch, shape, count, Mode);                     \
    }
#define ASCENDLAB_ANTIQUANT(Shared, scratch, Factor)                                              \
    template <typename From, typename To, bool isTranspose>                                       \
    void AscendAntiQuant(const LocalTensor<To>& dst, const LocalTensor<From>& src, Factor offset, \
                         Factor scale, Shared() uint32_t k, const AntiQuantShapeInfo& shape = {}, \
                         ASCENDLAB_SITE) {                                                        \
        const ascendlab::Term added(offset);                                                      \
        ascendlab::antiquantize({"AscendAntiQuant", site}, dst.view(), src.view(), &added,        \
                                ascendlab::Term(scale), scratch, k, shape, isTranspose);          \
    }
#define ASCENDLAB_ANTIQUANT_UNSHIFTED(Factor)                                                              \
    template <typename From, typename To, bool isTranspose>                                                \
    void AscendAntiQuant(const LocalTensor<To>& dst, const LocalTensor<From>& src, Factor scale,           \
                         ascendlab::SharedBuffer shared, uint32_t k, const AntiQuantShapeInfo& shape = {}, \
                         ASCENDLAB_SITE) {                                                                 \
        ascendlab::antiquantize({"AscendAntiQuant", site}, dst.view(), src.view(), nullptr,                \
                                ascendlab::Term(scale), shared.view().pointer(), k, shape, isTranspose);   \
    }

namespace AscendC {

ASCENDLAB_EITHER_SCRATCH(ASCENDLAB_QUANT, float, float, offset, 1, )
ASCENDLAB_EITHER_SCRATCH(ASCENDLAB_QUANT, const LocalTensor<T>&, T, static_cast<float>(offset), scaleCount,
                         int64_t scaleCount = ascendlab::kWholeTensor, )
ASCENDLAB_EITHER_SCRATCH(ASCENDLAB_QUANT, const LocalTensor<T>&, const LocalTensor<T>&, offset, scaleCount,
                         int64_t scaleCount = ascendlab::kWholeTensor,
                         [[maybe_unused]] int64_t offsetCount = 0, )
ASCENDLAB_EITHER_SCRATCH(ASCENDLAB_DEQUANT, const LocalTensor<S>&, &params, 0, DequantParams params)
ASCENDLAB_EITHER_SCRATCH(ASCENDLAB_DEQUANT, S, &params, 0, DequantParams params)
ASCENDLAB_EITHER_SCRATCH(ASCENDLAB_DEQUANT, const LocalTensor<S>&, nullptr, calCount,
                         int64_t calCount = ascendlab::kWholeTensor)
ASCENDLAB_EITHER_SCRATCH(ASCENDLAB_ANTIQUANT, const LocalTensor<To>&)
ASCENDLAB_EITHER_SCRATCH(ASCENDLAB_ANTIQUANT, To)
ASCENDLAB_ANTIQUANT_UNSHIFTED(const LocalTensor<To>&)
ASCENDLAB_ANTIQUANT_UNSHIFTED(To)

}  // namespace AscendC

// High-level conversions between floats and small integers, with a scale and an offset.
#pragma once

#include "ascendlab/matrix_routines.h"

namespace AscendC {

// A count that is not 0 here takes the place of the call's own.
struct AscendQuantConfig {
    constexpr AscendQuantConfig(uint32_t elements, uint32_t offsets, uint32_t scales, uint32_t scratchBytes)
        : calcCount(elements), offsetCount(offsets), scaleCount(scales), workLocalSize(scratchBytes) {}
    uint32_t calcCount, offsetCount, scaleCount, workLocalSize;
};
inline constexpr AscendQuantConfig ASCEND_QUANT_DEFAULT_CFG = {0, 0, 0, 0};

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

#define ASCENDLAB_QUANT_FORM(Shared, scratch, Scale, Offset, offset_term, channels, count, ...)             \
    template <typename T, bool isReuseSource = false,                                                       \
              const AscendQuantConfig& Config = ASCEND_QUANT_DEFAULT_CFG>                                   \
    void AscendQuant(const LocalTensor<int8_t>& dst, const LocalTensor<T>& src, Shared() Scale scale,       \
                     Offset offset, __VA_ARGS__ ASCENDLAB_SITE) {                                           \
        ascendlab::quantize({"AscendQuant", site}, dst.view(), src.view(), scratch, ascendlab::Term(scale), \
                            ascendlab::Term(offset_term), channels, count, Config);                         \
    }
// A call gives all of its counts, or none.
#define ASCENDLAB_QUANT(Shared, scratch, Scale, Offset, offset_term, channels, all_channels, ...) \
    ASCENDLAB_QUANT_FORM(Shared, scratch, Scale, Offset, offset_term, channels, calCount,         \
                         __VA_ARGS__ int64_t calCount, )                                          \
    ASCENDLAB_QUANT_FORM(Shared, scratch, Scale, Offset, offset_term, all_channels, ascendlab::kWholeTensor, )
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

ASCENDLAB_EITHER_SCRATCH(ASCENDLAB_QUANT, float, float, offset, 1, 1, )
ASCENDLAB_EITHER_SCRATCH(ASCENDLAB_QUANT, const LocalTensor<T>&, T, static_cast<float>(offset), scaleCount,
                         ascendlab::kWholeTensor, int64_t scaleCount, )
ASCENDLAB_EITHER_SCRATCH(ASCENDLAB_QUANT, const LocalTensor<T>&, const LocalTensor<T>&, offset, scaleCount,
                         ascendlab::kWholeTensor, int64_t scaleCount, [[maybe_unused]] int64_t offsetCount, )
ASCENDLAB_EITHER_SCRATCH(ASCENDLAB_DEQUANT, const LocalTensor<S>&, &params, 0, DequantParams params)
ASCENDLAB_EITHER_SCRATCH(ASCENDLAB_DEQUANT, S, &params, 0, DequantParams params)
ASCENDLAB_EITHER_SCRATCH(ASCENDLAB_DEQUANT, const LocalTensor<S>&, nullptr, calCount,
                         int64_t calCount = ascendlab::kWholeTensor)
ASCENDLAB_EITHER_SCRATCH(ASCENDLAB_ANTIQUANT, const LocalTensor<To>&)
ASCENDLAB_EITHER_SCRATCH(ASCENDLAB_ANTIQUANT, To)
ASCENDLAB_ANTIQUANT_UNSHIFTED(const LocalTensor<To>&)
ASCENDLAB_ANTIQUANT_UNSHIFTED(To)

}  // namespace AscendC

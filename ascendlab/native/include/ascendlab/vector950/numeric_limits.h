// The extreme values of each element type.
#pragma once

#include "ascendlab/elementwise.h"

// Each value is there as a scalar, and as a call that fills a tensor.
#define ASCENDLAB_LIMIT(Name, of_integer, of_float)                               \
    static constexpr T Name() {                                                   \
        if constexpr (std::is_integral_v<T>) {                                    \
            of_integer;                                                           \
        } else                                                                    \
            return from_bits(of_float);                                           \
    }                                                                             \
    static void Name(const LocalTensor<T>& dst, uint32_t count, ASCENDLAB_SITE) { \
        Duplicate(dst, Name(), count, site);                                      \
    }
#define ASCENDLAB_FLOAT_LIMIT(Name, bits) \
    ASCENDLAB_LIMIT(Name, static_assert(!std::is_integral_v<T>, "only a floating type has this value"), bits)

namespace AscendC {

template <typename T>
class NumericLimits {
    static_assert(sizeof(T) <= 4 && ascendlab::dtype_of<T>() > ascendlab::DType::Int4,
                  "NumericLimits takes half, bfloat16_t, float and the integers of up to 32 bits");
    using Bits = std::conditional_t<sizeof(T) == 2, uint16_t, uint32_t>;
    static constexpr uint32_t kSign = 1U << (8 * sizeof(T) - 1);
    static constexpr uint32_t kSmallestNormal = 1U << (sizeof(T) == 4            ? 23
                                                       : std::is_same_v<T, half> ? 10
                                                                                 : 7);
    static constexpr uint32_t kInfinity = kSign - kSmallestNormal;
    static constexpr T from_bits(uint32_t bits) { return __builtin_bit_cast(T, static_cast<Bits>(bits)); }

public:
    ASCENDLAB_LIMIT(Max, return static_cast<T>(std::is_signed_v<T> ? kSign - 1 : ~0U), kInfinity - 1)
    ASCENDLAB_LIMIT(Lowest, return static_cast<T>(std::is_signed_v<T> ? kSign : 0), kSign | (kInfinity - 1))
    ASCENDLAB_LIMIT(Min, return Lowest(), kSmallestNormal)
    ASCENDLAB_FLOAT_LIMIT(Infinity, kInfinity)
    ASCENDLAB_FLOAT_LIMIT(NegativeInfinity, kSign | kInfinity)
    ASCENDLAB_FLOAT_LIMIT(QuietNaN, kInfinity | kSmallestNormal / 2)
    ASCENDLAB_FLOAT_LIMIT(SignalingNaN, kInfinity | kSmallestNormal / 4)
    ASCENDLAB_FLOAT_LIMIT(DeNormMin, 1)
};

}  // namespace AscendC

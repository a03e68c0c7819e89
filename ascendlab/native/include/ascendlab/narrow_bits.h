// The bits of 16-bit floats.
#pragma once

#include <stdint.h>

#include <type_traits>

namespace ascendlab {

// Rounds to the nearest 16-bit float with `Mantissa` fraction bits, ties to even.
template <int Mantissa>
constexpr uint16_t narrow_bits(double value) {
    constexpr int kBias = (1 << (14 - Mantissa)) - 1;
    constexpr uint64_t kInfinity = 0x7FFF >> Mantissa << Mantissa;
    const uint64_t bits = __builtin_bit_cast(uint64_t, value);
    const uint64_t sign = bits >> 63 << 15;
    if (value != value) return sign | 0x7FFF;
    const int exponent = static_cast<int>(bits >> 52 & 0x7FF) - 1023 + kBias;
    const int dropped = 52 - Mantissa + (exponent < 1 ? 1 - exponent : 0);
    if (dropped > 53) return sign;
    const uint64_t significand = (bits & ((1ULL << 52) - 1)) | 1ULL << 52;
    const uint64_t rounded =
        (significand + (1ULL << (dropped - 1)) - 1 + (significand >> dropped & 1)) >> dropped;
    const uint64_t magnitude = rounded + (exponent < 1 ? 0 : static_cast<uint64_t>(exponent - 1) << Mantissa);
    return sign | (magnitude < kInfinity ? magnitude : kInfinity);
}

constexpr float widen_half(uint16_t bits) {
    const uint32_t magnitude = bits & 0x7FFFU;
    const float value = magnitude >= 0x7C00 ? __builtin_bit_cast(float, magnitude << 13 | 0x7F800000U)
                                            : __builtin_bit_cast(float, magnitude << 13) * 0x1p112F;
    return bits & 0x8000 ? -value : value;
}

constexpr float widen_bfloat16(uint16_t bits) { return __builtin_bit_cast(float, uint32_t{bits} << 16); }

template <typename T>
using IfNumber = std::enable_if_t<std::is_arithmetic_v<T> || std::is_enum_v<T>, int>;

}  // namespace ascendlab

// half and bfloat16_t, and the tags by which the library knows element types.
#pragma once

#include <stdint.h>

#include <type_traits>

namespace ascendlab {

enum class DType : uint8_t {
    Other,
    Bool,
    Int4,
    Int8,
    UInt8,
    Int16,
    UInt16,
    Int32,
    UInt32,
    Int64,
    UInt64,
    Half,
    BFloat16,
    Float,
    Double
};

// The device's compiler refuses these; the library finds the caller's line from the return address.
void note_half_arithmetic();
void note_bfloat16_cast();
void note_unsigned_cast();
void note_double();
void note_host_maths(const char* name);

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

#define ASCENDLAB_INLINE [[gnu::always_inline]] inline

struct half {
    half() = default;
    template <typename T, ascendlab::IfNumber<T> = 0>
    constexpr half(T value) : bits(ascendlab::narrow_bits<10>(static_cast<double>(value))) {}
    constexpr operator float() const { return ascendlab::widen_half(bits); }
    constexpr half operator-() const { return half(-static_cast<float>(*this)); }
    uint16_t bits;
};

struct bfloat16_t {
    bfloat16_t() = default;
    template <typename T, ascendlab::IfNumber<T> = 0>
    ASCENDLAB_INLINE constexpr bfloat16_t(T value)
        : bits(ascendlab::narrow_bits<7>(static_cast<double>(value))) {
        if (!__builtin_is_constant_evaluated() && !__builtin_constant_p(value))
            ascendlab::note_bfloat16_cast();
    }
    ASCENDLAB_INLINE constexpr operator float() const {
        if (!__builtin_is_constant_evaluated() && !__builtin_constant_p(bits))
            ascendlab::note_bfloat16_cast();
        return ascendlab::widen_bfloat16(bits);
    }
    uint16_t bits;
};

// Two of these share a byte in a tensor.
struct int4b_t {
    int8_t value;
};

using float16_t = half;
using float32_t = float;

namespace ascendlab {

// C++ turns half into float when the other operand is a float; anything else is arithmetic in half.
template <typename A, typename B>
constexpr bool kInHalf = (std::is_same_v<A, half> && (std::is_same_v<B, half> || std::is_integral_v<B>)) ||
                         (std::is_integral_v<A> && std::is_same_v<B, half>);

ASCENDLAB_INLINE constexpr void note_unless_constant(float a, float b) {
    if (!__builtin_is_constant_evaluated() && !(__builtin_constant_p(a) && __builtin_constant_p(b))) {
        note_half_arithmetic();
    }
}

// ascendlab wraps this around the operand of each cast in device code. Constants are converted by the
// compiler.
template <typename To, typename From>
ASCENDLAB_INLINE constexpr From cast_operand(From value) {
    if constexpr (std::is_arithmetic_v<From>) {
        constexpr bool kFromUnsigned = std::is_unsigned_v<From> && sizeof(From) >= 4;
        if (__builtin_is_constant_evaluated() || __builtin_constant_p(value)) return value;
        if (std::is_same_v<To, double>)
            note_double();
        else if (std::is_floating_point_v<To> ? kFromUnsigned : std::is_floating_point_v<From>)
            note_unsigned_cast();
    }
    return value;
}

// And this around each call of the C library's maths.
template <typename T>
ASCENDLAB_INLINE constexpr T host_maths(const char* name, T result) {
    if (!__builtin_is_constant_evaluated()) note_host_maths(name);
    return result;
}

template <typename T>
constexpr DType dtype_of() {
    using U = std::remove_cv_t<T>;
    if constexpr (std::is_same_v<U, half>) return DType::Half;
    if constexpr (std::is_same_v<U, bfloat16_t>) return DType::BFloat16;
    if constexpr (std::is_same_v<U, float>) return DType::Float;
    if constexpr (std::is_same_v<U, double>) return DType::Double;
    if constexpr (std::is_same_v<U, bool>) return DType::Bool;
    if constexpr (std::is_same_v<U, int4b_t>) return DType::Int4;
    if constexpr (std::is_integral_v<U>) {
        constexpr int kWidth = sizeof(U) == 1 ? 0 : sizeof(U) == 2 ? 1 : sizeof(U) == 4 ? 2 : 3;
        return static_cast<DType>(static_cast<int>(DType::Int8) + 2 * kWidth + std::is_unsigned_v<U>);
    }
    return DType::Other;
}

template <typename T>
constexpr uint64_t kBits = std::is_same_v<T, int4b_t> ? 4 : 8 * sizeof(T);

// A scalar operand: the bytes of a value whose type the instruction already knows.
template <typename T>
uint64_t bits_of(const T& value) {
    uint64_t bits = 0;
    __builtin_memcpy(&bits, &value, sizeof(T) < 8 ? sizeof(T) : 8);
    return bits;
}

}  // namespace ascendlab

#define ASCENDLAB_HALF_OPERATOR(Result, op)                                                \
    template <typename A, typename B, std::enable_if_t<ascendlab::kInHalf<A, B>, int> = 0> \
    ASCENDLAB_INLINE constexpr Result operator op(A a, B b) {                              \
        ascendlab::note_unless_constant(static_cast<float>(a), static_cast<float>(b));     \
        return static_cast<float>(half(a)) op static_cast<float>(half(b));                 \
    }
#define ASCENDLAB_HALF_ARITHMETIC(op)                                  \
    ASCENDLAB_HALF_OPERATOR(half, op)                                  \
    template <typename B>                                              \
    ASCENDLAB_INLINE constexpr half& operator op## = (half & a, B b) { \
        return a = a op b;                                             \
    }
ASCENDLAB_HALF_ARITHMETIC(+)
ASCENDLAB_HALF_ARITHMETIC(-)
ASCENDLAB_HALF_ARITHMETIC(*)
ASCENDLAB_HALF_ARITHMETIC(/)
ASCENDLAB_HALF_OPERATOR(bool, <)
ASCENDLAB_HALF_OPERATOR(bool, >)
ASCENDLAB_HALF_OPERATOR(bool, <=)
ASCENDLAB_HALF_OPERATOR(bool, >=)
ASCENDLAB_HALF_OPERATOR(bool, ==)
ASCENDLAB_HALF_OPERATOR(bool, !=)

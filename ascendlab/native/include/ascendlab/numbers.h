// The element types, and the tags by which the library knows them.
#pragma once

#include "ascendlab/narrow_floats.h"

#define ASCENDLAB_INLINE [[gnu::always_inline]] inline

// Two of these share a byte in a tensor.
struct int4b_t {
    int8_t value;
};

using float16_t = half;
using float32_t = float;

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

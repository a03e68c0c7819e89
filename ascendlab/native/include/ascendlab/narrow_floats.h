// half and bfloat16_t as classes, for the machine's compiler. The front end has them built in, as a device
// has.
#pragma once

#include "ascendlab/narrow_bits.h"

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
    constexpr bfloat16_t(T value) : bits(ascendlab::narrow_bits<7>(static_cast<double>(value))) {}
    constexpr operator float() const { return ascendlab::widen_bfloat16(bits); }
    uint16_t bits;
};

namespace ascendlab {

// C++ turns half into float when the other operand is a float; anything else is arithmetic in half.
template <typename A, typename B>
constexpr bool kInHalf = (std::is_same_v<A, half> && (std::is_same_v<B, half> || std::is_integral_v<B>)) ||
                         (std::is_integral_v<A> && std::is_same_v<B, half>);

}  // namespace ascendlab

#define ASCENDLAB_HALF_OPERATOR(Result, op)                                                \
    template <typename A, typename B, std::enable_if_t<ascendlab::kInHalf<A, B>, int> = 0> \
    constexpr Result operator op(A a, B b) {                                               \
        return static_cast<float>(half(a)) op static_cast<float>(half(b));                 \
    }
#define ASCENDLAB_HALF_ARITHMETIC(op)                 \
    ASCENDLAB_HALF_OPERATOR(half, op)                 \
    template <typename B>                             \
    constexpr half& operator op## = (half & a, B b) { \
        return a = a op b;                            \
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

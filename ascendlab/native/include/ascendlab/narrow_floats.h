// half and bfloat16_t as classes, for the machine's compiler. The front end has them built in, as a device
// has, and says which code may compute with them.
#pragma once

#include "ascendlab/narrow_bits.h"

struct bfloat16_t;

struct half {
    half() = default;
    template <typename T, ascendlab::IfNumber<T> = 0>
    constexpr half(T value) : bits(ascendlab::narrow_bits<10>(static_cast<double>(value))) {}
    template <typename T, std::enable_if_t<std::is_same_v<T, bfloat16_t>, int> = 0>
    constexpr half(T value) : half(static_cast<float>(value)) {}
    constexpr operator float() const { return ascendlab::widen_half(bits); }
    constexpr half operator-() const { return half(-static_cast<float>(*this)); }
    uint16_t bits;
};

struct bfloat16_t {
    bfloat16_t() = default;
    template <typename T, ascendlab::IfNumber<T> = 0>
    constexpr bfloat16_t(T value) : bits(ascendlab::narrow_bits<7>(static_cast<double>(value))) {}
    template <typename T, std::enable_if_t<std::is_same_v<T, half>, int> = 0>
    constexpr bfloat16_t(T value) : bfloat16_t(static_cast<float>(value)) {}
    constexpr operator float() const { return ascendlab::widen_bfloat16(bits); }
    constexpr bfloat16_t operator-() const { return bfloat16_t(-static_cast<float>(*this)); }
    uint16_t bits;
};

namespace ascendlab {

template <typename T>
using IfNarrow = std::enable_if_t<std::is_same_v<T, half> || std::is_same_v<T, bfloat16_t>, T>;

// The type that an operator computes in. With a float for the other operand there is none, as C++ widens.
template <typename A, typename B>
using InNarrow = IfNarrow<std::conditional_t<std::is_same_v<A, B> || std::is_integral_v<B>, A,
                                             std::conditional_t<std::is_integral_v<A>, B, void>>>;

}  // namespace ascendlab

#define ASCENDLAB_NARROW_OPERATOR(Result, op)                                 \
    template <typename A, typename B, typename T = ascendlab::InNarrow<A, B>> \
    constexpr Result operator op(A a, B b) {                                  \
        return static_cast<float>(T(a)) op static_cast<float>(T(b));          \
    }
#define ASCENDLAB_NARROW_ARITHMETIC(op)                              \
    ASCENDLAB_NARROW_OPERATOR(T, op)                                 \
    template <typename T, typename B>                                \
    constexpr ascendlab::IfNarrow<T>& operator op## = (T & a, B b) { \
        return a = a op b;                                           \
    }
#define ASCENDLAB_NARROW_STEP(op, change)                     \
    template <typename T>                                     \
    constexpr ascendlab::IfNarrow<T>& operator op(T& a) {     \
        return a change 1;                                    \
    }                                                         \
    template <typename T>                                     \
    constexpr ascendlab::IfNarrow<T> operator op(T& a, int) { \
        const T before = a;                                   \
        op a;                                                 \
        return before;                                        \
    }
ASCENDLAB_NARROW_ARITHMETIC(+)
ASCENDLAB_NARROW_ARITHMETIC(-)
ASCENDLAB_NARROW_ARITHMETIC(*)
ASCENDLAB_NARROW_ARITHMETIC(/)
ASCENDLAB_NARROW_STEP(++, +=)
ASCENDLAB_NARROW_STEP(--, -=)
ASCENDLAB_NARROW_OPERATOR(bool, <)
ASCENDLAB_NARROW_OPERATOR(bool, >)
ASCENDLAB_NARROW_OPERATOR(bool, <=)
ASCENDLAB_NARROW_OPERATOR(bool, >=)
ASCENDLAB_NARROW_OPERATOR(bool, ==)
ASCENDLAB_NARROW_OPERATOR(bool, !=)

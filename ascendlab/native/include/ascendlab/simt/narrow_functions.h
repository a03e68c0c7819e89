// SIMT's functions of half and bfloat16_t, and of their pairs. Each computes in a wider type, and rounds
// once.
#pragma once

#include "ascendlab/simt/float_functions.h"

namespace ascendlab::simt {

// The type that a call with such arguments computes in. Two integers belong to the other `__hadd`.
template <typename... Types>
using Narrow = std::enable_if_t<(!std::is_integral_v<Types> || ...),
                                std::conditional_t<kIsOneOf<bfloat16_t, Types...>, bfloat16_t, half>>;

template <typename Pair, typename Result = Pair>
using IfPair = std::enable_if_t<kIsOneOf<Pair, half2, bfloat16x2_t>, Result>;

// The sum is rounded to odd in a double, so that rounding it again to 16 bits is as rounding it once.
inline double fused(float x, float y, float z) {
    const double product = double{x} * y, sum = product + z, from_z = sum - product;
    const double error = (product - (sum - from_z)) + (z - from_z);
    const bool is_even = !(__builtin_bit_cast(uint64_t, sum) & 1);
    return __builtin_isfinite(sum) && error != 0 && is_even ? ::nextafter(sum, error * __builtin_inf()) : sum;
}

inline float unless_nan(float x, float y, float result) { return x != x ? x : y != y ? y : result; }

}  // namespace ascendlab::simt

// In an `expression`, x, y and z are the arguments as floats.
#define ASCENDLAB_NARROW_1(Result, name, expression)               \
    template <typename A, typename T = ascendlab::simt::Narrow<A>> \
    __simt_callee__ Result name(A a) {                             \
        const float x = T(a);                                      \
        return Result(expression);                                 \
    }
#define ASCENDLAB_NARROW_2(Result, name, expression)                              \
    template <typename A, typename B, typename T = ascendlab::simt::Narrow<A, B>> \
    __simt_callee__ Result name(A a, B b) {                                       \
        const float x = T(a), y = T(b);                                           \
        return Result(expression);                                                \
    }
#define ASCENDLAB_SIMT_UNARY(name, for_pairs, expression)             \
    ASCENDLAB_NARROW_1(T, name, expression)                           \
    template <typename Pair>                                          \
    __simt_callee__ ascendlab::simt::IfPair<Pair> for_pairs(Pair x) { \
        return {name(x.x), name(x.y)};                                \
    }
#define ASCENDLAB_FOR_TWO_PAIRS(Result, name, ...)                               \
    template <typename Pair>                                                     \
    __simt_callee__ ascendlab::simt::IfPair<Pair, Result> name(Pair x, Pair y) { \
        return __VA_ARGS__;                                                      \
    }
#define ASCENDLAB_SIMT_BINARY(name, for_pairs, expression) \
    ASCENDLAB_NARROW_2(T, name, expression)                \
    ASCENDLAB_FOR_TWO_PAIRS(Pair, for_pairs, {name(x.x, y.x), name(x.y, y.y)})
#define ASCENDLAB_SIMT_TERNARY(name, for_pairs, expression)                                      \
    template <typename A, typename B, typename C, typename T = ascendlab::simt::Narrow<A, B, C>> \
    __simt_callee__ T name(A a, B b, C c) {                                                      \
        const double sum = ascendlab::simt::fused(T(a), T(b), T(c));                             \
        return T(expression);                                                                    \
    }                                                                                            \
    template <typename Pair>                                                                     \
    __simt_callee__ ascendlab::simt::IfPair<Pair> for_pairs(Pair x, Pair y, Pair z) {            \
        return {name(x.x, y.x, z.x), name(x.y, y.y, z.y)};                                       \
    }

#define ASCENDLAB_SIMT_MATHS(name, expression) ASCENDLAB_SIMT_UNARY(h##name, h2##name, expression)
ASCENDLAB_SIMT_MATHS(ceil, ceilf(x))
ASCENDLAB_SIMT_MATHS(floor, floorf(x))
ASCENDLAB_SIMT_MATHS(rint, rintf(x))
ASCENDLAB_SIMT_MATHS(trunc, truncf(x))
ASCENDLAB_SIMT_MATHS(sin, sinf(x))
ASCENDLAB_SIMT_MATHS(cos, cosf(x))
ASCENDLAB_SIMT_MATHS(tanh, tanhf(x))
ASCENDLAB_SIMT_MATHS(exp, ascendlab::simt::expf(x))
ASCENDLAB_SIMT_MATHS(exp2, ascendlab::simt::exp2f(x))
ASCENDLAB_SIMT_MATHS(exp10, ascendlab::simt::exp10f(x))
ASCENDLAB_SIMT_MATHS(log, logf(x))
ASCENDLAB_SIMT_MATHS(log2, log2f(x))
ASCENDLAB_SIMT_MATHS(log10, log10f(x))
ASCENDLAB_SIMT_MATHS(sqrt, ascendlab::simt::sqrtf(x))
ASCENDLAB_SIMT_MATHS(rsqrt, ascendlab::simt::rsqrtf(x))
ASCENDLAB_SIMT_MATHS(rcp, 1 / x)

ASCENDLAB_SIMT_UNARY(__habs, __habsx2, fabsf(x))
ASCENDLAB_SIMT_UNARY(__hneg, __hnegx2, -x)
ASCENDLAB_SIMT_BINARY(__hadd, __haddx2, x + y)
ASCENDLAB_SIMT_BINARY(__hsub, __hsubx2, x - y)
ASCENDLAB_SIMT_BINARY(__hmul, __hmulx2, (x * y))
ASCENDLAB_SIMT_BINARY(__hdiv, __hdivx2, fdividef(x, y))
ASCENDLAB_SIMT_TERNARY(__hfma, __hfmax2, sum)
ASCENDLAB_SIMT_TERNARY(__hfma_relu, __hfmax2_relu, sum <= 0 ? 0 : sum)
ASCENDLAB_NARROW_2(T, __hmax, ascendlab::simt::fmaxf(x, y))
ASCENDLAB_NARROW_2(T, __hmin, ascendlab::simt::fminf(x, y))
ASCENDLAB_SIMT_BINARY(__hmax_nan, __hmaxx2_nan,
                      ascendlab::simt::unless_nan(x, y, ascendlab::simt::fmaxf(x, y)))
ASCENDLAB_SIMT_BINARY(__hmin_nan, __hminx2_nan,
                      ascendlab::simt::unless_nan(x, y, ascendlab::simt::fminf(x, y)))
// Unlike the forms for one value, these pass a NaN on.
ASCENDLAB_FOR_TWO_PAIRS(Pair, __hmaxx2, __hmaxx2_nan(x, y))
ASCENDLAB_FOR_TWO_PAIRS(Pair, __hminx2, __hminx2_nan(x, y))

template <typename Pair>
__simt_callee__ ascendlab::simt::IfPair<Pair> __hcmadd(Pair x, Pair y, Pair z) {
    return {__hfma(__hneg(x.y), y.y, __hfma(x.x, y.x, z.x)), __hfma(x.y, y.x, __hfma(x.x, y.y, z.y))};
}

ASCENDLAB_NARROW_1(bool, __hisnan, x != x)
ASCENDLAB_NARROW_1(bool, __hisinf, __builtin_isinf(x))
template <typename Pair>
__simt_callee__ ascendlab::simt::IfPair<Pair> __isnanx2(Pair x) {
    return {__hisnan(x.x), __hisnan(x.y)};
}

#define ASCENDLAB_SIMT_COMPARISON(name, expression)                                           \
    ASCENDLAB_NARROW_2(bool, __h##name, expression)                                           \
    ASCENDLAB_FOR_TWO_PAIRS(Pair, __h##name##x2, {__h##name(x.x, y.x), __h##name(x.y, y.y)})  \
    ASCENDLAB_FOR_TWO_PAIRS(bool, __hb##name##x2, __h##name(x.x, y.x) && __h##name(x.y, y.y)) \
    ASCENDLAB_FOR_TWO_PAIRS(unsigned, __h##name##x2_mask,                                     \
                            0xFFFFU * __h##name(x.x, y.x) | 0xFFFF0000U * __h##name(x.y, y.y))
// A name that ends in u is true for a NaN too.
#define ASCENDLAB_SIMT_COMPARISONS(name, expression) \
    ASCENDLAB_SIMT_COMPARISON(name, expression)      \
    ASCENDLAB_SIMT_COMPARISON(name##u, x != x || y != y || (expression))
ASCENDLAB_SIMT_COMPARISONS(eq, x == y)
ASCENDLAB_SIMT_COMPARISONS(ge, x >= y)
ASCENDLAB_SIMT_COMPARISONS(gt, x > y)
ASCENDLAB_SIMT_COMPARISONS(le, x <= y)
ASCENDLAB_SIMT_COMPARISONS(lt, x < y)
ASCENDLAB_SIMT_COMPARISON(neu, x != y)

// The vendor's pages make `__hne` true for a NaN, and its forms for pairs false.
ASCENDLAB_NARROW_2(bool, __hne, x != y)
ASCENDLAB_FOR_TWO_PAIRS(Pair, __hnex2, {!__hequ(x.x, y.x), !__hequ(x.y, y.y)})
ASCENDLAB_FOR_TWO_PAIRS(bool, __hbnex2, !__hequ(x.x, y.x) && !__hequ(x.y, y.y))
ASCENDLAB_FOR_TWO_PAIRS(unsigned, __hnex2_mask, ~__hequx2_mask(x, y))

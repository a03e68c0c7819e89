// SIMT's conversions between types, its casts of bits, and the functions that make and split short vectors.
#pragma once

#include "ascendlab/simt/rounding.h"

#define ASCENDLAB_SIMT_CONVERT(To, mode, saturates) \
    ascendlab::simt::convert<To, ascendlab::simt::Rounding::mode, saturates>
#define ASCENDLAB_SIMT_CONVERSION(mode, name, From, To) \
    ASCENDLAB_SIMT_FUNCTION To name##_##mode(From x) { return ASCENDLAB_SIMT_CONVERT(To, mode, false)(x); }
#define ASCENDLAB_SATURATING_TOO(mode, name, From, To)       \
    ASCENDLAB_SIMT_CONVERSION(mode, name, From, To)          \
    ASCENDLAB_SIMT_FUNCTION To name##_##mode##_sat(From x) { \
        return ASCENDLAB_SIMT_CONVERT(To, mode, true)(x);    \
    }
#define ASCENDLAB_PAIR_CONVERSION(mode, name, Pair, To)                                                      \
    ASCENDLAB_SIMT_FUNCTION Pair name##_##mode(float2 x) {                                                   \
        return {ASCENDLAB_SIMT_CONVERT(To, mode, false)(x.x), ASCENDLAB_SIMT_CONVERT(To, mode, false)(x.y)}; \
    }                                                                                                        \
    ASCENDLAB_SIMT_FUNCTION Pair name##_##mode##_sat(float2 x) {                                             \
        return {ASCENDLAB_SIMT_CONVERT(To, mode, true)(x.x), ASCENDLAB_SIMT_CONVERT(To, mode, true)(x.y)};   \
    }
#define ASCENDLAB_IN_FIVE_MODES(EACH, ...) \
    EACH(rn, __VA_ARGS__)                  \
    EACH(rd, __VA_ARGS__) EACH(ru, __VA_ARGS__) EACH(rna, __VA_ARGS__) EACH(rz, __VA_ARGS__)
#define ASCENDLAB_SIMT_CONVERSIONS(...) ASCENDLAB_IN_FIVE_MODES(ASCENDLAB_SIMT_CONVERSION, __VA_ARGS__)
// `FROM_32_BITS` defines those from int and unsigned.
#define ASCENDLAB_SIMT_CONVERSIONS_OF(name, T, FROM_32_BITS)          \
    ASCENDLAB_SIMT_CONVERSIONS(__##name##2##name, T, T)               \
    ASCENDLAB_SIMT_CONVERSIONS(__##name##2int, T, int)                \
    ASCENDLAB_SIMT_CONVERSIONS(__##name##2uint, T, unsigned)          \
    ASCENDLAB_SIMT_CONVERSIONS(__##name##2ll, T, long long)           \
    ASCENDLAB_SIMT_CONVERSIONS(__##name##2ull, T, unsigned long long) \
    ASCENDLAB_IN_FIVE_MODES(FROM_32_BITS, __int2##name, int, T)       \
    ASCENDLAB_IN_FIVE_MODES(FROM_32_BITS, __uint2##name, unsigned, T) \
    ASCENDLAB_SIMT_CONVERSIONS(__ll2##name, long long, T)             \
    ASCENDLAB_SIMT_CONVERSIONS(__ull2##name, unsigned long long, T)

ASCENDLAB_SIMT_CONVERSIONS_OF(float, float, ASCENDLAB_SIMT_CONVERSION)
ASCENDLAB_SIMT_CONVERSIONS_OF(half, half, ASCENDLAB_SATURATING_TOO)
ASCENDLAB_SIMT_CONVERSIONS_OF(bfloat16, bfloat16_t, ASCENDLAB_SIMT_CONVERSION)
ASCENDLAB_SIMT_CONVERSIONS(__half2bfloat16, half, bfloat16_t)
ASCENDLAB_IN_FIVE_MODES(ASCENDLAB_SATURATING_TOO, __bfloat162half, bfloat16_t, half)
ASCENDLAB_IN_FIVE_MODES(ASCENDLAB_SATURATING_TOO, __float2half, float, half)
ASCENDLAB_IN_FIVE_MODES(ASCENDLAB_SATURATING_TOO, __float2bfloat16, float, bfloat16_t)
ASCENDLAB_IN_FIVE_MODES(ASCENDLAB_PAIR_CONVERSION, __float22half2, half2, half)
ASCENDLAB_IN_FIVE_MODES(ASCENDLAB_PAIR_CONVERSION, __float22bfloat162, bfloat16x2_t, bfloat16_t)
ASCENDLAB_SATURATING_TOO(ro, __float2half, float, half)
ASCENDLAB_PAIR_CONVERSION(ro, __float22half2, half2, half)

#define ASCENDLAB_NARROW_CONVERSIONS(name, T, Pair)                                                     \
    ASCENDLAB_SIMT_FUNCTION T __float2##name(float x) { return x; }                                     \
    ASCENDLAB_SIMT_FUNCTION float __##name##2float(T x) { return x; }                                   \
    ASCENDLAB_SIMT_FUNCTION T __ushort_as_##name(unsigned short x) { return __builtin_bit_cast(T, x); } \
    ASCENDLAB_SIMT_FUNCTION Pair make_##name##2(T x, T y) { return {x, y}; }                            \
    ASCENDLAB_SIMT_FUNCTION Pair __halves2##name##2(T x, T y) { return {x, y}; }                        \
    ASCENDLAB_SIMT_FUNCTION Pair __floats2##name##2_rn(float x, float y) { return {x, y}; }             \
    ASCENDLAB_SIMT_FUNCTION float2 __##name##22float2(Pair x) { return {x.x, x.y}; }                    \
    ASCENDLAB_SIMT_FUNCTION T __low2##name(Pair x) { return x.x; }                                      \
    ASCENDLAB_SIMT_FUNCTION T __high2##name(Pair x) { return x.y; }                                     \
    ASCENDLAB_SIMT_FUNCTION float __low2float(Pair x) { return x.x; }                                   \
    ASCENDLAB_SIMT_FUNCTION float __high2float(Pair x) { return x.y; }                                  \
    ASCENDLAB_SIMT_FUNCTION Pair __low2##name##2(Pair x) { return {x.x, x.x}; }                         \
    ASCENDLAB_SIMT_FUNCTION Pair __high2##name##2(Pair x) { return {x.y, x.y}; }                        \
    ASCENDLAB_SIMT_FUNCTION Pair __lows2##name##2(Pair x, Pair y) { return {x.x, y.x}; }                \
    ASCENDLAB_SIMT_FUNCTION Pair __highs2##name##2(Pair x, Pair y) { return {x.y, y.y}; }               \
    ASCENDLAB_SIMT_FUNCTION Pair __lowhigh2highlow(Pair x) { return {x.y, x.x}; }
ASCENDLAB_NARROW_CONVERSIONS(half, half, half2)
ASCENDLAB_NARROW_CONVERSIONS(bfloat16, bfloat16_t, bfloat16x2_t)
ASCENDLAB_SIMT_FUNCTION bfloat16x2_t __float2bfloat162_rn(float x) { return {x, x}; }
ASCENDLAB_SIMT_FUNCTION bfloat16x2_t __bfloat162bfloat162(bfloat16_t x) { return {x, x}; }

ASCENDLAB_SIMT_FUNCTION float __int_as_float(int x) { return __builtin_bit_cast(float, x); }
ASCENDLAB_SIMT_FUNCTION float __uint_as_float(unsigned x) { return __builtin_bit_cast(float, x); }
ASCENDLAB_SIMT_FUNCTION int __float_as_int(float x) { return __builtin_bit_cast(int, x); }
ASCENDLAB_SIMT_FUNCTION unsigned __float_as_uint(float x) { return __builtin_bit_cast(unsigned, x); }

#define ASCENDLAB_SIMT_MAKERS(name, T)                                                  \
    ASCENDLAB_SIMT_FUNCTION name##2 make_##name##2(T x, T y) { return {x, y}; }         \
    ASCENDLAB_SIMT_FUNCTION name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; } \
    ASCENDLAB_SIMT_FUNCTION name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
ASCENDLAB_SHORT_VECTOR_ELEMENTS(ASCENDLAB_SIMT_MAKERS)

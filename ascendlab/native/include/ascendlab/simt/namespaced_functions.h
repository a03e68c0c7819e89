// The functions of AscendC::Simt that need no threads. Each is another name for one of the C-style library.
#pragma once

#include "ascendlab/simt/float_functions.h"
#include "ascendlab/simt/integer_functions.h"
#include "ascendlab/simt/narrow_functions.h"

#define ASCENDLAB_SIMT_ONLY_FOR(name, ...) \
    static_assert(ascendlab::simt::kIsOneOf<T, __VA_ARGS__>, "Simt::" #name " takes only " #__VA_ARGS__)
// `parameters` are in brackets.
#define ASCENDLAB_NAMESPACED(Result, name, parameters, expression, ...) \
    template <typename T>                                               \
    __simt_callee__ Result name parameters {                            \
        ASCENDLAB_SIMT_ONLY_FOR(name, __VA_ARGS__);                     \
        return expression;                                              \
    }
#define ASCENDLAB_OF_A_FLOAT(name, function) ASCENDLAB_NAMESPACED(T, name, (T x), function(x), float)
#define ASCENDLAB_OF_TWO_FLOATS(name, function) \
    ASCENDLAB_NAMESPACED(T, name, (T x, T y), function(x, y), float)
#define ASCENDLAB_WITH_ANOTHER_TYPE(name, parameters, expression) \
    template <typename T, typename U>                             \
    __simt_callee__ T name parameters {                           \
        ASCENDLAB_SIMT_ONLY_FOR(name, float);                     \
        return expression;                                        \
    }
#define ASCENDLAB_WITH_A_COUNT(name, Second, function) \
    template <typename T, typename U>                  \
    __simt_callee__ float name(T n, Second x) {        \
        ASCENDLAB_SIMT_ONLY_FOR(name, int32_t);        \
        return function(n, x);                         \
    }
#define ASCENDLAB_TO_WHOLE(name, function) \
    ASCENDLAB_NAMESPACED(T, name, (T x), T(function(x)), float, half, bfloat16_t)
#define ASCENDLAB_SIMT_EXTREME(name, for_floats, function)                                                 \
    ASCENDLAB_NAMESPACED(T, name, (T x, T y),                                                              \
                         std::is_integral_v<T> ? T(function(x, y)) : T(ascendlab::simt::for_floats(x, y)), \
                         int8_t, int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t, half,   \
                         float)

namespace AscendC::Simt {

enum class SatMode { NO_SAT, SAT };

// `Mode` is a RoundMode, which only kernel_operator.h declares.
template <typename T, typename U, auto Mode, SatMode Saturation = SatMode::NO_SAT>
__simt_callee__ T Cast(U x) {
    using ascendlab::simt::Rounding;
    using Modes = decltype(Mode);
    constexpr Rounding kRounding = Mode == Modes::CAST_FLOOR   ? Rounding::rd
                                   : Mode == Modes::CAST_CEIL  ? Rounding::ru
                                   : Mode == Modes::CAST_ROUND ? Rounding::rna
                                   : Mode == Modes::CAST_TRUNC ? Rounding::rz
                                   : Mode == Modes::CAST_ODD   ? Rounding::ro
                                                               : Rounding::rn;
    static_assert(!std::is_integral_v<T> || !std::is_integral_v<U>, "Simt::Cast takes no two integer types");
    return ascendlab::simt::convert<T, kRounding, Saturation == SatMode::SAT>(x);
}

ASCENDLAB_TO_WHOLE(Round, roundf)
ASCENDLAB_TO_WHOLE(Rint, rintf)
ASCENDLAB_TO_WHOLE(Floor, floorf)
ASCENDLAB_TO_WHOLE(Ceil, ceilf)
ASCENDLAB_TO_WHOLE(Trunc, truncf)
ASCENDLAB_SIMT_EXTREME(Max, fmaxf, ::max)
ASCENDLAB_SIMT_EXTREME(Min, fminf, ::min)
ASCENDLAB_NAMESPACED(bool, IsFinite, (T x), __builtin_isfinite(float(x)), half, float)
ASCENDLAB_NAMESPACED(bool, IsNan, (T x), x != x, half, float)
ASCENDLAB_NAMESPACED(bool, IsInf, (T x), __builtin_isinf(float(x)), half, float)
ASCENDLAB_NAMESPACED(T, Abs, (T x), x <= T(0) ? T(T(0) - x) : x, int32_t, int64_t, half, float)
ASCENDLAB_NAMESPACED(T, Fma, (T x, T y, T z), T(ascendlab::simt::fused(x, y, z)), half, float)
ASCENDLAB_NAMESPACED(T, Brev, (T x), __brev(x), uint32_t, uint64_t)
ASCENDLAB_NAMESPACED(int32_t, Clz, (T x), __clz(x), int32_t, int64_t, uint32_t, uint64_t)
ASCENDLAB_NAMESPACED(int32_t, Popc, (T x), __popc(x), uint32_t, uint64_t)
ASCENDLAB_NAMESPACED(int32_t, Ffs, (T x), __ffs(x), int32_t, int64_t)
ASCENDLAB_NAMESPACED(T, BytePerm, (T x, T y, T s), __byte_perm(x, y, s), uint32_t)
ASCENDLAB_NAMESPACED(T, MulHi, (T x, T y), T(__int128_t{x} * y >> 32), int32_t, uint32_t)
ASCENDLAB_NAMESPACED(T, UintDiv, (T dividend, T magic, T shift),
                     T(dividend + (__uint128_t{dividend} * magic >> 8 * sizeof(T))) >> shift, uint32_t,
                     uint64_t)

ASCENDLAB_OF_A_FLOAT(Sin, sinf)
ASCENDLAB_OF_A_FLOAT(Cos, cosf)
ASCENDLAB_OF_A_FLOAT(Tan, tanf)
ASCENDLAB_OF_A_FLOAT(Sinpi, sinpif)
ASCENDLAB_OF_A_FLOAT(Cospi, cospif)
ASCENDLAB_OF_A_FLOAT(Tanpi, tanpif)
ASCENDLAB_OF_A_FLOAT(Asin, asinf)
ASCENDLAB_OF_A_FLOAT(Acos, acosf)
ASCENDLAB_OF_A_FLOAT(Atan, atanf)
ASCENDLAB_OF_A_FLOAT(Sinh, sinhf)
ASCENDLAB_OF_A_FLOAT(Cosh, coshf)
ASCENDLAB_OF_A_FLOAT(Tanh, tanhf)
ASCENDLAB_OF_A_FLOAT(Asinh, asinhf)
ASCENDLAB_OF_A_FLOAT(Acosh, acoshf)
ASCENDLAB_OF_A_FLOAT(Atanh, atanhf)
ASCENDLAB_OF_A_FLOAT(Exp, ascendlab::simt::expf)
ASCENDLAB_OF_A_FLOAT(Exp2, ascendlab::simt::exp2f)
ASCENDLAB_OF_A_FLOAT(Exp10, ascendlab::simt::exp10f)
ASCENDLAB_OF_A_FLOAT(Expm1, expm1f)
ASCENDLAB_OF_A_FLOAT(Log, logf)
ASCENDLAB_OF_A_FLOAT(Log2, log2f)
ASCENDLAB_OF_A_FLOAT(Log10, log10f)
ASCENDLAB_OF_A_FLOAT(Log1p, log1pf)
ASCENDLAB_OF_A_FLOAT(Logb, logbf)
ASCENDLAB_OF_A_FLOAT(Sqrt, ascendlab::simt::sqrtf)
ASCENDLAB_OF_A_FLOAT(Rsqrt, ascendlab::simt::rsqrtf)
ASCENDLAB_OF_A_FLOAT(Cbrt, cbrtf)
ASCENDLAB_OF_A_FLOAT(Rcbrt, rcbrtf)
ASCENDLAB_OF_A_FLOAT(Erf, erff)
ASCENDLAB_OF_A_FLOAT(Erfc, erfcf)
ASCENDLAB_OF_A_FLOAT(Erfinv, erfinvf)
ASCENDLAB_OF_A_FLOAT(Erfcinv, erfcinvf)
ASCENDLAB_OF_A_FLOAT(Erfcx, erfcxf)
ASCENDLAB_OF_A_FLOAT(Normcdf, normcdff)
ASCENDLAB_OF_A_FLOAT(Tgamma, tgammaf)
ASCENDLAB_OF_A_FLOAT(Lgamma, lgammaf)
ASCENDLAB_OF_A_FLOAT(J0, j0f)
ASCENDLAB_OF_A_FLOAT(J1, j1f)
ASCENDLAB_OF_A_FLOAT(Y0, y0f)
ASCENDLAB_OF_A_FLOAT(Y1, y1f)
ASCENDLAB_OF_A_FLOAT(NearbyInt, nearbyintf)
ASCENDLAB_OF_A_FLOAT(CylBesselI0, cyl_bessel_i0f)
ASCENDLAB_OF_A_FLOAT(CylBesselI1, cyl_bessel_i1f)
ASCENDLAB_OF_TWO_FLOATS(Atan2, atan2f)
ASCENDLAB_OF_TWO_FLOATS(Pow, ascendlab::simt::powf)
ASCENDLAB_OF_TWO_FLOATS(Hypot, hypotf)
ASCENDLAB_OF_TWO_FLOATS(Rhypot, rhypotf)
ASCENDLAB_OF_TWO_FLOATS(Fdim, fdimf)
ASCENDLAB_OF_TWO_FLOATS(Mod, fmodf)
ASCENDLAB_OF_TWO_FLOATS(Remainder, remainderf)
ASCENDLAB_OF_TWO_FLOATS(CopySign, ascendlab::simt::copysignf)
ASCENDLAB_OF_TWO_FLOATS(NextAfter, nextafterf)
ASCENDLAB_NAMESPACED(int, Ilogb, (T x), ascendlab::simt::ilogbf(x), float)
ASCENDLAB_NAMESPACED(void, Sincos, (T x, T& s, T& c), ascendlab::simt::sincosf(x, &s, &c), float)
ASCENDLAB_NAMESPACED(void, Sincospi, (T x, T& s, T& c), sincospif(x, &s, &c), float)
ASCENDLAB_NAMESPACED(T, Norm3d, (T a, T b, T c), norm3df(a, b, c), float)
ASCENDLAB_NAMESPACED(T, Rnorm3d, (T a, T b, T c), rnorm3df(a, b, c), float)
ASCENDLAB_NAMESPACED(T, Norm4d, (T a, T b, T c, T d), norm4df(a, b, c, d), float)
ASCENDLAB_NAMESPACED(T, Rnorm4d, (T a, T b, T c, T d), rnorm4df(a, b, c, d), float)
ASCENDLAB_WITH_ANOTHER_TYPE(RemQuo, (T x, T y, U* quo), ascendlab::simt::remquof(x, y, quo))
ASCENDLAB_WITH_ANOTHER_TYPE(Frexp, (T x, U& exp), ascendlab::simt::frexpf(x, &exp))
ASCENDLAB_WITH_ANOTHER_TYPE(Ldexp, (T x, U exp), ldexpf(x, exp))
ASCENDLAB_WITH_ANOTHER_TYPE(ScaLbn, (T x, U n), scalblnf(x, n))
ASCENDLAB_WITH_A_COUNT(Jn, U, ascendlab::simt::jnf)
ASCENDLAB_WITH_A_COUNT(Yn, U, ascendlab::simt::ynf)
ASCENDLAB_WITH_A_COUNT(Norm, U*, normf)
ASCENDLAB_WITH_A_COUNT(Rnorm, U*, rnormf)

}  // namespace AscendC::Simt

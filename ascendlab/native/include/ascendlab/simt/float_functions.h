// SIMT's functions of floats.
//
// Many have the names of the C library's, which the host of the same file needs. Where a device agrees with
// that library, SIMT code calls it too. Where it differs, `ascendlab::simt` has the device's function, and
// the rewrite sends SIMT code there: see compiler/front_end/simt_library.py.
#pragma once

#include <math.h>

#include "ascendlab/simt/rounding.h"

namespace ascendlab::simt {

// Some of a device's instructions take a subnormal number for zero, and give zero for one.
inline float flushed(float x) { return ::fabsf(x) < 0x1p-126F ? ::copysignf(0, x) : x; }

inline float expf(float x) { return flushed(::expf(x)); }
inline float exp2f(float x) { return flushed(::exp2f(x)); }
inline float exp10f(float x) { return flushed(::pow(10.0, double{x})); }
inline float powf(float x, float y) { return flushed(::powf(flushed(x), flushed(y))); }
inline float sqrtf(float x) { return ::sqrtf(flushed(x)); }
inline float rsqrtf(float x) { return 1 / sqrtf(x); }
inline float copysignf(float x, float y) { return y >= 0 ? ::fabsf(x) : -::fabsf(x); }
inline float fmaxf(float x, float y) { return x != x || y > x || (y == x && __builtin_signbit(x)) ? y : x; }
inline float fminf(float x, float y) { return x != x || y < x || (y == x && __builtin_signbit(y)) ? y : x; }
inline float jnf(int n, float x) { return n < 0 ? __builtin_nanf("") : ::jn(n, x); }
inline float ynf(int n, float x) { return n < 0 ? __builtin_nanf("") : ::yn(n, x); }
inline int ilogbf(float x) { return x == 0 || x != x ? INT32_MIN : ::ilogbf(x); }
inline long lrintf(float x) { return clamped<long>(::rintf(x)); }
inline long lroundf(float x) { return clamped<long>(::roundf(x)); }
inline long long llrintf(float x) { return lrintf(x); }
inline long long llroundf(float x) { return lroundf(x); }

// These store through their pointers here, where the access is checked.
inline void sincosf(float x, float* sine, float* cosine) {
    *sine = ::sinf(x);
    *cosine = ::cosf(x);
}
inline float modff(float x, float* whole_part) {
    *whole_part = ::truncf(x);
    return ::copysignf(__builtin_isinf(x) ? 0 : x - ::truncf(x), x);
}
inline float frexpf(float x, int* exponent) {
    const int power = x == 0 || !__builtin_isfinite(x) ? 0 : ::ilogbf(x) + 1;
    *exponent = power;
    return ::scalbnf(x, -power);
}
inline float remquof(float x, float y, int* quotient) {
    const float rest = ::remainderf(x, y);
    *quotient = clamped<int>(::rint((double{x} - rest) / y));
    return rest;
}

// The sum of squares is a double, so it cannot overflow. An infinity wins over a NaN.
class Norm {
public:
    Norm& with(float x) {
        is_infinite_ |= __builtin_isinf(x) != 0;
        squares_ += double{x} * x;
        return *this;
    }
    Norm& with(int count, const float* values) {
        for (int i = 0; i < count || i == 0; ++i) with(values[i]);
        return *this;
    }
    float length() const { return is_infinite_ ? __builtin_inf() : ::sqrt(squares_); }
    float reciprocal() const { return __builtin_isinf(length()) ? 0 : 1 / ::sqrt(squares_); }

private:
    double squares_ = 0;
    bool is_infinite_ = false;
};

}  // namespace ascendlab::simt

// For the front end, to which a pointer to global memory or UB is of another type than the C library's.
template <typename Sine, typename Cosine>
__simt_callee__ void sincosf(float x, Sine* sine, Cosine* cosine);
template <typename Whole>
__simt_callee__ float modff(float x, Whole* whole_part);
template <typename Exponent>
__simt_callee__ float frexpf(float x, Exponent* exponent);
template <typename Quotient>
__simt_callee__ float remquof(float x, float y, Quotient* quotient);

ASCENDLAB_SIMT_FUNCTION float rsqrtf(float x) { return ascendlab::simt::rsqrtf(x); }
ASCENDLAB_SIMT_FUNCTION float rcbrtf(float x) { return 1 / ::cbrt(double{x}); }
ASCENDLAB_SIMT_FUNCTION float fdividef(float x, float y) {
    using ascendlab::simt::flushed;
    return flushed(flushed(x) / flushed(y));
}
ASCENDLAB_SIMT_FUNCTION float __fdividef(float x, float y) { return fdividef(x, y); }
ASCENDLAB_SIMT_FUNCTION float __saturatef(float x) { return x > 1 ? 1 : x > 0 ? x : 0; }

ASCENDLAB_SIMT_FUNCTION float sinpif(float x) { return ascendlab::simt::sin_of_half_turns(x); }
ASCENDLAB_SIMT_FUNCTION float cospif(float x) { return ascendlab::simt::cos_of_half_turns(x); }
ASCENDLAB_SIMT_FUNCTION float tanpif(float x) {
    return ascendlab::simt::sin_of_half_turns(x) / ascendlab::simt::cos_of_half_turns(x);
}
template <typename Sine, typename Cosine>
__simt_callee__ void sincospif(float x, Sine* sine, Cosine* cosine) {
    *sine = sinpif(x);
    *cosine = cospif(x);
}

ASCENDLAB_SIMT_FUNCTION float erfinvf(float x) { return ascendlab::simt::inverse_erf(x); }
ASCENDLAB_SIMT_FUNCTION float erfcinvf(float x) { return ascendlab::simt::inverse_erfc(x); }
ASCENDLAB_SIMT_FUNCTION float erfcxf(float x) { return ascendlab::simt::scaled_erfc(x); }
ASCENDLAB_SIMT_FUNCTION float normcdff(float x) { return ::erfc(-M_SQRT1_2 * x) / 2; }
ASCENDLAB_SIMT_FUNCTION float normcdfinvf(float x) {
    return 0 - M_SQRT2 * ascendlab::simt::inverse_erfc(2.0 * x);
}
ASCENDLAB_SIMT_FUNCTION float cyl_bessel_i0f(float x) { return ascendlab::simt::modified_bessel(0, x); }
ASCENDLAB_SIMT_FUNCTION float cyl_bessel_i1f(float x) { return ascendlab::simt::modified_bessel(1, x); }

ASCENDLAB_SIMT_FUNCTION float rhypotf(float x, float y) {
    return ascendlab::simt::Norm().with(x).with(y).reciprocal();
}
#define ASCENDLAB_SIMT_NORMS(prefix, result)                                        \
    ASCENDLAB_SIMT_FUNCTION float prefix##3df(float a, float b, float c) {          \
        return ascendlab::simt::Norm().with(a).with(b).with(c).result();            \
    }                                                                               \
    ASCENDLAB_SIMT_FUNCTION float prefix##4df(float a, float b, float c, float d) { \
        return ascendlab::simt::Norm().with(a).with(b).with(c).with(d).result();    \
    }                                                                               \
    template <typename T>                                                           \
    __simt_callee__ float prefix##f(int count, T* values) {                         \
        return ascendlab::simt::Norm().with(count, values).result();                \
    }
ASCENDLAB_SIMT_NORMS(norm, length)
ASCENDLAB_SIMT_NORMS(rnorm, reciprocal)

// Eigen::half and Eigen::bfloat16, for a kernel that uses nothing else of Eigen. They compile at once, and
// need no library on the machine. As in Eigen, each operation is done in float and then rounded.
#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstring>
#include <limits>
#include <ostream>

#include "ascendlab/numbers.h"

namespace Eigen {
namespace sixteen_bits {

template <int Mantissa>
struct Real {
    constexpr Real() = default;
    template <typename T, typename = decltype(static_cast<float>(std::declval<T>()))>
    explicit constexpr Real(T value) : x(ascendlab::narrow_bits<Mantissa>(static_cast<float>(value))) {}
    template <typename T>
    explicit constexpr Real(std::complex<T> value) : Real(value.real()) {}
    constexpr operator float() const {
        return Mantissa == 10 ? ascendlab::widen_half(x) : ascendlab::widen_bfloat16(x);
    }

    static constexpr Real FromBits(int bits) {
        Real value;
        value.x = static_cast<uint16_t>(bits);
        return value;
    }

    friend Real operator-(Real a) { return FromBits(a.x ^ 0x8000); }

#define ASCENDLAB_OPERATOR(sign)                                                       \
    friend Real operator sign(Real a, Real b) { return Real(float{a} sign float{b}); } \
    friend Real& operator sign## = (Real & a, Real b) { return a = a sign b; }
    ASCENDLAB_OPERATOR(+)
    ASCENDLAB_OPERATOR(-)
    ASCENDLAB_OPERATOR(*)
    ASCENDLAB_OPERATOR(/)
#undef ASCENDLAB_OPERATOR

    uint16_t x = 0;
};

}  // namespace sixteen_bits

using half = sixteen_bits::Real<10>;
using bfloat16 = sixteen_bits::Real<7>;

#define ASCENDLAB_FUNCTION(name)                                                   \
    namespace sixteen_bits {                                                       \
    template <int Mantissa, typename... Others>                                    \
    Real<Mantissa> name(Real<Mantissa> a, Others... others) {                      \
        return Real<Mantissa>(std::name(float{a}, static_cast<float>(others)...)); \
    }                                                                              \
    }                                                                              \
    namespace numext {                                                             \
    using sixteen_bits::name;                                                      \
    using std::name;                                                               \
    }
// clang-format off
ASCENDLAB_FUNCTION(abs) ASCENDLAB_FUNCTION(sqrt) ASCENDLAB_FUNCTION(exp) ASCENDLAB_FUNCTION(expm1)
ASCENDLAB_FUNCTION(log) ASCENDLAB_FUNCTION(log1p) ASCENDLAB_FUNCTION(log2) ASCENDLAB_FUNCTION(log10)
ASCENDLAB_FUNCTION(sin) ASCENDLAB_FUNCTION(cos) ASCENDLAB_FUNCTION(tan) ASCENDLAB_FUNCTION(tanh)
ASCENDLAB_FUNCTION(asin) ASCENDLAB_FUNCTION(acos) ASCENDLAB_FUNCTION(floor) ASCENDLAB_FUNCTION(ceil)
ASCENDLAB_FUNCTION(rint) ASCENDLAB_FUNCTION(round) ASCENDLAB_FUNCTION(pow) ASCENDLAB_FUNCTION(fmod)
#undef ASCENDLAB_FUNCTION

namespace numext {
template <typename T> bool isnan(T value) { return std::isnan(static_cast<double>(value)); }
template <typename T> bool isinf(T value) { return std::isinf(static_cast<double>(value)); }
template <typename T> bool isfinite(T value) { return std::isfinite(static_cast<double>(value)); }
}  // namespace numext
// clang-format on

}  // namespace Eigen

template <int Mantissa>
struct std::numeric_limits<Eigen::sixteen_bits::Real<Mantissa>> {
    using Real = Eigen::sixteen_bits::Real<Mantissa>;
    static constexpr bool is_specialized = true, is_signed = true, is_integer = false;
    static constexpr bool has_infinity = true, has_quiet_NaN = true;
    static constexpr int digits = Mantissa + 1;

    static constexpr Real infinity() { return Real::FromBits(0x7FFF >> Mantissa << Mantissa); }
    static constexpr Real quiet_NaN() { return Real::FromBits(infinity().x | 1 << (Mantissa - 1)); }
    static constexpr Real max() { return Real::FromBits(infinity().x - 1); }
    static constexpr Real lowest() { return Real::FromBits(max().x | 0x8000); }
    static constexpr Real min() { return Real::FromBits(1 << Mantissa); }
    static constexpr Real denorm_min() { return Real::FromBits(1); }
    static constexpr Real epsilon() { return Real(1.0F / (1 << Mantissa)); }
};

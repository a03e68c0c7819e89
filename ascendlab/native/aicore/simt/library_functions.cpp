// The functions of SIMT's library that the C library lacks. They compute in double, so a float's last bit is
// right.
#include <float.h>

#include "ascendlab/simt/library_parts.h"

namespace ascendlab::simt {
namespace {

constexpr double kPi = 3.14159265358979323846, kRootOfPi = 1.77245385090551602730;
constexpr double kInfinity = __builtin_inf(), kNan = __builtin_nan("");

long double round_to_whole(long double magnitude, bool is_negative, Rounding mode) {
    const uint64_t below = static_cast<uint64_t>(magnitude);
    const long double rest = magnitude - below;
    switch (mode) {
        case Rounding::rn: return below + (rest > 0.5L || (rest == 0.5L && below % 2 == 1));
        case Rounding::rd: return below + (rest > 0 && is_negative);
        case Rounding::ru: return below + (rest > 0 && !is_negative);
        case Rounding::rna: return below + (rest >= 0.5L);
        case Rounding::ro: return below | (rest > 0);
        case Rounding::rz: break;
    }
    return below;
}

// A device multiplies by pi first, and has no answer if that overflows.
bool has_angle(double half_turns) { return __builtin_fabs(half_turns) * kPi <= FLT_MAX; }

}  // namespace

// As the vendor's pages have it, a result beyond the format is infinite in every mode.
float round_to_format(long double value, DType format, Rounding mode, bool saturates) {
    if (value != value) return saturates ? 0 : value;
    const int digits = format == DType::Half ? 11 : format == DType::BFloat16 ? 8 : 24;
    const int top = format == DType::Half ? 15 : 127;
    const double largest = __builtin_ldexp((1 << digits) - 1, top + 1 - digits);
    long double magnitude = __builtin_fabsl(value);
    if (magnitude != 0 && magnitude < kInfinity) {
        const int exponent = __builtin_ilogbl(magnitude);
        const double step = __builtin_ldexp(1, (exponent < 1 - top ? 1 - top : exponent) + 1 - digits);
        magnitude = round_to_whole(magnitude / step, value < 0, mode) * step;
    }
    if (magnitude > largest) magnitude = saturates ? largest : kInfinity;
    return __builtin_copysignl(magnitude, value);
}

double sin_of_half_turns(double x) {
    if (!has_angle(x)) return kNan;
    const double angle = __builtin_remainder(x, 2);
    const double folded = __builtin_fabs(angle) > 0.5 ? __builtin_copysign(1, angle) - angle : angle;
    return folded == 0 ? __builtin_copysign(0, x) : __builtin_sin(kPi * folded);
}

double cos_of_half_turns(double x) {
    return has_angle(x) ? __builtin_sin(kPi * (0.5 - __builtin_fabs(__builtin_remainder(x, 2)))) : kNan;
}

double scaled_erfc(double x) {
    if (x < 20) return __builtin_exp(x * x) * __builtin_erfc(x);
    const double small = 1 / (2 * x * x);  // The asymptotic series.
    return (1 - small * (1 - 3 * small * (1 - 5 * small))) / (x * kRootOfPi);
}

// Newton's method on log(erfc), which is concave, so it converges from any start.
double inverse_erfc(double x) {
    if (!(x >= 0 && x <= 2)) return kNan;
    if (x > 1) return -inverse_erfc(2 - x);
    if (x == 0 || x == 1) return x == 0 ? kInfinity : 0;
    const double target = __builtin_log(x);
    double root = __builtin_sqrt(-target);
    for (int pass = 0; pass < 6; ++pass)
        root += (__builtin_log(__builtin_erfc(root)) - target) * scaled_erfc(root) * kRootOfPi / 2;
    return root;
}

double inverse_erf(double x) {
    if (__builtin_fabs(x) < 1e-4) return x * kRootOfPi / 2 * (1 + kPi / 12 * x * x);  // 1 - x would lose it.
    return inverse_erfc(1 - x);
}

// All terms of the power series have one sign, so it is accurate until a float overflows.
double modified_bessel(int order, double x) {
    double term = order == 0 ? 1 : x / 2, sum = term;
    if (!(__builtin_fabs(x) < 100)) return x != x ? x : term * kInfinity;
    for (int k = 1; __builtin_fabs(term) > 1e-17 * __builtin_fabs(sum); ++k)
        sum += term *= x * x / (4.0 * k * (k + order));
    return sum;
}

}  // namespace ascendlab::simt

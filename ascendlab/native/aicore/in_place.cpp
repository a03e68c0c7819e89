#include "in_place.h"

#include <cmath>

#include "routine.h"

namespace ascendlab {
namespace {

// The first eight terms, which is where a device stops.
double arcsine_series(double x) {
    double sum = 0, term = x;
    for (int n = 1; n < 16; n += 2) {
        sum += term / n;
        term *= x * x * n / (n + 1);
    }
    return sum;
}

// The sign is taken last, from a source that has become the result's magnitude.
double arcsine(DType type, double x) {
    if (type == DType::Half) return std::abs(x) < M_SQRT1_2 ? arcsine_series(std::abs(x)) : 0 * std::asin(x);
    const double cosine = std::sqrt(1 - x * x);
    return cosine < M_SQRT1_2 ? arcsine_series(cosine) : M_PI_2 - arcsine_series(cosine);
}

void real_power(double& result, const double& base, const double& exponent) {
    result = std::log(std::abs(base));
    result = rounded(DType::Float, std::exp(exponent * result)).value;
    const bool is_whole = std::abs(exponent - std::nearbyint(exponent)) == 0;
    if (std::signbit(base) && is_whole && std::fmod(exponent, 2) != 0) result = -result;
    if (exponent == 0 || base == 1 || (base == -1 && std::isinf(exponent))) result = 1;
    if (!(is_whole || std::isinf(exponent) || base >= 0 || std::isinf(base))) result = NAN;
}

// Squarings reach the highest power of two, and each product with the base after them is one more squaring.
double integer_power_over_base(int32_t base, int64_t exponent) {
    if (exponent == 0) return 1;
    const int doublings = std::ilogb(std::abs(exponent));
    const int64_t squarings = doublings + std::abs(exponent) - (1LL << doublings);
    uint32_t bits = base;
    for (int i = 0; i < std::min<int64_t>(squarings, 32); ++i) bits *= bits;  // By then it is 0 or 1.
    const int32_t result = bits;
    return exponent > 0 || result == 1 || result == -1 ? result : 0;
}

// x / (1 + e^-z), with the divisor made in the result.
void gate(DType type, double& result, const double& x, double z) {
    result = rounded(type, 1 + std::exp(-z)).value;
    result = x / result;
}

}  // namespace

bool rereads_source(Routine routine, DType type) {
    using R = Routine;
    switch (routine) {
        case R::Asin:
        case R::Acos:
        case R::Sign:
        case R::Silu:
        case R::Swish:
        case R::Xor: return true;
        case R::Digamma:
        case R::Frac:
        case R::Power:
        case R::Fmod:
        case R::GeGLU:
        case R::ReGlu:
        case R::SwiGLU: return bits_in(type) == 32;  // Narrower types are copied to scratch space first.
        default: return false;
    }
}

void compute_in_place(Routine routine, DType type, double& result, const double& x, const double& y,
                      double beta) {
    using R = Routine;
    switch (routine) {
        case R::Asin: result = arcsine(type, x); break;
        case R::Acos: result = M_PI_2 - arcsine(type, x); break;
        case R::Sign: result = 0; break;
        case R::Frac: result = 0 * std::abs(x); break;
        case R::Digamma: result = NAN; break;
        case R::Silu:
        case R::Swish: gate(type, result, x, beta * x); break;
        case R::Power:
            if (is_floating(type)) return real_power(result, x, y);
            result = integer_power_over_base(x, y);
            break;
        case R::Fmod:
            result = std::trunc(rounded(type, x / y).value);
            result *= y;
            result = x - result;
            break;
        case R::Xor:
            result = int64_t(x) & int64_t(y);
            result = (int64_t(x) | int64_t(y)) & ~int64_t(result);
            break;
        default:
            if (routine == R::ReGlu)
                result = std::max(y, 0.0);
            else
                gate(type, result, y,
                     routine == R::GeGLU ? 1.59576912 * (y + 0.044715 * y * y * y) : beta * y);
            result *= x;
    }
}

}  // namespace ascendlab

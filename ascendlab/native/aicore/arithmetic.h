// The arithmetic of the elementwise instructions, on contiguous runs of lanes.
#pragma once

#include "ascendlab/elementwise.h"

namespace ascendlab {

// `second` is null when the Op takes `scalar` instead, or has one source. `dst` may be either source.
void compute(Op, DType dst_type, DType source_type, uint8_t* dst, const uint8_t* first, const uint8_t* second,
             uint64_t scalar, size_t count);

// e to the x, within 1e-13, for results that are rounded to float. Unlike std::exp, a loop of it is
// vectorised.
[[gnu::always_inline]] inline double exponential(double given) {
    constexpr double kLargest = 700, kToWhole = 0x1.8p52, kLog2E = 1.4426950408889634,
                     kLn2 = 0.6931471805599453;
    const double x = given < -kLargest ? -kLargest : given > kLargest ? kLargest : given;
    const double shifted = x * kLog2E + kToWhole, r = x - (shifted - kToWhole) * kLn2, r2 = r * r,
                 r4 = r2 * r2;
    const auto pair = [r](double first, double factor) { return 1 / first + r * (1 / (first * factor)); };
    const double series = pair(1, 1) + r2 * pair(2, 3) + r4 * (pair(24, 5) + r2 * pair(720, 7)) +
                          r4 * r4 * (pair(40320, 9) + r2 * pair(3628800, 11));
    const auto power_of_two =
        __builtin_bit_cast(double, (__builtin_bit_cast(uint64_t, shifted) + 1023) << 52);
    return given < -kLargest ? 0 : given > kLargest ? __builtin_inf() : series * power_of_two;
}

// Unlike std::max and std::min these pass a NaN on, as the device does.
template <typename T>
T larger(T a, T b) {
    return a > b || a != a ? a : b;
}
template <typename T>
T smaller(T a, T b) {
    return a < b || a != a ? a : b;
}

}  // namespace ascendlab

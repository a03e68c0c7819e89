// What SIMT's conversions are made of, and the head that each function of its library has.
#pragma once

#include "ascendlab/simt/library_parts.h"
#include "ascendlab/simt/short_vectors.h"

// A template costs nothing until it is used, and gives way to a plain function of the same name, which the
// learner or a newer C library may have.
#define ASCENDLAB_SIMT_FUNCTION \
    template <typename = void>  \
    __simt_callee__

namespace ascendlab::simt {

template <typename T, typename... Types>
constexpr bool kIsOneOf = (std::is_same_v<T, Types> || ...);

template <Rounding Mode>
float whole(float x) {
    if constexpr (Mode == Rounding::rd) return __builtin_floorf(x);
    if constexpr (Mode == Rounding::ru) return __builtin_ceilf(x);
    if constexpr (Mode == Rounding::rna) return __builtin_roundf(x);
    if constexpr (Mode == Rounding::rz) return __builtin_truncf(x);
    return __builtin_rintf(x);
}

template <typename To>
To clamped(float whole_number) {
    constexpr To kHighest = To(~0ULL >> (64 - 8 * sizeof(To) + std::is_signed_v<To>));
    constexpr To kLowest = std::is_signed_v<To> ? To(~kHighest) : 0;
    if (whole_number != whole_number) return 0;
    if (whole_number >= float(kHighest)) return kHighest;
    return whole_number <= float(kLowest) ? kLowest : To(whole_number);
}

// From a type to itself, it rounds to a whole number.
template <typename To, Rounding Mode, bool Saturates = false, typename From>
To convert(From x) {
    if constexpr (std::is_integral_v<To>) {
        return clamped<To>(whole<Mode>(x));
    } else if constexpr (std::is_same_v<To, From>) {
        return To(whole<Mode>(x));
    } else if constexpr (Mode == Rounding::rn && !Saturates && sizeof(From) <= 4) {
        return To(static_cast<double>(x));
    } else {
        return To(round_to_format(static_cast<long double>(x), dtype_of<To>(), Mode, Saturates));
    }
}

}  // namespace ascendlab::simt

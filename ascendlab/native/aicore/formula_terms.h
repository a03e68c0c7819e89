// What the formulas in the table of instructions are written with. T is float, int64_t or uint64_t.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "arithmetic.h"
#include "values.h"

namespace ascendlab {

template <typename T>
struct Run {
    template <typename Formula>
    void each(Formula formula) {
        for (size_t i = 0; i < count; ++i) result[i] = formula(a[i], b[i], result[i]);
    }
    alignas(64) T a[kChunk], b[kChunk], result[kChunk];
    size_t count;
};

template <typename T>
T relu(T a) {
    return larger<T>(a, 0);
}

inline float quotient(float a, float b) { return a / b; }
inline int64_t quotient(int64_t a, int64_t b) { return b == 0 ? 0 : b == -1 ? -a : a / b; }
inline uint64_t quotient(uint64_t a, uint64_t b) { return b == 0 ? 0 : a / b; }

template <typename T>
T absolute(T a) {
    if constexpr (std::is_unsigned_v<T>)
        return a;
    else
        return std::abs(a);
}

// Rounded only once.
template <typename T>
T fused(T a, T b, T c) {
    if constexpr (std::is_integral_v<T>)
        return a * b + c;
    else
        return std::fma(a, b, c);
}

inline int64_t shifted_left(uint64_t a, uint64_t b) { return b < 64 ? a << b : 0; }
template <typename T>
T shifted_right(T a, uint64_t b) {
    return b < 64 ? a >> b : a >> 63 >> 1;
}

}  // namespace ascendlab

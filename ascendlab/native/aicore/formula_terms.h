// What the formulas in the table of instructions are written with. T is float or int64_t.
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

// Lanes are at most 32 bits wide on these chips, so a shift by 62 or more already gives the final answer.
inline int64_t shifted_left(uint64_t a, uint64_t b) { return a << std::min<uint64_t>(b, 62); }
inline int64_t shifted_right(int64_t a, uint64_t b) { return a >> std::min<uint64_t>(b, 62); }

}  // namespace ascendlab

// The short vector types, such as float4 and half2, which the Ascend 950's compiler knows without an
// #include.
#pragma once

#include "ascendlab/simt/short_vector_class.h"

// clang-format off
#define ASCENDLAB_SHORT_VECTOR_ELEMENTS(EACH)                                                         \
    EACH(char, signed char) EACH(uchar, unsigned char) EACH(short, short) EACH(ushort, unsigned short) \
    EACH(int, int) EACH(uint, unsigned int) EACH(long, long) EACH(ulong, unsigned long)               \
    EACH(longlong, long long) EACH(ulonglong, unsigned long long) EACH(float, float)
// clang-format on

#define ASCENDLAB_SHORT_VECTOR_NAMES(name, T)     \
    using name##2 = ascendlab::ShortVector<T, 2>; \
    using name##3 = ascendlab::ShortVector<T, 3>; \
    using name##4 = ascendlab::ShortVector<T, 4>;
ASCENDLAB_SHORT_VECTOR_ELEMENTS(ASCENDLAB_SHORT_VECTOR_NAMES)
#undef ASCENDLAB_SHORT_VECTOR_NAMES

using half2 = ascendlab::ShortVector<half, 2>;
using bfloat16x2_t = ascendlab::ShortVector<bfloat16_t, 2>;

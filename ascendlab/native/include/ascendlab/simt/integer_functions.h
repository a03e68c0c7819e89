// SIMT's functions of integers.
#pragma once

#include <stdlib.h>

#include "ascendlab/min_max.h"
#include "ascendlab/simt/rounding.h"

namespace ascendlab::simt {

template <typename T>
T reversed_bits(T x) {
    uint64_t bits = __builtin_bswap64(x);
    bits = (bits & 0x0F0F0F0F0F0F0F0F) << 4 | (bits >> 4 & 0x0F0F0F0F0F0F0F0F);
    bits = (bits & 0x3333333333333333) << 2 | (bits >> 2 & 0x3333333333333333);
    bits = (bits & 0x5555555555555555) << 1 | (bits >> 1 & 0x5555555555555555);
    return bits >> (64 - 8 * sizeof(T));
}

// Stands for an integer of any type that is at least as wide as an int.
template <typename T>
using Promoted = std::enable_if_t<std::is_integral_v<T>, std::make_unsigned_t<decltype(+T())>>;

}  // namespace ascendlab::simt

template <typename T, typename Bits = ascendlab::simt::Promoted<T>>
__simt_callee__ Bits __brev(T x) {
    return ascendlab::simt::reversed_bits<Bits>(x);
}
template <typename T, typename Bits = ascendlab::simt::Promoted<T>>
__simt_callee__ int __clz(T x) {
    return x == 0 ? 8 * sizeof(Bits) : __builtin_clzll(Bits(x)) - (64 - 8 * sizeof(Bits));
}
template <typename T, typename Bits = ascendlab::simt::Promoted<T>>
__simt_callee__ int __ffs(T x) {
    return __builtin_ffsll(Bits(x));
}
template <typename T, typename Bits = ascendlab::simt::Promoted<T>>
__simt_callee__ int __popc(T x) {
    return __builtin_popcountll(Bits(x));
}

ASCENDLAB_SIMT_FUNCTION unsigned __byte_perm(unsigned x, unsigned y, unsigned selector) {
    const uint64_t bytes = uint64_t{y} << 32 | x;
    unsigned result = 0;
    for (int i = 0; i < 4; ++i) result |= unsigned(bytes >> 8 * (selector >> 4 * i & 7) & 0xFF) << 8 * i;
    return result;
}

ASCENDLAB_SIMT_FUNCTION int __hadd(int x, int y) { return (int64_t{x} + y) >> 1; }
ASCENDLAB_SIMT_FUNCTION int __rhadd(int x, int y) { return (int64_t{x} + y + 1) >> 1; }
ASCENDLAB_SIMT_FUNCTION unsigned __uhadd(unsigned x, unsigned y) { return (uint64_t{x} + y) >> 1; }
ASCENDLAB_SIMT_FUNCTION unsigned __urhadd(unsigned x, unsigned y) { return (uint64_t{x} + y + 1) >> 1; }
ASCENDLAB_SIMT_FUNCTION unsigned __usad(unsigned x, unsigned y, unsigned z) {
    return (x > y ? x - y : y - x) + z;
}
ASCENDLAB_SIMT_FUNCTION unsigned __sad(int x, int y, unsigned z) {
    return (x > y ? unsigned(x) - y : unsigned(y) - x) + z;
}

ASCENDLAB_SIMT_FUNCTION int __mul24(int x, int y) {
    return int64_t{int(unsigned(x) << 8) >> 8} * (int(unsigned(y) << 8) >> 8);
}
ASCENDLAB_SIMT_FUNCTION unsigned __umul24(unsigned x, unsigned y) { return (x & 0xFFFFFF) * (y & 0xFFFFFF); }
ASCENDLAB_SIMT_FUNCTION long long __mul_i32toi64(int x, int y) { return int64_t{x} * y; }
ASCENDLAB_SIMT_FUNCTION unsigned long long __mul_i32toi64(unsigned x, unsigned y) { return uint64_t{x} * y; }
ASCENDLAB_SIMT_FUNCTION int __mulhi(int x, int y) { return int64_t{x} * y >> 32; }
ASCENDLAB_SIMT_FUNCTION unsigned __umulhi(unsigned x, unsigned y) { return uint64_t{x} * y >> 32; }
ASCENDLAB_SIMT_FUNCTION long long __mul64hi(long long x, long long y) { return __int128_t{x} * y >> 64; }
ASCENDLAB_SIMT_FUNCTION unsigned long long __umul64hi(unsigned long long x, unsigned long long y) {
    return __uint128_t{x} * y >> 64;
}

#define ASCENDLAB_SIMT_EXTREMES(prefix, T)                                    \
    ASCENDLAB_SIMT_FUNCTION T prefix##max(T x, T y) { return x < y ? y : x; } \
    ASCENDLAB_SIMT_FUNCTION T prefix##min(T x, T y) { return y < x ? y : x; }
ASCENDLAB_SIMT_EXTREMES(u, unsigned)
ASCENDLAB_SIMT_EXTREMES(ll, long long)
ASCENDLAB_SIMT_EXTREMES(ull, unsigned long long)

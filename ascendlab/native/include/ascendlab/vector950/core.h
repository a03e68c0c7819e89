// What a kernel can ask of an Ascend 950's core, and its mutexes.
#pragma once

#include "ascendlab/constants.h"
#include "ascendlab/mutex.h"

namespace ascendlab {
uint32_t usable_ub_bytes(const Call&);
}

namespace AscendC {

constexpr uint32_t VECTOR_REG_WIDTH = 256;
constexpr uint32_t VECTOR_REG_WIDTH_2XVL = 512;
constexpr uint32_t ONE_BLOCK_SIZE = 32;
constexpr uint32_t CACHE_LINE_SIZE = 64;
constexpr uint32_t B64_DATA_NUM_PER_REPEAT = 32;

constexpr uint32_t GetVecLen() { return VECTOR_REG_WIDTH; }
constexpr uint32_t GetUBSizeInBytes() { return TOTAL_UB_SIZE; }
inline uint32_t GetRuntimeUBSize(ASCENDLAB_SITE) {
    return ascendlab::usable_ub_bytes({"GetRuntimeUBSize", site});
}

// With these two, `Simt::UintDiv` divides by a multiplication.
template <typename T>
void GetUintDivMagicAndShift(T& magic, T& shift, T divisor) {
    static_assert(std::is_same_v<T, uint32_t> || std::is_same_v<T, uint64_t>,
                  "GetUintDivMagicAndShift takes uint32_t or uint64_t");
    const T bits = divisor <= 1 ? 0 : 64 - __builtin_clzll(divisor - 1);
    magic = (((__uint128_t{1} << bits) - divisor) << 8 * sizeof(T)) / divisor + 1;
    shift = bits;
}

// A delay, and marks for the profiler. They change no result on a device either.
template <int count = 1>
void Nop() {}
template <pipe_t pipe, uint16_t index>
void MarkStamp() {}
template <pipe_t pipe>
void MarkStamp(uint16_t) {}

using MutexID = uint8_t;

class Mutex {
public:
    template <pipe_t pipe>
    static void Lock(MutexID id, ASCENDLAB_SITE) {
        ascendlab::check_mutex_is_own({"Mutex::Lock", site}, id);
        ascendlab::lock_mutex({"Mutex::Lock", site}, pipe, id);
    }
    template <pipe_t pipe>
    static void Unlock(MutexID id, ASCENDLAB_SITE) {
        ascendlab::unlock_mutex({"Mutex::Unlock", site}, pipe, id);
    }
};

inline MutexID AllocMutexID(ASCENDLAB_SITE) { return ascendlab::allocate_mutex({"AllocMutexID", site}); }
inline void ReleaseMutexID(MutexID id, ASCENDLAB_SITE) {
    ascendlab::release_mutex({"ReleaseMutexID", site}, id);
}

}  // namespace AscendC

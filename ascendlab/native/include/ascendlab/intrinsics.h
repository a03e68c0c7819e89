// The compiler's own names for some instructions, which older kernels and the vendor's own use.
#pragma once

#include "ascendlab/copies.h"
#include "ascendlab/cores.h"
#include "ascendlab/debug.h"
#include "ascendlab/lanes.h"
#include "ascendlab/sync.h"

enum cache_line_t { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum dcci_dst_t { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };
enum mem_dsb_t { DSB_ALL, DSB_DDR, DSB_UB, DSB_SEQ };

template <typename T>
void dcci(__gm__ T* address, uint64_t extent, uint64_t = CACHELINE_ALL, ASCENDLAB_SITE) {
    ascendlab::refresh_cache({"dcci", site}, extent == SINGLE_CACHE_LINE ? (const void*)address : nullptr);
}
inline void dsb(mem_dsb_t, ASCENDLAB_SITE) { ascendlab::barrier({"dsb", site}, PIPE_ALL); }

inline void set_mask_norm() { AscendC::SetMaskNorm(); }
inline void set_mask_count(ASCENDLAB_SITE) { AscendC::SetMaskCount(site); }
inline void set_vector_mask(uint64_t high, uint64_t low) { ascendlab::set_mask_registers(high, low); }
inline void set_atomic_none(ASCENDLAB_SITE) { AscendC::SetAtomicNone(site); }

// The message has the mode in bits 4 and 5, and the flag in bits 8 to 11.
inline void ffts_cross_core_sync(pipe_t pipe, uint64_t message, ASCENDLAB_SITE) {
    ascendlab::cross_core_set({"ffts_cross_core_sync", site}, message >> 4 & 3, pipe, message >> 8 & 15);
}
inline void wait_flag_dev(int64_t id, ASCENDLAB_SITE) {
    ascendlab::cross_core_wait({"wait_flag_dev", site}, id);
}
inline int64_t get_subblockdim() { return AscendC::GetSubBlockNum(); }
inline int64_t get_sys_cnt(ASCENDLAB_SITE) { return AscendC::GetSystemCycle(site); }
inline void trap(ASCENDLAB_SITE) { AscendC::Trap(site); }

// These are templates, so that a learner's own function of the same name wins.
#define ASCENDLAB_BIT_COUNT(name, count) \
    template <typename = void>           \
    int64_t name(uint64_t value) {       \
        return count;                    \
    }
ASCENDLAB_BIT_COUNT(clz, value == 0 ? 64 : __builtin_clzll(value))
ASCENDLAB_BIT_COUNT(bcnt0, __builtin_popcountll(~value))
ASCENDLAB_BIT_COUNT(bcnt1, __builtin_popcountll(value))
ASCENDLAB_BIT_COUNT(sff0, __builtin_ffsll(~value) - 1)
ASCENDLAB_BIT_COUNT(sff1, __builtin_ffsll(value) - 1)

// Makes a constant of a tiling's bytes.
template <typename T>
constexpr T convert_from_bytes(const uint8_t* bytes) {
    struct {
        uint8_t at[sizeof(T)];
    } copy{};
    for (size_t i = 0; i < sizeof(T); ++i) copy.at[i] = bytes[i];
    return __builtin_bit_cast(T, copy);
}

// Marks for the profiler. They change no result on a device either.
inline void asc_time_stamp(uint32_t) {}
inline void asc_prof_start() {}
inline void asc_prof_stop() {}

// Only CPU debugging prints these.
#ifdef ASCENDC_CPU_DEBUG
#define KERNEL_LOG(level, format, ...) ::AscendC::PRINTF("[" #level "] " format "\n", ##__VA_ARGS__)
#else
#define KERNEL_LOG(level, format, ...)
#endif

// The C API's calls on the scalar unit: the core's registers, its caches, and work on bits.
#pragma once

#include "ascendlab/c_api/calls.h"
#include "ascendlab/cores.h"
#include "ascendlab/fused_casts.h"
#include "ascendlab/handshakes.h"
#include "ascendlab/scalar.h"
#include "ascendlab/sync.h"

namespace ascendlab::c_api {
uint64_t buffer_address(const Call&, uint64_t offset);
bool mask_counts(const Call&);

constexpr int kMaskCountsBit = 56;

inline uint64_t control_register(const Call& call) {
    const uint64_t counts = uint64_t{mask_counts(call)} << kMaskCountsBit;
#if ASCENDLAB_RUNS_VECTOR_FUNCTIONS
    return control_bits(call, 0, 63) | counts;
#else
    return control_bits(call, 48, 48) << 48 | control_bits(call, 59, 59) << 59 | counts;
#endif
}

}  // namespace ascendlab::c_api

inline int64_t asc_get_block_idx() { return block_idx; }
inline int64_t asc_get_block_num() { return block_num; }
inline int64_t asc_get_sub_block_id() { return AscendC::GetSubBlockIdx(); }
inline int64_t asc_get_sub_block_num() { return AscendC::GetSubBlockNum(); }
inline int64_t asc_get_system_cycle(ASCENDLAB_SITE) { return AscendC::GetSystemCycle(site); }
inline uint64_t asc_get_phy_buf_addr(uint64_t offset, ASCENDLAB_SITE) {
    return ascendlab::c_api::buffer_address({"asc_get_phy_buf_addr", site}, offset);
}

inline int64_t asc_get_ctrl(ASCENDLAB_SITE) {
    return ascendlab::c_api::control_register({"asc_get_ctrl", site});
}
inline void asc_set_ctrl(uint64_t config, ASCENDLAB_SITE) {
    const ascendlab::Call call{"asc_set_ctrl", site};
    const uint64_t changes = config ^ ascendlab::c_api::control_register(call);
    for (int bit = 0; bit < 64; ++bit) {
        if ((changes >> bit & 1) == 0) continue;
        if (bit == ascendlab::c_api::kMaskCountsBit)
            set_mask_counts(call, config >> bit & 1);
        else
            set_control_bits(call, bit, bit, config >> bit & 1);
    }
}

template <typename T>
void asc_dcci_single(__gm__ T* dst, ASCENDLAB_SITE) {
    ascendlab::refresh_cache({"asc_dcci_single", site}, (const void*)(uint64_t)dst);
}
inline void asc_dcci_entire_out(ASCENDLAB_SITE) {
    ascendlab::refresh_cache({"asc_dcci_entire_out", site}, nullptr);
}
inline void asc_dcci_entire_all(ASCENDLAB_SITE) {
    ascendlab::refresh_cache({"asc_dcci_entire_all", site}, nullptr);
}

// Hints to the caches. They change no result on a device either.
inline void asc_icache_preload(const void*, int64_t) {}
inline int64_t asc_get_icache_preload_status() { return 0; }
inline void asc_datacache_preload(__gm__ uint64_t*, int64_t) {}

inline int64_t asc_popc(uint64_t value) { return AscendC::GetBitCount<1>(value); }
inline int64_t asc_zero_bits_cnt(uint64_t value) { return AscendC::GetBitCount<0>(value); }
inline int64_t asc_ffs(uint64_t value) { return AscendC::GetSFFValue<1>(value); }
inline int64_t asc_ffz(uint64_t value) { return AscendC::GetSFFValue<0>(value); }
inline int64_t asc_clz(uint64_t value) { return AscendC::CountLeadingZero(value); }
inline int64_t asc_sflbits(int64_t value) { return AscendC::CountBitsCntSameAsSignBit(value); }
inline uint64_t asc_set_nthbit(uint64_t bits, int64_t idx) { return bits | 1ULL << (idx & 63); }
inline uint64_t asc_clear_nthbit(uint64_t bits, int64_t idx) { return bits & ~(1ULL << (idx & 63)); }

#if ASCENDLAB_RUNS_VECTOR_FUNCTIONS
constexpr int64_t asc_get_vf_len() { return 256; }

#define ASCENDLAB_C_ROUND(suffix, mode)                                              \
    inline int32_t asc_float2int32_##suffix(float value) {                           \
        return AscendC::ScalarCast<float, int32_t, AscendC::RoundMode::mode>(value); \
    }
ASCENDLAB_C_ROUND(rn, CAST_RINT)
ASCENDLAB_C_ROUND(rna, CAST_ROUND)
ASCENDLAB_C_ROUND(rd, CAST_FLOOR)
ASCENDLAB_C_ROUND(ru, CAST_CEIL)

template <typename T, std::enable_if_t<std::is_integral_v<T>, int> = 0>
void asc_store_dev(__gm__ T* addr, ascendlab::c_api::Scalar<T> value, ASCENDLAB_SITE) {
    ascendlab::write_shared_word({"asc_store_dev", site}, ascendlab::global_from(addr), value);
}
#endif

// The C API's calls on memory that only the Ascend 950 has: copies of several dimensions, and scalar atomics.
#pragma once

#include "ascendlab/c_api/copies.h"
#include "ascendlab/vector950/copy_modes.h"
#include "ascendlab/vector950/scalar_atomics.h"

namespace ascendlab::c_api {
// On a vector core, `asc_get_phy_buf_addr` points into UB, whichever memory the kernel meant.
Local in_l1(const Call&, uint64_t pointer, DType);
}  // namespace ascendlab::c_api

#define ASCENDLAB_TO_L1 \
    running.call, in_l1(running.call, (uint64_t)dst, ascendlab::dtype_of<U>()), running.in_ub(src)
ASCENDLAB_C_CALL(ASCENDLAB_OF_T_U, asc_copy_ub2l1, (__cbuf__ T * dst, __ubuf__ U* src, uint32_t size),
                 copy_count(ASCENDLAB_TO_L1, size, 8))
ASCENDLAB_C_COPY(ASCENDLAB_OF_T_U, asc_copy_ub2l1,
                 (__cbuf__ T * dst, __ubuf__ U* src, ASCENDLAB_BLOCK_BURSTS),
                 copy_blocks(ASCENDLAB_TO_L1, {n_burst, len_burst, src_gap, dst_gap}))

union asc_ndim_pad_count_config {
    uint64_t config = 0;
    struct {
        uint8_t loop1_lp_count, loop1_rp_count, loop2_lp_count, loop2_rp_count;
        uint8_t loop3_lp_count, loop3_rp_count, loop4_lp_count, loop4_rp_count;
    };
};

#define ASCENDLAB_C_DIMENSION(number)                                                                     \
    inline void asc_set_ndim_loop##number##_stride(uint64_t dst_stride, uint64_t src_stride,              \
                                                   ASCENDLAB_SITE) {                                      \
        auto& set = ascendlab::c_api::dimension_registers({"asc_set_ndim_loop" #number "_stride", site}); \
        set.dst_strides[number] = dst_stride;                                                             \
        set.src_strides[number] = src_stride;                                                             \
    }
ASCENDLAB_C_DIMENSION(0)
ASCENDLAB_C_DIMENSION(1)
ASCENDLAB_C_DIMENSION(2)
ASCENDLAB_C_DIMENSION(3)
ASCENDLAB_C_DIMENSION(4)

inline void asc_set_ndim_pad_count(asc_ndim_pad_count_config& config, ASCENDLAB_SITE) {
    ascendlab::c_api::dimension_registers({"asc_set_ndim_pad_count", site}).pad_counts = config.config;
}
template <typename T>
void asc_set_ndim_pad_value(T pad_value, ASCENDLAB_SITE) {
    ascendlab::c_api::dimension_registers({"asc_set_ndim_pad_value", site}).pad_value =
        ascendlab::bits_of(pad_value);
}
// That copy has no cache here, so it always reads what global memory holds.
inline void asc_ndim_copy_dci() {}

template <typename T, typename CacheMode>
void asc_ndim_copy_gm2ub(__ubuf__ T* dst, __gm__ T* src, uint32_t loop0_size, uint32_t loop1_size,
                         uint32_t loop2_size, uint32_t loop3_size, uint32_t loop4_size,
                         uint8_t loop0_lp_count, uint8_t loop0_rp_count, bool padding_mode,
                         [[maybe_unused]] CacheMode l2_cache_mode, ASCENDLAB_SITE) {
    const ascendlab::c_api::Running running({"asc_ndim_copy_gm2ub", site});
    const auto& set = ascendlab::c_api::dimension_registers(running.call);
    const uint32_t sizes[] = {loop0_size, loop1_size, loop2_size, loop3_size, loop4_size};
    ascendlab::CopyDimension dimensions[5];
    for (int i = 0; i < 5; ++i) {
        const uint64_t pads = i == 0 ? loop0_rp_count << 8 | loop0_lp_count : set.pad_counts >> 16 * (i - 1);
        dimensions[i] = {set.src_strides[i], set.dst_strides[i], sizes[i], pads & 255, pads >> 8 & 255};
    }
    copy_dimensions(running.call, running.in_ub(dst), ascendlab::global_from(src), dimensions, 5,
                    !padding_mode, set.pad_value);
}

namespace ascendlab::c_api {

// Swapping is the same for every type of one width.
template <typename T>
T swapped(const Call& call, Op op, __gm__ T* address, T value, T expected) {
    static_assert(sizeof(T) >= 4, "an atomic operation takes a type of 32 or 64 bits");
    using Bits = std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>;
    return __builtin_bit_cast(
        T, atomic_update<Bits>(call, op, (__gm__ Bits*)address, bits_of(value), bits_of(expected)));
}

// For the updates that have no instruction in the library.
template <typename T, typename Update>
T swapped_for(const Call& call, __gm__ T* address, Update update) {
    static_assert(std::is_integral_v<T>, "this atomic operation takes only integers");
    T old = 0;
    for (T found; (found = swapped<T>(call, Op::AtomicCas, address, update(old), old)) != old;) old = found;
    return old;
}

}  // namespace ascendlab::c_api

// Threads have calls of the same names. These take their values by a conversion, so that those win where both
// headers are included. Outside threads, the front end then names this namespace.
namespace __scalar_atomics {
#define ASCENDLAB_C_ATOMIC(name, ...)                                                                \
    template <typename T>                                                                            \
    T name(__gm__ T* address, ascendlab::c_api::Scalar<ascendlab::Located<T>> val, ASCENDLAB_SITE) { \
        using namespace ascendlab;                                                                   \
        const Call call{#name, site};                                                                \
        const T value = val.value;                                                                   \
        return __VA_ARGS__;                                                                          \
    }
ASCENDLAB_C_ATOMIC(asc_atomic_add, atomic_update<T>(call, Op::AtomicAdd, address, value))
ASCENDLAB_C_ATOMIC(asc_atomic_sub, atomic_update<T>(call, Op::AtomicAdd, address, -value))
ASCENDLAB_C_ATOMIC(asc_atomic_max, atomic_update<T>(call, Op::AtomicMax, address, value))
ASCENDLAB_C_ATOMIC(asc_atomic_min, atomic_update<T>(call, Op::AtomicMin, address, value))
ASCENDLAB_C_ATOMIC(asc_atomic_exch, c_api::swapped<T>(call, Op::AtomicExch, address, value, value))
ASCENDLAB_C_ATOMIC(asc_atomic_and, c_api::swapped_for(call, address, [=](T old) { return old & value; }))
ASCENDLAB_C_ATOMIC(asc_atomic_or, c_api::swapped_for(call, address, [=](T old) { return old | value; }))
ASCENDLAB_C_ATOMIC(asc_atomic_xor, c_api::swapped_for(call, address, [=](T old) { return old ^ value; }))
ASCENDLAB_C_ATOMIC(asc_atomic_inc,
                   c_api::swapped_for(call, address, [=](T old) { return old >= value ? 0 : old + 1; }))
ASCENDLAB_C_ATOMIC(asc_atomic_dec, c_api::swapped_for(call, address, [=](T old) {
                       return old == 0 || old > value ? value : old - 1;
                   }))
template <typename T>
T asc_atomic_cas(__gm__ T* address, ascendlab::c_api::Scalar<T> compare,
                 ascendlab::c_api::Scalar<ascendlab::Located<T>> val, ASCENDLAB_SITE) {
    return ascendlab::c_api::swapped<T>({"asc_atomic_cas", site}, ascendlab::Op::AtomicCas, address,
                                        val.value, compare);
}
}  // namespace __scalar_atomics
using namespace __scalar_atomics;

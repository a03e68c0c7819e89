// The C API's copies of a vector core.
#pragma once

#include "ascendlab/c_api/calls.h"
#include "ascendlab/c_api/dimension_registers.h"
#include "ascendlab/copies.h"

enum class asc_load_l2_cache_mode : uint8_t {
    NORMAL_FIRST_VICTIM,
    NORMAL_LAST_VICTIM,
    NORMAL_PERSISTENT,
    NOTALLOC_KEEP = 4,
    NOTALLOC_CLEAN,
    NOTALLOC_DROP
};
enum class asc_store_l2_cache_mode : uint8_t {
    NORMAL_FIRST_VICTIM,
    NORMAL_LAST_VICTIM,
    NORMAL_PERSISTENT,
    NOTALLOC_CLEAN = 4
};

namespace ascendlab::c_api {

// What the host put there, if that is known.
DType type_held_at(const void*);

// The plain copies take any two pointers, and move bytes. Only if their types agree does that say what GM
// holds.
template <typename T, typename U>
Global in_gm(__gm__ U* pointer) {
    static_assert(!std::is_const_v<U>,
                  "the C API takes no pointer to const: remove the const, or cast it away");
    Global global = global_from(pointer);
    if (!std::is_same_v<T, U> || std::is_void_v<U>) global.type = type_held_at(global.address);
    return global;
}

// Bursts as the Ascend 950 counts them: in bytes, with strides from start to start.
struct Bursts {
    int64_t count;
    uint32_t bytes;
    uint64_t gm_stride, ub_stride;
};
void copy_in(const Call&, const Local& dst, const Global& src, const Bursts&, const Padding& = {});
void copy_out(const Call&, const Global& dst, const Local& src, const Bursts&);
DimensionRegisters& dimension_registers(const Call&);
void check_whole_blocks(const Call&, uint32_t bytes);
void refuse_padding(const Call&, int elements);
void set_loop_sizes(const Call&, bool outwards, uint64_t inner, uint64_t outer);
void set_loop_strides(const Call&, bool outwards, int loop, uint64_t src, uint64_t dst);

}  // namespace ascendlab::c_api

#define ASCENDLAB_IN(U) __ubuf__ T *dst, __gm__ U *src
#define ASCENDLAB_IN_OPERANDS running.call, running.in_ub(dst), in_gm<T>(src)
#define ASCENDLAB_OUT(U) __gm__ U *dst, __ubuf__ T *src
#define ASCENDLAB_OUT_OPERANDS running.call, in_gm<T>(dst), running.in_ub(src)
#define ASCENDLAB_BURSTS(Length) ascendlab::Wide<uint16_t> n_burst, Length len_burst
#define ASCENDLAB_BLOCK_BURSTS                                                      \
    ASCENDLAB_BURSTS(ascendlab::Wide<uint16_t>), ascendlab::Wide<uint16_t> src_gap, \
        ascendlab::Wide<uint16_t> dst_gap
#define ASCENDLAB_PADDING uint8_t left_padding_num, uint8_t right_padding_num
#define ASCENDLAB_C_COPY(head, name, parameters, ...) \
    ASCENDLAB_C_FORM(head, name, parameters, Running, (Then::GoesOn), __VA_ARGS__)

ASCENDLAB_C_CALL(ASCENDLAB_OF_T_U, asc_copy_ub2ub, (__ubuf__ T * dst, __ubuf__ U* src, uint32_t size),
                 copy_count(running.call, running.in_ub(dst), running.in_ub(src), size, 8))
ASCENDLAB_C_COPY(ASCENDLAB_OF_T_U, asc_copy_ub2ub,
                 (__ubuf__ T * dst, __ubuf__ U* src, ASCENDLAB_BLOCK_BURSTS),
                 copy_blocks(running.call, running.in_ub(dst), running.in_ub(src),
                             {n_burst, len_burst, src_gap, dst_gap}))

template <typename T>
void asc_set_copy_pad_val(T pad_value, ASCENDLAB_SITE) {
    static_assert(sizeof(T) <= 4, "the padding has the type of the data, such as 0.0f or half(0)");
    ascendlab::set_pad_value({"asc_set_copy_pad_val", site}, ascendlab::bits_of(pad_value));
}

#if !ASCENDLAB_RUNS_VECTOR_FUNCTIONS
ASCENDLAB_C_CALL(ASCENDLAB_OF_T_U, asc_copy_gm2ub, (ASCENDLAB_IN(U), uint32_t size),
                 copy_count(ASCENDLAB_IN_OPERANDS, size, 8))
ASCENDLAB_C_COPY(ASCENDLAB_OF_T_U, asc_copy_gm2ub, (ASCENDLAB_IN(U), ASCENDLAB_BLOCK_BURSTS),
                 copy_blocks(ASCENDLAB_IN_OPERANDS, {n_burst, len_burst, src_gap, dst_gap}))
ASCENDLAB_C_CALL(ASCENDLAB_OF_T_U, asc_copy_ub2gm, (ASCENDLAB_OUT(U), uint32_t size),
                 copy_count(ASCENDLAB_OUT_OPERANDS, size, 8))
ASCENDLAB_C_COPY(ASCENDLAB_OF_T_U, asc_copy_ub2gm, (ASCENDLAB_OUT(U), ASCENDLAB_BLOCK_BURSTS),
                 copy_blocks(ASCENDLAB_OUT_OPERANDS, {n_burst, len_burst, src_gap, dst_gap}))

// These are the instruction of `DataCopyPad`, so a gap in GM counts bytes, though the vendor's page says
// blocks.
ASCENDLAB_C_CALL(ASCENDLAB_OF_T, asc_copy_gm2ub_align, (ASCENDLAB_IN(T), uint32_t size),
                 running.require<T>(kOf16Or32Bits | kTypes<int8_t, uint8_t>);
                 copy_padded(ASCENDLAB_IN_OPERANDS, {1, size, 0, 0, 0}, {}))
ASCENDLAB_C_COPY(ASCENDLAB_OF_T, asc_copy_gm2ub_align,
                 (ASCENDLAB_IN(T), ASCENDLAB_BURSTS(uint32_t), ASCENDLAB_PADDING, uint32_t src_gap,
                  uint32_t dst_gap),
                 running.require<T>(kOf16Or32Bits | kTypes<int8_t, uint8_t>);
                 copy_padded(ASCENDLAB_IN_OPERANDS, {n_burst, len_burst, src_gap, dst_gap, 0},
                             {false, left_padding_num, right_padding_num, 0}))
ASCENDLAB_C_CALL(ASCENDLAB_OF_T, asc_copy_ub2gm_align, (ASCENDLAB_OUT(T), uint32_t size),
                 copy_padded(ASCENDLAB_OUT_OPERANDS, {1, size, 0, 0, 0}))
ASCENDLAB_C_COPY(ASCENDLAB_OF_T, asc_copy_ub2gm_align,
                 (ASCENDLAB_OUT(T), ASCENDLAB_BURSTS(uint32_t), ASCENDLAB_PADDING, uint32_t src_gap,
                  uint32_t dst_gap),
                 refuse_padding(running.call, left_padding_num + right_padding_num);
                 copy_padded(ASCENDLAB_OUT_OPERANDS, {n_burst, len_burst, src_gap, dst_gap, 0}))
#else
ASCENDLAB_C_CALL(ASCENDLAB_OF_T_U, asc_copy_gm2ub, (ASCENDLAB_IN(U), uint32_t size),
                 check_whole_blocks(running.call, size);
                 copy_in(ASCENDLAB_IN_OPERANDS, {1, size, 0, 0}))
ASCENDLAB_C_COPY(ASCENDLAB_OF_T_U, asc_copy_gm2ub,
                 (ASCENDLAB_IN(U), ASCENDLAB_BURSTS(uint16_t), uint16_t src_stride, uint16_t dst_stride),
                 copy_in(ASCENDLAB_IN_OPERANDS, {n_burst, len_burst, src_stride, dst_stride}))
ASCENDLAB_C_CALL(ASCENDLAB_OF_T_U, asc_copy_ub2gm, (ASCENDLAB_OUT(U), uint32_t size),
                 check_whole_blocks(running.call, size);
                 copy_out(ASCENDLAB_OUT_OPERANDS, {1, size, 0, 0}))
ASCENDLAB_C_COPY(ASCENDLAB_OF_T_U, asc_copy_ub2gm,
                 (ASCENDLAB_OUT(U), ASCENDLAB_BURSTS(uint16_t), uint16_t dst_stride, uint16_t src_stride),
                 copy_out(ASCENDLAB_OUT_OPERANDS, {n_burst, len_burst, dst_stride, src_stride}))

ASCENDLAB_C_CALL(ASCENDLAB_OF_T, asc_copy_gm2ub_align, (ASCENDLAB_IN(T), uint32_t size),
                 running.require<T>(kOf16Or32Bits | kTypes<int8_t, uint8_t>);
                 copy_in(ASCENDLAB_IN_OPERANDS, {1, size, 0, 0}))
ASCENDLAB_C_CALL(ASCENDLAB_OF_T, asc_copy_ub2gm_align, (ASCENDLAB_OUT(T), uint32_t size),
                 copy_out(ASCENDLAB_OUT_OPERANDS, {1, size, 0, 0}))
// The L2 cache changes no result. Its mode was a number before it had a type.
#define ASCENDLAB_C_STRIDED_COPIES(LoadMode, StoreMode)                                                    \
    ASCENDLAB_C_COPY(                                                                                      \
        ASCENDLAB_OF_T, asc_copy_gm2ub_align,                                                              \
        (ASCENDLAB_IN(T), ASCENDLAB_BURSTS(uint32_t), ASCENDLAB_PADDING, bool enable_constant_pad,         \
         [[maybe_unused]] LoadMode l2_cache_mode, uint64_t src_stride, uint32_t dst_stride),               \
        running.require<T>(kOf16Or32Bits | kTypes<int8_t, uint8_t>);                                       \
        copy_in(ASCENDLAB_IN_OPERANDS, {n_burst, len_burst, src_stride, dst_stride},                       \
                {enable_constant_pad, left_padding_num, right_padding_num, 0}))                            \
    ASCENDLAB_C_COPY(ASCENDLAB_OF_T, asc_copy_ub2gm_align,                                                 \
                     (ASCENDLAB_OUT(T), ASCENDLAB_BURSTS(uint32_t),                                        \
                      [[maybe_unused]] StoreMode l2_cache_mode, uint64_t dst_stride, uint32_t src_stride), \
                     copy_out(ASCENDLAB_OUT_OPERANDS, {n_burst, len_burst, dst_stride, src_stride}))
ASCENDLAB_C_STRIDED_COPIES(asc_load_l2_cache_mode, asc_store_l2_cache_mode)
ASCENDLAB_C_STRIDED_COPIES(uint8_t, uint8_t)

#define ASCENDLAB_C_LOOP(way, outwards, loop)                                                         \
    inline void asc_set_##way##_loop##loop##_stride(uint64_t src_stride, uint64_t dst_stride,         \
                                                    ASCENDLAB_SITE) {                                 \
        ascendlab::c_api::set_loop_strides({"asc_set_" #way "_loop" #loop "_stride", site}, outwards, \
                                           loop - 1, src_stride, dst_stride);                         \
    }
#define ASCENDLAB_C_LOOPS(way, outwards)                                                              \
    inline void asc_set_##way##_loop_size(uint64_t loop1_size, uint64_t loop2_size, ASCENDLAB_SITE) { \
        ascendlab::c_api::set_loop_sizes({"asc_set_" #way "_loop_size", site}, outwards, loop1_size,  \
                                         loop2_size);                                                 \
    }                                                                                                 \
    ASCENDLAB_C_LOOP(way, outwards, 1)                                                                \
    ASCENDLAB_C_LOOP(way, outwards, 2)
ASCENDLAB_C_LOOPS(gm2ub, false)
ASCENDLAB_C_LOOPS(ub2gm, true)

inline void asc_set_gm2ub_pad(uint32_t pad_value, ASCENDLAB_SITE) {
    ascendlab::set_pad_value({"asc_set_gm2ub_pad", site}, pad_value);
}
#endif

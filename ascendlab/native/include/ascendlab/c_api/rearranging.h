// The C API's transposes and sorts, which work on UB on every chip.
#pragma once

#include "ascendlab/c_api/calls.h"
#include "ascendlab/rearrange.h"
#include "ascendlab/sorting.h"

enum ub_addr8_t { VA0, VA1, VA2, VA3, VA4, VA5, VA6, VA7 };

namespace ascendlab::c_api {

// Each of these registers holds eight pointers.
uint64_t* address_register(const Call&, int number);

inline void transpose_rows(const Running& running, DType type, ub_addr8_t dst, ub_addr8_t src,
                           const AscendC::TransDataTo5HDParams& params) {
    Local rows[2][16];
    for (int i = 0; i < 32; ++i) {
        const int which = (i < 16 ? dst : src) + i % 16 / 8;
        rows[i / 16][i % 16] = local_from(running.call, AscendC::Hardware::UB,
                                          address_register(running.call, which)[i % 8], type);
    }
    transpose_blocks(running.call, rows[0], rows[1], params);
}

}  // namespace ascendlab::c_api

ASCENDLAB_C_CALL(ASCENDLAB_OF_T, asc_transpose, (__ubuf__ T * dst, __ubuf__ T* src),
                 running.require<T>(kIntegers16);
                 transpose(running.call, running.in_ub(dst), running.in_ub(src), {}))

template <typename T>
void asc_set_va_reg(ub_addr8_t addr, __ubuf__ T** src_array, ASCENDLAB_SITE) {
    uint64_t* pointers = ascendlab::c_api::address_register({"asc_set_va_reg", site}, addr);
    for (int i = 0; i < 8; ++i) pointers[i] = (uint64_t)src_array[i];
}
#define ASCENDLAB_ROWS \
    ub_addr8_t dst, ub_addr8_t src, uint8_t repeat, uint16_t dst_stride, uint16_t src_stride
ASCENDLAB_C_CALL((inline), asc_transto5hd_b8, (ASCENDLAB_ROWS, bool dst_high_half, bool src_high_half),
                 transpose_rows(running, ascendlab::DType::UInt8, dst, src,
                                {dst_high_half, src_high_half, repeat, dst_stride, src_stride}))
ASCENDLAB_C_CALL((inline), asc_transto5hd_b16, (ASCENDLAB_ROWS),
                 transpose_rows(running, ascendlab::DType::UInt16, dst, src,
                                {false, false, repeat, dst_stride, src_stride}))
ASCENDLAB_C_CALL((inline), asc_transto5hd_b32, (ASCENDLAB_ROWS),
                 transpose_rows(running, ascendlab::DType::UInt32, dst, src,
                                {false, false, repeat, dst_stride, src_stride}))

ASCENDLAB_C_CALL(ASCENDLAB_OF_T, asc_bitsort,
                 (__ubuf__ T * dst, __ubuf__ T* src0, __ubuf__ uint32_t* src1, int32_t repeat),
                 running.require<T>(kFloats);
                 sort(running.call, running.in_ub(dst), running.in_ub(src0), running.in_ub(src1),
                      32ULL * repeat, 32))
ASCENDLAB_C_CALL(ASCENDLAB_OF_T, asc_mrgsort4,
                 (__ubuf__ T * dst, __ubuf__ T* src[], uint8_t repeat, uint16_t element_length_0,
                  uint16_t element_length_1, uint16_t element_length_2, uint16_t element_length_3,
                  bool if_exhausted_suspension, uint8_t valid_bit),
                 running.require<T>(kFloats);
                 const uint16_t lengths[] = {element_length_0, element_length_1, element_length_2,
                                             element_length_3};
                 ascendlab::Local lists[4];
                 for (int i = 0; i < 4; ++i) lists[i] = running.in_ub(src[(valid_bit >> i & 1) * i]);
                 merge(running.call, running.in_ub(dst), lists,
                       {lengths, if_exhausted_suspension, valid_bit, repeat}))

#if !ASCENDLAB_RUNS_VECTOR_FUNCTIONS
inline void asc_get_vms4_sr(uint16_t* sorted_num, ASCENDLAB_SITE) {
    const uint16_t* counts = ascendlab::merged_counts({"asc_get_vms4_sr", site});
    for (int i = 0; i < 4; ++i) sorted_num[i] = counts[i];
}
#endif

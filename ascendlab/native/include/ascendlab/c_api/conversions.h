// The C API's conversions in UB. A suffix names the rounding.
#pragma once

#include "ascendlab/c_api/calls.h"
#include "ascendlab/fused_casts.h"

#define ASCENDLAB_C_CAST(name, From, To, mode)                                               \
    ASCENDLAB_C_VECTOR_CALL((inline), name, (__ubuf__ To * dst, __ubuf__ From * src), UNARY, \
                            cast(running.call, AscendC::RoundMode::mode, running.lanes,      \
                                 running.operand(0, dst), running.operand(1, src)))
#define ASCENDLAB_C_ROUNDED_CASTS(name, From, To)      \
    ASCENDLAB_C_CAST(name##_rn, From, To, CAST_RINT)   \
    ASCENDLAB_C_CAST(name##_rna, From, To, CAST_ROUND) \
    ASCENDLAB_C_CAST(name##_rd, From, To, CAST_FLOOR)  \
    ASCENDLAB_C_CAST(name##_ru, From, To, CAST_CEIL)   \
    ASCENDLAB_C_CAST(name##_rz, From, To, CAST_TRUNC)
#define ASCENDLAB_C_ALL_CASTS(name, From, To)   \
    ASCENDLAB_C_CAST(name, From, To, CAST_NONE) \
    ASCENDLAB_C_ROUNDED_CASTS(name, From, To)

ASCENDLAB_C_ALL_CASTS(asc_float2half, float, half)
ASCENDLAB_C_CAST(asc_float2half_ro, float, half, CAST_ODD)
ASCENDLAB_C_ROUNDED_CASTS(asc_float2float, float, float)
ASCENDLAB_C_ROUNDED_CASTS(asc_float2bfloat16, float, bfloat16_t)
ASCENDLAB_C_ROUNDED_CASTS(asc_float2int16, float, int16_t)
ASCENDLAB_C_ROUNDED_CASTS(asc_float2int32, float, int32_t)
ASCENDLAB_C_ROUNDED_CASTS(asc_float2int64, float, int64_t)
ASCENDLAB_C_CAST(asc_half2float, half, float, CAST_NONE)
ASCENDLAB_C_ALL_CASTS(asc_half2int4, half, int4b_t)
ASCENDLAB_C_ALL_CASTS(asc_half2int8, half, int8_t)
ASCENDLAB_C_ALL_CASTS(asc_half2uint8, half, uint8_t)
ASCENDLAB_C_ROUNDED_CASTS(asc_half2int16, half, int16_t)
ASCENDLAB_C_ROUNDED_CASTS(asc_half2int32, half, int32_t)
ASCENDLAB_C_CAST(asc_bfloat162float, bfloat16_t, float, CAST_NONE)
ASCENDLAB_C_ROUNDED_CASTS(asc_bfloat162int32, bfloat16_t, int32_t)
ASCENDLAB_C_CAST(asc_int42half, int4b_t, half, CAST_NONE)
ASCENDLAB_C_CAST(asc_int82half, int8_t, half, CAST_NONE)
ASCENDLAB_C_CAST(asc_uint82half, uint8_t, half, CAST_NONE)
ASCENDLAB_C_ALL_CASTS(asc_int162half, int16_t, half)
ASCENDLAB_C_CAST(asc_int162float, int16_t, float, CAST_NONE)
ASCENDLAB_C_ALL_CASTS(asc_int322float, int32_t, float)
ASCENDLAB_C_CAST(asc_int322int16, int32_t, int16_t, CAST_NONE)
ASCENDLAB_C_CAST(asc_int322int64, int32_t, int64_t, CAST_NONE)
ASCENDLAB_C_CAST(asc_deq_int322half, int32_t, half, CAST_NONE)
ASCENDLAB_C_ROUNDED_CASTS(asc_int642float, int64_t, float)
ASCENDLAB_C_CAST(asc_int642int32, int64_t, int32_t, CAST_NONE)

#define ASCENDLAB_C_QUANTISE(name, high_half)                                   \
    ASCENDLAB_C_VECTOR_CALL(                                                    \
        ASCENDLAB_OF_T, name, (__ubuf__ T * dst, __ubuf__ int16_t* src), UNARY, \
        running.require<T>(kTypes<int8_t, uint8_t>);                            \
        quantise(running.call, running.lanes, running.operand(0, dst), running.operand(1, src), high_half))
ASCENDLAB_C_QUANTISE(asc_deq_int162b8_h, true)
ASCENDLAB_C_QUANTISE(asc_deq_int162b8_l, false)
ASCENDLAB_C_QUANTISE(asc_vdeq_int162b8_h, true)
ASCENDLAB_C_QUANTISE(asc_vdeq_int162b8_l, false)

inline void asc_set_deq_scale(half scale, ASCENDLAB_SITE) {
    ascendlab::set_dequant_scale({"asc_set_deq_scale", site}, scale);
}
// The result's type already says whether it has a sign.
inline void asc_set_deq_scale(float scale, int16_t offset, bool, ASCENDLAB_SITE) {
    for (int lane = 0; lane < ASC_VDEQ_SIZE; ++lane)
        ascendlab::set_quantiser({"asc_set_deq_scale", site}, lane, scale, offset);
}
inline void asc_set_deq_scale(__ubuf__ uint64_t*, float* scale_arr, int16_t* offset_arr, bool*,
                              ASCENDLAB_SITE) {
    for (int lane = 0; lane < ASC_VDEQ_SIZE; ++lane)
        ascendlab::set_quantiser({"asc_set_deq_scale", site}, lane, scale_arr[lane], offset_arr[lane]);
}

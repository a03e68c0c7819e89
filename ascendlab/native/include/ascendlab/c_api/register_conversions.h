// The C API's conversions in registers.
//
// A name's suffixes give the rounding, then `_sat` to saturate, and then which of the narrower type's lanes
// is meant: the first with no suffix, and the others with `_v2` to `_v4`.
#pragma once

#include "ascendlab/c_api/register_types.h"

#define ASCENDLAB_R_CAST(name, From, To, rounding, saturates, place)                          \
    ASCENDLAB_R_FORM(                                                                         \
        (inline), name, (ASCENDLAB_RESULT(To) dst, ASCENDLAB_READ(From) src, ASCENDLAB_MASK), \
        cast_lanes(call, dst.view(), src.view(), mask, {place, saturates, AscendC::RoundMode::rounding}))
#define ASCENDLAB_R_PLACES_1(name, ...) ASCENDLAB_R_CAST(name, __VA_ARGS__, -1)
#define ASCENDLAB_R_PLACES_2(name, ...) \
    ASCENDLAB_R_CAST(name, __VA_ARGS__, 0) ASCENDLAB_R_CAST(name##_v2, __VA_ARGS__, 1)
#define ASCENDLAB_R_PLACES_4(name, ...)     \
    ASCENDLAB_R_PLACES_2(name, __VA_ARGS__) \
    ASCENDLAB_R_CAST(name##_v3, __VA_ARGS__, 2) ASCENDLAB_R_CAST(name##_v4, __VA_ARGS__, 3)
// Whether every value fits in the new type, or there is a form that saturates.
#define ASCENDLAB_R_FITS(name, places, ...) ASCENDLAB_R_PLACES_##places(name, __VA_ARGS__, -1)
#define ASCENDLAB_R_OVERFLOWS(name, places, ...) \
    ASCENDLAB_R_PLACES_##places(name, __VA_ARGS__, 0) ASCENDLAB_R_PLACES_##places(name##_sat, __VA_ARGS__, 1)
#define ASCENDLAB_R_EXACT(name, From, To, Range, places) ASCENDLAB_R_##Range(name, places, From, To, UNKNOWN)
#define ASCENDLAB_R_ROUNDED(name, From, To, Range, places)                  \
    ASCENDLAB_R_##Range(name##_rn, places, From, To, CAST_RINT)             \
        ASCENDLAB_R_##Range(name##_rna, places, From, To, CAST_ROUND)       \
            ASCENDLAB_R_##Range(name##_rd, places, From, To, CAST_FLOOR)    \
                ASCENDLAB_R_##Range(name##_ru, places, From, To, CAST_CEIL) \
                    ASCENDLAB_R_##Range(name##_rz, places, From, To, CAST_TRUNC)

// clang-format off
ASCENDLAB_R_ROUNDED(asc_float2half, float, half, OVERFLOWS, 2)
ASCENDLAB_R_ROUNDED(asc_float2bfloat16, float, bfloat16_t, OVERFLOWS, 2)
ASCENDLAB_R_ROUNDED(asc_float2int16, float, int16_t, OVERFLOWS, 2)
ASCENDLAB_R_ROUNDED(asc_float2int32, float, int32_t, OVERFLOWS, 1)
ASCENDLAB_R_ROUNDED(asc_float2int64, float, int64_t, OVERFLOWS, 2)
ASCENDLAB_R_ROUNDED(asc_half2int8, half, int8_t, OVERFLOWS, 2)
ASCENDLAB_R_ROUNDED(asc_half2uint8, half, uint8_t, OVERFLOWS, 2)
ASCENDLAB_R_ROUNDED(asc_half2int16, half, int16_t, OVERFLOWS, 1)
ASCENDLAB_R_ROUNDED(asc_bfloat162half, bfloat16_t, half, OVERFLOWS, 1)
ASCENDLAB_R_ROUNDED(asc_bfloat162int32, bfloat16_t, int32_t, OVERFLOWS, 2)
ASCENDLAB_R_OVERFLOWS(asc_float2half_ro, 2, float, half, CAST_ODD)
ASCENDLAB_R_ROUNDED(asc_half2bfloat16, half, bfloat16_t, FITS, 1)
ASCENDLAB_R_ROUNDED(asc_half2int32, half, int32_t, FITS, 2)
ASCENDLAB_R_ROUNDED(asc_int162half, int16_t, half, FITS, 1)
ASCENDLAB_R_ROUNDED(asc_int322float, int32_t, float, FITS, 1)
ASCENDLAB_R_ROUNDED(asc_int642float, int64_t, float, FITS, 2)
ASCENDLAB_R_EXACT(asc_int162uint8, int16_t, uint8_t, OVERFLOWS, 2)
ASCENDLAB_R_EXACT(asc_uint162uint8, uint16_t, uint8_t, OVERFLOWS, 2)
ASCENDLAB_R_EXACT(asc_int322uint8, int32_t, uint8_t, OVERFLOWS, 4)
ASCENDLAB_R_EXACT(asc_uint322uint8, uint32_t, uint8_t, OVERFLOWS, 4)
ASCENDLAB_R_EXACT(asc_int322int16, int32_t, int16_t, OVERFLOWS, 2)
ASCENDLAB_R_EXACT(asc_int322uint16, int32_t, uint16_t, OVERFLOWS, 2)
ASCENDLAB_R_EXACT(asc_uint322int16, uint32_t, int16_t, OVERFLOWS, 2)
ASCENDLAB_R_EXACT(asc_uint322uint16, uint32_t, uint16_t, OVERFLOWS, 2)
ASCENDLAB_R_EXACT(asc_int642int32, int64_t, int32_t, OVERFLOWS, 2)
ASCENDLAB_R_EXACT(asc_half2float, half, float, FITS, 2)
ASCENDLAB_R_EXACT(asc_bfloat162float, bfloat16_t, float, FITS, 2)
ASCENDLAB_R_EXACT(asc_int82half, int8_t, half, FITS, 2)
ASCENDLAB_R_EXACT(asc_uint82half, uint8_t, half, FITS, 2)
ASCENDLAB_R_EXACT(asc_int162float, int16_t, float, FITS, 2)
ASCENDLAB_R_EXACT(asc_int82int16, int8_t, int16_t, FITS, 2)
ASCENDLAB_R_EXACT(asc_int82int32, int8_t, int32_t, FITS, 4)
ASCENDLAB_R_EXACT(asc_uint82uint16, uint8_t, uint16_t, FITS, 2)
ASCENDLAB_R_EXACT(asc_uint82uint32, uint8_t, uint32_t, FITS, 4)
ASCENDLAB_R_EXACT(asc_int162int32, int16_t, int32_t, FITS, 2)
ASCENDLAB_R_EXACT(asc_int162uint32, int16_t, uint32_t, FITS, 2)
ASCENDLAB_R_EXACT(asc_uint162uint32, uint16_t, uint32_t, FITS, 2)
ASCENDLAB_R_EXACT(asc_int322int64, int32_t, int64_t, FITS, 2)
// clang-format on

#define ASCENDLAB_R_ROUND(name, rounding)                                                                    \
    ASCENDLAB_R_FORM(ASCENDLAB_OF_T, name, (ASCENDLAB_RESULT(T) dst, ASCENDLAB_READ(T) src, ASCENDLAB_MASK), \
                     round_lanes(call, dst.view(), src.view(), mask, AscendC::RoundMode::rounding))
ASCENDLAB_R_ROUND(asc_rint, CAST_RINT)
ASCENDLAB_R_ROUND(asc_round, CAST_ROUND)
ASCENDLAB_R_ROUND(asc_floor, CAST_FLOOR)
ASCENDLAB_R_ROUND(asc_ceil, CAST_CEIL)
ASCENDLAB_R_ROUND(asc_trunc, CAST_TRUNC)

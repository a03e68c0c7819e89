// Named sizes and type traits that Ascend C code expects to find.
#pragma once

#include <stdint.h>

#include <type_traits>

#include "ascendlab/numbers.h"

namespace AscendC {

using ::bfloat16_t;
using ::half;
using ::int4b_t;

constexpr uint16_t ONE_BLK_SIZE = 32;
constexpr int32_t DEFAULT_C0_SIZE = 32;
constexpr int32_t DEFAULT_BLOCK_SIZE = 256;
constexpr uint16_t ONE_REPEAT_BYTE_SIZE = 256;
constexpr int32_t DEFAULT_BLK_NUM = 8;
constexpr int32_t DEFAULT_BLK_STRIDE = 1;
constexpr uint8_t DEFAULT_REPEAT_STRIDE = 8;
constexpr uint8_t HALF_DEFAULT_REPEAT_STRIDE = 4;
constexpr uint8_t ONE_FOURTH_DEFAULT_REPEAT_STRIDE = 2;
constexpr int32_t MAX_REPEAT_TIMES = 255;
constexpr int32_t ONE_BYTE_BIT_SIZE = 8;
constexpr uint8_t B8_BYTE_SIZE = 1;
constexpr uint8_t B16_BYTE_SIZE = 2;
constexpr uint8_t B32_BYTE_SIZE = 4;
constexpr uint8_t B64_BYTE_SIZE = 8;
constexpr uint8_t B16_DATA_NUM_PER_BLOCK = 16;
constexpr uint8_t B32_DATA_NUM_PER_BLOCK = 8;
constexpr int32_t B16_DATA_NUM_PER_REPEAT = 128;
constexpr int32_t B32_DATA_NUM_PER_REPEAT = 64;
constexpr uint32_t ONE_REPEAT_HALF_SIZE = 128;
constexpr uint32_t ONE_REPEAT_FLOAT_SIZE = 64;
constexpr int32_t BLOCK_CUBE = 16;
constexpr int32_t CUBE_MAX_SIZE = 256;
constexpr int32_t BYTE_PER_FRACTAL = 512;
constexpr int32_t K_MAX_DIM = 8;
#ifndef K_MAX_SHAPE_DIM  // Kernels define it as 0 to make their tensors smaller.
#define K_MAX_SHAPE_DIM 8
#endif
constexpr int32_t NCHW_CONV_ADDR_LIST_SIZE = 16;
constexpr uint64_t FULL_MASK = ~0ULL;
constexpr uint64_t MASK_PLACEHOLDER = 0;
constexpr uint64_t MASK_PLACEHOLDER_LIST[2] = {0, 0};
constexpr uint32_t F32_INF = 0x7F800000;
constexpr uint32_t F32_NEG_INF = 0xFF800000;
constexpr uint32_t F32_NAN = 0x7FC00000;
constexpr int32_t FULL_MASK_LEN = 128;
constexpr int32_t HALF_MASK_LEN = 64;
constexpr int32_t HALF_FACTOR = 2;
constexpr uint32_t ONE_BLK_HALF_NUM = 16;
constexpr uint32_t ONE_BLK_FLOAT_NUM = 8;
constexpr uint32_t BRCB_BROADCAST_NUMBER = 8;
constexpr int32_t DEFAULT_REDUCE_DST_REP_STRIDE = 1;
constexpr uint16_t DEFAULT_DATA_COPY_NBURST = 1;
constexpr uint16_t DEFAULT_DATA_COPY_STRIDE = 0;
constexpr uint32_t TMP_UB_SIZE = 8 * 1024;

#ifdef ASCENDLAB_ARCH
constexpr uint32_t TOTAL_UB_SIZE = ASCENDLAB_UB_BYTES;
constexpr uint32_t TOTAL_VEC_LOCAL_SIZE = ASCENDLAB_VECTOR_LOCAL_BYTES;
constexpr uint32_t TOTAL_L1_SIZE = ASCENDLAB_L1_BYTES;
constexpr uint32_t TOTAL_L0A_SIZE = ASCENDLAB_L0A_BYTES;
constexpr uint32_t TOTAL_L0B_SIZE = ASCENDLAB_L0B_BYTES;
constexpr uint32_t TOTAL_L0C_SIZE = ASCENDLAB_L0C_BYTES;
#endif

template <typename T, typename U>
using IsSameType = std::is_same<T, U>;
template <bool Condition, typename T, typename U>
using Conditional = std::conditional<Condition, T, U>;
template <typename T>
using PrimT = T;
template <typename T, typename... Allowed>
constexpr bool SupportType() {
    return (std::is_same_v<T, Allowed> || ...);
}

namespace Std {
using std::add_const, std::add_lvalue_reference, std::add_pointer, std::add_rvalue_reference,
    std::bool_constant;
using std::add_const_t, std::add_lvalue_reference_t, std::add_pointer_t, std::add_rvalue_reference_t;
using std::add_cv, std::add_cv_t, std::add_volatile, std::add_volatile_t;
using std::conditional, std::conditional_t, std::enable_if, std::enable_if_t, std::false_type, std::true_type;
using std::integral_constant, std::is_base_of, std::is_convertible, std::is_same, std::is_same_v;
using std::is_array, std::is_array_v, std::is_base_of_v, std::is_const, std::is_const_v,
    std::is_convertible_v;
using std::is_floating_point, std::is_floating_point_v, std::is_integral, std::is_integral_v;
using std::is_pointer, std::is_pointer_v, std::is_reference, std::is_reference_v, std::is_void,
    std::is_void_v;
using std::remove_const, std::remove_const_t, std::remove_cv, std::remove_cv_t, std::remove_pointer,
    std::remove_pointer_t;
using std::remove_reference, std::remove_reference_t, std::remove_volatile, std::remove_volatile_t,
    std::decay, std::decay_t;
template <typename T, typename... Others>
constexpr bool is_one_of_v = SupportType<T, Others...>();
template <typename T, typename U>
constexpr auto min(T a, U b) {
    return b < a ? b : a;
}
template <typename T, typename U>
constexpr auto max(T a, U b) {
    return a < b ? b : a;
}
template <typename T, typename U>
constexpr auto ceil_division(T value, U unit) {
    return (value + unit - 1) / unit;
}
template <typename T, typename U>
constexpr auto ceil_align(T value, U unit) {
    return unit * ceil_division(value, unit);
}
template <typename T>
constexpr T abs(T value) {
    return value < 0 ? -value : value;
}
template <typename T>
T sqrt(T value) {
    return static_cast<T>(__builtin_sqrt(value));
}
}  // namespace Std

}  // namespace AscendC

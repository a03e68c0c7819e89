// The C API's vector instructions on UB: arithmetic, comparisons, reductions and gathers.
#pragma once

#include "ascendlab/c_api/calls.h"
#include "ascendlab/compare_select.h"
#include "ascendlab/fused_casts.h"
#include "ascendlab/rearrange.h"
#include "ascendlab/reductions.h"

namespace ascendlab::c_api {

template <typename T, typename U>
void of_one(const RunningOnLanes& running, Op op, __ubuf__ T* dst, __ubuf__ U* src, uint64_t scalar = 0) {
    elementwise(running.call, op, running.lanes, running.operand(0, dst), running.operand(1, src), nullptr,
                scalar);
}

template <typename T, typename U>
void of_two(const RunningOnLanes& running, Op op, __ubuf__ T* dst, __ubuf__ U* src0, __ubuf__ U* src1) {
    const Strided to = running.operand(0, dst), first = running.operand(1, src0),
                  second = running.operand(2, src1);
    if constexpr (sizeof(T) < sizeof(U)) {
        compute_and_cast(running.call, op, running.lanes, to.tensor, first.tensor, second.tensor,
                         AscendC::BinaryRepeatParams(to.block, first.block, second.block, to.repeat,
                                                     first.repeat, second.repeat));
    } else {
        elementwise(running.call, op, running.lanes, to, first, &second, 0);
    }
}

template <typename T>
T negated(T value) {
    if constexpr (std::is_integral_v<T>)
        return -value;
    else
        return T(0 - float(value));
}

// How many lanes the last `asc_reduce` kept.
uint64_t& kept_lanes(const Call&);
uint64_t counted_lanes(const Call&);

}  // namespace ascendlab::c_api

inline void asc_set_mask_count(ASCENDLAB_SITE) {
    ascendlab::set_mask_counts({"asc_set_mask_count", site}, true);
}
inline void asc_set_mask_norm(ASCENDLAB_SITE) {
    ascendlab::set_mask_counts({"asc_set_mask_norm", site}, false);
}
inline void asc_set_vector_mask(uint64_t mask1, uint64_t mask0, ASCENDLAB_SITE) {
    ascendlab::c_api::set_mask({"asc_set_vector_mask", site}, mask1, mask0);
}

#define ASCENDLAB_SOURCES(U) __ubuf__ U *src0, __ubuf__ U *src1
#define ASCENDLAB_C_BINARY(name, op, types)                                                         \
    ASCENDLAB_C_VECTOR_CALL(ASCENDLAB_OF_T, name, (__ubuf__ T * dst, ASCENDLAB_SOURCES(T)), BINARY, \
                            running.require<T>(types);                                              \
                            of_two(running, ascendlab::Op::op, dst, src0, src1))
ASCENDLAB_C_BINARY(asc_add, Add, kSigned)
ASCENDLAB_C_BINARY(asc_sub, Sub, kSigned)
ASCENDLAB_C_BINARY(asc_mul, Mul, kSigned)
ASCENDLAB_C_BINARY(asc_div, Div, kFloats)
ASCENDLAB_C_BINARY(asc_max, Max, kSigned)
ASCENDLAB_C_BINARY(asc_min, Min, kSigned)
ASCENDLAB_C_BINARY(asc_and, And, kIntegers16)
ASCENDLAB_C_BINARY(asc_or, Or, kIntegers16)
ASCENDLAB_C_BINARY(asc_mul_add, FusedMulAdd, kFloats)
ASCENDLAB_C_BINARY(asc_mul_add_relu, MulAddRelu, kFloats)

#define ASCENDLAB_C_MIXED(name, op, To, From)                                                     \
    ASCENDLAB_C_VECTOR_CALL((inline), name, (__ubuf__ To * dst, ASCENDLAB_SOURCES(From)), BINARY, \
                            of_two(running, ascendlab::Op::op, dst, src0, src1))
#define ASCENDLAB_C_WITH_RELU(name, op)                       \
    ASCENDLAB_C_BINARY(name, op, (kFloats | kTypes<int16_t>)) \
    ASCENDLAB_C_MIXED(name, op, half, float)                  \
    ASCENDLAB_C_MIXED(name, op, int8_t, half)                 \
    ASCENDLAB_C_MIXED(name, op, int8_t, int16_t)
ASCENDLAB_C_WITH_RELU(asc_add_relu, AddRelu)
ASCENDLAB_C_WITH_RELU(asc_sub_relu, SubRelu)
ASCENDLAB_C_BINARY(asc_fma, MulAddDst, kFloats)
ASCENDLAB_C_MIXED(asc_fma, MulAddDst, float, half)
ASCENDLAB_C_MIXED(asc_mul_cast_half2int8, Mul, int8_t, half)
ASCENDLAB_C_MIXED(asc_mul_cast_half2uint8, Mul, uint8_t, half)

#define ASCENDLAB_C_UNARY(name, op, types)                                                     \
    ASCENDLAB_C_VECTOR_CALL(ASCENDLAB_OF_T, name, (__ubuf__ T * dst, __ubuf__ T * src), UNARY, \
                            running.require<T>(types);                                         \
                            of_one(running, ascendlab::Op::op, dst, src))
ASCENDLAB_C_UNARY(asc_abs, Abs, kFloats)
ASCENDLAB_C_UNARY(asc_exp, Exp, kFloats)
ASCENDLAB_C_UNARY(asc_log, Ln, kFloats)
ASCENDLAB_C_UNARY(asc_sqrt, Sqrt, kFloats)
ASCENDLAB_C_UNARY(asc_rsqrt, Rsqrt, kFloats)
ASCENDLAB_C_UNARY(asc_rcp, Reciprocal, kFloats)
ASCENDLAB_C_UNARY(asc_relu, Relu, (kFloats | kTypes<int32_t>))
ASCENDLAB_C_UNARY(asc_not, Not, kIntegers16)
ASCENDLAB_C_UNARY(asc_copy, Copy, kIntegers)

#define ASCENDLAB_C_WITH_SCALAR(name, op, types, Value, scalar)                                             \
    ASCENDLAB_C_VECTOR_CALL(ASCENDLAB_OF_T, name, (__ubuf__ T * dst, __ubuf__ T * src, Value value), UNARY, \
                            running.require<T>(types);                                                      \
                            of_one(running, ascendlab::Op::op, dst, src, ascendlab::bits_of<T>(scalar)))
#define ASCENDLAB_VALUE ascendlab::c_api::Scalar<T>
ASCENDLAB_C_WITH_SCALAR(asc_add_scalar, Adds, kSigned, ASCENDLAB_VALUE, value)
ASCENDLAB_C_WITH_SCALAR(asc_sub_scalar, Adds, kSigned, ASCENDLAB_VALUE, negated(value))
ASCENDLAB_C_WITH_SCALAR(asc_mul_scalar, Muls, kSigned, ASCENDLAB_VALUE, value)
ASCENDLAB_C_WITH_SCALAR(asc_max_scalar, Maxs, kSigned, ASCENDLAB_VALUE, value)
ASCENDLAB_C_WITH_SCALAR(asc_min_scalar, Mins, kSigned, ASCENDLAB_VALUE, value)
ASCENDLAB_C_WITH_SCALAR(asc_leakyrelu, LeakyRelu, kFloats, ASCENDLAB_VALUE, value)
ASCENDLAB_C_WITH_SCALAR(asc_axpy, Axpy, kFloats, ASCENDLAB_VALUE, value)
ASCENDLAB_C_WITH_SCALAR(asc_shiftleft, ShiftLeft, kIntegers, uint32_t, T(value))
ASCENDLAB_C_WITH_SCALAR(asc_shiftright, ShiftRight, kIntegers, int32_t, T(value))
ASCENDLAB_C_WITH_SCALAR(asc_shiftright_round, ShiftRightRounded, (kTypes<int16_t, int32_t>), int32_t,
                        T(value))
ASCENDLAB_C_VECTOR_CALL((inline), asc_axpy, (__ubuf__ float* dst, __ubuf__ half* src, half value), UNARY,
                        of_one(running, ascendlab::Op::Axpy, dst, src, ascendlab::bits_of(value)))

#define ASCENDLAB_FILL_STRIDES ASCENDLAB_REPEAT, uint16_t dst_block_stride, uint16_t dst_repeat_stride
#define ASCENDLAB_FILL_WALK                                      \
    {                                                            \
        false, repeat, {dst_block_stride}, { dst_repeat_stride } \
    }
ASCENDLAB_C_VECTOR_CALL(ASCENDLAB_OF_T, asc_duplicate, (__ubuf__ T * dst, ASCENDLAB_VALUE value), FILL,
                        running.require<T>(kOf16Or32Bits);
                        duplicate(running.call, running.lanes, running.operand(0, dst),
                                  ascendlab::bits_of(value)))

// A comparison has no count. Into UB it ignores the mask, and into the compare register it does one repeat.
#define ASCENDLAB_C_COMPARE_FORMS(name, scalar_name, mode, then)                                             \
    ASCENDLAB_C_FORM(ASCENDLAB_OF_T, name,                                                                   \
                     (__ubuf__ uint8_t* dst, ASCENDLAB_SOURCES(T), ASCENDLAB_BINARY_STRIDES),                \
                     RunningOnLanes, (ASCENDLAB_BINARY_WALK, Then::then, false),                             \
                     const ascendlab::Strided second = running.operand(2, src1);                             \
                     compare(running.call, AscendC::CMPMODE::mode, running.lanes,                            \
                             running.in_ub(dst).pointer(), running.operand(1, src0), &second, 0))            \
    ASCENDLAB_C_FORM(ASCENDLAB_OF_T, name, (ASCENDLAB_SOURCES(T), ASCENDLAB_BINARY_STRIDES), RunningOnLanes, \
                     (ASCENDLAB_BINARY_WALK, Then::then), running.require<T>(kFloats);                       \
                     const ascendlab::Strided second = running.operand(2, src1);                             \
                     compare(running.call, AscendC::CMPMODE::mode, ascendlab::repeated(0, 1, false),         \
                             nullptr, running.operand(1, src0), &second, 0))                                 \
    ASCENDLAB_C_FORM(                                                                                        \
        ASCENDLAB_OF_T, scalar_name,                                                                         \
        (__ubuf__ uint8_t* dst, __ubuf__ T* src, ASCENDLAB_VALUE value, ASCENDLAB_UNARY_STRIDES),            \
        RunningOnLanes, (ASCENDLAB_UNARY_WALK, Then::then, false),                                           \
        compare(running.call, AscendC::CMPMODE::mode, running.lanes, running.in_ub(dst).pointer(),           \
                running.operand(1, src), nullptr, ascendlab::bits_of(value)))
#define ASCENDLAB_C_COMPARE(name, mode)                          \
    ASCENDLAB_C_COMPARE_FORMS(name, name##_scalar, mode, GoesOn) \
    ASCENDLAB_C_COMPARE_FORMS(name##_sync, name##_scalar_sync, mode, Waits)
ASCENDLAB_C_COMPARE(asc_lt, LT)
ASCENDLAB_C_COMPARE(asc_gt, GT)
ASCENDLAB_C_COMPARE(asc_eq, EQ)
ASCENDLAB_C_COMPARE(asc_le, LE)
ASCENDLAB_C_COMPARE(asc_ge, GE)
ASCENDLAB_C_COMPARE(asc_ne, NE)

ASCENDLAB_C_FORM(ASCENDLAB_OF_T, asc_set_cmp_mask, (__ubuf__ T * sel_mask), Running, (Then::GoesOn),
                 move_compare_register(running.call, running.in_ub(sel_mask), false))
ASCENDLAB_C_FORM(ASCENDLAB_OF_T, asc_get_cmp_mask, (__ubuf__ T * dst), Running, (Then::GoesOn),
                 move_compare_register(running.call, running.in_ub(dst), true))
ASCENDLAB_C_VECTOR_CALL(ASCENDLAB_OF_T, asc_select, (__ubuf__ T * dst, ASCENDLAB_SOURCES(T)), BINARY,
                        running.require<T>(kFloats);
                        const ascendlab::Strided second = running.operand(2, src1);
                        select(running.call, AscendC::SELMODE::VSEL_CMPMASK_SPR, running.lanes,
                               running.operand(0, dst), nullptr, running.operand(1, src0), &second, 0))

#define ASCENDLAB_REDUCE_STRIDES \
    ASCENDLAB_REPEAT, uint16_t dst_repeat_stride, uint16_t src_block_stride, uint16_t src_repeat_stride
#define ASCENDLAB_REDUCE_WALK                                                          \
    {                                                                                  \
        false, repeat, {1, src_block_stride}, { dst_repeat_stride, src_repeat_stride } \
    }
#define ASCENDLAB_C_REDUCE(name, type, group, order)                                                     \
    ASCENDLAB_C_VECTOR_CALL(                                                                             \
        ASCENDLAB_OF_T, name, (__ubuf__ T * dst, __ubuf__ T * src), REDUCE, running.require<T>(kFloats); \
        reduce_groups(running.call, AscendC::ReduceType::type, ascendlab::Group::group, running.lanes,   \
                      running.in_ub(dst), running.walk.counts ? 1 : running.walk.repeat_strides[0],      \
                      running.operand(1, src), AscendC::ReduceOrder::order))
#define ASCENDLAB_C_EXTREMES(word, type)                                                               \
    ASCENDLAB_C_REDUCE(asc_datablock_reduce_##word, type, Block, ORDER_ONLY_VALUE)                     \
    ASCENDLAB_C_REDUCE(asc_repeat_reduce_##word##_value_index, type, Repeat, ORDER_VALUE_INDEX)        \
    ASCENDLAB_C_REDUCE(asc_repeat_reduce_##word##_index_value, type, Repeat, ORDER_INDEX_VALUE)        \
    ASCENDLAB_C_REDUCE(asc_repeat_reduce_##word##_only_value, type, Repeat, ORDER_ONLY_VALUE)          \
    ASCENDLAB_C_REDUCE(asc_repeat_reduce_##word##_only_index, type, Repeat, ORDER_ONLY_INDEX)          \
    template <typename T>                                                                              \
    void asc_get_reduce_##word##_cnt(T& value, uint32_t& index, ASCENDLAB_SITE) {                      \
        const ascendlab::Call call{"asc_get_reduce_" #word "_cnt", site};                              \
        value = ascendlab::reduction_register_as<T>(call, ascendlab::Op::GetReduceMaxMinCount, false); \
        index = ascendlab::reduction_register(call, ascendlab::Op::GetReduceMaxMinCount, true);        \
    }
ASCENDLAB_C_EXTREMES(max, MAX)
ASCENDLAB_C_EXTREMES(min, MIN)
ASCENDLAB_C_REDUCE(asc_pair_reduce_sum, SUM, Pair, ORDER_ONLY_VALUE)
ASCENDLAB_C_REDUCE(asc_datablock_reduce_sum, SUM, Block, ORDER_ONLY_VALUE)
ASCENDLAB_C_REDUCE(asc_repeat_reduce_sum, SUM, Repeat, ORDER_ONLY_VALUE)
inline int64_t asc_get_acc_val(ASCENDLAB_SITE) {
    return ascendlab::reduction_register({"asc_get_acc_val", site}, ascendlab::Op::GetAccVal, false);
}

ASCENDLAB_C_CALL(ASCENDLAB_OF_T, asc_brcb,
                 (__ubuf__ T * dst, __ubuf__ T* src, uint16_t dst_block_stride, uint16_t dst_repeat_stride,
                  ASCENDLAB_REPEAT),
                 running.require<T>(kUnsigned);
                 spread_to_blocks(running.call, {running.in_ub(dst), dst_block_stride, dst_repeat_stride},
                                  running.in_ub(src), repeat))

#define ASCENDLAB_GATHERED __ubuf__ T *dst, __ubuf__ T *src, __ubuf__ uint32_t *src_offset
#define ASCENDLAB_GATHER_STRIDES uint16_t dst_repeat_stride, ASCENDLAB_REPEAT
#define ASCENDLAB_GATHER_WALK                     \
    {                                             \
        false, repeat, {1}, { dst_repeat_stride } \
    }
ASCENDLAB_C_VECTOR_CALL(ASCENDLAB_OF_T, asc_gather, (ASCENDLAB_GATHERED), GATHER,
                        running.require<T>(kOf16Or32Bits);
                        move_by_offsets(running.call, false, running.lanes, running.operand(0, dst),
                                        running.in_ub(src), running.in_ub(src_offset), 0))
ASCENDLAB_C_CALL(ASCENDLAB_OF_T, asc_gather_datablock,
                 (ASCENDLAB_GATHERED, uint16_t dst_repeat_stride, uint8_t dst_block_stride, ASCENDLAB_REPEAT),
                 running.require<T>(kUnsigned);
                 gather_blocks(running.call, {running.in_ub(dst), dst_block_stride, dst_repeat_stride},
                               running.in_ub(src), running.in_ub(src_offset), repeat))

#define ASCENDLAB_C_KEEP_COUNTED(name, then)                                                         \
    ASCENDLAB_C_FORM(ASCENDLAB_OF_T, name, (__ubuf__ T * dst, ASCENDLAB_SOURCES(T), uint32_t count), \
                     RunningOnLanes, ({true, count}, Then::then), running.require<T>(kUnsigned);     \
                     kept_lanes(running.call) =                                                      \
                         gather_by_mask(running.call, running.in_ub(dst), running.in_ub(src0),       \
                                        running.in_ub(src1).pointer(), 0, true, count, {1, 1, 8, 8}))
ASCENDLAB_C_KEEP_COUNTED(asc_reduce, GoesOn)
ASCENDLAB_C_KEEP_COUNTED(asc_reduce_sync, Waits)
ASCENDLAB_C_FORM(ASCENDLAB_OF_T, asc_reduce,
                 (__ubuf__ T * dst, ASCENDLAB_SOURCES(T), uint16_t repeat, uint8_t src0_block_stride,
                  uint8_t pattern_mode, uint16_t src0_repeat_stride, uint8_t src1_repeat_stride),
                 Running, (Then::GoesOn), running.require<T>(kUnsigned);
                 const uint64_t count = counted_lanes(running.call);
                 kept_lanes(running.call) = gather_by_mask(
                     running.call, running.in_ub(dst), running.in_ub(src0),
                     pattern_mode == 0 ? running.in_ub(src1).pointer() : nullptr, pattern_mode, count != 0,
                     count, {src0_block_stride, repeat, src0_repeat_stride, src1_repeat_stride}))
inline int64_t asc_get_rsvd_count(ASCENDLAB_SITE) {
    return ascendlab::c_api::kept_lanes({"asc_get_rsvd_count", site});
}

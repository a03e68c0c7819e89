// The C API's arithmetic in registers.
#pragma once

#include "ascendlab/c_api/register_types.h"

#define ASCENDLAB_ONE(T, U) ASCENDLAB_RESULT(T) dst, ASCENDLAB_READ(U) src
#define ASCENDLAB_TWO(U) ASCENDLAB_READ(U) src0, ASCENDLAB_READ(U) src1
#define ASCENDLAB_R_CALL(name, parameters, ...) \
    ASCENDLAB_R_FORM(ASCENDLAB_OF_T, name, parameters, __VA_ARGS__)

// `view` is `as_numbers` or `as_bits`.
#define ASCENDLAB_R_UNARY(name, op, view)            \
    ASCENDLAB_R_CALL(                                \
        name, (ASCENDLAB_ONE(T, T), ASCENDLAB_MASK), \
        compute_register(call, Op::Reg##op, c_api::view(dst), c_api::view(src), nullptr, 0, mask))
ASCENDLAB_R_UNARY(asc_abs, Abs, as_numbers)
ASCENDLAB_R_UNARY(asc_neg, Neg, as_numbers)
ASCENDLAB_R_UNARY(asc_relu, Relu, as_numbers)
ASCENDLAB_R_UNARY(asc_exp, Exp, as_numbers)
ASCENDLAB_R_UNARY(asc_ln, Ln, as_numbers)
ASCENDLAB_R_UNARY(asc_sqrt, Sqrt, as_numbers)
ASCENDLAB_R_UNARY(asc_not, Not, as_bits)

#define ASCENDLAB_R_BINARY(name, op, view)                                 \
    ASCENDLAB_R_CALL(                                                      \
        name, (ASCENDLAB_RESULT(T) dst, ASCENDLAB_TWO(T), ASCENDLAB_MASK), \
        const reg::Vector second = c_api::view(src1);                      \
        compute_register(call, Op::Reg##op, c_api::view(dst), c_api::view(src0), &second, 0, mask))
ASCENDLAB_R_BINARY(asc_add, Add, as_numbers)
ASCENDLAB_R_BINARY(asc_sub, Sub, as_numbers)
ASCENDLAB_R_BINARY(asc_mul, Mul, as_numbers)
ASCENDLAB_R_BINARY(asc_div, Div, as_numbers)
ASCENDLAB_R_BINARY(asc_max, Max, as_numbers)
ASCENDLAB_R_BINARY(asc_min, Min, as_numbers)
ASCENDLAB_R_BINARY(asc_abs_sub, AbsSub, as_numbers)
ASCENDLAB_R_BINARY(asc_prelu, Prelu, as_numbers)
ASCENDLAB_R_BINARY(asc_madd, MulDstAdd, as_numbers)
ASCENDLAB_R_BINARY(asc_and, And, as_bits)
ASCENDLAB_R_BINARY(asc_or, Or, as_bits)
ASCENDLAB_R_BINARY(asc_xor, Xor, as_numbers)

#define ASCENDLAB_LANE_VALUE ascendlab::c_api::Scalar<T> value
#define ASCENDLAB_R_WITH_SCALAR(name, op, scalar)                                                     \
    ASCENDLAB_R_CALL(name, (ASCENDLAB_ONE(T, T), scalar, ASCENDLAB_MASK),                             \
                     compute_register(call, Op::Reg##op, c_api::as_numbers(dst), src.view(), nullptr, \
                                      bits_of(value), mask))
ASCENDLAB_R_WITH_SCALAR(asc_add_scalar, Adds, ASCENDLAB_LANE_VALUE)
ASCENDLAB_R_WITH_SCALAR(asc_mul_scalar, Muls, ASCENDLAB_LANE_VALUE)
ASCENDLAB_R_WITH_SCALAR(asc_max_scalar, Maxs, ASCENDLAB_LANE_VALUE)
ASCENDLAB_R_WITH_SCALAR(asc_min_scalar, Mins, ASCENDLAB_LANE_VALUE)
ASCENDLAB_R_WITH_SCALAR(asc_leakyrelu, LeakyRelu, ASCENDLAB_LANE_VALUE)
ASCENDLAB_R_WITH_SCALAR(asc_axpy, Axpy, ASCENDLAB_LANE_VALUE)

#define ASCENDLAB_R_SHIFT(name, op)                                                                   \
    ASCENDLAB_R_WITH_SCALAR(name##_scalar, op##s, int16_t value)                                      \
    ASCENDLAB_R_CALL(                                                                                 \
        name,                                                                                         \
        (ASCENDLAB_RESULT(T) dst, ASCENDLAB_READ(T) src0, ASCENDLAB_READ(std::make_signed_t<T>) src1, \
         ASCENDLAB_MASK),                                                                             \
        const reg::Vector second = src1.view();                                                       \
        compute_register(call, Op::Reg##op, c_api::as_numbers(dst), src0.view(), &second, 0, mask))
ASCENDLAB_R_SHIFT(asc_shiftleft, ShiftLeft)
ASCENDLAB_R_SHIFT(asc_shiftright, ShiftRight)

#define ASCENDLAB_R_CARRY(name, subtracts)                                                             \
    ASCENDLAB_R_CALL(                                                                                  \
        name, (vector_bool & carry, ASCENDLAB_RESULT(T) dst, ASCENDLAB_TWO(T), ASCENDLAB_MASK),        \
        add_with_carry(call, subtracts, carry, dst.view(), src0.view(), src1.view(), nullptr, mask))   \
    ASCENDLAB_R_CALL(                                                                                  \
        name##c,                                                                                       \
        (vector_bool & carry, ASCENDLAB_RESULT(T) dst, ASCENDLAB_TWO(T), const vector_bool& carry_src, \
         ASCENDLAB_MASK),                                                                              \
        add_with_carry(call, subtracts, carry, dst.view(), src0.view(), src1.view(), &carry_src, mask))
ASCENDLAB_R_CARRY(asc_add, false)
ASCENDLAB_R_CARRY(asc_sub, true)

#define ASCENDLAB_PAIR ASCENDLAB_RESULT(T) dst0, ASCENDLAB_RESULT(T) dst1, ASCENDLAB_TWO(T)
ASCENDLAB_R_CALL(asc_mull, (ASCENDLAB_PAIR, ASCENDLAB_MASK),
                 multiply_long(call, dst0.view(), dst1.view(), src0.view(), src1.view(), mask))
ASCENDLAB_R_CALL(asc_intlv, (ASCENDLAB_PAIR),
                 interleave_lanes(call, false, dst0.view(), dst1.view(), src0.view(), src1.view()))
ASCENDLAB_R_CALL(asc_deintlv, (ASCENDLAB_PAIR),
                 interleave_lanes(call, true, dst0.view(), dst1.view(), src0.view(), src1.view()))

// `_v2` is for the odd lanes of the narrower type, or the upper half of a packed register.
#define ASCENDLAB_R_PLACED(version, place)                                                                   \
    ASCENDLAB_R_CALL(                                                                                        \
        asc_exp_sub##version, (vector_float & dst, ASCENDLAB_TWO(T), ASCENDLAB_MASK),                        \
        exp_of_difference(call, dst.view(), src0.view(), src1.view(), mask, sizeof(T) == 2 ? place : 0))     \
    ASCENDLAB_R_FORM((inline), asc_muls##version, (ASCENDLAB_ONE(half, float), float value, ASCENDLAB_MASK), \
                     multiply_and_cast(call, dst.view(), src.view(), value, mask, place))                    \
    ASCENDLAB_R_FORM(ASCENDLAB_OF_T_U, asc_pack##version, (ASCENDLAB_ONE(T, U)),                             \
                     pack_lanes(call, place, dst.view(), src.view()))
ASCENDLAB_R_PLACED(, 0)
ASCENDLAB_R_PLACED(_v2, 1)
ASCENDLAB_R_FORM(ASCENDLAB_OF_T_U, asc_unpack_lower, (ASCENDLAB_ONE(T, U)),
                 unpack_lanes(call, false, dst.view(), src.view()))
ASCENDLAB_R_FORM(ASCENDLAB_OF_T_U, asc_unpack_upper, (ASCENDLAB_ONE(T, U)),
                 unpack_lanes(call, true, dst.view(), src.view()))

#define ASCENDLAB_R_COMPARE(name, mode)                                                                \
    ASCENDLAB_R_CALL(name, (vector_bool & dst, ASCENDLAB_TWO(T), ASCENDLAB_MASK),                      \
                     const reg::Vector second = c_api::as_numbers(src1);                               \
                     compare_lanes(call, AscendC::CMPMODE::mode, dst, src0.view(), &second, 0, mask))  \
    ASCENDLAB_R_CALL(name##_scalar,                                                                    \
                     (vector_bool & dst, ASCENDLAB_READ(T) src, ASCENDLAB_LANE_VALUE, ASCENDLAB_MASK), \
                     compare_lanes(call, AscendC::CMPMODE::mode, dst, c_api::as_numbers(src), nullptr, \
                                   bits_of(value), mask))
ASCENDLAB_R_COMPARE(asc_lt, LT)
ASCENDLAB_R_COMPARE(asc_gt, GT)
ASCENDLAB_R_COMPARE(asc_eq, EQ)
ASCENDLAB_R_COMPARE(asc_le, LE)
ASCENDLAB_R_COMPARE(asc_ge, GE)
ASCENDLAB_R_COMPARE(asc_ne, NE)
ASCENDLAB_R_CALL(asc_select, (ASCENDLAB_RESULT(T) dst, ASCENDLAB_TWO(T), ASCENDLAB_MASK),
                 select_lanes(call, dst.view(), src0.view(), src1.view(), mask))

ASCENDLAB_R_CALL(asc_copy, (ASCENDLAB_ONE(T, T), ASCENDLAB_MASK),
                 move_lanes(call, dst.view(), src.view(), &mask))
ASCENDLAB_R_CALL(asc_duplicate, (ASCENDLAB_ONE(T, T), ASCENDLAB_MASK),
                 spread_lane(call, dst.view(), src.view(), false, mask))
ASCENDLAB_R_CALL(asc_duplicate_scalar, (ASCENDLAB_RESULT(T) dst, ASCENDLAB_LANE_VALUE),
                 fill_lanes(call, dst.view(), bits_of(value), nullptr))
ASCENDLAB_R_CALL(asc_duplicate_scalar, (ASCENDLAB_RESULT(T) dst, ASCENDLAB_LANE_VALUE, ASCENDLAB_MASK),
                 fill_lanes(call, dst.view(), bits_of(value), &mask))
ASCENDLAB_R_CALL(asc_arange, (ASCENDLAB_RESULT(T) dst, ASCENDLAB_LANE_VALUE),
                 number_lanes(call, dst.view(), bits_of(value), false))
ASCENDLAB_R_CALL(asc_arange_descend, (ASCENDLAB_RESULT(T) dst, ASCENDLAB_LANE_VALUE),
                 number_lanes(call, dst.view(), bits_of(value), true))

// A sum of 16-bit integers has 32 bits.
#define ASCENDLAB_R_REDUCE(head, name, Source, type, group)                                  \
    ASCENDLAB_R_FORM(head, name, (ASCENDLAB_ONE(T, Source), ASCENDLAB_MASK),                 \
                     reduce_lanes(call, AscendC::ReduceType::type, Group::group, dst.view(), \
                                  c_api::as_numbers(src), mask))
ASCENDLAB_R_REDUCE(ASCENDLAB_OF_T_U, asc_reduce_sum, U, SUM, Repeat)
ASCENDLAB_R_REDUCE(ASCENDLAB_OF_T, asc_reduce_max, T, MAX, Repeat)
ASCENDLAB_R_REDUCE(ASCENDLAB_OF_T, asc_reduce_min, T, MIN, Repeat)
ASCENDLAB_R_REDUCE(ASCENDLAB_OF_T_U, asc_reduce_sum_datablock, U, SUM, Block)
ASCENDLAB_R_REDUCE(ASCENDLAB_OF_T, asc_reduce_max_datablock, T, MAX, Block)
ASCENDLAB_R_REDUCE(ASCENDLAB_OF_T, asc_reduce_min_datablock, T, MIN, Block)
ASCENDLAB_R_REDUCE(ASCENDLAB_OF_T, asc_pair_reduce_sum, T, SUM, Pair)

#define ASCENDLAB_R_SQUEEZE(name, for_store)                      \
    ASCENDLAB_R_CALL(name, (ASCENDLAB_ONE(T, T), ASCENDLAB_MASK), \
                     squeeze_lanes(call, c_api::as_bits(dst), c_api::as_bits(src), mask, for_store))
ASCENDLAB_R_SQUEEZE(asc_squeeze, false)
ASCENDLAB_R_SQUEEZE(asc_squeeze_with_status, true)
ASCENDLAB_R_SQUEEZE(asc_squeeze_v2, true)
ASCENDLAB_R_CALL(asc_unsqueeze, (ASCENDLAB_RESULT(T) dst, ASCENDLAB_MASK),
                 count_lanes_before(call, dst.view(), mask))
ASCENDLAB_R_FORM(ASCENDLAB_OF_T_U, asc_gather, (ASCENDLAB_ONE(T, T), ASCENDLAB_READ(U) index),
                 permute_lanes(call, dst.view(), src.view(), index.view()))

#define ASCENDLAB_R_HISTOGRAM(name, upper_half, accumulates)                             \
    ASCENDLAB_R_FORM((inline), name, (ASCENDLAB_ONE(uint16_t, uint8_t), ASCENDLAB_MASK), \
                     add_to_histogram(call, dst.view(), src.view(), mask, upper_half, accumulates))
ASCENDLAB_R_HISTOGRAM(asc_frequency_histogram_bin0, false, false)
ASCENDLAB_R_HISTOGRAM(asc_frequency_histogram_bin1, true, false)
ASCENDLAB_R_HISTOGRAM(asc_cumulative_histogram_bin0, false, true)
ASCENDLAB_R_HISTOGRAM(asc_cumulative_histogram_bin1, true, true)

// The C API's registers, and its calls that make and combine masks.
#pragma once

#include "ascendlab/c_api/calls.h"
#include "ascendlab/registers/built_in_names.h"

namespace ascendlab::c_api {

template <typename T>
using Vector = reg::Registers<T>;

// For an instruction that only moves or combines bits, and so takes any type of that width.
template <typename T>
ASCENDLAB_INLINE reg::Vector as_bits(const Vector<T>& vector) {
    reg::Vector view = vector.view();
    view.type = sizeof(T) == 1 ? DType::UInt8 : sizeof(T) == 2 ? DType::UInt16 : DType::UInt32;
    return view;
}

template <typename T>
ASCENDLAB_INLINE reg::Vector as_numbers(const Vector<T>& vector) {
    static_assert(sizeof(T) < 8, "the C API only loads, stores and converts types of 64 bits");
    return vector.view();
}

}  // namespace ascendlab::c_api

using vector_int8_t = ascendlab::c_api::Vector<int8_t>;
using vector_uint8_t = ascendlab::c_api::Vector<uint8_t>;
using vector_int16_t = ascendlab::c_api::Vector<int16_t>;
using vector_uint16_t = ascendlab::c_api::Vector<uint16_t>;
using vector_int32_t = ascendlab::c_api::Vector<int32_t>;
using vector_uint32_t = ascendlab::c_api::Vector<uint32_t>;
using vector_int64_t = ascendlab::c_api::Vector<int64_t>;
using vector_uint64_t = ascendlab::c_api::Vector<uint64_t>;
using vector_half = ascendlab::c_api::Vector<half>;
using vector_bfloat16_t = ascendlab::c_api::Vector<bfloat16_t>;
using vector_float = ascendlab::c_api::Vector<float>;
using vector_load_unalign = ascendlab::reg::UnalignedRegister;
using vector_store_unalign = ascendlab::reg::UnalignedRegister;

// One form of a call on registers. `head` and `parameters` stand in brackets, and the statements see `call`.
#define ASCENDLAB_R_FORM(head, name, parameters, ...)                          \
    ASCENDLAB_LIST head void name(ASCENDLAB_LIST parameters, ASCENDLAB_SITE) { \
        using namespace ascendlab;                                             \
        const Call call{#name, site};                                          \
        __VA_ARGS__;                                                           \
    }
#define ASCENDLAB_RESULT(T) ascendlab::c_api::Vector<T>&
#define ASCENDLAB_READ(T) const ascendlab::c_api::Vector<T>&
#define ASCENDLAB_MASK const vector_bool& mask

ASCENDLAB_R_FORM((inline), asc_mem_bar, (mem_bar_t order),
                 memory_barrier(call, reg::MemType(order >> 4), reg::MemType(order & 15)))

#define ASCENDLAB_R_MASKS(width, bytes)                                                             \
    inline vector_bool asc_create_mask_##width(mask_pattern_t pat_mode, ASCENDLAB_SITE) {           \
        return ascendlab::reg::pattern_mask({"asc_create_mask_" #width, site}, bytes,               \
                                            ascendlab::reg::MaskPattern(pat_mode));                 \
    }                                                                                               \
    inline vector_bool asc_update_mask_##width(uint32_t& remaining, ASCENDLAB_SITE) {               \
        return ascendlab::reg::counted_mask({"asc_update_mask_" #width, site}, bytes, remaining);   \
    }                                                                                               \
    ASCENDLAB_R_FORM(                                                                               \
        (inline), asc_intlv_##width,                                                                \
        (vector_bool & dst0, vector_bool & dst1, const vector_bool& src0, const vector_bool& src1), \
        interleave_masks(call, false, bytes, dst0, dst1, src0, src1))                               \
    ASCENDLAB_R_FORM(                                                                               \
        (inline), asc_deintlv_##width,                                                              \
        (vector_bool & dst0, vector_bool & dst1, const vector_bool& src0, const vector_bool& src1), \
        interleave_masks(call, true, bytes, dst0, dst1, src0, src1))
ASCENDLAB_R_MASKS(b8, 1)
ASCENDLAB_R_MASKS(b16, 2)
ASCENDLAB_R_MASKS(b32, 4)

#define ASCENDLAB_R_MASK_LOGIC(name, logic)                                                                 \
    ASCENDLAB_R_FORM((inline), name,                                                                        \
                     (vector_bool & dst, const vector_bool& src0, const vector_bool& src1, ASCENDLAB_MASK), \
                     combine_masks(call, reg::MaskLogic::logic, dst, src0, src1, &mask))
ASCENDLAB_R_MASK_LOGIC(asc_and, And)
ASCENDLAB_R_MASK_LOGIC(asc_or, Or)
ASCENDLAB_R_MASK_LOGIC(asc_xor, Xor)
ASCENDLAB_R_MASK_LOGIC(asc_select, Select)

#define ASCENDLAB_MASK_PAIR vector_bool &dst, const vector_bool &src
ASCENDLAB_R_FORM((inline), asc_not, (ASCENDLAB_MASK_PAIR, ASCENDLAB_MASK),
                 combine_masks(call, reg::MaskLogic::Not, dst, src, src, &mask))
ASCENDLAB_R_FORM((inline), asc_copy, (ASCENDLAB_MASK_PAIR, ASCENDLAB_MASK),
                 combine_masks(call, reg::MaskLogic::Move, dst, src, src, &mask))
ASCENDLAB_R_FORM((inline), asc_copy, (ASCENDLAB_MASK_PAIR),
                 combine_masks(call, reg::MaskLogic::Move, dst, src, src, nullptr))
ASCENDLAB_R_FORM(ASCENDLAB_OF_T, asc_copy, (vector_bool & dst, ASCENDLAB_READ(T) src, int16_t part),
                 mask_from_register(call, dst, src.view(), part))
ASCENDLAB_R_FORM((inline), asc_pack, (ASCENDLAB_MASK_PAIR), pack_mask(call, false, false, dst, src))
ASCENDLAB_R_FORM((inline), asc_pack_v2, (ASCENDLAB_MASK_PAIR), pack_mask(call, false, true, dst, src))
ASCENDLAB_R_FORM((inline), asc_unpack_lower, (ASCENDLAB_MASK_PAIR), pack_mask(call, true, false, dst, src))
ASCENDLAB_R_FORM((inline), asc_unpack_upper, (ASCENDLAB_MASK_PAIR), pack_mask(call, true, true, dst, src))

inline vector_bool asc_get_mask_spr_b16(ASCENDLAB_SITE) {
    return ascendlab::reg::core_mask({"asc_get_mask_spr_b16", site}, 2);
}
inline vector_bool asc_get_mask_spr_b32(ASCENDLAB_SITE) {
    return ascendlab::reg::core_mask({"asc_get_mask_spr_b32", site}, 4);
}
inline void asc_clear_ar_spr(ASCENDLAB_SITE) {
    ascendlab::reg::clear_squeezed_bytes({"asc_clear_ar_spr", site});
}
inline int64_t asc_get_squeeze_status(ASCENDLAB_SITE) {
    return ascendlab::reg::squeezed_bytes({"asc_get_squeeze_status", site});
}
inline int64_t asc_get_ar_spr(ASCENDLAB_SITE) {
    return ascendlab::reg::squeezed_bytes({"asc_get_ar_spr", site});
}

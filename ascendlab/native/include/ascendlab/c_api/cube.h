// The C API's calls of the cube core: its copies, loads, products and their registers.
#pragma once

#include "ascendlab/c_api/calls.h"
#include "ascendlab/c_api/cube_library.h"

union asc_fill_value_config {
    uint64_t config = 0;
    struct {
        uint64_t repeat : 15, reserved1 : 1, blk_num : 15, reserved2 : 1, dst_gap : 15, reserved3 : 17;
    };
};
union asc_load3d_v2_config {
    uint64_t config = 1 << 16;
    struct {
        uint64_t rpt_stride : 16, rpt_time : 8, rpt_mode : 1, reserved2 : 39;
    };
};
union asc_l13d_fmatrix_config {
    uint64_t config = 0;
    struct {
        uint16_t l1_height, l1_width;
        uint8_t padding_left_size, padding_right_size, padding_top_size, padding_bottom_size;
    };
};
enum QuantMode_post { NoConv };

namespace ascendlab::c_api {

// A pointer to void holds bytes of no particular type.
template <typename T>
using Element = std::conditional_t<std::is_void_v<T>, uint8_t, T>;

template <typename T>
Global matrix_in_gm(__gm__ T* pointer) {
    static_assert(!std::is_const_v<T>,
                  "the C API takes no pointer to const: remove the const, or cast it away");
    const auto address = (uint8_t*)(uint64_t)pointer;
    return {address, address, 0, 0, dtype_of<Element<T>>()};
}

inline AscendC::MmadParams product_of(uint16_t m, uint16_t k, uint16_t n, uint8_t unit_flag, bool from_bias,
                                      bool from_zero, bool option) {
    AscendC::MmadParams params(m, n, k, unit_flag, from_bias, from_zero);
#if ASCENDLAB_EXTENDS_CUBE_API
    params.disableGemv = option;
#else
    params.kDirectionAlign = option;
#endif
    return params;
}

}  // namespace ascendlab::c_api

#define ASCENDLAB_AT(Memory, pointer, T)                                              \
    ascendlab::local_from(running.call, AscendC::Hardware::Memory, (uint64_t)pointer, \
                          ascendlab::dtype_of<Element<T>>())
#define ASCENDLAB_L1_TO(Memory) running.call, ASCENDLAB_AT(Memory, dst, T), ASCENDLAB_AT(L1, src, T)
#define ASCENDLAB_GM_TO(Memory) running.call, ASCENDLAB_AT(Memory, dst, T), matrix_in_gm(src)
#define ASCENDLAB_BYTES_TO_L1 running.call, ASCENDLAB_AT(L1, dst, void), untyped(matrix_in_gm(src))
#define ASCENDLAB_C_PLAIN(head, name, parameters, ...) \
    ASCENDLAB_C_FORM(head, name, parameters, Running, (Then::GoesOn), __VA_ARGS__)
#define ASCENDLAB_C_SETTING(name, parameters, ...) ASCENDLAB_C_PLAIN((inline), name, parameters, __VA_ARGS__)

// Products.
#define ASCENDLAB_FACTORS(T, U)                                                                       \
    __cc__ U *c_matrix, __ca__ T *a_matrix, __cb__ T *b_matrix, uint16_t left_height, uint16_t n_dim, \
        uint16_t right_width
#define ASCENDLAB_MMAD(T, U, option)                                                  \
    ascendlab::mmad(                                                                  \
        running.call, ASCENDLAB_AT(L0C, c_matrix, U), ASCENDLAB_AT(L0A, a_matrix, T), \
        ASCENDLAB_AT(L0B, b_matrix, T), nullptr,                                      \
        product_of(left_height, n_dim, right_width, unit_flag, c_matrix_source, c_matrix_init_val, option))
#define ASCENDLAB_C_MMAD(head, name, T, U, option)                                                   \
    ASCENDLAB_C_CALL(head, name,                                                                     \
                     (ASCENDLAB_FACTORS(T, U), uint8_t unit_flag, bool option, bool c_matrix_source, \
                      bool c_matrix_init_val),                                                       \
                     ASCENDLAB_MMAD(T, U, option))
inline void asc_set_mmad_direction_m() {}  // The order in which fractals are summed changes no result.
inline void asc_set_mmad_direction_n() {}
inline void asc_enable_hf32(ASCENDLAB_SITE) { ascendlab::set_hf32({"asc_enable_hf32", site}, true); }
inline void asc_set_fp32_mode(ASCENDLAB_SITE) { ascendlab::set_hf32({"asc_set_fp32_mode", site}, false); }
ASCENDLAB_C_SETTING(asc_enable_hf32_trans, (uint32_t mode),
                    ascendlab::set_hf32_rounding(running.call, mode != 0))

// The bias table and the Fixpipe buffer.
#define ASCENDLAB_TABLE_BURSTS(source_gap, gap) \
    uint16_t n_burst, uint16_t len_burst, uint16_t source_gap, uint16_t gap
ASCENDLAB_C_PLAIN(ASCENDLAB_OF_T, asc_copy_l12bt,
                  (uint64_t dst, __cbuf__ T* src, uint16_t conv_control,
                   ASCENDLAB_TABLE_BURSTS(source_gap, dst_gap)),
                  copy_to_bias_table(running.call, dst, ASCENDLAB_AT(L1, src, T), conv_control != 0, n_burst,
                                     len_burst, source_gap, dst_gap))
ASCENDLAB_C_CALL(ASCENDLAB_OF_T, asc_copy_l12bt, (uint64_t dst, __cbuf__ T* src, uint32_t size),
                 copy_to_table(ASCENDLAB_L1_TO(BIAS), size))
ASCENDLAB_C_PLAIN(ASCENDLAB_OF_T_U, asc_copy_l12fb,
                  (__fbuf__ U * dst, __cbuf__ T* src, ASCENDLAB_TABLE_BURSTS(src_gap_size, dst_gap_size)),
                  copy_to_fixpipe_buffer(ASCENDLAB_L1_TO(FIXBUF), n_burst, len_burst, src_gap_size,
                                         dst_gap_size))
ASCENDLAB_C_CALL(ASCENDLAB_OF_T_U, asc_copy_l12fb, (__fbuf__ U * dst, __cbuf__ T* src, uint32_t size),
                 copy_to_table(ASCENDLAB_L1_TO(FIXBUF), size))
ASCENDLAB_C_SETTING(asc_set_l0c2gm_config,
                    ([[maybe_unused]] uint64_t relu_pre, uint64_t quant_pre, bool enable_unit_flag),
                    set_scale_address(running.call, quant_pre, enable_unit_flag))
ASCENDLAB_C_SETTING(asc_set_l0c_copy_prequant, (uint64_t config),
                    ascendlab::set_fixpipe_scale(running.call, config))

// The value's own width decides the pattern, whatever the pointer's type.
#define ASCENDLAB_C_FILL_WITH(name, space, Memory, Value)                                                  \
    ASCENDLAB_C_CALL(ASCENDLAB_OF_T, name,                                                                 \
                     (space T * dst, Value value, const asc_fill_value_config& config),                    \
                     ascendlab::fill_matrix(running.call, ASCENDLAB_AT(Memory, dst, Value), config.repeat, \
                                            config.blk_num, config.dst_gap, ascendlab::bits_of(value)))
#define ASCENDLAB_C_FILL(name, space, Memory)            \
    ASCENDLAB_C_FILL_WITH(name, space, Memory, half)     \
    ASCENDLAB_C_FILL_WITH(name, space, Memory, uint32_t) \
    ASCENDLAB_C_FILL_WITH(name, space, Memory, bfloat16_t)
ASCENDLAB_C_FILL(asc_fill_l1, __cbuf__, L1)
ASCENDLAB_C_FILL(asc_fill_l0a, __ca__, L0A)
ASCENDLAB_C_FILL(asc_fill_l0b, __cb__, L0B)

// Loads of an image.
#define ASCENDLAB_C_LOAD_3D(name, space, Memory)                                                           \
    ASCENDLAB_C_CALL(                                                                                      \
        ASCENDLAB_OF_T, name,                                                                              \
        (space T * dst, __cbuf__ T * src, uint16_t k_extension, uint16_t m_extension, uint16_t k_start_pt, \
         uint16_t m_start_pt, uint8_t stride_w, uint8_t stride_h, uint8_t filter_w, uint8_t filter_h,      \
         uint8_t dilation_filter_w, uint8_t dilation_filter_h, bool filter_size_w, bool filter_size_h,     \
         bool transpose, bool f_matrix_ctrl, uint16_t channel_size),                                       \
        ascendlab::load_3d(ASCENDLAB_L1_TO(Memory),                                                        \
                           {{},                                                                            \
                            0,                                                                             \
                            0,                                                                             \
                            channel_size,                                                                  \
                            k_extension,                                                                   \
                            m_extension,                                                                   \
                            k_start_pt,                                                                    \
                            m_start_pt,                                                                    \
                            stride_w,                                                                      \
                            stride_h,                                                                      \
                            filter_w,                                                                      \
                            filter_h,                                                                      \
                            dilation_filter_w,                                                             \
                            dilation_filter_h,                                                             \
                            transpose,                                                                     \
                            false,                                                                         \
                            filter_size_w,                                                                 \
                            filter_size_h,                                                                 \
                            f_matrix_ctrl},                                                                \
                           true))
ASCENDLAB_C_LOAD_3D(asc_copy_l12l0a, __ca__, L0A)
ASCENDLAB_C_LOAD_3D(asc_copy_l12l0b, __cb__, L0B)
#define ASCENDLAB_C_IMAGE(name, right)                                                                \
    ASCENDLAB_C_SETTING(name, (asc_l13d_fmatrix_config & config),                                     \
                        const uint8_t pads[] = {config.padding_left_size, config.padding_right_size,  \
                                                config.padding_top_size, config.padding_bottom_size}; \
                        ascendlab::set_image(running.call, config.l1_height, config.l1_width, pads, right))
ASCENDLAB_C_IMAGE(asc_set_l13d_fmatrix, false)
ASCENDLAB_C_IMAGE(asc_set_l13d_fmatrix_b, true)
ASCENDLAB_C_SETTING(asc_set_l13d_rpt, (asc_load3d_v2_config & config),
                    const AscendC::LoadDataRepeatParam repeat(config.rpt_stride, config.rpt_time,
                                                              config.rpt_mode);
                    ascendlab::set_image_repeat(running.call, repeat);
                    ascendlab::set_image_stride(running.call, repeat, config.config >> 32))
#define ASCENDLAB_C_PADDING(Value)                            \
    ASCENDLAB_C_SETTING(asc_set_l13d_padding, (Value config), \
                        ascendlab::set_image_padding(running.call, ascendlab::bits_of(config)))
ASCENDLAB_C_PADDING(uint64_t)
ASCENDLAB_C_PADDING(half)
ASCENDLAB_C_PADDING(int16_t)
ASCENDLAB_C_PADDING(uint16_t)

#if ASCENDLAB_EXTENDS_CUBE_API
#include "ascendlab/c_api/cube_950.h"
#else
#include "ascendlab/c_api/cube_a2.h"
#endif

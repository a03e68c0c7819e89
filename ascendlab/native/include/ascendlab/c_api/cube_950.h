// The forms that the Ascend 950 has of the C API's cube calls. Only c_api/cube.h includes it.
#pragma once

ASCENDLAB_C_MMAD(ASCENDLAB_OF_T_U, asc_mmad, T, U, disable_gemv)

ASCENDLAB_C_CALL((inline), asc_copy_gm2l1,
                 (__cbuf__ void* dst, __gm__ void* src, uint32_t n_burst, uint32_t len_burst,
                  uint8_t pad_func_mode, [[maybe_unused]] uint64_t src_stride,
                  [[maybe_unused]] uint32_t dst_stride),
                 copy_burst_to_l1(ASCENDLAB_BYTES_TO_L1, n_burst, len_burst, pad_func_mode))
ASCENDLAB_C_CALL(
    (inline), asc_copy_gm2l1,
    (__cbuf__ void*, __gm__ void*, uint32_t, uint32_t, uint16_t, uint16_t, uint16_t, uint8_t, uint8_t),
    ascendlab::refuse_cube_form(running.call, "not-emulated/form",
                                ascendlab::translatable("`asc_copy_gm2l1` of a grid of fractals")))
ASCENDLAB_C_CALL(ASCENDLAB_OF_T, asc_copy_gm2l1_align,
                 (__cbuf__ T * dst, __gm__ T* src, uint32_t n_burst, uint32_t len_burst,
                  uint8_t left_padding_count, uint8_t right_padding_count, bool data_select_bit,
                  [[maybe_unused]] uint8_t l2_cache_ctl, uint64_t burst_src_stride,
                  uint32_t burst_dst_stride),
                 copy_bytes_to_l1(ASCENDLAB_GM_TO(L1), n_burst, len_burst,
                                  {data_select_bit, left_padding_count, right_padding_count, 0},
                                  burst_src_stride, burst_dst_stride))
ASCENDLAB_C_SETTING(asc_set_gm2l1_nz_para, (uint64_t config), set_nz_register(running.call, config))
#define ASCENDLAB_C_TO_NZ(name, copy)                                                                        \
    ASCENDLAB_C_CALL(                                                                                        \
        ASCENDLAB_OF_T, name,                                                                                \
        (__cbuf__ T * dst, __gm__ T * src, uint64_t loop1_src_stride, [[maybe_unused]] uint8_t l2_cache_ctl, \
         uint16_t n_value, uint32_t d_value, uint64_t loop4_src_stride, bool smallc0_en),                    \
        ascendlab::copy(ASCENDLAB_GM_TO(L1),                                                                 \
                        nz_matrices(running.call, ascendlab::dtype_of<T>(), n_value, d_value,                \
                                    loop1_src_stride, loop4_src_stride, smallc0_en)))
ASCENDLAB_C_TO_NZ(asc_copy_gm2l1_nd2nz, nd_to_nz)
ASCENDLAB_C_TO_NZ(asc_copy_gm2l1_dn2nz, dn_to_nz)

#define ASCENDLAB_C_LOAD_GRID(name, space, Memory, transposes)                                             \
    ASCENDLAB_C_CALL(                                                                                      \
        ASCENDLAB_OF_T, name,                                                                              \
        (space T * dst, __cbuf__ T * src, uint16_t m_start_position, uint16_t k_start_position,            \
         uint8_t m_step, uint8_t k_step, int16_t src_stride, uint16_t dst_stride),                         \
        ascendlab::load_grid(ASCENDLAB_L1_TO(Memory), {m_start_position, k_start_position, m_step, k_step, \
                                                       src_stride, dst_stride, transposes, 0}))
ASCENDLAB_C_LOAD_GRID(asc_copy_l12l0a, __ca__, L0A, false)
ASCENDLAB_C_LOAD_GRID(asc_copy_l12l0b, __cb__, L0B, false)
ASCENDLAB_C_LOAD_GRID(asc_copy_l12l0a_transpose, __ca__, L0A, true)
ASCENDLAB_C_LOAD_GRID(asc_copy_l12l0b_transpose, __cb__, L0B, true)
ASCENDLAB_C_CALL(ASCENDLAB_OF_T, asc_copy_l12l0b_trans,
                 (__cb__ T * dst, __cbuf__ T* src, uint16_t index_id, uint8_t repeat, uint16_t src_stride,
                  uint16_t dst_gap, uint16_t dst_frac_gap, uint16_t src_frac_gap),
                 ascendlab::load_squares(ASCENDLAB_L1_TO(L0B),
                                         ascendlab::FractalLoad{index_id,
                                                                {repeat, src_stride, dst_gap + 1},
                                                                {},
                                                                true,
                                                                src_frac_gap + 1,
                                                                dst_frac_gap + 1}))
ASCENDLAB_C_CALL(ASCENDLAB_OF_T_U, asc_copy_l12ub,
                 (__ubuf__ U * dst, __cbuf__ T* src, bool sub_blockid, uint16_t n_burst, uint16_t len_burst,
                  uint16_t src_gap, uint16_t dst_gap),
                 ascendlab::send_to_ub(ASCENDLAB_L1_TO(UB), {n_burst, len_burst, src_gap, dst_gap},
                                       sub_blockid))

// `choice` stands in brackets, and has the parameters that differ between the destinations.
#define ASCENDLAB_C_RESULT(name, space, outlet, choice, halves, sub_block)                                 \
    ASCENDLAB_C_CALL(                                                                                      \
        ASCENDLAB_OF_T_U, name,                                                                            \
        (space T * dst, __cc__ U * src, uint16_t n_size, uint16_t m_size, uint32_t dst_stride,             \
         uint16_t src_stride, ASCENDLAB_LIST choice, uint8_t clip_relu_pre, uint8_t unit_flag_mode,        \
         uint64_t quant_pre, uint8_t relu_pre, bool channel_split, bool nz2nd_en, uint64_t quant_post,     \
         uint8_t relu_post, bool clip_relu_post, uint8_t eltwise_op, bool eltwise_antq_en, bool c0_pad_en, \
         bool broadcast_en, bool nz2dn_en),                                                                \
        using Layout = AscendC::CO2Layout;                                                                 \
        copy_result(running.call, outlet, ASCENDLAB_AT(L0C, src, U),                                       \
                    {nz2nd_en   ? Layout::ROW_MAJOR                                                        \
                     : nz2dn_en ? Layout::COLUMN_MAJOR                                                     \
                                : Layout::NZ,                                                              \
                     m_size, n_size, src_stride, dst_stride, QuantMode_t(quant_pre), 0, relu_pre != 0,     \
                     unit_flag_mode, channel_split, 1, 0, 0, 1, halves, sub_block},                        \
                    relu_pre > 1 || clip_relu_pre || quant_post || relu_post || clip_relu_post ||          \
                        eltwise_op || eltwise_antq_en || c0_pad_en || broadcast_en))
ASCENDLAB_C_RESULT(asc_copy_l0c2gm, __gm__, matrix_in_gm(dst), ([[maybe_unused]] uint8_t l2_cache_ctl), 0, 0)
ASCENDLAB_C_RESULT(asc_copy_l0c2l1, __cbuf__, ASCENDLAB_AT(L1, dst, T),
                   ([[maybe_unused]] uint8_t l2_cache_ctl), 0, 0)
ASCENDLAB_C_RESULT(asc_copy_l0c2ub, __ubuf__, ASCENDLAB_AT(UB, dst, T),
                   (uint8_t dual_dst_ctl, bool sub_blockid), dual_dst_ctl, sub_blockid)
ASCENDLAB_C_CALL(ASCENDLAB_OF_T_U, asc_copy_l0c2l1,
                 (__cbuf__ T * dst, __cc__ U* src, uint16_t n_size, uint16_t m_size, uint32_t dst_stride,
                  uint16_t src_stride, uint8_t clip_relu_pre, uint8_t unit_flag_mode, uint64_t quant_pre,
                  uint8_t relu_pre, bool channel_split, bool nz2nd_en, uint64_t quant_post, uint8_t relu_post,
                  bool clip_relu_post, uint8_t eltwise_op, uint8_t eltwise_antq_en, bool c0_pad_en),
                 asc_copy_l0c2l1(dst, src, n_size, m_size, dst_stride, src_stride, 0, clip_relu_pre,
                                 unit_flag_mode, quant_pre, relu_pre, channel_split, nz2nd_en, quant_post,
                                 relu_post, clip_relu_post, eltwise_op, eltwise_antq_en, c0_pad_en, false,
                                 false, site))
ASCENDLAB_C_SETTING(asc_set_l0c2gm_nz2nd, (uint64_t nd_num, uint64_t src_nd_stride, uint64_t dst_nd_stride),
                    ascendlab::set_fixpipe_matrices(running.call, nd_num, src_nd_stride, dst_nd_stride))
ASCENDLAB_C_SETTING(asc_set_l0c2gm_channel_para, (uint64_t config), set_row_step(running.call, config >> 48))

// The forms that the Atlas A2 has of the C API's cube calls. Only c_api/cube.h includes it.
#pragma once

ASCENDLAB_C_MMAD(ASCENDLAB_OF_T_U, asc_mmad, T, U, k_direction_align)
ASCENDLAB_C_MMAD((inline), asc_mmad_s4, AscendC::int4b_t, int32_t, k_direction_align)
// Its three further parameters are reserved.
ASCENDLAB_C_CALL(ASCENDLAB_OF_T_U, asc_mmad,
                 (ASCENDLAB_FACTORS(T, U), [[maybe_unused]] uint8_t feat_offset,
                  [[maybe_unused]] uint8_t smask_offset, uint8_t unit_flag, bool k_direction_align,
                  [[maybe_unused]] bool is_weight_offset, bool c_matrix_source, bool c_matrix_init_val),
                 ASCENDLAB_MMAD(T, U, k_direction_align))
ASCENDLAB_C_CALL(
    (inline), asc_mmad_sparse,
    (ASCENDLAB_FACTORS(int8_t, int32_t), uint8_t unit_flag, bool c_matrix_source, bool c_matrix_init_val),
    ascendlab::sparse_mmad(running.call, ASCENDLAB_AT(L0C, c_matrix, int32_t),
                           ASCENDLAB_AT(L0A, a_matrix, int8_t), ASCENDLAB_AT(L0B, b_matrix, int8_t),
                           {left_height, right_width, n_dim, unit_flag, c_matrix_source, c_matrix_init_val}))

#define ASCENDLAB_L1_BURSTS uint16_t n_burst, uint16_t len_burst, uint16_t src_gap, uint16_t dst_gap
ASCENDLAB_C_SETTING(asc_copy_gm2l1, (__cbuf__ void* dst, __gm__ void* src, ASCENDLAB_L1_BURSTS),
                    ascendlab::copy_blocks(ASCENDLAB_BYTES_TO_L1, {n_burst, len_burst, src_gap, dst_gap}))
ASCENDLAB_C_CALL((inline), asc_copy_gm2l1, (__cbuf__ void* dst, __gm__ void* src, uint32_t size),
                 ascendlab::copy_count(ASCENDLAB_BYTES_TO_L1, size, 8))
ASCENDLAB_C_CALL((inline), asc_copy_l12gm, (__gm__ void* dst, __cbuf__ void* src, ASCENDLAB_L1_BURSTS),
                 ascendlab::copy_blocks(running.call, untyped(matrix_in_gm(dst)), ASCENDLAB_AT(L1, src, void),
                                        {n_burst, len_burst, src_gap, dst_gap}))
ASCENDLAB_C_CALL(ASCENDLAB_OF_T, asc_copy_gm2l1_nd2nz,
                 (__cbuf__ T * dst, __gm__ T* src, uint16_t nd_num, uint16_t n_value, uint16_t d_value,
                  uint16_t src_nd_matrix_stride, uint16_t src_d_value, uint16_t dst_nz_c0_stride,
                  uint16_t dst_nz_n_stride, uint16_t dst_nz_matrix_stride),
                 ascendlab::nd_to_nz(ASCENDLAB_GM_TO(L1),
                                     {nd_num, n_value, d_value, src_nd_matrix_stride, src_d_value,
                                      dst_nz_c0_stride, dst_nz_n_stride, dst_nz_matrix_stride}))

// With 16-bit integers there is no load of fractals, so the copy of bursts is chosen.
#define ASCENDLAB_C_LOAD_2D(name, space, source, start, operands)                                 \
    ASCENDLAB_C_CALL(                                                                             \
        (template <typename T,                                                                    \
                   std::enable_if_t<!ascendlab::kIsOneOf<T, void, int16_t, uint16_t>, int> = 0>), \
        name,                                                                                     \
        (space T * dst, source T * src, uint16_t start, uint8_t repeat, uint16_t src_stride,      \
         uint16_t dst_gap),                                                                       \
        ascendlab::load_2d(operands, {start, repeat, src_stride, 0, dst_gap, false, 0}))
ASCENDLAB_C_LOAD_2D(asc_copy_gm2l1, __cbuf__, __gm__, base_idx, ASCENDLAB_GM_TO(L1))
ASCENDLAB_C_LOAD_2D(asc_copy_gm2l0a, __ca__, __gm__, base_idx, ASCENDLAB_GM_TO(L0A))
ASCENDLAB_C_LOAD_2D(asc_copy_gm2l0b, __cb__, __gm__, base_idx, ASCENDLAB_GM_TO(L0B))
ASCENDLAB_C_LOAD_2D(asc_copy_l12l0a, __ca__, __cbuf__, start_index, ASCENDLAB_L1_TO(L0A))
ASCENDLAB_C_LOAD_2D(asc_copy_l12l0b, __cb__, __cbuf__, start_index, ASCENDLAB_L1_TO(L0B))
#define ASCENDLAB_C_LOAD_SQUARES(name, space, Memory)                                             \
    ASCENDLAB_C_CALL(                                                                             \
        ASCENDLAB_OF_T, name,                                                                     \
        (space T * dst, __cbuf__ T * src, uint16_t index_id, uint8_t repeat, uint16_t src_stride, \
         uint16_t dst_gap, bool enable_addr_decrement, uint16_t dst_frac_gap),                    \
        const int64_t parts = ascendlab::fractals_in_square(ascendlab::kBits<T>);                 \
        ascendlab::load_squares(                                                                  \
            ASCENDLAB_L1_TO(Memory),                                                              \
            ascendlab::FractalLoad{                                                               \
                index_id * parts,                                                                 \
                {repeat, (enable_addr_decrement ? -parts : parts) * src_stride, dst_gap + 1},     \
                {},                                                                               \
                true,                                                                             \
                1,                                                                                \
                dst_frac_gap + 1}))
ASCENDLAB_C_LOAD_SQUARES(asc_copy_l12l0a_trans, __ca__, L0A)
ASCENDLAB_C_LOAD_SQUARES(asc_copy_l12l0b_trans, __cb__, L0B)
ASCENDLAB_C_CALL((inline), asc_copy_l12l0b_sparse,
                 (__cb__ int8_t* dst, __cbuf__ int8_t* src, __cbuf__ int8_t* index, uint16_t start_index,
                  uint8_t repeat),
                 ascendlab::load_sparse(running.call, ASCENDLAB_AT(L0B, dst, int8_t),
                                        ASCENDLAB_AT(L1, src, int8_t), ASCENDLAB_AT(L1, index, uint8_t),
                                        {start_index, repeat, 1, 0, 0, false, 0}))
ASCENDLAB_C_SETTING(asc_set_l13d_size, (uint64_t value), ascendlab::set_image_boundary(running.call, value))

// For NZ output the stride counts 32-byte blocks.
#define ASCENDLAB_C_RESULT(name, space, outlet)                                                         \
    ASCENDLAB_C_CALL(                                                                                   \
        ASCENDLAB_OF_T_U, name,                                                                         \
        (space T * dst, __cc__ U * src, uint16_t n_size, uint16_t m_size, uint32_t dst_stride,          \
         uint16_t src_stride, uint8_t unit_flag_mode, uint64_t quant_pre, uint8_t relu_pre,             \
         bool channel_split, bool nz2nd_en),                                                            \
        copy_result(running.call, outlet, ASCENDLAB_AT(L0C, src, U),                                    \
                    {nz2nd_en ? AscendC::CO2Layout::ROW_MAJOR : AscendC::CO2Layout::NZ, m_size, n_size, \
                     src_stride, uint64_t{dst_stride} * (nz2nd_en ? 1 : 32 / sizeof(Element<T>)),       \
                     QuantMode_t(quant_pre), 0, relu_pre != 0, unit_flag_mode, channel_split},          \
                    relu_pre > 1))
ASCENDLAB_C_RESULT(asc_copy_l0c2gm, __gm__, matrix_in_gm(dst))
ASCENDLAB_C_RESULT(asc_copy_l0c2l1, __cbuf__, ASCENDLAB_AT(L1, dst, T))
ASCENDLAB_C_SETTING(asc_set_l0c_copy_params,
                    (uint16_t nd_num, uint16_t src_nd_stride, uint16_t dst_nd_stride),
                    ascendlab::set_fixpipe_matrices(running.call, nd_num, src_nd_stride, dst_nd_stride))

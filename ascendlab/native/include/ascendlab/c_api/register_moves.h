// The C API's loads and stores between UB and registers.
#pragma once

#include "ascendlab/c_api/register_types.h"

namespace ascendlab::c_api {

// Gives the pointer's address, and then moves the pointer.
template <typename Pointer>
ASCENDLAB_INLINE uint64_t advancing(Pointer& pointer, int64_t bytes) {
    const auto address = (uint64_t)pointer;
    pointer = (Pointer)(address + bytes);
    return address;
}

// The first lane and an interleaved pair are stored whatever the mask.
template <typename T>
reg::Mask every_lane(const Call& call) {
    return reg::pattern_mask(call, sizeof(T) < 4 ? sizeof(T) : 4, reg::MaskPattern::ALL);
}

}  // namespace ascendlab::c_api

// A load has three ways to give its address: as it is, with an offset, and with a step after the access. An
// offset counts `unit` bytes, and the statement sees `address`.
#define ASCENDLAB_R_LOADS(name, stepping_name, results, unit, ...)                                         \
    ASCENDLAB_R_FORM(ASCENDLAB_OF_T, name, (ASCENDLAB_LIST results, __ubuf__ T * src, int32_t offset = 0), \
                     const uint64_t address = (uint64_t)src + offset * int64_t{unit};                      \
                     __VA_ARGS__)                                                                          \
    ASCENDLAB_R_FORM(ASCENDLAB_OF_T, stepping_name,                                                        \
                     (ASCENDLAB_LIST results, __ubuf__ T * &src, int32_t offset),                          \
                     const uint64_t address = c_api::advancing(src, offset * int64_t{unit});               \
                     __VA_ARGS__)
#define ASCENDLAB_R_LOAD(how, version, kind, unit, widths)                                                  \
    ASCENDLAB_R_LOADS(                                                                                      \
        asc_loadalign##how##version, asc_loadalign##how##_postupdate##version, (ASCENDLAB_RESULT(T) dst),   \
        sizeof(T), static_assert((sizeof(T) & (widths)) != 0, "this load is not for a type of this width"); \
        load_register(call, {reg::LoadForm::kind, unit}, dst.view(), address))
ASCENDLAB_R_LOAD(, , Whole, 1, 1 | 2 | 4 | 8)
ASCENDLAB_R_LOAD(_brc_elem, , Broadcast, sizeof(T), 1 | 2 | 4)
ASCENDLAB_R_LOAD(_brc_datablock, , Block, 8, 1 | 2 | 4)
ASCENDLAB_R_LOAD(_brc_elem2datablock, , UnitToBlock, sizeof(T), 2 | 4)
ASCENDLAB_R_LOAD(_upsample, , Twice, sizeof(T), 1 | 2)
ASCENDLAB_R_LOAD(_downsample, , EveryOther, sizeof(T), 1 | 2)
ASCENDLAB_R_LOAD(_unpack, , Widened, sizeof(T), 1 | 2 | 4)
ASCENDLAB_R_LOAD(_unpack4, , WidenedFour, 1, 1)
// Older names.
ASCENDLAB_R_LOAD(_brc, , Broadcast, sizeof(T), 1 | 2 | 4)
ASCENDLAB_R_LOAD(_brc, _v2, Block, 8, 1 | 2 | 4)
ASCENDLAB_R_LOAD(_brc, _v3, UnitToBlock, sizeof(T), 2 | 4)
ASCENDLAB_R_LOAD(_unpack, _v2, WidenedFour, 1, 1)
ASCENDLAB_R_LOADS(asc_loadalign_deintlv, asc_loadalign_deintlv_postupdate,
                  (ASCENDLAB_RESULT(T) dst0, ASCENDLAB_RESULT(T) dst1), sizeof(T),
                  load_register(call, {reg::LoadForm::Deinterleaved, sizeof(T)}, dst0.view(), address,
                                dst1.reg))

#define ASCENDLAB_R_LOAD_MASK(name, form)                              \
    ASCENDLAB_R_LOADS(name, name##_postupdate, (vector_bool & dst), 1, \
                      load_mask(call, reg::MaskForm::form, dst, address))
ASCENDLAB_R_LOAD_MASK(asc_loadalign, Whole)
ASCENDLAB_R_LOAD_MASK(asc_loadalign_upsample, Twice)
ASCENDLAB_R_LOAD_MASK(asc_loadalign_downsample, EveryOther)

// The same for a store. `last` is what follows the offset, with its comma.
#define ASCENDLAB_R_STORES(name, sources, last, unit, ...)                                                 \
    ASCENDLAB_R_FORM(ASCENDLAB_OF_T, name, (__ubuf__ T * dst, ASCENDLAB_LIST sources ASCENDLAB_LIST last), \
                     const uint64_t address = (uint64_t)dst;                                               \
                     __VA_ARGS__)                                                                          \
    ASCENDLAB_R_FORM(ASCENDLAB_OF_T, name,                                                                 \
                     (__ubuf__ T * dst, ASCENDLAB_LIST sources, int32_t offset ASCENDLAB_LIST last),       \
                     const uint64_t address = (uint64_t)dst + offset * int64_t{unit};                      \
                     __VA_ARGS__)
#define ASCENDLAB_R_STEPPING_STORES(name, stepping_name, sources, last, unit, ...)                    \
    ASCENDLAB_R_STORES(name, sources, last, unit, __VA_ARGS__)                                        \
    ASCENDLAB_R_FORM(ASCENDLAB_OF_T, stepping_name,                                                   \
                     (__ubuf__ T * &dst, ASCENDLAB_LIST sources, int32_t offset ASCENDLAB_LIST last), \
                     const uint64_t address = c_api::advancing(dst, offset * int64_t{unit});          \
                     __VA_ARGS__)
#define ASCENDLAB_R_STORE(how, version, kind, unit, widths)                                               \
    ASCENDLAB_R_STEPPING_STORES(                                                                          \
        asc_storealign##how##version, asc_storealign##how##_postupdate##version, (ASCENDLAB_READ(T) src), \
        (, ASCENDLAB_MASK), sizeof(T),                                                                    \
        static_assert((sizeof(T) & (widths)) != 0, "this store is not for a type of this width");         \
        store_register(call, {reg::StoreForm::kind, unit}, address, src.view(), mask))
ASCENDLAB_R_STORE(, , Whole, 0, 1 | 2 | 4 | 8)
ASCENDLAB_R_STORE(_pack, , LowHalves, sizeof(T), 2 | 4 | 8)
ASCENDLAB_R_STORE(_pack_quarter, , LowQuarters, 4, 4)
ASCENDLAB_R_STORE(_pack, _v2, LowQuarters, 4, 4)
ASCENDLAB_R_STEPPING_STORES(asc_storealign_1st, asc_storealign_1st_postupdate, (ASCENDLAB_READ(T) src), (),
                            sizeof(T),
                            store_register(call, {reg::StoreForm::First, sizeof(T)}, address, src.view(),
                                           c_api::every_lane<T>(call)))
ASCENDLAB_R_STORES(asc_storealign_intlv, (ASCENDLAB_READ(T) src0, ASCENDLAB_READ(T) src1), (), sizeof(T),
                   store_register(call, {reg::StoreForm::Interleaved, sizeof(T)}, address, src0.view(),
                                  c_api::every_lane<T>(call), src1.reg))
ASCENDLAB_R_STEPPING_STORES(asc_storealign, asc_storealign_postupdate, (const vector_bool& src), (), 1,
                            store_mask(call, reg::MaskForm::Whole, address, src))
ASCENDLAB_R_STEPPING_STORES(asc_storealign_pack, asc_storealign_pack_postupdate, (const vector_bool& src), (),
                            1, store_mask(call, reg::MaskForm::EveryOther, address, src))

#define ASCENDLAB_BLOCKS uint16_t block_stride, uint16_t repeat_stride, ASCENDLAB_MASK
ASCENDLAB_R_FORM(ASCENDLAB_OF_T, asc_loadalign, (ASCENDLAB_RESULT(T) dst, __ubuf__ T* src, ASCENDLAB_BLOCKS),
                 load_blocks(call, dst.view(), (uint64_t)src + 32 * int16_t(repeat_stride), block_stride,
                             mask))
ASCENDLAB_R_FORM(ASCENDLAB_OF_T, asc_loadalign_postupdate,
                 (ASCENDLAB_RESULT(T) dst, __ubuf__ T*& src, ASCENDLAB_BLOCKS),
                 load_blocks(call, dst.view(), c_api::advancing(src, 32 * int16_t(repeat_stride)),
                             block_stride, mask))
ASCENDLAB_R_FORM(ASCENDLAB_OF_T, asc_storealign, (__ubuf__ T * dst, ASCENDLAB_READ(T) src, ASCENDLAB_BLOCKS),
                 store_blocks(call, (uint64_t)dst + 32 * int16_t(repeat_stride), src.view(), block_stride,
                              mask))
// The vendor's form takes this pointer by value, so the caller's does not move.
ASCENDLAB_R_FORM(ASCENDLAB_OF_T, asc_storealign_postupdate,
                 (__ubuf__ T * dst, ASCENDLAB_READ(T) src, ASCENDLAB_BLOCKS),
                 store_blocks(call, c_api::advancing(dst, 32 * int16_t(repeat_stride)), src.view(),
                              block_stride, mask))

ASCENDLAB_R_FORM(ASCENDLAB_OF_T, asc_load, (ASCENDLAB_RESULT(T) dst, __ubuf__ T* src),
                 load_unaligned(call, dst.view(), nullptr, (uint64_t)src, 0))
ASCENDLAB_R_FORM(ASCENDLAB_OF_T, asc_store,
                 (__ubuf__ T * dst, ASCENDLAB_READ(T) src, uint32_t count = 256 / sizeof(T)),
                 store_unaligned(call, (uint64_t)dst, src.view(), nullptr, count * sizeof(T)))

ASCENDLAB_R_FORM(ASCENDLAB_OF_T, asc_loadunalign_pre, (vector_load_unalign & held, __ubuf__ T* src),
                 prepare_unaligned_load(call, held, (uint64_t)src))
ASCENDLAB_R_FORM(ASCENDLAB_OF_T, asc_loadunalign,
                 (ASCENDLAB_RESULT(T) dst, vector_load_unalign& held, __ubuf__ T* src),
                 load_unaligned(call, dst.view(), &held, (uint64_t)src, 0))
ASCENDLAB_R_FORM(ASCENDLAB_OF_T, asc_loadunalign_postupdate,
                 (ASCENDLAB_RESULT(T) dst, vector_load_unalign& held, __ubuf__ T*& src, uint32_t count),
                 load_unaligned(call, dst.view(), &held, c_api::advancing(src, count * sizeof(T)),
                                count * sizeof(T)))
ASCENDLAB_R_FORM(ASCENDLAB_OF_T, asc_storeunalign,
                 (__ubuf__ T * dst, vector_store_unalign& held, ASCENDLAB_READ(T) src, uint32_t count),
                 store_unaligned(call, (uint64_t)dst, src.view(), &held, count * sizeof(T)))
ASCENDLAB_R_FORM(ASCENDLAB_OF_T, asc_storeunalign_postupdate,
                 (__ubuf__ T * &dst, vector_store_unalign& held, ASCENDLAB_READ(T) src, uint32_t count),
                 store_unaligned(call, c_api::advancing(dst, count * sizeof(T)), src.view(), &held,
                                 count * sizeof(T)))
ASCENDLAB_R_FORM(ASCENDLAB_OF_T, asc_storeunalign_postupdate,
                 (__ubuf__ T * dst, vector_store_unalign& held, ASCENDLAB_READ(T) src),
                 store_squeezed(call, (uint64_t)dst, src.view(), held, true))
ASCENDLAB_R_FORM(ASCENDLAB_OF_T, asc_storeunalign_postupdate,
                 (__ubuf__ T * &dst, vector_store_unalign& held, const vector_bool& src),
                 store_mask_unaligned(call, c_api::advancing(dst, 32 / sizeof(T)), src, sizeof(T), held))
// The vendor's own `asc_store` passes these the start of the store, and not its end.
ASCENDLAB_R_FORM(ASCENDLAB_OF_T, asc_storeunalign_post,
                 ([[maybe_unused]] __ubuf__ T * dst, vector_store_unalign& held,
                  [[maybe_unused]] int32_t offset = 0),
                 finish_unaligned_stores(call, held, 0))
ASCENDLAB_R_FORM(ASCENDLAB_OF_T, asc_storeunalign_post_postupdate,
                 (__ubuf__ T * &dst, vector_store_unalign& held, int32_t offset),
                 finish_unaligned_stores(call, held, c_api::advancing(dst, offset* int64_t{sizeof(T)})))

ASCENDLAB_R_FORM((template <typename T, typename U, typename V>), asc_gather,
                 (ASCENDLAB_RESULT(T) dst, __ubuf__ U* src, ASCENDLAB_READ(V) index, ASCENDLAB_MASK),
                 gather_elements(call, dst.view(), (uint64_t)src, sizeof(U), index.view(), mask))
ASCENDLAB_R_FORM(ASCENDLAB_OF_T, asc_gather_datablock,
                 (ASCENDLAB_RESULT(T) dst, __ubuf__ T* src, const vector_uint32_t& index, ASCENDLAB_MASK),
                 gather_whole_blocks(call, dst.view(), (uint64_t)src, index.view(), mask))
ASCENDLAB_R_FORM(ASCENDLAB_OF_T, asc_gather_datablock,
                 (ASCENDLAB_RESULT(T) dst, __ubuf__ T* src, const vector_uint32_t& index),
                 gather_whole_blocks(call, dst.view(), (uint64_t)src, index.view(),
                                     c_api::every_lane<T>(call)))
ASCENDLAB_R_FORM(ASCENDLAB_OF_T_U, asc_scatter,
                 (__ubuf__ T * dst, ASCENDLAB_READ(T) src, ASCENDLAB_READ(U) index, ASCENDLAB_MASK),
                 scatter_elements(call, (uint64_t)dst, src.view(), index.view(), mask))
// An older order of the same arguments.
ASCENDLAB_R_FORM(ASCENDLAB_OF_T_U, asc_scatter,
                 (ASCENDLAB_READ(T) src, __ubuf__ T* dst, ASCENDLAB_READ(U) index, ASCENDLAB_MASK),
                 scatter_elements(call, (uint64_t)dst, src.view(), index.view(), mask))

// `AscendC::Reg`: between UB and registers.
#pragma once

#include "ascendlab/registers/types.h"

namespace AscendC::Reg {

enum class PostLiteral { POST_MODE_NORMAL, POST_MODE_UPDATE };
enum class DataCopyMode { DATA_BLOCK_COPY };
enum class MaskDist { DIST_NORM, DIST_US, DIST_DS, DIST_PACK = 1 };

// Each value is a LoadForm or a StoreForm: 16 times its kind, and its unit.
#define ASCENDLAB_FORM(Form, kind, unit) (16 * ascendlab::reg::Form::kind + unit)
enum class LoadDist {
    DIST_NORM = ASCENDLAB_FORM(LoadForm, Whole, 1),
    DIST_BRC_B8 = ASCENDLAB_FORM(LoadForm, Broadcast, 1),
    DIST_BRC_B16 = ASCENDLAB_FORM(LoadForm, Broadcast, 2),
    DIST_BRC_B32 = ASCENDLAB_FORM(LoadForm, Broadcast, 4),
    DIST_US_B8 = ASCENDLAB_FORM(LoadForm, Twice, 1),
    DIST_US_B16 = ASCENDLAB_FORM(LoadForm, Twice, 2),
    DIST_DS_B8 = ASCENDLAB_FORM(LoadForm, EveryOther, 1),
    DIST_DS_B16 = ASCENDLAB_FORM(LoadForm, EveryOther, 2),
    DIST_UNPACK_B8 = ASCENDLAB_FORM(LoadForm, Widened, 1),
    DIST_UNPACK_B16 = ASCENDLAB_FORM(LoadForm, Widened, 2),
    DIST_UNPACK_B32 = ASCENDLAB_FORM(LoadForm, Widened, 4),
    DIST_UNPACK4_B8 = ASCENDLAB_FORM(LoadForm, WidenedFour, 1),
    DIST_BLK = ASCENDLAB_FORM(LoadForm, Block, 8),
    DIST_E2B_B16 = ASCENDLAB_FORM(LoadForm, UnitToBlock, 2),
    DIST_E2B_B32 = ASCENDLAB_FORM(LoadForm, UnitToBlock, 4),
    DIST_DINTLV_B8 = ASCENDLAB_FORM(LoadForm, Deinterleaved, 1),
    DIST_DINTLV_B16 = ASCENDLAB_FORM(LoadForm, Deinterleaved, 2),
    DIST_DINTLV_B32 = ASCENDLAB_FORM(LoadForm, Deinterleaved, 4)
};
enum class StoreDist {
    DIST_NORM = ASCENDLAB_FORM(StoreForm, Whole, 0),
    DIST_NORM_B8 = ASCENDLAB_FORM(StoreForm, Whole, 1),
    DIST_NORM_B16 = ASCENDLAB_FORM(StoreForm, Whole, 2),
    DIST_NORM_B32 = ASCENDLAB_FORM(StoreForm, Whole, 4),
    DIST_FIRST_ELEMENT_B8 = ASCENDLAB_FORM(StoreForm, First, 1),
    DIST_FIRST_ELEMENT_B16 = ASCENDLAB_FORM(StoreForm, First, 2),
    DIST_FIRST_ELEMENT_B32 = ASCENDLAB_FORM(StoreForm, First, 4),
    DIST_PACK_B16 = ASCENDLAB_FORM(StoreForm, LowHalves, 2),
    DIST_PACK_B32 = ASCENDLAB_FORM(StoreForm, LowHalves, 4),
    DIST_PACK_B64 = ASCENDLAB_FORM(StoreForm, LowHalves, 8),
    DIST_PACK4_B32 = ASCENDLAB_FORM(StoreForm, LowQuarters, 4),
    DIST_INTLV_B8 = ASCENDLAB_FORM(StoreForm, Interleaved, 1),
    DIST_INTLV_B16 = ASCENDLAB_FORM(StoreForm, Interleaved, 2),
    DIST_INTLV_B32 = ASCENDLAB_FORM(StoreForm, Interleaved, 4)
};

}  // namespace AscendC::Reg

namespace ascendlab::reg {

template <AscendC::Reg::LoadDist dist, int registers>
ASCENDLAB_INLINE LoadForm form_of() {
    constexpr auto kKind = static_cast<LoadForm::Kind>(static_cast<int>(dist) / 16);
    static_assert((kKind == LoadForm::Deinterleaved) == (registers == 2),
                  "DIST_DINTLV loads two registers, and every other LoadDist loads one");
    return {kKind, static_cast<int>(dist) % 16};
}
template <AscendC::Reg::StoreDist dist, int registers>
ASCENDLAB_INLINE StoreForm form_of() {
    constexpr auto kKind = static_cast<StoreForm::Kind>(static_cast<int>(dist) / 16);
    static_assert((kKind == StoreForm::Interleaved) == (registers == 2),
                  "DIST_INTLV stores two registers, and every other StoreDist stores one");
    return {kKind, static_cast<int>(dist) % 16};
}

// Gives the address to use. POST_MODE_UPDATE then moves the pointer, and POST_MODE_NORMAL only adds `bytes`.
template <AscendC::Reg::PostLiteral mode, typename Pointer>
ASCENDLAB_INLINE uint64_t stepping(Pointer& pointer, int64_t bytes) {
    const auto address = (uint64_t)pointer;
    if constexpr (mode == AscendC::Reg::PostLiteral::POST_MODE_NORMAL) return address + bytes;
    pointer = (Pointer)(address + bytes);
    return address;
}

}  // namespace ascendlab::reg

#define ASCENDLAB_VIEW(T, tensor) ascendlab::reg::view_as<T>(tensor)
#define ASCENDLAB_REGISTER(U) typename U, typename = ascendlab::reg::LanesOf<U>
#define ASCENDLAB_STEP(pointer, bytes) ascendlab::reg::stepping<postMode>(pointer, bytes)
#define ASCENDLAB_STEP_ELEMENTS(pointer, count) ASCENDLAB_STEP(pointer, int64_t{count} * int64_t{sizeof(T)})

// Each of these has three ways to give its address: as it is, with an AddrReg, or with a step.
#define ASCENDLAB_LOAD(Name, count, second, ...)                                                        \
    template <typename T = DefaultType, LoadDist dist = LoadDist::DIST_NORM, ASCENDLAB_REGISTER(U)>     \
    void Name(U& dstReg, __VA_ARGS__ __ubuf__ T* srcAddr, AddrReg offset = {}, ASCENDLAB_SITE) {        \
        load_register({#Name, site}, ascendlab::reg::form_of<dist, count>(), ASCENDLAB_VIEW(T, dstReg), \
                      (uint64_t)srcAddr + offset.bytes, second);                                        \
    }                                                                                                   \
    template <typename T = DefaultType, PostLiteral postMode, LoadDist dist = LoadDist::DIST_NORM,      \
              ASCENDLAB_REGISTER(U)>                                                                    \
    void Name(U& dstReg, __VA_ARGS__ __ubuf__ T*& srcAddr, int32_t postUpdateStride, ASCENDLAB_SITE) {  \
        load_register({#Name, site}, ascendlab::reg::form_of<dist, count>(), ASCENDLAB_VIEW(T, dstReg), \
                      ASCENDLAB_STEP_ELEMENTS(srcAddr, postUpdateStride), second);                      \
    }
#define ASCENDLAB_STORE(Name, count, second, ...)                                                          \
    template <typename T = DefaultType, StoreDist dist = StoreDist::DIST_NORM, ASCENDLAB_REGISTER(U)>      \
    void Name(__ubuf__ T* dstAddr, U& srcReg, __VA_ARGS__ MaskReg& mask, ASCENDLAB_SITE) {                 \
        store_register({#Name, site}, ascendlab::reg::form_of<dist, count>(), (uint64_t)dstAddr,           \
                       ASCENDLAB_VIEW(T, srcReg), mask, second);                                           \
    }                                                                                                      \
    template <typename T = DefaultType, StoreDist dist = StoreDist::DIST_NORM, ASCENDLAB_REGISTER(U)>      \
    void Name(__ubuf__ T* dstAddr, U& srcReg, __VA_ARGS__ AddrReg offset, MaskReg& mask, ASCENDLAB_SITE) { \
        store_register({#Name, site}, ascendlab::reg::form_of<dist, count>(),                              \
                       (uint64_t)dstAddr + offset.bytes, ASCENDLAB_VIEW(T, srcReg), mask, second);         \
    }

#define ASCENDLAB_LOADS(Name)                                                                               \
    ASCENDLAB_LOAD(Name, 1, nullptr)                                                                        \
    ASCENDLAB_LOAD(Name, 2, dstReg1.reg, U& dstReg1, )                                                      \
    template <typename T = DefaultType, DataCopyMode dataMode, ASCENDLAB_REGISTER(U)>                       \
    void Name(U& dstReg, __ubuf__ T* srcAddr, uint32_t dataBlockStride, MaskReg& mask, ASCENDLAB_SITE) {    \
        load_blocks({#Name, site}, ASCENDLAB_VIEW(T, dstReg), (uint64_t)srcAddr, dataBlockStride, mask);    \
    }                                                                                                       \
    template <typename T = DefaultType, DataCopyMode dataMode, PostLiteral postMode, ASCENDLAB_REGISTER(U)> \
    void Name(U& dstReg, __ubuf__ T*& srcAddr, uint32_t dataBlockStride, uint32_t repeatStride,             \
              MaskReg& mask, ASCENDLAB_SITE) {                                                              \
        load_blocks({#Name, site}, ASCENDLAB_VIEW(T, dstReg),                                               \
                    ASCENDLAB_STEP(srcAddr, 32 * int16_t(repeatStride)), dataBlockStride, mask);            \
    }                                                                                                       \
    template <typename T, MaskDist dist = MaskDist::DIST_NORM>                                              \
    void Name(MaskReg& mask, __ubuf__ T* srcAddr, AddrReg offset = {}, ASCENDLAB_SITE) {                    \
        load_mask({#Name, site}, ascendlab::reg::MaskForm(dist), mask, (uint64_t)srcAddr + offset.bytes);   \
    }                                                                                                       \
    template <typename T, PostLiteral postMode, MaskDist dist = MaskDist::DIST_NORM>                        \
    void Name(MaskReg& mask, __ubuf__ T*& srcAddr, int32_t offset, ASCENDLAB_SITE) {                        \
        load_mask({#Name, site}, ascendlab::reg::MaskForm(dist), mask, ASCENDLAB_STEP(srcAddr, offset));    \
    }

#define ASCENDLAB_STORED_MASK \
    (dist == MaskDist::DIST_PACK ? ascendlab::reg::MaskForm::EveryOther : ascendlab::reg::MaskForm::Whole)
#define ASCENDLAB_STORES(Name)                                                                               \
    ASCENDLAB_STORE(Name, 1, nullptr)                                                                        \
    ASCENDLAB_STORE(Name, 2, srcReg1.reg, U& srcReg1, )                                                      \
    template <typename T = DefaultType, PostLiteral postMode, StoreDist dist = StoreDist::DIST_NORM,         \
              ASCENDLAB_REGISTER(U)>                                                                         \
    void Name(__ubuf__ T*& dstAddr, U& srcReg, int32_t postUpdateStride, MaskReg& mask, ASCENDLAB_SITE) {    \
        store_register({#Name, site}, ascendlab::reg::form_of<dist, 1>(),                                    \
                       ASCENDLAB_STEP_ELEMENTS(dstAddr, postUpdateStride), ASCENDLAB_VIEW(T, srcReg), mask); \
    }                                                                                                        \
    template <typename T = DefaultType, DataCopyMode dataMode, ASCENDLAB_REGISTER(U)>                        \
    void Name(__ubuf__ T* dstAddr, U& srcReg, uint32_t dataBlockStride, MaskReg& mask, ASCENDLAB_SITE) {     \
        store_blocks({#Name, site}, (uint64_t)dstAddr, ASCENDLAB_VIEW(T, srcReg), dataBlockStride, mask);    \
    }                                                                                                        \
    template <typename T = DefaultType, DataCopyMode dataMode, PostLiteral postMode, ASCENDLAB_REGISTER(U)>  \
    void Name(__ubuf__ T*& dstAddr, U& srcReg, uint32_t dataBlockStride, uint32_t repeatStride,              \
              MaskReg& mask, ASCENDLAB_SITE) {                                                               \
        store_blocks({#Name, site}, ASCENDLAB_STEP(dstAddr, 32 * int16_t(repeatStride)),                     \
                     ASCENDLAB_VIEW(T, srcReg), dataBlockStride, mask);                                      \
    }                                                                                                        \
    template <typename T, MaskDist dist = MaskDist::DIST_NORM>                                               \
    void Name(__ubuf__ T* dstAddr, MaskReg& mask, AddrReg offset = {}, ASCENDLAB_SITE) {                     \
        store_mask({#Name, site}, ASCENDLAB_STORED_MASK, (uint64_t)dstAddr + offset.bytes, mask);            \
    }                                                                                                        \
    template <typename T, PostLiteral postMode, MaskDist dist = MaskDist::DIST_NORM>                         \
    void Name(__ubuf__ T*& dstAddr, MaskReg& mask, int32_t offset, ASCENDLAB_SITE) {                         \
        store_mask({#Name, site}, ASCENDLAB_STORED_MASK, ASCENDLAB_STEP(dstAddr, offset), mask);             \
    }

#define ASCENDLAB_UNALIGNED_LOADS(Name, Pre)                                                            \
    template <typename T>                                                                               \
    void Pre(UnalignReg& ureg, __ubuf__ T* srcAddr, AddrReg areg = {}, ASCENDLAB_SITE) {                \
        prepare_unaligned_load({#Pre, site}, ureg, (uint64_t)srcAddr + areg.bytes);                     \
    }                                                                                                   \
    template <typename T = DefaultType, ASCENDLAB_REGISTER(U)>                                          \
    void Name(U& dstReg, UnalignReg& ureg, __ubuf__ T* srcAddr, ASCENDLAB_SITE) {                       \
        load_unaligned({#Name, site}, ASCENDLAB_VIEW(T, dstReg), &ureg, (uint64_t)srcAddr, 0);          \
    }                                                                                                   \
    template <typename T = DefaultType, PostLiteral postMode = PostLiteral::POST_MODE_UPDATE,           \
              ASCENDLAB_REGISTER(U)>                                                                    \
    void Name(U& dstReg, UnalignReg& ureg, __ubuf__ T*& srcAddr, uint32_t postUpdateStride,             \
              ASCENDLAB_SITE) {                                                                         \
        load_unaligned({#Name, site}, ASCENDLAB_VIEW(T, dstReg), &ureg, (uint64_t)srcAddr,              \
                       postUpdateStride * sizeof(T));                                                   \
        if (postMode == PostLiteral::POST_MODE_UPDATE) srcAddr += postUpdateStride;                     \
    }                                                                                                   \
    template <typename T = DefaultType, ASCENDLAB_REGISTER(U)>                                          \
    void Name(U& dstReg, UnalignReg& ureg, __ubuf__ T*& srcAddr, AddrReg& areg, uint32_t inc,           \
              ASCENDLAB_SITE) {                                                                         \
        load_unaligned({#Name, site}, ASCENDLAB_VIEW(T, dstReg), &ureg, (uint64_t)srcAddr + areg.bytes, \
                       inc * sizeof(T));                                                                \
    }

#define ASCENDLAB_UNALIGNED_STORES(Name, Post)                                                            \
    template <typename T = DefaultType, PostLiteral postMode = PostLiteral::POST_MODE_UPDATE,             \
              ASCENDLAB_REGISTER(U)>                                                                      \
    void Name(__ubuf__ T*& dstAddr, U& srcReg, UnalignReg& ureg, uint32_t postUpdateStride,               \
              ASCENDLAB_SITE) {                                                                           \
        store_unaligned({#Name, site}, (uint64_t)dstAddr, ASCENDLAB_VIEW(T, srcReg), &ureg,               \
                        postUpdateStride * sizeof(T));                                                    \
        if (postMode == PostLiteral::POST_MODE_UPDATE) dstAddr += postUpdateStride;                       \
    }                                                                                                     \
    template <typename T = DefaultType, PostLiteral postMode = PostLiteral::POST_MODE_UPDATE,             \
              ASCENDLAB_REGISTER(U)>                                                                      \
    void Name(__ubuf__ T*& dstAddr, U& srcReg, UnalignReg& ureg, AddrReg& areg, ASCENDLAB_SITE) {         \
        store_unaligned({#Name, site}, (uint64_t)dstAddr + areg.bytes, ASCENDLAB_VIEW(T, srcReg), &ureg,  \
                        ascendlab::reg::kRegisterBytes);                                                  \
    }                                                                                                     \
    template <typename T = DefaultType, PostLiteral postMode = PostLiteral::POST_MODE_UPDATE,             \
              ASCENDLAB_REGISTER(U)>                                                                      \
    void Name(__ubuf__ T* dstAddr, U& srcReg, UnalignReg& ureg, ASCENDLAB_SITE) {                         \
        store_squeezed({#Name, site}, (uint64_t)dstAddr, ASCENDLAB_VIEW(T, srcReg), ureg,                 \
                       postMode == PostLiteral::POST_MODE_UPDATE);                                        \
    }                                                                                                     \
    template <typename T>                                                                                 \
    void Name(__ubuf__ T*& dstAddr, MaskReg& mask, UnalignReg& ureg, ASCENDLAB_SITE) {                    \
        static_assert(sizeof(T) == 2 || sizeof(T) == 4,                                                   \
                      "a mask is stored unaligned for types of 16 and 32 bits");                          \
        store_mask_unaligned({#Name, site}, (uint64_t)dstAddr, mask, sizeof(T), ureg);                    \
        dstAddr += 32 / sizeof(T) / sizeof(T);                                                            \
    }                                                                                                     \
    template <typename T, PostLiteral postMode = PostLiteral::POST_MODE_UPDATE>                           \
    void Post(__ubuf__ T*& dstAddr, UnalignReg& ureg, int32_t postUpdateStride, ASCENDLAB_SITE) {         \
        finish_unaligned_stores({#Post, site}, ureg, ASCENDLAB_STEP_ELEMENTS(dstAddr, postUpdateStride)); \
    }                                                                                                     \
    template <typename T>                                                                                 \
    void Post(__ubuf__ T* dstAddr, UnalignReg& ureg, AddrReg areg = {}, ASCENDLAB_SITE) {                 \
        finish_unaligned_stores({#Post, site}, ureg, 0);                                                  \
    }

#define ASCENDLAB_BY_INDEX(Gather, GatherB, Scatter)                                                       \
    template <typename T0 = DefaultType, typename T1, typename T2 = DefaultType, typename T3,              \
              ASCENDLAB_REGISTER(T4)>                                                                      \
    void Gather(T3& dstReg, __ubuf__ T1* baseAddr, T4& index, MaskReg& mask, ASCENDLAB_SITE) {             \
        gather_elements({#Gather, site}, ASCENDLAB_VIEW(T0, dstReg), (uint64_t)baseAddr, sizeof(T1),       \
                        ASCENDLAB_VIEW(T2, index), mask);                                                  \
    }                                                                                                      \
    template <typename T = DefaultType, typename U, ASCENDLAB_REGISTER(S)>                                 \
    void GatherB(U& dstReg, __ubuf__ T* baseAddr, S& index, MaskReg& mask, ASCENDLAB_SITE) {               \
        gather_whole_blocks({#GatherB, site}, ASCENDLAB_VIEW(T, dstReg), (uint64_t)baseAddr, index.view(), \
                            mask);                                                                         \
    }                                                                                                      \
    template <typename T = DefaultType, typename U = DefaultType, typename S, ASCENDLAB_REGISTER(V)>       \
    void Scatter(__ubuf__ T* baseAddr, S& srcReg, V& index, MaskReg& mask, ASCENDLAB_SITE) {               \
        scatter_elements({#Scatter, site}, (uint64_t)baseAddr, ASCENDLAB_VIEW(T, srcReg),                  \
                         ASCENDLAB_VIEW(U, index), mask);                                                  \
    }

namespace AscendC::Reg {

ASCENDLAB_LOADS(LoadAlign)
ASCENDLAB_STORES(StoreAlign)
ASCENDLAB_UNALIGNED_LOADS(LoadUnAlign, LoadUnAlignPre)
ASCENDLAB_UNALIGNED_STORES(StoreUnAlign, StoreUnAlignPost)
ASCENDLAB_BY_INDEX(Gather, GatherB, Scatter)
// Their older names.
ASCENDLAB_LOADS(DataCopy)
ASCENDLAB_STORES(DataCopy)
ASCENDLAB_UNALIGNED_LOADS(DataCopyUnAlign, DataCopyUnAlignPre)
ASCENDLAB_UNALIGNED_STORES(DataCopyUnAlign, DataCopyUnAlignPost)
ASCENDLAB_BY_INDEX(DataCopyGather, DataCopyGatherB, DataCopyScatter)

template <typename T = DefaultType, ASCENDLAB_REGISTER(U)>
void Load(U& dstReg, __ubuf__ T* srcAddr, ASCENDLAB_SITE) {
    load_unaligned({"Load", site}, ASCENDLAB_VIEW(T, dstReg), nullptr, (uint64_t)srcAddr, 0);
}
template <typename T = DefaultType, ASCENDLAB_REGISTER(U)>
void Store(__ubuf__ T* dstAddr, U& srcReg, uint32_t count = 256 * U::REG_NUM / sizeof(T), ASCENDLAB_SITE) {
    store_unaligned({"Store", site}, (uint64_t)dstAddr, ASCENDLAB_VIEW(T, srcReg), nullptr,
                    count * sizeof(T));
}

template <typename T>
AddrReg CreateAddrReg(uint16_t index0, uint32_t stride0, uint16_t index1 = 0, uint32_t stride1 = 0,
                      uint16_t index2 = 0, uint32_t stride2 = 0, uint16_t index3 = 0, uint32_t stride3 = 0) {
    return {(index0 * stride0 + index1 * stride1 + index2 * stride2 + index3 * stride3) *
            uint32_t{sizeof(T)}};
}

template <MemType src, MemType dst>
void LocalMemBar(ASCENDLAB_SITE) {
    memory_barrier({"LocalMemBar", site}, src, dst);
}

}  // namespace AscendC::Reg

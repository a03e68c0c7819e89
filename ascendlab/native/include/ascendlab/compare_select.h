// Compare makes one bit for each lane; Select reads such bits.
#pragma once

#include "ascendlab/lanes.h"

namespace AscendC {
enum class CMPMODE : uint8_t { LT, GT, EQ, LE, GE, NE };
enum class SELMODE : uint8_t { VSEL_CMPMASK_SPR, VSEL_TENSOR_SCALAR_MODE, VSEL_TENSOR_TENSOR_MODE };
}  // namespace AscendC

namespace ascendlab {

// Null `bits` means the core's compare register; null `second` means the scalar.
void compare(const Call&, AscendC::CMPMODE, const Lanes&, const Local* bits, const Strided& first,
             const Strided* second, uint64_t scalar);
void select(const Call&, AscendC::SELMODE, const Lanes&, const Strided& dst, const Local* bits,
            const Strided& first, const Strided* second, uint64_t scalar, bool scalar_is_first = false);
void move_compare_register(const Call&, const Local&, bool to_tensor);

}  // namespace ascendlab

#define ASCENDLAB_COMPARE_SCALAR(Name)                                                                      \
    template <typename T, typename U>                                                                       \
    void Name(const LocalTensor<U>& dst, const LocalTensor<T>& src, T scalar, CMPMODE mode, uint32_t count, \
              ASCENDLAB_SITE) {                                                                             \
        ascendlab::compare({#Name, site}, mode, ascendlab::counted(count), dst.view().pointer(),            \
                           {src.view()}, nullptr, ascendlab::bits_of(scalar));                              \
    }                                                                                                       \
    template <typename T, typename U, bool isSetMask = true>                                                \
    void Name(const LocalTensor<U>& dst, const LocalTensor<T>& src, T scalar, CMPMODE mode,                 \
              ascendlab::Mask mask, int64_t repeatTime, const UnaryRepeatParams& p, ASCENDLAB_SITE) {       \
        ascendlab::compare({#Name, site}, mode, ascendlab::repeated(mask, repeatTime, isSetMask),           \
                           dst.view().pointer(), {src.view(), p.srcBlkStride, p.srcRepStride}, nullptr,     \
                           ascendlab::bits_of(scalar));                                                     \
    }

namespace AscendC {

ASCENDLAB_COMPARE_SCALAR(Compares)
ASCENDLAB_COMPARE_SCALAR(CompareScalar)

template <typename T, typename U>
void Compare(const LocalTensor<U>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, CMPMODE mode,
             uint32_t count, ASCENDLAB_SITE) {
    const ascendlab::Strided second{src1.view()};
    ascendlab::compare({"Compare", site}, mode, ascendlab::counted(count), dst.view().pointer(),
                       {src0.view()}, &second, 0);
}
template <typename T, typename U, bool isSetMask = true>
void Compare(const LocalTensor<U>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, CMPMODE mode,
             ascendlab::Mask mask, int64_t repeatTime, const BinaryRepeatParams& p, ASCENDLAB_SITE) {
    const ascendlab::Strided second{src1.view(), p.src1BlkStride, p.src1RepStride};
    ascendlab::compare({"Compare", site}, mode, ascendlab::repeated(mask, repeatTime, isSetMask),
                       dst.view().pointer(), {src0.view(), p.src0BlkStride, p.src0RepStride}, &second, 0);
}
template <typename T, bool isSetMask = true>
void Compare(const LocalTensor<T>& src0, const LocalTensor<T>& src1, CMPMODE mode, ascendlab::Mask mask,
             const BinaryRepeatParams& p, ASCENDLAB_SITE) {
    const ascendlab::Strided second{src1.view(), p.src1BlkStride, p.src1RepStride};
    ascendlab::compare({"Compare", site}, mode, ascendlab::repeated(mask, 1, isSetMask), nullptr,
                       {src0.view(), p.src0BlkStride, p.src0RepStride}, &second, 0);
}
template <typename T>
void GetCmpMask(const LocalTensor<T>& dst, ASCENDLAB_SITE) {
    ascendlab::move_compare_register({"GetCmpMask", site}, dst.view(), true);
}
template <typename T>
void SetCmpMask(const LocalTensor<T>& src, ASCENDLAB_SITE) {
    ascendlab::move_compare_register({"SetCmpMask", site}, src.view(), false);
}

template <typename T, typename U>
void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask, const LocalTensor<T>& src0,
            const LocalTensor<T>& src1, SELMODE mode, uint32_t count, ASCENDLAB_SITE) {
    const ascendlab::Strided second{src1.view()};
    ascendlab::select({"Select", site}, mode, ascendlab::counted(count), {dst.view()},
                      selMask.view().pointer(), {src0.view()}, &second, 0);
}
template <typename T, typename U>
void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask, const LocalTensor<T>& src0, T src1,
            SELMODE mode, uint32_t count, ASCENDLAB_SITE) {
    ascendlab::select({"Select", site}, mode, ascendlab::counted(count), {dst.view()},
                      selMask.view().pointer(), {src0.view()}, nullptr, ascendlab::bits_of(src1));
}
template <typename T, typename U, bool isSetMask = true>
void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask, const LocalTensor<T>& src0,
            const LocalTensor<T>& src1, SELMODE mode, ascendlab::MutableMask mask, int64_t repeatTime,
            const BinaryRepeatParams& p, ASCENDLAB_SITE) {
    const ascendlab::Strided second{src1.view(), p.src1BlkStride, p.src1RepStride};
    ascendlab::select({"Select", site}, mode, ascendlab::repeated(mask, repeatTime, isSetMask),
                      {dst.view(), p.dstBlkStride, p.dstRepStride}, selMask.view().pointer(),
                      {src0.view(), p.src0BlkStride, p.src0RepStride}, &second, 0);
}
template <typename T, typename U, bool isSetMask = true>
void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask, const LocalTensor<T>& src0, T src1,
            SELMODE mode, ascendlab::MutableMask mask, int64_t repeatTime, const BinaryRepeatParams& p,
            ASCENDLAB_SITE) {
    ascendlab::select({"Select", site}, mode, ascendlab::repeated(mask, repeatTime, isSetMask),
                      {dst.view(), p.dstBlkStride, p.dstRepStride}, selMask.view().pointer(),
                      {src0.view(), p.src0BlkStride, p.src0RepStride}, nullptr, ascendlab::bits_of(src1));
}
template <typename T, SELMODE Mode>
void Select(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
            int64_t repeatTime, const BinaryRepeatParams& p, ASCENDLAB_SITE) {
    const ascendlab::Strided second{src1.view(), p.src1BlkStride, p.src1RepStride};
    ascendlab::select({"Select", site}, Mode, {ascendlab::Lanes::Form::Prepared, false, 0, repeatTime},
                      {dst.view(), p.dstBlkStride, p.dstRepStride}, nullptr,
                      {src0.view(), p.src0BlkStride, p.src0RepStride}, &second, 0);
}
template <typename T, typename U>
void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask, const LocalTensor<T>& src0,
            int64_t repeatTime, const BinaryRepeatParams& p, ASCENDLAB_SITE) {
    ascendlab::select({"Select", site}, SELMODE::VSEL_TENSOR_SCALAR_MODE,
                      {ascendlab::Lanes::Form::Prepared, false, 0, repeatTime},
                      {dst.view(), p.dstBlkStride, p.dstRepStride}, selMask.view().pointer(),
                      {src0.view(), p.src0BlkStride, p.src0RepStride}, nullptr, 0);
}

}  // namespace AscendC

// High-level routines that keep some of each row: the largest values, or those that a mask chooses.
#pragma once

#include "ascendlab/matrix_routines.h"

namespace AscendC {

struct TopKInfo {
    int32_t outter = 1;
    int32_t inner;  // `n`, rounded up to a multiple of 32.
    int32_t n;
};

struct DropOutShapeInfo {
    DropOutShapeInfo() {}
    uint32_t firstAxis = 0, srcLastAxis = 0, maskLastAxis = 0;
};
struct SelectWithBytesMaskShapeInfo {
    SelectWithBytesMaskShapeInfo() {}
    uint32_t firstAxis = 0, srcLastAxis = 0, maskLastAxis = 0;
};

}  // namespace AscendC

namespace ascendlab {

void top_k(const Call&, const Tensors&, int32_t k, const TopkTiling&, AscendC::TopKInfo, AscendC::TopKMode,
           bool largest);
// `mode` is the vendor's: 1 and 2 for a byte to an element, 3 and 4 for a bit, and 0 to go by the shape.
void drop_out(const Call&, const Tensors&, float keep, AscendC::DropOutShapeInfo, uint32_t mode);
// Of the second and third tensors, the null one stands for `scalar`.
void select_by_bytes(const Call&, const Tensors&, uint64_t scalar, AscendC::DropOutShapeInfo);

inline AscendC::DropOutShapeInfo as_drop_out(const AscendC::SelectWithBytesMaskShapeInfo& info) {
    AscendC::DropOutShapeInfo shape;
    shape.firstAxis = info.firstAxis, shape.srcLastAxis = info.srcLastAxis,
    shape.maskLastAxis = info.maskLastAxis;
    return shape;
}

}  // namespace ascendlab

#define ASCENDLAB_FILTERS(Shared, scratch, ...)                                                             \
    template <typename T, bool isInitIndex = false, bool isHasfinish = false, bool isReuseSrc = false,      \
              TopKMode Mode = TopKMode::TOPK_NORMAL>                                                        \
    void TopK(const LocalTensor<T>& dstValues, const LocalTensor<int32_t>& dstIndices,                      \
              const LocalTensor<T>& src, const LocalTensor<int32_t>& srcIndices,                            \
              const LocalTensor<bool>& finished, Shared() int32_t k, const TopkTiling& tiling,              \
              const TopKInfo& info, bool isLargest = true, ASCENDLAB_SITE) {                                \
        ascendlab::top_k({"TopK", site},                                                                    \
                         {{dstValues.view().pointer(), dstIndices.view().pointer(), src.view().pointer(),   \
                           isInitIndex ? srcIndices.view().pointer() : nullptr,                             \
                           isHasfinish ? finished.view().pointer() : nullptr, scratch}},                    \
                         k, tiling, info, Mode, isLargest);                                                 \
    }                                                                                                       \
    template <typename T, bool isInitBitMode = false, uint32_t dropOutMode = 0>                             \
    void DropOut(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& mask,    \
                 Shared() float keepProb, const DropOutShapeInfo& info, ASCENDLAB_SITE) {                   \
        ascendlab::drop_out({"DropOut", site},                                                              \
                            {{dst.view().pointer(), src.view().pointer(), mask.view().pointer(), scratch}}, \
                            keepProb, info, dropOutMode);                                                   \
    }
#define ASCENDLAB_SELECT_BY_BYTES(Name)                                                                   \
    template <typename T, typename U, bool isReuseMask = true>                                            \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src0, T src1, const LocalTensor<U>& mask,  \
              ascendlab::SharedBuffer shared, const SelectWithBytesMaskShapeInfo& info, ASCENDLAB_SITE) { \
        ascendlab::select_by_bytes({#Name, site},                                                         \
                                   {{dst.view().pointer(), src0.view().pointer(), nullptr,                \
                                     mask.view().pointer(), shared.view().pointer()}},                    \
                                   ascendlab::bits_of(src1), ascendlab::as_drop_out(info));               \
    }                                                                                                     \
    template <typename T, typename U, bool isReuseMask = true>                                            \
    void Name(const LocalTensor<T>& dst, T src0, const LocalTensor<T>& src1, const LocalTensor<U>& mask,  \
              ascendlab::SharedBuffer shared, const SelectWithBytesMaskShapeInfo& info, ASCENDLAB_SITE) { \
        ascendlab::select_by_bytes({#Name, site},                                                         \
                                   {{dst.view().pointer(), nullptr, src1.view().pointer(),                \
                                     mask.view().pointer(), shared.view().pointer()}},                    \
                                   ascendlab::bits_of(src0), ascendlab::as_drop_out(info));               \
    }

namespace AscendC {

ASCENDLAB_EITHER_SCRATCH(ASCENDLAB_FILTERS, )
ASCENDLAB_SELECT_BY_BYTES(Select)
ASCENDLAB_SELECT_BY_BYTES(SelectWithBytesMask)

}  // namespace AscendC

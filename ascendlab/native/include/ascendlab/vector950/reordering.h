// The Ascend 950's own ways to reorder a tensor: interleaving, sorting values, and broadcasting on any axes.
#pragma once

#include "ascendlab/matrix_routines.h"
#include "ascendlab/sort_config.h"

namespace AscendC {

inline constexpr SortConfig DEFAULT_SORT_CONFIG;

struct BroadcastTiling {
    uint32_t oriRank, rank, dstSize, srcSize, loopNum = 0;
    uint32_t oriSrcShape[9], oriDstShape[9], dstShape[9], dstStride[9], srcStride[10];
};

}  // namespace AscendC

namespace ascendlab {

// `count` is that of each source. With a null `second`, the first holds both halves.
void interleave(const Call&, bool separates, const Local& dst0, const Local& dst1, const Local& first,
                const Local* second, int64_t count);
// Without `src_indices`, an element's index is its position.
void sort_values(const Call&, const Local& dst, const Local* dst_indices, const Local& src,
                 const Local* src_indices, const Local* scratch, uint32_t count, const AscendC::SortConfig&);
void plan_broadcast(const Call&, int64_t rank, const uint32_t* dst_shape, const uint32_t* src_shape,
                    bool is_padded, AscendC::BroadcastTiling&);
void broadcast_axes(const Call&, const Local& dst, const Local& src, const AscendC::BroadcastTiling&);

}  // namespace ascendlab

#define ASCENDLAB_SORT_VALUES(Shared, scratch, ...)                                                        \
    template <typename T, bool isReuseSource = false, const SortConfig& config = DEFAULT_SORT_CONFIG>      \
    void Sort(LocalTensor<T>& dst, const LocalTensor<T>& src, Shared() uint32_t count, ASCENDLAB_SITE) {   \
        ascendlab::sort_values({"Sort", site}, dst.view(), nullptr, src.view(), nullptr, scratch, count,   \
                               config);                                                                    \
    }                                                                                                      \
    template <typename T, bool isReuseSource = false, const SortConfig& config = DEFAULT_SORT_CONFIG>      \
    void Sort(LocalTensor<T>& dst, LocalTensor<uint32_t>& dstIndex, const LocalTensor<T>& src,             \
              Shared() uint32_t count, ASCENDLAB_SITE) {                                                   \
        ascendlab::sort_values({"Sort", site}, dst.view(), dstIndex.view().pointer(), src.view(), nullptr, \
                               scratch, count, config);                                                    \
    }                                                                                                      \
    template <typename T, typename U, bool isReuseSource = false,                                          \
              const SortConfig& config = DEFAULT_SORT_CONFIG>                                              \
    void Sort(const LocalTensor<T>& dst, const LocalTensor<U>& dstIndex, const LocalTensor<T>& src,        \
              const LocalTensor<U>& srcIndex, Shared() uint32_t count, ASCENDLAB_SITE) {                   \
        ascendlab::sort_values({"Sort", site}, dst.view(), dstIndex.view().pointer(), src.view(),          \
                               srcIndex.view().pointer(), scratch, count, config);                         \
    }

namespace AscendC {

template <typename T>
void Interleave(const LocalTensor<T>& dst0, const LocalTensor<T>& dst1, const LocalTensor<T>& src0,
                const LocalTensor<T>& src1, int32_t count, ASCENDLAB_SITE) {
    ascendlab::interleave({"Interleave", site}, false, dst0.view(), dst1.view(), src0.view(),
                          src1.view().pointer(), count);
}
template <typename T>
void DeInterleave(const LocalTensor<T>& dst0, const LocalTensor<T>& dst1, const LocalTensor<T>& src0,
                  const LocalTensor<T>& src1, int32_t count, ASCENDLAB_SITE) {
    ascendlab::interleave({"DeInterleave", site}, true, dst0.view(), dst1.view(), src0.view(),
                          src1.view().pointer(), count);
}
template <typename T>
void DeInterleave(const LocalTensor<T>& dst0, const LocalTensor<T>& dst1, const LocalTensor<T>& src,
                  int32_t srcCount, ASCENDLAB_SITE) {
    ascendlab::interleave({"DeInterleave", site}, true, dst0.view(), dst1.view(), src.view(), nullptr,
                          srcCount);
}

ASCENDLAB_EITHER_SCRATCH(ASCENDLAB_SORT_VALUES, )

template <typename T, int constRank = -1, uint32_t* constDstShape = nullptr,
          uint32_t* constSrcShape = nullptr>
void GetBroadcastTilingInfo(uint32_t rank, const uint32_t* dstShape, const uint32_t* srcShape,
                            bool srcInnerPad, BroadcastTiling& tiling, ASCENDLAB_SITE) {
    ascendlab::plan_broadcast({"GetBroadcastTilingInfo", site}, constRank < 0 ? rank : constRank, dstShape,
                              srcShape, srcInnerPad, tiling);
}
template <typename T, int constRank = -1, uint32_t* constDstShape = nullptr,
          uint32_t* constSrcShape = nullptr, bool constSrcInnerPad = false>
void Broadcast(const LocalTensor<T>& dst, const LocalTensor<T>& src,
               [[maybe_unused]] const uint32_t* dstShape, [[maybe_unused]] const uint32_t* srcShape,
               BroadcastTiling* tiling, ASCENDLAB_SITE) {
    ascendlab::broadcast_axes({"Broadcast", site}, dst.view(), src.view(), *tiling);
}

}  // namespace AscendC

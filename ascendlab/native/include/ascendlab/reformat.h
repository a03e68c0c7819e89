// High-level routines that put the same elements in another order of axes.
#pragma once

#include "ascendlab/layouts.h"
#include "ascendlab/matrix_routines.h"
#include "ascendlab/rearrange.h"

namespace ascendlab {

// `shape` is N, C, D, H and W, whichever side has that format.
void change_format(const Call&, const Local& dst, const Local& src, AscendC::TransDataConfig,
                   const int64_t (&shape)[5], const Local* scratch);
void transpose_axes(const Call&, const Local& dst, const Local& src, AscendC::TransposeType,
                    const ConfusionTransposeTiling&, const Local* scratch);

template <typename Sizes>
void change_format(const Call& call, const Local& dst, const Local& src, AscendC::TransDataConfig config,
                   const Sizes& sizes, const Local* scratch) {
    using AscendC::Std::get;
    static_assert(AscendC::Std::tuple_size_v<Sizes> == 5, "the shape for NCDHW must have five sizes");
    const int64_t shape[] = {int64_t(get<0>(sizes)), int64_t(get<1>(sizes)), int64_t(get<2>(sizes)),
                             int64_t(get<3>(sizes)), int64_t(get<4>(sizes))};
    change_format(call, dst, src, config, shape, scratch);
}

}  // namespace ascendlab

#define ASCENDLAB_TRANS_DATA(Shared, scratch, ...)                                        \
    template <const TransDataConfig& Config, typename T, typename U, typename S>          \
    void TransData(const LocalTensor<T>& dst, const LocalTensor<T>& src,                  \
                   Shared() const TransDataParams<U, S>& params, ASCENDLAB_SITE) {        \
        static_assert(ascendlab::is_convertible(Config),                                  \
                      "TransData converts between NCDHW and NDC1HWC0 or FRACTAL_Z_3D");   \
        if constexpr (Config.srcFormat == DataFormat::NCDHW)                              \
            ascendlab::change_format({"TransData", site}, dst.view(), src.view(), Config, \
                                     params.srcLayout.GetShape(), scratch);               \
        else                                                                              \
            ascendlab::change_format({"TransData", site}, dst.view(), src.view(), Config, \
                                     params.dstLayout.GetShape(), scratch);               \
    }
#define ASCENDLAB_TRANSPOSE_AXES(Shared, scratch, Name)                                                   \
    template <typename T>                                                                                 \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, Shared() TransposeType transposeType, \
              const ConfusionTransposeTiling& tiling, ASCENDLAB_SITE) {                                   \
        ascendlab::transpose_axes({#Name, site}, dst.view(), src.view(), transposeType, tiling, scratch); \
    }

namespace AscendC {

template <typename From, typename To>
struct TransDataParams {
    From srcLayout;
    To dstLayout;
};

ASCENDLAB_EITHER_SCRATCH(ASCENDLAB_TRANS_DATA, )
ASCENDLAB_EITHER_SCRATCH(ASCENDLAB_TRANSPOSE_AXES, Transpose)
ASCENDLAB_EITHER_SCRATCH(ASCENDLAB_TRANSPOSE_AXES, ConfusionTranspose)

}  // namespace AscendC

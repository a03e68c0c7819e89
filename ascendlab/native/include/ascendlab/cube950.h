// The forms of the cube unit's calls that only the Ascend 950 has.
#pragma once

#include "ascendlab/cube_jobs.h"

namespace AscendC {

// The source's strides count elements, and a row of the source is a column of the matrix.
struct Dn2NzParams {
    Dn2NzParams() {}
    Dn2NzParams(uint16_t matrices, uint16_t rows, uint32_t columns, uint64_t sourceMatrixStride,
                uint64_t sourcePitch, uint16_t groupStride, uint16_t rowStride, uint32_t matrixStride)
        : dnNum(matrices),
          nValue(rows),
          dValue(columns),
          srcDnMatrixStride(sourceMatrixStride),
          srcDValue(sourcePitch),
          dstNzC0Stride(groupStride),
          dstNzNStride(rowStride),
          dstNzMatrixStride(matrixStride) {}
    uint16_t dnNum = 0, nValue = 0;
    uint32_t dValue = 0;
    uint64_t srcDnMatrixStride = 0, srcDValue = 0;
    uint16_t dstNzC0Stride = 0, dstNzNStride = 0;
    uint32_t dstNzMatrixStride = 0;
};

// Unlike LoadData2dTransposeParams, it counts the source in fractals.
struct LoadData2dTransposeParamsV2 {
    LoadData2dTransposeParamsV2() {}
    LoadData2dTransposeParamsV2(uint16_t start, uint8_t repeats, uint16_t stride, uint16_t gap,
                                uint16_t fractalGap, uint16_t sourceFractalGap, uint8_t mode = 0)
        : startIndex(start),
          srcStride(stride),
          dstGap(gap),
          dstFracGap(fractalGap),
          srcFracGap(sourceFractalGap),
          repeatTimes(repeats),
          addrMode(mode) {}
    uint16_t startIndex = 0, srcStride = 0, dstGap = 0, dstFracGap = 0, srcFracGap = 0;
    uint8_t repeatTimes = 0, addrMode = 0;
};

struct LoadDataRepeatParamWithStride {
    LoadDataRepeatParamWithStride() {}
    LoadDataRepeatParamWithStride(uint16_t stride, uint8_t repeats, uint8_t mode, uint16_t bandStride)
        : repeatStride(stride), repeatTime(repeats), repeatMode(mode), dstStride(bandStride) {}
    uint16_t repeatStride = 0;
    uint8_t repeatTime = 1, repeatMode = 0;
    uint16_t dstStride = 0;
};

struct Nz2NdParams {
    Nz2NdParams() {}
    Nz2NdParams(uint16_t matrices, uint16_t sourceStride, uint32_t stride)
        : ndNum(matrices), srcNdStride(sourceStride), dstNdStride(stride) {}
    uint16_t ndNum = 1, srcNdStride = 0;
    uint32_t dstNdStride = 0;
};
struct Nz2DnParams {
    Nz2DnParams() {}
    Nz2DnParams(uint16_t matrices, uint16_t sourceStride, uint32_t stride, uint16_t rowStep)
        : dnNum(matrices),
          srcNzMatrixStride(sourceStride),
          dstDnMatrixStride(stride),
          srcNzC0Stride(rowStep) {}
    uint16_t dnNum = 1, srcNzMatrixStride = 0;
    uint32_t dstDnMatrixStride = 0;
    uint16_t srcNzC0Stride = 0;
};
template <CO2Layout Layout>
struct TransformParams {
    using PARAMS = std::conditional_t<Layout == CO2Layout::ROW_MAJOR, Nz2NdParams,
                                      std::conditional_t<Layout == CO2Layout::NZ, uint8_t, Nz2DnParams>>;
};

enum class ReluMode { NO_RELU, NORMAL_RELU, SCALAR_RELU, VECTOR_RELU };
enum class ClipReluMode { NOCLIP_RELU, CLIP_RELU };
inline constexpr FixpipeConfig CFG_COLUMN_MAJOR{CO2Layout::COLUMN_MAJOR};

// srcStride counts rows, and dstStride elements in every layout.
template <CO2Layout Layout = CO2Layout::ROW_MAJOR>
struct FixpipeParamsArch3510 {
    FixpipeParamsArch3510() {}
    FixpipeParamsArch3510(uint16_t columns, uint16_t rows, uint16_t sourceStride, uint32_t stride)
        : nSize(columns), mSize(rows), srcStride(sourceStride), dstStride(stride) {}
    uint16_t nSize = 0, mSize = 0, srcStride = 0;
    uint32_t dstStride = 0;
    QuantMode_t quantPre = NoQuant;
    uint64_t deqScalar = 0;
    bool reluEn = false;
    uint8_t unitFlag = 0, dualDstCtl = 0;
    bool subBlockId = false;
    typename TransformParams<Layout>::PARAMS params{};
    bool isChannelSplit = false;
    // The vendor's Fixpipe does not read these on this chip.
    ReluMode preReluMode = ReluMode::NO_RELU;
    ClipReluMode preClipReluMode = ClipReluMode::NOCLIP_RELU;
    uint64_t reluScalar = 0, vectorRelu = 0;
};
template <CO2Layout Layout = CO2Layout::ROW_MAJOR>
struct FixpipeParamsC310 : FixpipeParamsArch3510<Layout> {
    using FixpipeParamsArch3510<Layout>::FixpipeParamsArch3510;
};

}  // namespace AscendC

namespace ascendlab {

template <AscendC::CO2Layout Layout>
FixpipeJob job_of(const AscendC::FixpipeParamsArch3510<Layout>& given) {
    FixpipeJob job{Layout,         given.mSize,     given.nSize,  given.srcStride, given.dstStride,
                   given.quantPre, given.deqScalar, given.reluEn, given.unitFlag,  given.isChannelSplit};
    job.halves = given.dualDstCtl;
    job.sub_block = given.subBlockId;
    if constexpr (Layout == AscendC::CO2Layout::ROW_MAJOR) {
        job.matrices = given.params.ndNum;
        job.source_matrix_stride = given.params.srcNdStride;
        job.matrix_stride = given.params.dstNdStride;
    } else if constexpr (Layout == AscendC::CO2Layout::COLUMN_MAJOR) {
        job.matrices = given.params.dnNum;
        job.source_matrix_stride = given.params.srcNzMatrixStride;
        job.matrix_stride = given.params.dstDnMatrixStride;
        job.source_row_step = given.params.srcNzC0Stride;
    }
    return job;
}

}  // namespace ascendlab

namespace AscendC {

template <typename T, bool enableSmallC0 = false>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Nd2NzParams& params,
              ASCENDLAB_SITE) {
    ascendlab::refuse_small_c0({"DataCopy", site}, enableSmallC0);
    ascendlab::nd_to_nz({"DataCopy", site}, dst.view(), src.view(), ascendlab::matrices_of(params));
}
template <typename T>
void DataCopy(const LocalTensor<T>& dst, const LocalTensor<T>& src, const Nd2NzParams& params,
              ASCENDLAB_SITE) {
    ascendlab::send_as_nz({"DataCopy", site}, dst.view(), src.view(), ascendlab::matrices_of(params));
}
template <typename T, bool enableSmallC0 = false>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Dn2NzParams& params,
              ASCENDLAB_SITE) {
    ascendlab::refuse_small_c0({"DataCopy", site}, enableSmallC0);
    ascendlab::dn_to_nz(
        {"DataCopy", site}, dst.view(), src.view(),
        {params.dnNum, params.nValue, params.dValue, params.srcDnMatrixStride, params.srcDValue,
         params.dstNzC0Stride, params.dstNzNStride, params.dstNzMatrixStride});
}
inline void DataCopy(const LocalTensor<float>& dst, const LocalTensor<bfloat16_t>& src,
                     const DataCopyParams& params, ASCENDLAB_SITE) {
    ascendlab::load_table({"DataCopy", site}, dst.view(), src.view(), params);
}
template <typename T, uint8_t subBlockId = 0>
void DataCopyL1ToUB(const LocalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyParams& params,
                    ASCENDLAB_SITE) {
    static_assert(subBlockId < 2, "a block has two vector cores");
    ascendlab::send_to_ub({"DataCopyL1ToUB", site}, dst.view(), src.view(), params, subBlockId);
}
template <typename T, uint8_t subBlockId = 0>
void DataCopyL1ToUB(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count, ASCENDLAB_SITE) {
    DataCopyL1ToUB<T, subBlockId>(dst, src, DataCopyParams(1, count * sizeof(T) / 32, 0, 0), site);
}

template <typename T>
void LoadDataWithTranspose(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                           const LoadData2dTransposeParamsV2& params, ASCENDLAB_SITE) {
    ascendlab::load_squares({"LoadDataWithTranspose", site}, dst.view(), src.view(),
                            ascendlab::FractalLoad{params.startIndex,
                                                   {params.repeatTimes, params.srcStride, params.dstGap + 1},
                                                   {},
                                                   true,
                                                   params.srcFracGap + 1,
                                                   params.dstFracGap + 1});
}
template <typename T, const IsResetLoad3dConfig& Config = IS_RESER_LOAD3D_DEFAULT_CONFIG, typename U = T,
          std::enable_if_t<std::is_same_v<T, U>, bool> = true>
void LoadDataWithStride(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                        const LoadData3DParamsV2<U>& params, ASCENDLAB_SITE) {
    const ascendlab::Call call{"LoadDataWithStride", site};
    if (Config.isSetFMatrix) set_image(call, params.l1H, params.l1W, params.padList, false);
    if (Config.isSetPadding) set_image_padding(call, ascendlab::bits_of(params.padValue));
    load_3d(call, dst.view(), src.view(), params, true);
}
inline void SetLoadDataRepeatWithStride(const LoadDataRepeatParamWithStride& params, ASCENDLAB_SITE) {
    ascendlab::set_image_stride({"SetLoadDataRepeatWithStride", site},
                                {params.repeatStride, params.repeatTime, params.repeatMode},
                                params.dstStride);
}

#define ASCENDLAB_FIXPIPE_950(To)                                                                          \
    template <typename T, typename U, const FixpipeConfig& Config = CFG_ROW_MAJOR>                         \
    void Fixpipe(const To<T>& dst, const LocalTensor<U>& src,                                              \
                 const FixpipeParamsArch3510<Config.format>& params, ASCENDLAB_SITE) {                     \
        ascendlab::check_fixpipe_target({"Fixpipe", site}, dst.view(), Config.isToUB);                     \
        ascendlab::fixpipe({"Fixpipe", site}, dst.view(), src.view(), nullptr, ascendlab::job_of(params)); \
    }                                                                                                      \
    template <typename T, typename U, const FixpipeConfig& Config = CFG_ROW_MAJOR>                         \
    void Fixpipe(const To<T>& dst, const LocalTensor<U>& src, const LocalTensor<uint64_t>& scales,         \
                 const FixpipeParamsArch3510<Config.format>& params, ASCENDLAB_SITE) {                     \
        ascendlab::check_fixpipe_target({"Fixpipe", site}, dst.view(), Config.isToUB);                     \
        ascendlab::fixpipe({"Fixpipe", site}, dst.view(), src.view(), scales.view().pointer(),             \
                           ascendlab::job_of(params));                                                     \
    }
ASCENDLAB_FIXPIPE_950(GlobalTensor)
ASCENDLAB_FIXPIPE_950(LocalTensor)

}  // namespace AscendC

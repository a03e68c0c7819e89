// How matrices reach the cube unit: from GM to L1 as fractals, and from L1 to L0A and L0B.
#pragma once

#include "ascendlab/copies.h"

// For a field that the Ascend 950 has widened, and for one that only it names. The library is the same for
// all chips, so it takes no struct of the first kind.
#if ASCENDLAB_EXTENDS_CUBE_API
#define ASCENDLAB_WIDENED(Type) Type
#define ASCENDLAB_ONLY_950(name) name
#else
#define ASCENDLAB_WIDENED(Type) uint16_t
#define ASCENDLAB_ONLY_950(name) reserved
#endif

namespace AscendC {

// Source strides and dstNzMatrixStride are in elements; the other two are in 32-byte blocks.
struct Nd2NzParams {
    Nd2NzParams() {}
    Nd2NzParams(ascendlab::Wide<uint16_t> matrices, ascendlab::Wide<uint16_t> rows,
                ascendlab::Wide<ASCENDLAB_WIDENED(uint32_t)> columns,
                ascendlab::Wide<ASCENDLAB_WIDENED(uint64_t)> sourceMatrixStride,
                ascendlab::Wide<ASCENDLAB_WIDENED(uint64_t)> sourcePitch,
                ascendlab::Wide<uint16_t> groupStride, ascendlab::Wide<uint16_t> rowStride,
                ascendlab::Wide<ASCENDLAB_WIDENED(uint32_t)> matrixStride) {
        ndNum = overflow.keep<uint16_t>("ndNum", matrices);
        nValue = overflow.keep<uint16_t>("nValue", rows);
        dValue = overflow.keep<ASCENDLAB_WIDENED(uint32_t)>("dValue", columns);
        srcDValue = overflow.keep<ASCENDLAB_WIDENED(int64_t)>("srcDValue", sourcePitch);
        dstNzC0Stride = overflow.keep<uint16_t>("dstNzC0Stride", groupStride);
        dstNzNStride = overflow.keep<uint16_t>("dstNzNStride", rowStride);
        if (matrices < 2) return;
        srcNdMatrixStride =
            overflow.keep<ASCENDLAB_WIDENED(int64_t)>("srcNdMatrixStride", sourceMatrixStride);
        dstNzMatrixStride = overflow.keep<ASCENDLAB_WIDENED(uint32_t)>("dstNzMatrixStride", matrixStride);
    }
    uint16_t ndNum = 0, nValue = 0;
    ASCENDLAB_WIDENED(uint32_t) dValue = 0;
    ASCENDLAB_WIDENED(uint64_t) srcNdMatrixStride = 0, srcDValue = 0;
    uint16_t dstNzC0Stride = 0, dstNzNStride = 0;
    ASCENDLAB_WIDENED(uint32_t) dstNzMatrixStride = 0;
    ascendlab::Overflow overflow;
};

// srcNdMatrixStride counts 256 elements, srcNStride 16 elements, and the other two single elements.
struct Nz2NdParamsFull {
    Nz2NdParamsFull() {}
    Nz2NdParamsFull(uint16_t matrices, uint16_t rows, uint16_t columns, uint16_t sourceMatrixStride,
                    uint16_t groupStride, uint16_t pitch, uint16_t matrixStride)
        : ndNum(matrices),
          nValue(rows),
          dValue(columns),
          srcNdMatrixStride(sourceMatrixStride),
          srcNStride(groupStride),
          dstDStride(pitch),
          dstNdMatrixStride(matrixStride) {}
    uint16_t ndNum = 1, nValue = 0, dValue = 0, srcNdMatrixStride = 1, srcNStride = 0, dstDStride = 0;
    uint16_t dstNdMatrixStride = 1;
};

// The unit is one fractal of 512 bytes. srcStride is from start to start, and dstGap from end to start.
struct LoadData2DParams {
    LoadData2DParams() {}
    LoadData2DParams(uint16_t start, ascendlab::Wide<uint8_t> repeats, uint16_t stride, uint8_t id,
                     uint16_t gap, bool transpose, uint8_t mode)
        : startIndex(start), dstGap(gap), srcStride(stride), ifTranspose(transpose), sid(id), addrMode(mode) {
        repeatTimes = overflow.keep<uint8_t>("repeatTimes", repeats);
    }
    uint16_t startIndex = 0, dstGap = 0, srcStride = 0;
    bool ifTranspose = false;
    uint8_t repeatTimes = 0, sid = 0, addrMode = 0;
    ascendlab::Overflow overflow;
};
using LoadData2dParams = LoadData2DParams;

// A grid of fractals out of an NZ matrix. Every chip declares it, but only the Ascend 950 can load it.
struct LoadData2DParamsV2 {
    LoadData2DParamsV2() {}
    LoadData2DParamsV2(uint32_t mStart, uint32_t kStart, uint16_t down, uint16_t across, int32_t sourceStride,
                       uint16_t stride, bool transpose, uint8_t id)
        : mStartPosition(mStart),
          kStartPosition(kStart),
          mStep(down),
          kStep(across),
          srcStride(sourceStride),
          dstStride(stride),
          ifTranspose(transpose),
          sid(id) {}
    uint32_t mStartPosition = 0, kStartPosition = 0;
    uint16_t mStep = 0, kStep = 0;
    int32_t srcStride = 0;
    uint16_t dstStride = 0;
    bool ifTranspose = false;
    uint8_t sid = 0;
};

// The source's unit is a square of one, two or four fractals; the destination's is one fractal.
struct LoadData2dTransposeParams {
    LoadData2dTransposeParams() {}
    LoadData2dTransposeParams(uint16_t start, ascendlab::Wide<uint8_t> repeats, uint16_t stride, uint16_t gap,
                              uint16_t fractalGap, uint8_t mode = 0)
        : startIndex(start), srcStride(stride), dstGap(gap), dstFracGap(fractalGap), addrMode(mode) {
        repeatTimes = overflow.keep<uint8_t>("repeatTimes", repeats);
    }
    uint16_t startIndex = 0, srcStride = 0, dstGap = 0, dstFracGap = 0;
    uint8_t repeatTimes = 0, addrMode = 0;
    ascendlab::Overflow overflow;
};

struct LoadDataRepeatParam {
    LoadDataRepeatParam() {}
    LoadDataRepeatParam(uint16_t stride, uint8_t repeats, uint8_t mode)
        : repeatStride(stride), repeatTime(repeats), repeatMode(mode) {}
    uint16_t repeatStride = 0;
    uint8_t repeatTime = 1, repeatMode = 0;
};

struct IsResetLoad3dConfig {
    constexpr IsResetLoad3dConfig(bool setsImage, bool setsPadding)
        : isSetFMatrix(setsImage), isSetPadding(setsPadding) {}
    bool isSetFMatrix;
    bool isSetPadding;
};
inline constexpr IsResetLoad3dConfig IS_RESER_LOAD3D_DEFAULT_CONFIG{true, true};
enum class FmatrixMode : uint8_t { FMATRIX_LEFT, FMATRIX_RIGHT };
constexpr int32_t PAD_SIZE = 4;

}  // namespace AscendC

namespace ascendlab {

// LoadData3DParamsV2 without its typed padding value.
struct ImageWindow {
    uint8_t padList[4] = {};  // Left, right, top, bottom.
    uint16_t l1H = 0, l1W = 0, channelSize = 0, kExtension = 0, mExtension = 0, kStartPt = 0, mStartPt = 0;
    uint8_t strideW = 1, strideH = 1, filterW = 1, filterH = 1, dilationFilterW = 1, dilationFilterH = 1;
    bool enTranspose = false, enSmallK = false, filterSizeW = false, filterSizeH = false, fMatrixCtrl = false;
};

// Nd2NzParams, with fields that are wide enough for every chip.
struct NdMatrices {
    uint64_t count, rows, columns, source_matrix_stride, source_stride, group_stride, row_stride,
        matrix_stride;
    Overflow overflow = {};
};
template <typename Params>
NdMatrices matrices_of(const Params& given) {
    return {given.ndNum,     given.nValue,        given.dValue,       given.srcNdMatrixStride,
            given.srcDValue, given.dstNzC0Stride, given.dstNzNStride, given.dstNzMatrixStride,
            given.overflow};
}

void nd_to_nz(const Call&, const Local& dst, const Global& src, const NdMatrices&);
void nd_to_nz(const Call&, const Local& dst, const Local& src, const NdMatrices&);
void nz_to_nd(const Call&, const Global& dst, const Local& src, const AscendC::Nz2NdParamsFull&);
void load_2d(const Call&, const Local& dst, const Local& src, const AscendC::LoadData2DParams&);
void load_2d(const Call&, const Local& dst, const Global& src, const AscendC::LoadData2DParams&);
void load_grid(const Call&, const Local& dst, const Local& src, const AscendC::LoadData2DParamsV2&);
void load_grid(const Call&, const Local& dst, const Global& src, const AscendC::LoadData2DParamsV2&);
void load_squares(const Call&, const Local& dst, const Local& src, const AscendC::LoadData2dTransposeParams&);
void load_sparse(const Call&, const Local& dst, const Local& src, const Local& indices,
                 const AscendC::LoadData2DParams&);
// With `keeps_stride`, an Ascend 950 takes its repeats and its stride from set_image_stride.
void load_3d(const Call&, const Local& dst, const Local& src, const ImageWindow&, bool keeps_stride = false);
void set_image(const Call&, uint16_t height, uint16_t width, const uint8_t pads[4], bool right);
void set_image_padding(const Call&, uint64_t bits);
void set_image_boundary(const Call&, uint32_t bytes);
void set_image_repeat(const Call&, const AscendC::LoadDataRepeatParam&);
void set_image_stride(const Call&, const AscendC::LoadDataRepeatParam&, uint16_t fractals);
void fill_matrix(const Call&, const Local& dst, uint32_t repeats, uint32_t blocks, uint32_t gap,
                 uint64_t bits);
// Into the bias table or the Fixpipe buffer, whose lengths have units of their own.
void load_table(const Call&, const Local& dst, const Local& src, const AscendC::DataCopyParams&);
void refuse_cube_form(const Call&, const char* code, const char* form);

}  // namespace ascendlab

namespace AscendC {

template <typename T>
struct LoadData3DParamsV2 : ascendlab::ImageWindow {
    LoadData3DParamsV2() {}
    LoadData3DParamsV2(const uint8_t pads[4], uint16_t height, uint16_t width, uint16_t channels, uint16_t k,
                       uint16_t m, uint16_t kStart, uint16_t mStart, uint8_t stepW, uint8_t stepH,
                       uint8_t windowW, uint8_t windowH, uint8_t dilationW, uint8_t dilationH, bool transpose,
                       bool smallK, T pad)
        : LoadData3DParamsV2(pads, height, width, channels, k, m, kStart, mStart, stepW, stepH, windowW,
                             windowH, dilationW, dilationH, transpose, smallK, pad, false, false, false) {}
    LoadData3DParamsV2(const uint8_t pads[4], uint16_t height, uint16_t width, uint16_t channels, uint16_t k,
                       uint16_t m, uint16_t kStart, uint16_t mStart, uint8_t stepW, uint8_t stepH,
                       uint8_t windowW, uint8_t windowH, uint8_t dilationW, uint8_t dilationH, bool transpose,
                       bool smallK, T pad, bool wide, bool tall, bool right)
        : ImageWindow{{pads[0], pads[1], pads[2], pads[3]},
                      height,
                      width,
                      channels,
                      k,
                      m,
                      kStart,
                      mStart,
                      stepW,
                      stepH,
                      windowW,
                      windowH,
                      dilationW,
                      dilationH,
                      transpose,
                      smallK,
                      wide,
                      tall,
                      right},
          padValue(pad) {}
    T padValue{};
};

struct LoadData3DParamsV2Pro {
    LoadData3DParamsV2Pro() {}
    LoadData3DParamsV2Pro(uint16_t channels, bool transpose, bool smallK, bool wide, bool tall, bool right,
                          uint64_t extents, uint64_t filter)
        : channelSize(channels),
          enTranspose(transpose),
          enSmallK(smallK),
          filterSizeW(wide),
          filterSizeH(tall),
          fMatrixCtrl(right),
          extConfig(extents),
          filterConfig(filter) {}
    uint16_t channelSize = 0;
    bool enTranspose = false, enSmallK = false, filterSizeW = false, filterSizeH = false, fMatrixCtrl = false;
    uint64_t extConfig = 0;
    uint64_t filterConfig = 0x10101010101;
};

template <typename T>
struct InitConstValueParams {
    InitConstValueParams() {}
    InitConstValueParams(uint16_t repeats, uint16_t blocks, uint16_t gap, T value)
        : repeatTimes(repeats), blockNum(blocks), dstGap(gap), initValue(value) {}
    InitConstValueParams(uint16_t repeats, T value) : repeatTimes(repeats), initValue(value) {}
    uint16_t repeatTimes = 0, blockNum = 0, dstGap = 0;
    T initValue{};
};

#if !ASCENDLAB_EXTENDS_CUBE_API
template <typename T>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Nd2NzParams& params,
              ASCENDLAB_SITE) {
    ascendlab::nd_to_nz({"DataCopy", site}, dst.view(), src.view(), ascendlab::matrices_of(params));
}
template <typename T>
void DataCopy(const LocalTensor<T>& dst, const LocalTensor<T>& src, const Nd2NzParams& params,
              ASCENDLAB_SITE) {
    ascendlab::nd_to_nz({"DataCopy", site}, dst.view(), src.view(), ascendlab::matrices_of(params));
}
#endif
template <typename T>
void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const Nz2NdParamsFull& params,
              ASCENDLAB_SITE) {
    ascendlab::nz_to_nd({"DataCopy", site}, dst.view(), src.view(), params);
}
inline void DataCopy(const LocalTensor<float>& dst, const LocalTensor<half>& src,
                     const DataCopyParams& params, ASCENDLAB_SITE) {
    ascendlab::load_table({"DataCopy", site}, dst.view(), src.view(), params);
}

template <typename T>
void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData2DParams& params,
              ASCENDLAB_SITE) {
    ascendlab::load_2d({"LoadData", site}, dst.view(), src.view(), params);
}
template <typename T>
void LoadData(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const LoadData2DParams& params,
              ASCENDLAB_SITE) {
    ascendlab::load_2d({"LoadData", site}, dst.view(), src.view(), params);
}
template <typename T>
void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData2DParamsV2& params,
              ASCENDLAB_SITE) {
    ascendlab::load_grid({"LoadData", site}, dst.view(), src.view(), params);
}
template <typename T>
void LoadData(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const LoadData2DParamsV2& params,
              ASCENDLAB_SITE) {
    ascendlab::load_grid({"LoadData", site}, dst.view(), src.view(), params);
}
template <typename T>
void LoadDataWithTranspose(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                           const LoadData2dTransposeParams& params, ASCENDLAB_SITE) {
    ascendlab::load_squares({"LoadDataWithTranspose", site}, dst.view(), src.view(), params);
}

template <typename = int8_t, typename = uint8_t>
void LoadDataWithSparse(const LocalTensor<int8_t>& dst, const LocalTensor<int8_t>& src,
                        const LocalTensor<uint8_t>& idx, const LoadData2DParams& params, ASCENDLAB_SITE) {
    ascendlab::load_sparse({"LoadDataWithSparse", site}, dst.view(), src.view(), idx.view(), params);
}

template <typename T, const IsResetLoad3dConfig& Config = IS_RESER_LOAD3D_DEFAULT_CONFIG, typename U = T,
          std::enable_if_t<std::is_same_v<T, U>, bool> = true>
void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData3DParamsV2<U>& params,
              ASCENDLAB_SITE) {
    const ascendlab::Call call{"LoadData", site};
    if (Config.isSetFMatrix) set_image(call, params.l1H, params.l1W, params.padList, false);
    if (Config.isSetPadding) set_image_padding(call, ascendlab::bits_of(params.padValue));
    load_3d(call, dst.view(), src.view(), params);
}
template <typename T, typename Params,
          std::enable_if_t<std::is_same_v<Params, LoadData3DParamsV2Pro>, int> = 0>
void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const Params& params, ASCENDLAB_SITE) {
    const auto extent = [&](int i) { return static_cast<uint16_t>(params.extConfig >> 16 * i); };
    const auto filter = [&](int i) { return static_cast<uint8_t>(params.filterConfig >> 8 * i); };
    ascendlab::load_3d({"LoadData", site}, dst.view(), src.view(),
                       {{},
                        0,
                        0,
                        params.channelSize,
                        extent(0),
                        extent(1),
                        extent(2),
                        extent(3),
                        filter(0),
                        filter(1),
                        filter(2),
                        filter(3),
                        filter(4),
                        filter(5),
                        params.enTranspose,
                        params.enSmallK,
                        params.filterSizeW,
                        params.filterSizeH,
                        params.fMatrixCtrl},
                       true);
}
inline void SetFmatrix(uint16_t height, uint16_t width, const uint8_t pads[4], FmatrixMode mode,
                       ASCENDLAB_SITE) {
    ascendlab::set_image({"SetFmatrix", site}, height, width, pads, mode == FmatrixMode::FMATRIX_RIGHT);
}
template <typename T>
void SetLoadDataPaddingValue(T value, ASCENDLAB_SITE) {
    ascendlab::set_image_padding({"SetLoadDataPaddingValue", site}, ascendlab::bits_of(value));
}
inline void SetLoadDataBoundary(uint32_t boundaryValue, ASCENDLAB_SITE) {
    ascendlab::set_image_boundary({"SetLoadDataBoundary", site}, boundaryValue);
}
inline void SetLoadDataRepeat(const LoadDataRepeatParam& params, ASCENDLAB_SITE) {
    ascendlab::set_image_repeat({"SetLoadDataRepeat", site}, params);
}

#define ASCENDLAB_FILL_MATRIX(Name)                                                               \
    template <typename T, typename U = T>                                                         \
    void Name(const LocalTensor<T>& dst, const InitConstValueParams<U>& params, ASCENDLAB_SITE) { \
        static_assert(std::is_same_v<T, U>, "the value must have the tensor's element type");     \
        ascendlab::fill_matrix({#Name, site}, dst.view(), params.repeatTimes, params.blockNum,    \
                               params.dstGap, ascendlab::bits_of(params.initValue));              \
    }
ASCENDLAB_FILL_MATRIX(Fill)
ASCENDLAB_FILL_MATRIX(InitConstValue)

}  // namespace AscendC

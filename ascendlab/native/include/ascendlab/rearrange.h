// Vector instructions that move lanes about: gathers, spreads and transposes, and those that count up.
#pragma once

#include "ascendlab/lanes.h"

namespace AscendC {

struct BrcbRepeatParams {
    BrcbRepeatParams() {}
    BrcbRepeatParams(uint16_t dstBlk, uint16_t dstRep) : dstBlkStride(dstBlk), dstRepStride(dstRep) {}
    uint32_t blockNumber = 8;
    uint16_t dstBlkStride = 1;
    uint16_t dstRepStride = 8;
};
struct GatherRepeatParams {
    GatherRepeatParams() {}
    GatherRepeatParams(uint8_t dstBlk, uint8_t dstRep) : dstRepStride(dstRep), dstBlkStride(dstBlk) {}
    uint32_t blockNumber = 8;
    uint16_t dstRepStride = 8;
    uint8_t dstBlkStride = 1;
};

enum class GatherMaskMode : uint8_t { VERSION_V1, VERSION_V2 };
struct GatherMaskParams {
    GatherMaskParams() {}
    GatherMaskParams(uint8_t src0Blk, uint16_t repeats, uint16_t src0Rep, uint8_t src1Rep)
        : src0BlockStride(src0Blk),
          repeatTimes(repeats),
          src0RepeatStride(src0Rep),
          src1RepeatStride(src1Rep) {}
    uint8_t src0BlockStride = 1;
    uint16_t repeatTimes = 0;
    uint16_t src0RepeatStride = 8;
    uint8_t src1RepeatStride = 8;
};

enum class TransposeType : uint8_t {
    TRANSPOSE_TYPE_NONE,
    TRANSPOSE_NZ2ND_0213,
    TRANSPOSE_NZ2NZ_0213,
    TRANSPOSE_NZ2NZ_012_WITH_N,
    TRANSPOSE_NZ2ND_012_WITH_N,
    TRANSPOSE_NZ2ND_012_WITHOUT_N,
    TRANSPOSE_NZ2NZ_012_WITHOUT_N,
    TRANSPOSE_ND2ND_ONLY,
    TRANSPOSE_ND2ND_B16 = 10,
    TRANSPOSE_NCHW2NHWC,
    TRANSPOSE_NHWC2NCHW
};
struct TransposeParamsExt {
    TransposeParamsExt() {}
    TransposeParamsExt(uint16_t n, uint16_t c, uint16_t h, uint16_t w, TransposeType type)
        : nSize(n), cSize(c), hSize(h), wSize(w), transposeType(type) {}
    uint16_t nSize = 0;
    uint16_t cSize = 0;
    uint16_t hSize = 0;
    uint16_t wSize = 0;
    TransposeType transposeType = TransposeType::TRANSPOSE_ND2ND_B16;
};

struct TransDataTo5HDParams {
    TransDataTo5HDParams() {}
    TransDataTo5HDParams(bool dstHigh, bool srcHigh, uint8_t repeats, uint16_t dstRep, uint16_t srcRep)
        : dstHighHalf(dstHigh),
          srcHighHalf(srcHigh),
          repeatTimes(repeats),
          dstRepStride(dstRep),
          srcRepStride(srcRep) {}
    bool dstHighHalf = false;
    bool srcHighHalf = false;
    uint8_t repeatTimes = 1;
    uint16_t dstRepStride = 0;
    uint16_t srcRepStride = 0;
};

}  // namespace AscendC

namespace ascendlab {

void spread_to_blocks(const Call&, const Strided& dst, const Local& src, int64_t repeats);
// Offsets are in bytes. `ordered` is the tensor that is walked lane by lane, and `indexed` the other one.
void move_by_offsets(const Call&, bool scatters, const Lanes&, const Strided& ordered, const Local& indexed,
                     const Local& offsets, uint32_t base);
void gather_blocks(const Call&, const Strided& dst, const Local& src, const Local& offsets, int64_t repeats);
// Returns how many lanes were kept. Null `bits` means the built-in pattern.
uint64_t gather_by_mask(const Call&, const Local& dst, const Local& src, const Local* bits, int pattern,
                        bool counts, uint32_t lanes, const AscendC::GatherMaskParams&);
void transpose(const Call&, const Local& dst, const Local& src, const AscendC::TransposeParamsExt&);
void transpose_blocks(const Call&, const Local* dst, const Local* src, const AscendC::TransDataTo5HDParams&);
void count_up(const Call&, const Lanes&, const Strided& dst, uint64_t first, uint64_t step);

// All of UB from an address that GetPhyAddr gave.
Local tensor_at(const Call&, uint64_t address, DType);

template <typename T, typename Address>
void transpose_addresses(const Call& call, Address address, const AscendC::TransDataTo5HDParams& params) {
    Local rows[2][16];
    for (int i = 0; i < 32; ++i)
        rows[i / 16][i % 16] = tensor_at(call, address(i / 16, i % 16), dtype_of<T>());
    transpose_blocks(call, rows[0], rows[1], params);
}

}  // namespace ascendlab

namespace AscendC {

template <typename T>
void Brcb(const LocalTensor<T>& dst, const LocalTensor<T>& src, int64_t repeatTime, const BrcbRepeatParams& p,
          ASCENDLAB_SITE) {
    ascendlab::spread_to_blocks({"Brcb", site}, {dst.view(), p.dstBlkStride, p.dstRepStride}, src.view(),
                                repeatTime);
}

template <typename T>
void Gather(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& offsets,
            uint32_t base, uint32_t count, ASCENDLAB_SITE) {
    move_by_offsets({"Gather", site}, false, ascendlab::counted(count), {dst.view()}, src.view(),
                    offsets.view(), base);
}
template <typename T>
void Gather(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& offsets,
            uint32_t base, ascendlab::Mask mask, int64_t repeatTime, uint16_t dstRepStride, ASCENDLAB_SITE) {
    move_by_offsets({"Gather", site}, false, repeated(mask, repeatTime, true), {dst.view(), 1, dstRepStride},
                    src.view(), offsets.view(), base);
}
template <typename T>
void Scatter(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& offsets,
             uint32_t base, uint32_t count, ASCENDLAB_SITE) {
    move_by_offsets({"Scatter", site}, true, ascendlab::counted(count), {src.view()}, dst.view(),
                    offsets.view(), base);
}
template <typename T>
void Scatter(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& offsets,
             uint32_t base, ascendlab::Mask mask, int64_t repeatTime, uint8_t srcRepStride, ASCENDLAB_SITE) {
    move_by_offsets({"Scatter", site}, true, repeated(mask, repeatTime, true), {src.view(), 1, srcRepStride},
                    dst.view(), offsets.view(), base);
}
template <typename T>
void Gatherb(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& offsets,
             int64_t repeatTime, const GatherRepeatParams& p, ASCENDLAB_SITE) {
    gather_blocks({"Gatherb", site}, {dst.view(), p.dstBlkStride, p.dstRepStride}, src.view(), offsets.view(),
                  repeatTime);
}

template <typename T, typename U, GatherMaskMode = GatherMaskMode::VERSION_V2>
void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<U>& pattern,
                bool reduceMode, uint32_t mask, const GatherMaskParams& params, uint64_t& kept,
                ASCENDLAB_SITE) {
    kept = gather_by_mask({"GatherMask", site}, dst.view(), src.view(), pattern.view().pointer(), 0,
                          reduceMode, mask, params);
}
template <typename T, GatherMaskMode = GatherMaskMode::VERSION_V2>
void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint8_t pattern, bool reduceMode,
                uint32_t mask, const GatherMaskParams& params, uint64_t& kept, ASCENDLAB_SITE) {
    kept = gather_by_mask({"GatherMask", site}, dst.view(), src.view(), nullptr, pattern, reduceMode, mask,
                          params);
}

template <typename T>
void Transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src, ASCENDLAB_SITE) {
    ascendlab::transpose({"Transpose", site}, dst.view(), src.view(), {});
}
template <typename T>
void Transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>&,
               const TransposeParamsExt& params, ASCENDLAB_SITE) {
    ascendlab::transpose({"Transpose", site}, dst.view(), src.view(), params);
}

template <typename T>
void TransDataTo5HD(const LocalTensor<T> (&dst)[16], const LocalTensor<T> (&src)[16],
                    const TransDataTo5HDParams& params, ASCENDLAB_SITE) {
    ascendlab::Local rows[2][16];
    for (int i = 0; i < 32; ++i) rows[i / 16][i % 16] = (i < 16 ? dst : src)[i % 16].view();
    transpose_blocks({"TransDataTo5HD", site}, rows[0], rows[1], params);
}
template <typename T>
void TransDataTo5HD(uint64_t* dst, uint64_t* src, const TransDataTo5HDParams& params, ASCENDLAB_SITE) {
    ascendlab::transpose_addresses<T>(
        {"TransDataTo5HD", site}, [&](int side, int i) { return (side == 0 ? dst : src)[i]; }, params);
}
template <typename T>
void TransDataTo5HD(const LocalTensor<uint64_t>& dst, const LocalTensor<uint64_t>& src,
                    const TransDataTo5HDParams& params, ASCENDLAB_SITE) {
    ascendlab::transpose_addresses<T>(
        {"TransDataTo5HD", site}, [&](int side, int i) { return (side == 0 ? dst : src).GetValue(i, site); },
        params);
}

template <typename T>
void CreateVecIndex(const LocalTensor<T>& dst, const T& first, uint32_t count, ASCENDLAB_SITE) {
    count_up({"CreateVecIndex", site}, ascendlab::counted(count), {dst.view()}, ascendlab::bits_of(first),
             ascendlab::bits_of(T(1)));
}
template <typename T>
void CreateVecIndex(LocalTensor<T>& dst, const T& first, ascendlab::MutableMask mask, int64_t repeatTime,
                    uint16_t dstBlkStride, uint8_t dstRepStride, ASCENDLAB_SITE) {
    count_up({"CreateVecIndex", site}, repeated(mask, repeatTime, true),
             {dst.view(), dstBlkStride, dstRepStride}, ascendlab::bits_of(first), ascendlab::bits_of(T(1)));
}
#define ASCENDLAB_PROGRESSION(Name)                                                                 \
    template <typename T>                                                                           \
    void Name(const LocalTensor<T>& dst, T first, T step, int32_t count, ASCENDLAB_SITE) {          \
        count_up({#Name, site}, ascendlab::counted(count), {dst.view()}, ascendlab::bits_of(first), \
                 ascendlab::bits_of(step));                                                         \
    }
ASCENDLAB_PROGRESSION(Arange)
ASCENDLAB_PROGRESSION(ArithProgression)

}  // namespace AscendC

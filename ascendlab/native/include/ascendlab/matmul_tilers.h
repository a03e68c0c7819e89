// The host's tilers for the Matmul API. They collect wishes; cube_tiling.h turns those into a tiling.
#pragma once

#include <cstdio>
#include <iostream>

#include "ascendlab/cube_tiling.h"
#include "register/tilingdata_base.h"
#include "tiling/platform/platform_ascendc.h"

namespace optiling {

BEGIN_TILING_DATA_DEF(TCubeTiling)
#define ASCENDLAB_FIELD(name) TILING_DATA_FIELD_DEF(int32_t, name)
ASCENDLAB_CUBE_TILING_FIELDS(ASCENDLAB_FIELD)
#undef ASCENDLAB_FIELD
END_TILING_DATA_DEF

}  // namespace optiling

namespace matmul_tiling {

enum class DataType : int32_t {
    DT_FLOAT = 0,
    DT_FLOAT16 = 1,
    DT_INT8 = 2,
    DT_INT32 = 3,
    DT_UINT8 = 4,
    DT_INT16 = 6,
    DT_UINT16 = 7,
    DT_UINT32 = 8,
    DT_INT64 = 9,
    DT_UINT64 = 10,
    DT_BF16 = 27,
    DT_UNDEFINED = 28,
    DT_INT4 = 29,
    DT_BFLOAT16 = 33
};
enum class TPosition : int32_t {
    GM,
    A1,
    A2,
    B1,
    B2,
    C1,
    C2,
    CO1,
    CO2,
    VECIN,
    VECOUT,
    VECCALC,
    LCM = VECCALC,
    SPM,
    SHM = SPM,
    TSCM,
    MAX
};
enum class CubeFormat : int32_t {
    ND,
    NZ,
    ZN,
    ZZ,
    NN,
    ND_ALIGN,
    SCALAR,
    VECTOR,
    COLUMN_MAJOR,
    ROW_MAJOR = ND
};
enum class MatrixTraverse : int32_t { NOSET, FIRSTM, FIRSTN };
enum class MatrixMadType : int32_t { NORMAL, HF32 };
enum class DequantType : int32_t { SCALAR, TENSOR };
enum class ScheduleType : int32_t { INNER_PRODUCT, OUTER_PRODUCT, N_BUFFER_33 };

struct PlatformInfo {
    platform_ascendc::SocVersion socVersion;
    uint64_t l1Size = 0, l0CSize = 0, ubSize = 0, l0ASize = 0, l0BSize = 0;
};

struct MatmulConfigParams {
    MatmulConfigParams(int32_t type = 1, bool cacheUb = false,
                       ScheduleType schedule = ScheduleType::INNER_PRODUCT,
                       MatrixTraverse order = MatrixTraverse::NOSET, bool byVector = false)
        : mmConfigType(type),
          enableL1CacheUB(cacheUb),
          scheduleType(schedule),
          traverse(order),
          enVecND2NZ(byVector) {}
    int32_t mmConfigType;
    bool enableL1CacheUB;
    ScheduleType scheduleType;
    MatrixTraverse traverse;
    bool enVecND2NZ;
};

// Every setter returns 0. GetTiling returns -1 if the settings allow no tiling, and prints why.
class MatmulApiTilingBase {
public:
    MatmulApiTilingBase() {
        wishes_.room = {ASCENDLAB_L1_BYTES, ASCENDLAB_L0A_BYTES, ASCENDLAB_L0B_BYTES, ASCENDLAB_L0C_BYTES,
                        ASCENDLAB_BIAS_TABLE_BYTES};
    }
    explicit MatmulApiTilingBase(const platform_ascendc::PlatformAscendC&) : MatmulApiTilingBase() {}
    explicit MatmulApiTilingBase(const PlatformInfo& chip) : ub_(chip.ubSize) {
        wishes_.room = {int64_t(chip.l1Size), int64_t(chip.l0ASize), int64_t(chip.l0BSize),
                        int64_t(chip.l0CSize), ASCENDLAB_BIAS_TABLE_BYTES};
    }
    virtual ~MatmulApiTilingBase() = default;

    int32_t SetAType(TPosition position, CubeFormat format, DataType type, bool transposed = false) {
        wishes_.stays_whole[0] = position == TPosition::TSCM;
        wishes_.operands.bits = Bits(type);
        return Set(wishes_.operands.a_transposed, transposed != (format == CubeFormat::COLUMN_MAJOR));
    }
    int32_t SetBType(TPosition position, CubeFormat format, DataType, bool transposed = false) {
        wishes_.stays_whole[1] = position == TPosition::TSCM;
        return Set(wishes_.operands.b_transposed, transposed != (format == CubeFormat::COLUMN_MAJOR));
    }
    int32_t SetCType(TPosition position, CubeFormat format, DataType type) {
        wishes_.row_unit = position == TPosition::GM && format == CubeFormat::ND_ALIGN ? 256 / Bits(type) : 1;
        return Set(ubResultBits_,
                   position >= TPosition::VECIN && position <= TPosition::VECCALC ? Bits(type) : 0);
    }
    int32_t SetBiasType(TPosition, CubeFormat, DataType) { return 0; }
    int32_t SetDequantType(DequantType type) {
        return Set(wishes_.operands.column_scales, type == DequantType::TENSOR);
    }
    int32_t SetSparse(bool sparse = false) { return Set(wishes_.operands.is_sparse, sparse); }
    int32_t EnableBias(bool bias = false) { return Set(wishes_.bias, bias); }
    int32_t SetBias(bool bias = false) { return EnableBias(bias); }

    int32_t SetShape(int32_t m, int32_t n, int32_t k) { return Set(wishes_.whole, m, n, k); }
    int32_t SetOrgShape(int32_t m, int32_t n, int32_t k) { return SetOrgShape(m, n, k, k); }
    int32_t SetOrgShape(int32_t m, int32_t n, int32_t ka, int32_t kb) {
        kb_ = kb;
        return Set(original_, m, n, ka);
    }
    int32_t SetFixSplit(int32_t m = -1, int32_t n = -1, int32_t k = -1) {
        return Set(wishes_.fixed_base, m, n, k);
    }
    int32_t SetSplitRange(int32_t maxM = -1, int32_t maxN = -1, int32_t maxK = -1, int32_t minM = -1,
                          int32_t minN = -1, int32_t minK = -1) {
        return Set(wishes_.most_base, maxM, maxN, maxK) + Set(wishes_.least_base, minM, minN, minK);
    }
    int32_t SetBufferSpace(int32_t l1 = -1, int32_t l0c = -1, int32_t ub = -1, int32_t biasTable = -1) {
        const auto limit = [](int64_t& room, int32_t given) {
            room = given >= 0 && given < room ? given : room;
        };
        limit(wishes_.room.l1, l1);
        limit(wishes_.room.l0c, l0c);
        limit(ub_, ub);
        limit(wishes_.room.bias_table, biasTable);
        return 0;
    }
    int32_t SetTraverse(MatrixTraverse order) {
        return Set(wishes_.along_n, order == MatrixTraverse::FIRSTN);
    }
    void SetMatmulConfigParams(const MatmulConfigParams& params) {
        if (params.traverse != MatrixTraverse::NOSET) SetTraverse(params.traverse);
    }
    void SetMatmulConfigParams(int32_t type = 1, bool cacheUb = false,
                               ScheduleType schedule = ScheduleType::INNER_PRODUCT,
                               MatrixTraverse order = MatrixTraverse::NOSET, bool byVector = false) {
        SetMatmulConfigParams(MatmulConfigParams(type, cacheUb, schedule, order, byVector));
    }
    int32_t SetBatchNum(int32_t count) { return Set(batch_.BatchNum, count); }
    int32_t SetALayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d) {
        return Set(batch_.ALayoutInfoB, b) + Set(batch_.ALayoutInfoS, s) + Set(batch_.ALayoutInfoN, n) +
               Set(batch_.ALayoutInfoG, g) + Set(batch_.ALayoutInfoD, d);
    }
    int32_t SetBLayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d) {
        return Set(batch_.BLayoutInfoB, b) + Set(batch_.BLayoutInfoS, s) + Set(batch_.BLayoutInfoN, n) +
               Set(batch_.BLayoutInfoG, g) + Set(batch_.BLayoutInfoD, d);
    }
    int32_t SetCLayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d) {
        return Set(batch_.CLayoutInfoB, b) + Set(batch_.CLayoutInfoS1, s) + Set(batch_.CLayoutInfoN, n) +
               Set(batch_.CLayoutInfoG, g) + Set(batch_.CLayoutInfoS2, d);
    }
    int32_t SetBatchInfoForNormal(int32_t batchA, int32_t batchB, int32_t m, int32_t n, int32_t k) {
        return SetALayout(batchA, m, 1, 1, k) + SetBLayout(batchB, n, 1, 1, k) +
               SetCLayout(batchA > batchB ? batchA : batchB, m, 1, 1, n);
    }
    // CANN documents these two as reserved: they change no tiling.
    int32_t SetMadType(MatrixMadType) { return 0; }
    int32_t SetDoubleBuffer(bool, bool, bool, bool, bool = true, bool = true) { return 0; }

    int32_t GetBaseM() const { return tiling_.baseM; }
    int32_t GetBaseN() const { return tiling_.baseN; }
    int32_t GetBaseK() const { return tiling_.baseK; }

    int64_t GetTiling(AscendC::tiling::TCubeTiling& tiling) {
        // Either shape stands in for the other, if only one was set.
        ascendlab::cube::Wishes wishes = wishes_;
        for (int axis = 0; axis < 3; ++axis) {
            if (wishes.whole[axis] == -1) wishes.whole[axis] = original_[axis];
        }
        const auto original = [&](int axis) {
            return original_[axis] > 0 ? original_[axis] : wishes.whole[axis];
        };
        if (ubResultBits_ != 0) wishes.most_tile_elements = ub_ * 8 / ubResultBits_;
        AscendC::tiling::TCubeTiling chosen = batch_;
        if (batch_.BatchNum > 0) wishes.cores = 1;  // Cores share the batch, and not a matrix.
        if (const char* problem = choose_tiling(chosen, wishes)) {
            std::fprintf(stderr, "ascendlab: GetTiling returns -1 for M = %lld, N = %lld, K = %lld: %s.\n",
                         static_cast<long long>(wishes.whole[0]), static_cast<long long>(wishes.whole[1]),
                         static_cast<long long>(wishes.whole[2]), problem);
            return -1;
        }
        chosen.M = original(0);
        chosen.N = original(1);
        chosen.Ka = original(2);
        chosen.Kb = kb_ > 0 ? kb_ : chosen.Ka;
        tiling = tiling_ = chosen;
        shares_[0] = ascendlab::cube::pieces(wishes.whole[0], chosen.singleCoreM);
        shares_[1] = ascendlab::cube::pieces(wishes.whole[1], chosen.singleCoreN);
        return 0;
    }
    int64_t GetTiling(optiling::TCubeTiling& tiling) {
        if (GetTiling(tiling_) != 0) return -1;
#define ASCENDLAB_FIELD(name) tiling.set_##name(tiling_.name);
        ASCENDLAB_CUBE_TILING_FIELDS(ASCENDLAB_FIELD)
#undef ASCENDLAB_FIELD
        return 0;
    }

protected:
    template <typename T, typename U>
    static int32_t Set(T& setting, U value) {
        setting = value;
        return 0;
    }
    static int32_t Set(int64_t (&sizes)[3], int32_t m, int32_t n, int32_t k) {
        return Set(sizes[0], m) + Set(sizes[1], n) + Set(sizes[2], k);
    }

    ascendlab::cube::Wishes wishes_;
    AscendC::tiling::TCubeTiling tiling_;
    int32_t shares_[2] = {};

private:
    static int64_t Bits(DataType type) {
        if (type == DataType::DT_INT4) return 4;
        if (type == DataType::DT_INT8 || type == DataType::DT_UINT8) return 8;
        return type == DataType::DT_FLOAT || type == DataType::DT_INT32 ? 32 : 16;
    }

    AscendC::tiling::TCubeTiling batch_;
    int64_t original_[3] = {-1, -1, -1};
    int64_t kb_ = -1, ub_ = ASCENDLAB_UB_BYTES, ubResultBits_ = 0;
};

class MatmulApiTiling : public MatmulApiTilingBase {
public:
    using MatmulApiTilingBase::MatmulApiTilingBase;
};

class BatchMatmulTiling : public MatmulApiTilingBase {
public:
    using MatmulApiTilingBase::MatmulApiTilingBase;
    int32_t GetCoreNum(int32_t& cores, int32_t& alongM, int32_t& alongN, int32_t& batchM,
                       int32_t& batchN) const {
        Set(cores, tiling_.usedCoreNum), Set(alongM, shares_[0]), Set(alongN, shares_[1]);
        batchM = batchN = 1;
        return tiling_.usedCoreNum > 0 ? 0 : -1;
    }
};

class MultiCoreMatmulTiling : public MatmulApiTilingBase {
public:
    MultiCoreMatmulTiling() { SetDim(ASCENDLAB_VECTOR_CORES); }
    explicit MultiCoreMatmulTiling(const platform_ascendc::PlatformAscendC&) : MultiCoreMatmulTiling() {}
    explicit MultiCoreMatmulTiling(const PlatformInfo& chip) : MatmulApiTilingBase(chip) {
        SetDim(ASCENDLAB_VECTOR_CORES);
    }

    int32_t SetDim(int32_t cores) { return Set(wishes_.cores, cores); }
    int32_t SetSingleShape(int32_t m = -1, int32_t n = -1, int32_t k = -1) {
        return Set(wishes_.fixed_share, m, n, k);
    }
    int32_t SetSingleRange(int32_t maxM = -1, int32_t maxN = -1, int32_t maxK = -1, int32_t minM = -1,
                           int32_t minN = -1, int32_t minK = -1) {
        return Set(wishes_.most_share, maxM, maxN, maxK) + Set(wishes_.least_share, minM, minN, minK);
    }
    int32_t SetAlignSplit(int32_t m, int32_t n, int32_t k) { return Set(wishes_.share_unit, m, n, k); }
    void EnableMultiCoreSplitK(bool split) { wishes_.split_k = split; }
    void SetSplitK(bool split) { EnableMultiCoreSplitK(split); }

    // These two report on the last GetTiling.
    int32_t GetSingleShape(int32_t& m, int32_t& n, int32_t& k) const {
        Set(m, tiling_.singleCoreM), Set(n, tiling_.singleCoreN), Set(k, tiling_.singleCoreK);
        return tiling_.usedCoreNum > 0 ? 0 : -1;
    }
    int32_t GetCoreNum(int32_t& cores, int32_t& alongM, int32_t& alongN) const {
        Set(cores, tiling_.usedCoreNum), Set(alongM, shares_[0]), Set(alongN, shares_[1]);
        return tiling_.usedCoreNum > 0 ? 0 : -1;
    }
};

}  // namespace matmul_tiling

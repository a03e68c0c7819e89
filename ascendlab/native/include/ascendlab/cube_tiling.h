// The tiling of a matrix multiplication: its fields, the rules that they obey, and a way to choose them.
#pragma once

#include "ascendlab/cxx11.h"

#include <stdint.h>

// clang-format off
#define ASCENDLAB_CUBE_TILING_FIELDS(X) \
    X(usedCoreNum) X(M) X(N) X(Ka) X(Kb) X(singleCoreM) X(singleCoreN) X(singleCoreK) X(baseM) X(baseN) X(baseK) \
    X(depthA1) X(depthB1) X(stepM) X(stepN) X(isBias) X(transLength) X(iterateOrder) X(shareMode) X(shareL1Size) \
    X(shareL0CSize) X(shareUbSize) X(batchM) X(batchN) X(singleBatchM) X(singleBatchN) X(stepKa) X(stepKb) \
    X(depthAL1CacheUB) X(depthBL1CacheUB) X(dbL0A) X(dbL0B) X(dbL0C) \
    X(ALayoutInfoB) X(ALayoutInfoS) X(ALayoutInfoN) X(ALayoutInfoG) X(ALayoutInfoD) \
    X(BLayoutInfoB) X(BLayoutInfoS) X(BLayoutInfoN) X(BLayoutInfoG) X(BLayoutInfoD) \
    X(CLayoutInfoB) X(CLayoutInfoS1) X(CLayoutInfoN) X(CLayoutInfoG) X(CLayoutInfoS2) X(BatchNum) X(mxTypePara)
// clang-format on

namespace AscendC::tiling {

struct TCubeTiling {
#define ASCENDLAB_FIELD(name) int32_t name = 0;
    ASCENDLAB_CUBE_TILING_FIELDS(ASCENDLAB_FIELD)
#undef ASCENDLAB_FIELD
};

}  // namespace AscendC::tiling

namespace ascendlab::cube {

using AscendC::tiling::TCubeTiling;

constexpr int64_t pieces(int64_t length, int64_t piece) { return (length + piece - 1) / piece; }
constexpr int64_t padded(int64_t length, int64_t unit) { return pieces(length, unit) * unit; }
constexpr int64_t least(int64_t a, int64_t b) { return a < b ? a : b; }

// What decides how much room the operands take.
struct Operands {
    int64_t bits = 16;
    bool a_transposed = false, b_transposed = false;
    bool column_scales = false;
    bool is_sparse = false;

    constexpr int64_t lanes() const { return 256 / bits; }
    // Transposing works on squares, whose side is 16 for wide types and a block for narrow ones.
    constexpr int64_t square() const { return bits < 16 ? lanes() : 16; }
    constexpr int64_t m_unit() const { return a_transposed ? square() : 16; }
    // A sparse B has half as many values along K as A has, and those too fill whole fractals.
    constexpr int64_t k_unit() const { return is_sparse ? 2 * lanes() : square(); }
    constexpr int64_t n_unit() const { return b_transposed ? 16 : square(); }
};

struct Room {
    int64_t l1, l0a, l0b, l0c, bias_table;
};

// The bytes of one base tile of each matrix, and of what L1 holds for its columns.
struct TileBytes {
    constexpr TileBytes(const TCubeTiling& t, const Operands& operands)
        : a(padded(t.baseM, operands.m_unit()) * padded(t.baseK, operands.a_transposed ? 16 : 1) *
            operands.bits / 8),
          b(padded(t.baseN, operands.n_unit()) * t.baseK * operands.bits / 8),
          c(padded(t.baseN, operands.n_unit()) * t.baseM * 4),
          bias(t.isBias ? padded(t.baseN, operands.n_unit()) * 4 : 0),
          scales(operands.column_scales ? t.baseN * int64_t{8} : 0) {}
    constexpr int64_t l1(const TCubeTiling& t) const { return t.depthA1 * a + t.depthB1 * b + bias + scales; }
    int64_t a, b, c, bias, scales;
};

// Given the base sizes, buffers twice wherever there is room and keeps as much of K in L1 as fits.
ASCENDLAB_CONSTEXPR_14 void choose_buffers(TCubeTiling& t, const Operands& operands, const Room& room) {
    const TileBytes tile(t, operands);
    t.dbL0A = 2 * tile.a <= room.l0a ? 2 : 1;
    t.dbL0B = 2 * tile.b <= room.l0b ? 2 : 1;
    t.dbL0C = 2 * tile.c <= room.l0c ? 2 : 1;
    t.stepM = t.stepN = 1;
    const int64_t pairs = (room.l1 - tile.bias - tile.scales) / (tile.a + tile.b);
    const int64_t steps = t.singleCoreK > 0 ? pieces(t.singleCoreK, t.baseK) : pairs + 1;
    int64_t step = 1;  // A power of two, so that rows stay whole lines of GM.
    while (4 * step <= pairs) step *= 2;
    t.stepKa = t.stepKb = steps <= pairs ? steps : step;
    t.depthA1 = t.depthB1 = t.stepKa * (2 * t.stepKa <= pairs ? 2 : 1);
}

// What a tiler is asked for. Arrays are in the order M, N, K, and -1 leaves a size open.
struct Wishes {
    int64_t whole[3] = {-1, -1, -1}, fixed_share[3] = {-1, -1, -1}, fixed_base[3] = {-1, -1, -1};
    int64_t least_share[3] = {-1, -1, -1}, most_share[3] = {-1, -1, -1}, share_unit[3] = {-1, -1, -1};
    int64_t least_base[3] = {-1, -1, -1}, most_base[3] = {-1, -1, -1};
    bool stays_whole[3] = {};  // The kernel has put the matrix in L1 itself, so every core has all of it.
    int64_t row_unit = 1;      // The elements to which each row of C is padded in GM.
    int64_t cores = 1;
    int64_t most_tile_elements = -1;  // For a result that goes to UB.
    bool bias = false, split_k = false, along_n = false;
    Operands operands;
    Room room{};
};

// Gives each core a share. Returns false if the wishes allow none.
inline bool choose_shares(TCubeTiling& t, const Wishes& wishes) {
    const int64_t* whole = wishes.whole;
    const int64_t fractal[3] = {wishes.operands.m_unit(), wishes.operands.n_unit(), wishes.operands.k_unit()};
    const auto share = [&](int axis, int64_t parts) {
        if (wishes.fixed_share[axis] > 0) return least(wishes.fixed_share[axis], whole[axis]);
        if (wishes.stays_whole[axis]) return whole[axis];
        const int64_t unit = wishes.share_unit[axis] > 0   ? wishes.share_unit[axis]
                             : wishes.fixed_base[axis] > 0 ? wishes.fixed_base[axis]
                                                           : fractal[axis];
        int64_t size = padded(pieces(whole[axis], parts), unit);
        if (size < wishes.least_share[axis]) size = wishes.least_share[axis];
        if (wishes.most_share[axis] > 0) size = least(size, wishes.most_share[axis]);
        return least(size, whole[axis]);
    };
    double best[3] = {};
    const auto consider = [&](int64_t m, int64_t n, int64_t k) {
        const int64_t used = pieces(whole[0], m) * pieces(whole[1], n) * pieces(whole[2], k);
        // Fixed shares may outnumber the cores, for a kernel that loops over them.
        if (used > wishes.cores && (wishes.fixed_share[0] <= 0 || wishes.fixed_share[1] <= 0)) return;
        // Many kernels are written for the split that CANN picks: equal shares, an even number of them,
        // and one fixed tile wide if that costs nothing. After that, the least data to read wins.
        const bool ragged = whole[0] % m != 0 || whole[1] % n != 0 || whole[2] % k != 0;
        // Kernels also take a share's first row from N, which is wrong once the rows are padded.
        const bool misleads = whole[1] % wishes.row_unit != 0 && m < whole[0];
        const double cost[3] = {
            1.0 * m * n * k * (misleads ? 4 : 1) * (ragged ? 1.5 : 1) * (used % 2 != 0 ? 1.5 : 1),
            n == wishes.fixed_base[1] ? 0.0 : 1.0, 1.0 * (m + n)};
        const int differs = cost[0] != best[0] ? 0 : cost[1] != best[1] ? 1 : 2;
        if (best[0] != 0 && cost[differs] >= best[differs]) return;
        for (int i = 0; i < 3; ++i) best[i] = cost[i];
        t.usedCoreNum = least(used, wishes.cores);
        t.singleCoreM = m;
        t.singleCoreN = n;
        t.singleCoreK = k;
    };
    for (int64_t down = wishes.cores; down > 0; --down) {
        for (int64_t across = 1; across * down <= wishes.cores; ++across) {
            for (int64_t deep = wishes.split_k ? wishes.cores / (across * down) : 1; deep > 0; --deep)
                consider(share(0, down), share(1, across), share(2, deep));
        }
    }
    return best[0] != 0;
}

// Fills in `t`, or returns why it cannot.
inline const char* choose_tiling(TCubeTiling& t, const Wishes& wishes) {
    const Operands& operands = wishes.operands;
    const Room& room = wishes.room;
    const int64_t* fixed = wishes.fixed_base;
    if (wishes.whole[0] <= 0 || wishes.whole[1] <= 0 || wishes.whole[2] <= 0)
        return "M, N and K must all be positive";
    if (wishes.cores <= 0 || wishes.cores > 65535) return "the number of cores must be from 1 to 65535";
    if ((fixed[0] > 0 && fixed[0] % 16 != 0) || (fixed[1] > 0 && fixed[1] % 16 != 0))
        return "baseM and baseN must be multiples of 16";
    if (fixed[2] > 0 && fixed[2] % operands.lanes() != 0)
        return "baseK elements must be a multiple of 32 bytes";
    if (!choose_shares(t, wishes))
        return "shares of the sizes that were asked for need more cores than were given";
    t.isBias = wishes.bias;
    t.iterateOrder = wishes.along_n;

    const int64_t shares[3] = {t.singleCoreM, t.singleCoreN, t.singleCoreK};
    const int64_t units[3] = {operands.m_unit(), operands.n_unit(), operands.k_unit()};
    const int64_t usual[3] = {128, wishes.most_tile_elements > 0 ? 128 : 256, 256};
    int32_t* const bases[3] = {&t.baseM, &t.baseN, &t.baseK};
    // The largest size up to `most`; a somewhat smaller one if that divides the share.
    const auto choose = [&](int axis, int64_t most) {
        if (wishes.most_base[axis] > 0) most = least(most, wishes.most_base[axis]);
        if (most < wishes.least_base[axis]) most = padded(wishes.least_base[axis], units[axis]);
        most = least(most < units[axis] ? units[axis] : most / units[axis] * units[axis],
                     padded(shares[axis], units[axis]));
        int64_t size = most;
        while (size > 0 && shares[axis] % size != 0) size -= units[axis];
        return 2 * size > most && size >= wishes.least_base[axis] ? size : most;
    };
    const auto shrink = [&](int axis) {
        const int64_t smaller = fixed[axis] > 0 ? *bases[axis] : choose(axis, *bases[axis] - units[axis]);
        const bool shrank = smaller < *bases[axis];
        *bases[axis] = smaller;
        return shrank;
    };
    for (int axis = 0; axis < 3; ++axis)
        *bases[axis] = fixed[axis] > 0 ? fixed[axis] : choose(axis, usual[axis]);
    for (;;) {
        const TileBytes tile(t, operands);
        const int wider = t.baseN >= t.baseM;
        if (tile.bias > room.bias_table) {
            if (!shrink(1)) return "baseN sums of bias do not fit the bias table";
        } else if (tile.c > room.l0c) {
            if (!shrink(wider) && !shrink(1 - wider)) return "baseM x baseN sums do not fit L0C";
        } else if (wishes.most_tile_elements >= 0 && int64_t{t.baseM} * t.baseN > wishes.most_tile_elements) {
            if (!shrink(wider) && !shrink(1 - wider)) return "a baseM x baseN result does not fit UB";
        } else if ((2 * tile.a > room.l0a || 2 * tile.b > room.l0b) && shrink(2)) {
            continue;
        } else if (tile.a > room.l0a) {
            if (!shrink(0)) return "a baseM x baseK tile does not fit L0A";
        } else if (tile.b > room.l0b) {
            if (!shrink(1)) return "a baseK x baseN tile does not fit L0B";
        } else if (tile.a + tile.b + tile.bias + tile.scales > room.l1) {
            if (!shrink(2) && !shrink(wider) && !shrink(1 - wider))
                return "one tile of A and one of B do not fit L1";
        } else {
            choose_buffers(t, operands, room);
            t.shareL1Size = tile.l1(t);
            t.shareL0CSize = tile.c * t.dbL0C;
            t.batchM = t.batchN = t.singleBatchM = t.singleBatchN = 1;
            return nullptr;
        }
    }
}

}  // namespace ascendlab::cube

// A product of base blocks with `Mmad`, and the arguments of every kernel that multiplies.
#pragma once
#include "common.h"

struct Blocks {
    uint32_t depth, baseM, baseN, baseK;
    uint32_t stepA, stepB;  // How many base blocks deep one load into L1 is.
    uint32_t buffers, count;
};

#define KERNEL(name) void name(GM_ADDR a, GM_ADDR b, GM_ADDR c, Blocks p)

// One matrix on its way from GM through L1 to L0. `side` is 0 for A and 1 for B.
struct Feed {
    __aicore__ LocalTensor<half> Panel(uint32_t piece) const {
        const uint32_t size = rows * step * p.baseK;
        return {side ? TPosition::B1 : TPosition::A1, (side * 131072 + piece % 2 * size) * 2, size};
    }
    __aicore__ void Fetch(uint32_t block, uint32_t piece) const {
        if (piece * step * p.baseK >= p.depth) return;
        WaitFlag<HardEvent::MTE1_MTE2>(2 * side + piece % 2);
        DataCopy(Panel(piece), At(matrix, block * rows * p.depth + piece * step * p.baseK),
                 Nd2NzParams(1, rows, step * p.baseK, 0, p.depth, rows, 1, 0));
        SetFlag<HardEvent::MTE2_MTE1>(2 * side + piece % 2);
    }
    __aicore__ LocalTensor<half> Load(uint32_t k) const {
        const uint32_t id = 2 * side + k / step % 2, down = rows / 16, deep = p.baseK / 16;
        if (k % step == 0) WaitFlag<HardEvent::MTE2_MTE1>(id);
        const LocalTensor<half> block(side ? TPosition::B2 : TPosition::A2, k % 2 * 32768, rows * p.baseK);
        const LocalTensor<half> part = Panel(k / step)[k % step * rows * p.baseK];
#if __NPU_ARCH__ == 3510
        LoadData2DParamsV2 whole;
        whole.mStep = whole.srcStride = whole.dstStride = down, whole.kStep = deep;
        LoadData(block, part, whole);
#else
        if (side == 0) {
            LoadData3DParamsV2<half> window;
            window.l1H = 1, window.l1W = window.mExtension = rows, window.channelSize = window.kExtension = p.baseK;
            LoadData(block, part, window);
        }
        for (uint32_t i = 0; i < deep * side; ++i)
            LoadData(block[i * rows * 16], part[i * rows * 16], LoadData2DParams(0, down, 1, 0, 0, false, 0));
#endif
        if (k % step == step - 1) SetFlag<HardEvent::MTE1_MTE2>(id);
        return block;
    }
    GM_ADDR matrix;
    uint32_t side, rows, step;
    const Blocks& p;
};

// How each finished block reaches the vector cores.
enum class Handover { None, ByGm, ByUb };
#if __NPU_ARCH__ == 3510
constexpr FixpipeConfig kToUb = {CO2Layout::ROW_MAJOR, true};
#endif

template <typename Result, Handover How = Handover::None>
__aicore__ inline void ByMmad(GM_ADDR a, GM_ADDR b, GM_ADDR c, const Blocks& p) {
    const Feed left{a, 0, p.baseM, p.stepA, p}, right{b, 1, p.baseN, p.stepB, p};
    const LocalTensor<float> sum(TPosition::CO1, 0, p.baseM * p.baseN);
    const uint32_t steps = p.depth / p.baseK;
    Tokens<HardEvent::MTE1_MTE2> panels(4);
    Tokens<HardEvent::M_MTE1> operands(2);
    for (uint32_t block = 0; block < p.count; ++block) {
        left.Fetch(block, 0), right.Fetch(block, 0);
        for (uint32_t k = 0; k < steps; ++k) {
            WaitFlag<HardEvent::M_MTE1>(k % 2);
            const LocalTensor<half> x = left.Load(k), y = right.Load(k);
            Pass<HardEvent::MTE1_M>(k % 2);
            Mmad(sum, x, y, MmadParams(p.baseM, p.baseN, p.baseK, k + 1 < steps ? 2 : 3, false, k == 0));
            SetFlag<HardEvent::M_MTE1>(k % 2);
            if (k % p.stepB == 0) right.Fetch(block, k / p.stepB + 1);
            if (k % p.stepA == 0) left.Fetch(block, k / p.stepA + 1);
        }
#if __NPU_ARCH__ == 3510
        FixpipeParamsArch3510<> out;
#else
        FixpipeParamsV220 out;
#endif
        out.nSize = out.dstStride = p.baseN, out.mSize = out.srcStride = p.baseM, out.unitFlag = 3;
        if constexpr (sizeof(Result) == 2) out.quantPre = QuantMode_t::F322F16;
        if constexpr (How != Handover::ByUb) Fixpipe(At<Result>(c, block * p.baseM * p.baseN), sum, out);
#if __NPU_ARCH__ == 3510
        if constexpr (How == Handover::ByUb) {
            out.dualDstCtl = 1;  // Half of the rows for each vector core.
            Fixpipe<float, float, kToUb>(LocalTensor<float>(TPosition::VECIN, 0, p.baseM / 2 * p.baseN), sum, out);
        }
#endif
        if constexpr (How != Handover::None) CrossCoreSetFlag<2, PIPE_FIX>(0);
    }
}

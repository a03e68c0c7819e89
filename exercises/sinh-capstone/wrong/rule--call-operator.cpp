// ===== op_kernel/sinh_custom_tiling.h =====
#pragma once
#include <cstdint>

struct SinhCustomTilingData {
    uint32_t totalLength;
    uint32_t blockLength;
    uint32_t tileLength;
};

// ===== op_host/sinh_custom.cpp =====
#include "../op_kernel/sinh_custom_tiling.h"
#include "register/op_def_registry.h"
#include "tiling/platform/platform_ascendc.h"

namespace optiling {
static ge::graphStatus TilingFunc(gert::TilingContext* context)
{
    SinhCustomTilingData* tiling = context->GetTilingData<SinhCustomTilingData>();
    const uint32_t total = context->GetInputShape(0)->GetStorageShape().GetShapeSize();
    const uint32_t cores = platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetCoreNumAiv();
    const uint32_t tile = 2048;
    const uint32_t tiles = (total + tile - 1) / tile;
    const uint32_t block = (tiles + cores - 1) / cores * tile;
    context->SetBlockDim((total + block - 1) / block);
    tiling->totalLength = total;
    tiling->blockLength = block;
    tiling->tileLength = tile;
    return ge::GRAPH_SUCCESS;
}
}

namespace ops {
static ge::graphStatus InferShape(gert::InferShapeContext* context)
{
    *context->GetOutputShape(0) = *context->GetInputShape(0);
    return ge::GRAPH_SUCCESS;
}

class SinhCustom : public OpDef {
public:
    explicit SinhCustom(const char* name) : OpDef(name)
    {
        this->Input("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT16}).Format({ge::FORMAT_ND});
        this->Output("y").ParamType(REQUIRED).DataType({ge::DT_FLOAT16}).Format({ge::FORMAT_ND});
        this->SetInferShape(InferShape);
        this->AICore().SetTiling(optiling::TilingFunc).AddConfig("ascend910b");
    }
};
OP_ADD(SinhCustom);
}

// ===== op_kernel/sinh_custom.cpp =====
#include "kernel_operator.h"
#include "sinh_custom_tiling.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void sinh_custom(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling)
{
    REGISTER_TILING_DEFAULT(SinhCustomTilingData);
    GET_TILING_DATA(tilingData, tiling);
    const uint32_t start = GetBlockIdx() * tilingData.blockLength;
    const uint32_t left = tilingData.totalLength - start;
    const uint32_t end = start + (left < tilingData.blockLength ? left : tilingData.blockLength);
    GlobalTensor<half> xGm, yGm;
    xGm.SetGlobalBuffer((__gm__ half*)x, tilingData.totalLength);
    yGm.SetGlobalBuffer((__gm__ half*)y, tilingData.totalLength);
    TPipe pipe;
    TQue<TPosition::VECIN, 1> xQueue;
    TQue<TPosition::VECOUT, 1> yQueue;
    pipe.InitBuffer(xQueue, 2, tilingData.tileLength * sizeof(half));
    pipe.InitBuffer(yQueue, 2, tilingData.tileLength * sizeof(half));
    TBuf<TPosition::VECCALC> risingBuffer, fallingBuffer;
    pipe.InitBuffer(risingBuffer, tilingData.tileLength * sizeof(float));
    pipe.InitBuffer(fallingBuffer, tilingData.tileLength * sizeof(float));
    LocalTensor<float> rising = risingBuffer.Get<float>(), falling = fallingBuffer.Get<float>();
    for (uint32_t offset = start; offset < end; offset += tilingData.tileLength) {
        const uint32_t count = end - offset < tilingData.tileLength ? end - offset : tilingData.tileLength;
        const DataCopyExtParams bytes{1, uint32_t(count * sizeof(half)), 0, 0, 0};
        LocalTensor<half> xTile = xQueue.AllocTensor<half>();
        DataCopyPad(xTile, xGm[offset], bytes, DataCopyPadExtParams<half>{false, 0, 0, 0});
        xQueue.EnQue(xTile);
        xTile = xQueue.DeQue<half>();
        LocalTensor<half> yTile = yQueue.AllocTensor<half>();
        Cast(rising, xTile, RoundMode::CAST_NONE, count);
        PipeBarrier<PIPE_V>();
        Muls(falling, rising, -1.0f, count);
        PipeBarrier<PIPE_V>();
        Exp(rising, rising, count);
        PipeBarrier<PIPE_V>();
        Exp(falling, falling, count);
        PipeBarrier<PIPE_V>();
        Sub(rising, rising, falling, count);
        PipeBarrier<PIPE_V>();
        PipeBarrier<PIPE_ALL>();
        for (uint32_t i = 0; i < count; ++i) rising(i) = 0.5f * rising(i);
        PipeBarrier<PIPE_ALL>();
        PipeBarrier<PIPE_V>();
        Cast(yTile, rising, RoundMode::CAST_RINT, count);
        yQueue.EnQue(yTile);
        xQueue.FreeTensor(xTile);
        yTile = yQueue.DeQue<half>();
        DataCopyPad(yGm[offset], yTile, bytes);
        yQueue.FreeTensor(yTile);
    }
}

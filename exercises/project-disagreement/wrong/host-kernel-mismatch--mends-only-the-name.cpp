// ===== op_host/square_custom_tiling.h =====
#include "register/tilingdata_base.h"

namespace optiling {
BEGIN_TILING_DATA_DEF(SquareCustomTilingData)
TILING_DATA_FIELD_DEF(uint32_t, totalLength);
TILING_DATA_FIELD_DEF(uint32_t, blockLength);
TILING_DATA_FIELD_DEF(uint32_t, tileLength);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(SquareCustom, SquareCustomTilingData)
}

// ===== op_host/square_custom.cpp =====
#include "square_custom_tiling.h"
#include "register/op_def_registry.h"
#include "tiling/platform/platform_ascendc.h"

namespace optiling {
static ge::graphStatus TilingFunc(gert::TilingContext* context)
{
    SquareCustomTilingData tiling;
    const uint32_t total = context->GetInputShape(0)->GetStorageShape().GetShapeSize();
    const uint32_t cores = platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetCoreNumAiv();
    const uint32_t tile = 2048;
    const uint32_t tiles = (total + tile - 1) / tile;
    const uint32_t block = (tiles + cores - 1) / cores * tile;
    context->SetBlockDim((total + block - 1) / block);
    tiling.set_totalLength(total);
    tiling.set_blockLength(block);
    tiling.SaveToBuffer(context->GetRawTilingData()->GetData(), context->GetRawTilingData()->GetCapacity());
    context->GetRawTilingData()->SetDataSize(tiling.GetDataSize());
    return ge::GRAPH_SUCCESS;
}
}

namespace ops {
static ge::graphStatus InferShape(gert::InferShapeContext* context)
{
    *context->GetOutputShape(0) = *context->GetInputShape(0);
    return ge::GRAPH_SUCCESS;
}

class SquareCustom : public OpDef {
public:
    explicit SquareCustom(const char* name) : OpDef(name)
    {
        this->Input("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        this->Output("y").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        this->SetInferShape(InferShape);
        this->AICore().SetTiling(optiling::TilingFunc).AddConfig("ascend910b");
    }
};
OP_ADD(SquareCustom);
}

// ===== op_kernel/square_custom.cpp =====
#include "kernel_operator.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void square_custom(GM_ADDR x, GM_ADDR y, GM_ADDR tiling, GM_ADDR workspace)
{
    GET_TILING_DATA(tilingData, tiling);
    const uint32_t start = GetBlockIdx() * tilingData.blockLength;
    const uint32_t left = tilingData.totalLength - start;
    const uint32_t end = start + (left < tilingData.blockLength ? left : tilingData.blockLength);
    GlobalTensor<float> xGm, yGm;
    xGm.SetGlobalBuffer((__gm__ float*)x, tilingData.totalLength);
    yGm.SetGlobalBuffer((__gm__ float*)y, tilingData.totalLength);
    TPipe pipe;
    TQue<TPosition::VECIN, 1> xQueue;
    TQue<TPosition::VECOUT, 1> yQueue;
    pipe.InitBuffer(xQueue, 2, tilingData.tileLength * sizeof(float));
    pipe.InitBuffer(yQueue, 2, tilingData.tileLength * sizeof(float));
    for (uint32_t offset = start; offset < end; offset += tilingData.tileLength) {
        const uint32_t count = end - offset < tilingData.tileLength ? end - offset : tilingData.tileLength;
        const DataCopyExtParams bytes{1, uint32_t(count * sizeof(float)), 0, 0, 0};
        LocalTensor<float> xTile = xQueue.AllocTensor<float>();
        DataCopyPad(xTile, xGm[offset], bytes, DataCopyPadExtParams<float>{false, 0, 0, 0});
        xQueue.EnQue(xTile);
        xTile = xQueue.DeQue<float>();
        LocalTensor<float> yTile = yQueue.AllocTensor<float>();
        Mul(yTile, xTile, xTile, count);
        yQueue.EnQue(yTile);
        xQueue.FreeTensor(xTile);
        yTile = yQueue.DeQue<float>();
        DataCopyPad(yGm[offset], yTile, bytes);
        yQueue.FreeTensor(yTile);
    }
}

// ===== op_host/affine_custom_tiling.h =====
#include "register/tilingdata_base.h"

namespace optiling {
BEGIN_TILING_DATA_DEF(AffineCustomTilingData)
TILING_DATA_FIELD_DEF(uint32_t, totalLength);
TILING_DATA_FIELD_DEF(uint32_t, blockLength);
TILING_DATA_FIELD_DEF(uint32_t, tileLength);
TILING_DATA_FIELD_DEF(float, scale);
TILING_DATA_FIELD_DEF(float, shift);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(AffineCustom, AffineCustomTilingData)
}

// ===== op_host/affine_custom.cpp =====
#include "affine_custom_tiling.h"
#include "register/op_def_registry.h"
#include "tiling/platform/platform_ascendc.h"

namespace optiling {
static ge::graphStatus TilingFunc(gert::TilingContext* context)
{
    AffineCustomTilingData tiling;
    const uint32_t total = context->GetInputShape(0)->GetStorageShape().GetShapeSize();
    const uint32_t cores = platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetCoreNumAiv();
    const uint32_t tile = 2048;
    const uint32_t tiles = (total + tile - 1) / tile;
    const uint32_t block = (tiles + cores - 1) / cores * tile;
    context->SetBlockDim((total + block - 1) / block);
    tiling.set_totalLength(total);
    tiling.set_blockLength(block);
    tiling.set_tileLength(tile);
    tiling.set_scale(*context->GetAttrs()->GetFloat(0));
    tiling.set_shift(*context->GetAttrs()->GetFloat(1) / *context->GetAttrs()->GetFloat(0));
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

class AffineCustom : public OpDef {
public:
    explicit AffineCustom(const char* name) : OpDef(name)
    {
        this->Input("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        this->Output("y").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        this->Attr("scale").AttrType(REQUIRED).Float();
        this->Attr("shift").AttrType(OPTIONAL).Float(0.0);
        this->SetInferShape(InferShape);
        this->AICore().SetTiling(optiling::TilingFunc).AddConfig("ascend910b");
    }
};
OP_ADD(AffineCustom);
}

// ===== op_kernel/affine_custom.cpp =====
#include "kernel_operator.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void affine_custom(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling)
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
        Adds(yTile, xTile, tilingData.shift, count);
        PipeBarrier<PIPE_V>();
        Muls(yTile, yTile, tilingData.scale, count);
        yQueue.EnQue(yTile);
        xQueue.FreeTensor(xTile);
        yTile = yQueue.DeQue<float>();
        DataCopyPad(yGm[offset], yTile, bytes);
        yQueue.FreeTensor(yTile);
    }
}

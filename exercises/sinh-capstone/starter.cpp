// ===== op_kernel/sinh_custom_tiling.h =====
#pragma once
#include <cstdint>

struct SinhCustomTilingData {
    uint32_t size;
};

// ===== op_host/sinh_custom.cpp =====
#include "../op_kernel/sinh_custom_tiling.h"
#include "register/op_def_registry.h"
#include "tiling/platform/platform_ascendc.h"

namespace optiling {
static ge::graphStatus TilingFunc(gert::TilingContext* context)
{
    SinhCustomTilingData* tiling = context->GetTilingData<SinhCustomTilingData>();
    tiling->size = context->GetInputShape(0)->GetStorageShape().GetShapeSize();
    context->SetBlockDim(8);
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
    // Write the kernel here. tilingData.size counts the elements.
}

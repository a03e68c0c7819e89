// ===== op_kernel/unit_length_custom_tiling.h =====
#pragma once
#include <cstdint>

struct UnitLengthCustomTilingData {
    uint32_t size;
};

// ===== op_host/unit_length_custom.cpp =====
#include "../op_kernel/unit_length_custom_tiling.h"
#include "register/op_def_registry.h"
#include "tiling/platform/platform_ascendc.h"

namespace optiling {
static ge::graphStatus TilingFunc(gert::TilingContext* context)
{
    UnitLengthCustomTilingData* tiling = context->GetTilingData<UnitLengthCustomTilingData>();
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

class UnitLengthCustom : public OpDef {
public:
    explicit UnitLengthCustom(const char* name) : OpDef(name)
    {
        this->Input("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT16}).Format({ge::FORMAT_ND});
        this->Output("y").ParamType(REQUIRED).DataType({ge::DT_FLOAT16}).Format({ge::FORMAT_ND});
        this->SetInferShape(InferShape);
        this->AICore().SetTiling(optiling::TilingFunc).AddConfig("ascend910b");
    }
};
OP_ADD(UnitLengthCustom);
}

// ===== op_kernel/unit_length_custom.cpp =====
#include "float_tiles.h"
#include "unit_length_custom_tiling.h"

extern "C" __global__ __aicore__ void unit_length_custom(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling)
{
    REGISTER_TILING_DEFAULT(UnitLengthCustomTilingData);
    GET_TILING_DATA(tilingData, tiling);
    // Write the kernel here. tilingData.size counts the elements.
}
